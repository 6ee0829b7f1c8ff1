from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

from hcai_agents.ibl import IBL, Feature
from hcai_agents.models.fitter import fit_models
from hcai_agents.phishing.crowd import crowd_rates, observed_rates, predicted_rates_check
from hcai_agents.phishing.judgements import Judgements
from hcai_agents.phishing.logistic import fit_logistic
from hcai_agents.phishing.models import MODELS
from hcai_agents.phishing.ranking import ranking_auc
from hcai_agents.phishing.signals import habits, others_majority, others_rates
from hcai_agents.phishing.tracing import OWN_ANSWERS, PUBLISHED, traced
from hcai_envs import InputError
from hcai_envs.phishing import starter_bank
from support.judgements import made_up_choices, made_up_emails

PEOPLE, TRIALS = 6, 25
EVERY_MODEL = (*MODELS.models, *MODELS.optional, *MODELS.baselines)


@pytest.fixture(scope="module")
def judgements():
    return Judgements.of(made_up_choices(PEOPLE, TRIALS, emails=made_up_emails(12)))


def engine_values(judgements, memory):
    """Our IBL engine lives through each person's trials."""
    vectors = judgements.emails.bank.embeddings[judgements.email].reshape(PEOPLE, TRIALS, -1).astype(float)
    said, labels, phases = (x.reshape(PEOPLE, TRIALS) for x in (judgements.said, judgements.labels, judgements.phase))
    settings = {name: getattr(memory, name) for name in ("decay", "mismatch_penalty", "temperature")}
    engine = IBL(PEOPLE, 2, [Feature("email", "cosine", size=vectors.shape[2])], noise=0, seed=0, **settings)
    for action in (0, 1):
        engine.populate(np.zeros(vectors.shape[2]), action, 0)
    values = []
    for trial in range(TRIALS):
        values.append(engine.evaluate(vectors[:, trial]))
        taken = said[:, trial].astype(int)
        if memory.of_answers:  # without decay, an instance's time makes no difference
            engine.populate(vectors[:, trial], taken, 1)
            engine.populate(vectors[:, trial], 1 - taken, -1)
            continue
        engine.choose(vectors[:, trial], taken=taken)
        if phases[0, trial] == "train":
            engine.respond(np.where(taken == labels[:, trial], 1, -1))
        else:
            engine.abandon()
    return np.diff(values)[..., 0].T.ravel()


@pytest.mark.parametrize("memory", [PUBLISHED, PUBLISHED._replace(decay=0, mismatch_penalty=4), OWN_ANSWERS])
def test_tracing_equals_the_ibl_engine_even_when_emails_repeat(judgements, memory):
    assert len(set(judgements.email[:TRIALS])) < TRIALS
    assert traced(judgements, memory) == pytest.approx(engine_values(judgements, memory), abs=1e-5)


def test_a_crowd_rate_is_that_of_a_table_without_the_person(judgements):
    bank, bases = judgements.emails.bank, judgements.emails.bases
    crowd = judgements.person != 1
    rates, majority = others_rates(judgements, crowd), others_majority(judgements, crowd)
    for person in range(PEOPLE):
        own, others = judgements.person == person, judgements.where(crowd & (judgements.person != person))
        expected = observed_rates(bank.labels, bases, others.email, others.said)
        assert rates[own] == pytest.approx(expected[judgements.email[own]])
        for email, found in zip(judgements.email[own], majority[own], strict=True):
            lead = (2 * others.said[others.email == email] - 1).sum()
            assert found == (lead > 0 if lead else bank.labels[email])


def test_a_rate_is_shrunk_towards_its_base_and_its_label():
    labels, bases = np.array([True, True, True, False]), np.array([0, 0, 1, 2])
    rates = observed_rates(labels, bases, np.array([0, 0, 2]), np.array([True, True, False]))
    base = (2 + 4 * 3 / 5) / 6
    assert rates[[0, 1, 3]] == pytest.approx([(2 + 8 * base) / 10, base, 0.5])


