import numpy as np
import pytest

from hcai_agents.cues import strategies
from hcai_agents.cues.proxy import People
from hcai_agents.cues.selection import FLOOR, reinforced
from hcai_envs import InputError, Team, make_batch
from hcai_envs.conformance import repeatability
from hcai_envs.conformance.trial import Trial
from support.cue_tables import towns

DECIDED = ("take_the_best", "lexicographic", "tally", "weighted_additive", "majority", "tree", "exemplar", "heuristic")
SICK = towns(scores=[0] * 15 + [1] * 15, classes=("well", "sick"))


def played(*partners, games=200, **options):
    team = Team(make_batch("cues", games, seed=0, seats=len(partners), **options), partners)
    team.play_episode()
    return team.batch


@pytest.mark.parametrize("partner", DECIDED)
@pytest.mark.parametrize(
    ("world", "chance"), [({"alternatives": 3}, 1 / 3), ({"objects": towns()}, 0.5), ({"objects": SICK}, 0.5)]
)
def test_a_strategy_beats_chance_and_opens_all_that_it_needs(partner, world, chance):
    seen, closed = played(partner, **world), played(partner, cost=0, **world)
    assert seen.ledger.score.mean() > chance + 0.2
    assert np.array_equal(seen.log().final, closed.log().final)


def test_take_the_best_opens_cues_until_one_differs():
    batch = played("take_the_best", cost=0.01, horizon=1)
    cases = batch.cases(0, open_all=True)
    differs = cases.positive[:, 0] != cases.positive[:, 1]
    assert np.array_equal(batch.measures()["opened"], np.where(differs.any(axis=1), differs.argmax(axis=1) + 1, 6))
    shares = strategies.take_the_best(cases.positive, cases.validity)
    assert (shares[np.arange(200), batch.log().final[:, 0]] > 0).all()


def test_the_heuristic_opens_fewer_cues_as_they_cost_more():
    opened = [played("heuristic", cost=cost).measures()["opened"].mean() for cost in (0, 0.01, 0.18, 0.3)]
    assert opened[0] == 6 > opened[1] > opened[2] > opened[3] == 0


@pytest.mark.parametrize("partner", ["recognition", "minimalist", *DECIDED, "ibl"])
def test_recognition_comes_first(partner):
    batch = played(partner, games=30, recognition_validity=0.8, cost=0)
    known = batch.dealt.recognised
    one = known.sum(axis=2) == 1
    assert (batch.log().final == known.argmax(axis=2))[one].all()
    assert not batch.dealt.opened[known.sum(axis=2) < 2].any()


def test_more_training_helps():
    few, many = (played("take_the_best", training=size).ledger.score.mean() for size in (3, 100))
    assert many > few + 0.05


def test_people_err_at_their_own_rate():
    batch = played(People([0, 0], [0.0, 0.3]), validities=[1.0], training="all", horizon=200)
    cues, log = batch.world.values[batch.dealt.objects][..., 0], batch.log()
    told = cues[..., 0] != cues[..., 1]
    rates = [(log.final != log.truth)[half::2][told[half::2]].mean() for half in (0, 1)]
    assert sorted(rates) == pytest.approx([0, 0.3], abs=0.02)


@pytest.mark.parametrize("number", range(len(strategies.STRATEGIES)))
@pytest.mark.parametrize("cost", [None, 0.01])
def test_people_choose_by_the_strategy_that_a_fit_scores_them_by(number, cost):
    batch = played(People([number], [0.0]), horizon=1, objects=towns(), recognition_validity=0.7, cost=cost)
    cases = batch.cases(0, open_all=True)
    shares = strategies.each_strategy(cases.positive, cases.graded, cases.validity, cases.recognised)[number]
    assert (shares[np.arange(200), batch.log().final[:, 0]] > 0).all()


def test_ibl_learns_from_feedback():
    log = played("ibl", games=100, horizon=80).log()
    right = log.final == log.truth
    assert right[:, :2].mean() < 0.62 and right[:, 50:].mean() > 0.7
    with pytest.raises(InputError, match="feedback=true"):
        played("ibl", feedback=False)


def test_a_payoff_goes_to_whichever_strategy_named_the_choice():
    assert reinforced(30.0, 10.0, True, False, 15.0) == 45
    assert reinforced(30.0, 10.0, True, True, -15.0) == 30 - 15 * 0.75
    assert reinforced(30.0, 10.0, False, True, 15.0) == reinforced(30.0, 10.0, False, False, 15.0) == 30
    assert reinforced(3.0, 10.0, True, False, -15.0) == FLOOR


def test_ssl_comes_to_prefer_the_strategy_that_pays():
    def preference(validities):
        batch = make_batch("cues", 100, seed=0, seats=1, horizon=400, validities=validities, training="all")
        (team := Team(batch, ["ssl:strength=5:preference=0.5:error=0"])).play_episode()
        return (team.partners[0].expectancies[0] / team.partners[0].expectancies.sum(axis=0)).mean()

    assert preference([0.99] + [0.52] * 5) > 0.6 and preference([0.75] * 6) < 0.45


def test_results_say_that_taking_advice_is_borrowed():
    [check] = Team(make_batch("cues", 1, kind="classify"), ["proxy", "heuristic"]).checks
    assert "117 people" in check and "borrowed" in check and "unchecked for classifying" in check
    assert Team(make_batch("cues", 1, kind="classify"), ["proxy:strategy=tally", "heuristic"]).checks == [check]


@pytest.mark.parametrize("way", [{}, {"on_request": True}, {"order": "advice_first", "cost": 0.01}])
def test_the_naive_ways_of_taking_advice(way):
    accepts, ignores = (played(person, "tally", **way).log() for person in ("accept_advice", "ignore_advice"))
    assert (accepts.final == accepts.advice).all() and (ignores.final != ignores.advice).any()
    assert (ignores.final >= 0).all() and ("order" in way or (ignores.final == ignores.first).all())


@pytest.mark.parametrize("team", [("ssl", "minimalist"), ("ibl", "tree"), ("proxy", "exemplar")])
def test_partners_repeat(team):
    trial = Trial("cues", {"horizon": 2, "cost": 0.01, "objects": towns(), "recognition_validity": 0.7}, team)
    for contract in repeatability.CONTRACTS:
        contract.check(trial)


def test_the_command_in_a_refusal_trains_for_that_seat_in_a_world_with_useful_cues(hcai):
    hcai("train", "cues", "--method", "dagger", "--steps", "100", "--setting", "rounds=1", "--out", "adviser")
    playing = ("match", "cues", "--set", "validities=0.7,0.6,0.55", "--team")
    with pytest.raises(SystemExit, match="Train one for this game") as refusal:
        hcai(*playing, "adviser,proxy")
    command = str(refusal.value).partition("this game: hcai ")[2]
    assert "validities=0.90,0.80,0.70" in command
    hcai(*command.split(), "--steps", "100", "--setting", "rounds=1")
    assert "mean score" in hcai(*playing, "my-partner,proxy")
