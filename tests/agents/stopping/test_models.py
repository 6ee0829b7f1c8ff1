import numpy as np
import pandas as pd
import pytest

from hcai_agents.models.fitter import fit_models
from hcai_agents.stopping.models import MODELS
from hcai_agents.stopping.problems import CONDITION
from hcai_agents.stopping.proxy import shipped_fits
from hcai_bench.stopping.choices import read_choices
from hcai_envs import Team, make_batch

WEIGHTS = [55.0, 72.0, 40.0, 80.0, 60.0]
PERSON = {"participant": "a", "person": 0, "length": 5, "distribution": "neutral"}
IBL = [
    {"decay": 0.1, "noise": 0.5, "mismatch_penalty": 5.0, "first_utility": -2.0},
    {"decay": 0.5, "noise": 0.1, "mismatch_penalty": 20.0, "first_utility": 1.0},
]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("bfo", {"beta": -0.3, "gamma": 0.2, "alpha": 0.7}),
        ("wobbly", {"beta": -0.3, "gamma": 0.2, "wobble": 12.0, "lapse": 0.2}),
        ("optimal", {"alpha": 0.6}),
        ("chance", {}),
    ],
)
def test_a_models_partner_stops_as_often_as_its_likelihood_says(name, values):
    [model], people = MODELS.named([name]), pd.DataFrame([PERSON | values])
    choices = pd.DataFrame([PERSON | {"stop": stop, "weights": np.array(WEIGHTS)} for stop in range(5)])
    estimates = people.drop(columns="person")
    chances = np.exp(model.predict(estimates, choices, np.ones(5, bool)).log_likelihood)
    batch = make_batch("stopping", 30_000, seed=0, seats=1, sequences=[WEIGHTS])
    Team(batch, [model.partner(people)]).play_episode()
    assert chances.sum() == pytest.approx(1)
    assert np.bincount(batch.state.position) / 30_000 == pytest.approx(chances, abs=0.01)


def test_each_fitted_ibl_person_plays_as_an_ibl_player_with_their_settings():
    def play(partner):
        team = Team(make_batch("stopping", 40, seed=0, seats=1, length=5), [partner])
        return np.array([team.play_episode() for _ in range(12)]), team.people().get(0)

    people = pd.DataFrame([PERSON | settings | {"person": number} for number, settings in enumerate(IBL)])
    scores, copied = play(MODELS.named(["ibl"])[0].partner(people))
    for number, settings in enumerate(IBL):
        expected, _ = play(":".join(["ibl", *(f"{key}={value}" for key, value in settings.items())]))
        assert (copied == number).sum() == 20
        assert (scores == expected)[:, copied == number].all()
        assert (scores != expected)[:, copied != number].any()


@pytest.mark.parametrize("model", [*MODELS.models, *MODELS.baselines], ids=lambda model: model.name)
def test_no_prediction_uses_a_later_choice(model):
    random = np.random.default_rng(0)
    choices = pd.DataFrame([PERSON] * 12).assign(
        weights=list(random.uniform(0, 100, (12, 5))), stop=random.integers(5, size=12)
    )
    changed = choices.assign(stop=np.where(choices.index >= 8, (choices.stop + 1) % 5, choices.stop))
    training = np.arange(12) < 6
    first, second = (model.predict(model.fit(one, training), one, ~training) for one in (choices, changed))
    assert np.array_equal(first.log_likelihood[:2], second.log_likelihood[:2])


def test_the_fitter_rebuilds_the_shipped_proxy(shared):
    choices = read_choices(shared / "data/guan2020/stopping.csv")
    fits = fit_models(MODELS, choices[choices.participant.astype(int) <= 4], ["wobbly"])
    for condition, own in fits.estimates("wobbly").groupby(CONDITION):
        found = own[["beta", "gamma", "wobble", "lapse"]].to_numpy()
        assert found == pytest.approx(np.array(shipped_fits().nearest(*condition).wobbly[:4]), abs=2e-3)