def test_habits_are_running_means_of_earlier_residuals(judgements):
    rates = np.linspace(0.1, 0.9, len(judgements.said))
    residuals, sides, at = judgements.said - rates, 2.0 * judgements.labels - 1, TRIALS + 7
    found, earlier = habits(judgements, rates), slice(TRIALS, at)
    assert found[at] == pytest.approx(
        [residuals[earlier].sum() / 12, residuals[earlier] @ sides[earlier] / 12 * sides[at]]
    )
    assert (found[::TRIALS] == 0).all()


@pytest.mark.parametrize("model", EVERY_MODEL, ids=lambda model: model.name)
def test_no_prediction_uses_that_answer_or_a_later_one_or_a_fellow_tested_person(model):
    choices = made_up_choices(PEOPLE, TRIALS, emails=made_up_emails(12))
    judgements = Judgements.of(choices)
    tested, changed = judgements.person < 2, np.arange(len(choices)) >= 10
    other = choices.assign(said_phishing=choices.said_phishing ^ (changed & tested))
    first, second = (model.logits(model.fit(one, ~tested), Judgements.of(one), tested) for one in (choices, other))
    assert first[:11] == pytest.approx(second[:11])


def test_habits_win_only_where_people_have_them():
    def gain(suspicion):
        fits = fit_models(MODELS, made_up_choices(60, 40, suspicion=suspicion), ["crowd_habits", "crowd"])
        return -np.diff(fits.comparison().log_likelihood[:2])[0]

    assert gain(1.5) > 0.05 and abs(gain(0)) < 0.005


def test_the_ranking_auc_is_scipys_u_within_a_person_and_a_label(judgements):
    chances = np.random.default_rng(0).random(len(judgements.said)).round(1)
    wrong, of_mistake = judgements.said != judgements.labels, np.where(judgements.labels, 1 - chances, chances)
    groups = [(judgements.person == p) & (judgements.labels == label) for p in range(PEOPLE) for label in (0, 1)]
    pairs = [(of_mistake[own & wrong], of_mistake[own & ~wrong]) for own in groups]
    wins = sum(stats.mannwhitneyu(a, b, method="asymptotic").statistic for a, b in pairs if len(a) and len(b))
    assert ranking_auc(judgements, chances) == pytest.approx(wins / sum(len(a) * len(b) for a, b in pairs))
    assert np.isnan(ranking_auc(replace(judgements, said=judgements.labels), chances))


def test_the_regression_finds_the_root_of_its_penalised_score():
    random = np.random.default_rng(0)
    design, counts = np.c_[np.ones(80), random.normal(size=(80, 3)) * [0.1, 1, 10]], random.integers(1, 9, 80)
    shares = random.binomial(counts, expit(design @ [0.5, 5, -1, 0.1])) / counts

    def score(weights):
        return (counts * (shares - expit(design @ weights))) @ design - [1e-3, 2, 2, 2] * weights

    expected = optimize.fsolve(score, np.zeros(4))
    assert fit_logistic(design[:, 1:], shares, 2, counts) == pytest.approx(expected, abs=1e-3)
    assert fit_logistic(design[:, 2:3], design[:, 2] > 0, largest=3)[1] == pytest.approx(3)


def test_crowd_rates_are_the_banks_own_or_else_predicted():
    bank = starter_bank()
    rates = crowd_rates(bank)
    assert rates[bank.labels].mean() > 0.7 > 0.4 > rates[~bank.labels].mean() and rates[bank.labels].std() > 0.01
    assert "unchecked" in predicted_rates_check()
    assert crowd_rates(replace(bank, model="other", crowd=1 - rates)) == pytest.approx(1 - rates)
    with pytest.raises(InputError, match="not other"):
        crowd_rates(replace(bank, model="other"))
