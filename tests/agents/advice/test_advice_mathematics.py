"""The regressions and rules, against values that are known in advance."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from hcai_agents.advice.combining import RULES, Rules
from hcai_agents.advice.deciding import fit_blend
from hcai_agents.advice.mixed import Mixed, fit_rating
from hcai_agents.advice.opinions import Opinions, with_confidence
from hcai_agents.advice.switch import fit_switch, traits
from hcai_agents.advice.table import Trials
from hcai_agents.models.held_out import whole_people


def random_opinions(random, trials, options=2):
    first, advice = np.eye(options)[random.integers(options, size=(2, trials))]
    own, theirs = random.uniform(1 / options, 1, (2, trials))
    return Opinions(first, with_confidence(first, own), advice, theirs)


def test_the_switch_fit_recovers_known_parameters():
    random, person = np.random.default_rng(0), np.arange(500).repeat(40)
    opinions = random_opinions(random, len(person), 3)
    predictor = 0.5 - 2 * opinions.gap() + 1.5 * opinions.advice_margin() + 1.2 * random.normal(size=500)[person]
    final = opinions.taking(random.random(len(person)) < special.expit(predictor))
    lapses = random.random(len(person)) < 0.1
    final[lapses] = np.eye(3)[random.integers(3, size=lapses.sum())]
    weights, sd, lapse = fit_switch(opinions, final, person)
    assert (*weights, sd) == pytest.approx((0.5, -2, 1.5, 1.2), abs=0.2)
    assert lapse == pytest.approx(0.1, abs=0.015)


def test_the_rating_fit_sees_through_clipping():
    random, person = np.random.default_rng(1), np.arange(300).repeat(20)
    feature = random.random(len(person))
    rating = (-0.1 + 1.2 * feature + 0.15 * random.normal(size=300)[person] + random.normal(0, 0.3, 6000)).clip(0, 1)
    weights, sd, spread = fit_rating([feature], person, rating)
    assert (*weights, sd, spread) == pytest.approx((-0.1, 1.2, 0.15, 0.3), abs=0.035)


def test_the_mean_chance_is_the_integral_over_people():
    exact, _ = integrate.quad(lambda z: special.expit(-0.5 + 2 * 0.7 + 1.6 * z) * stats.norm.pdf(z), -10, 10)
    assert Mixed((-0.5, 2), 1.6, 0).mean_chance(np.array([0.7])) == pytest.approx([exact], abs=1e-4)


@pytest.mark.parametrize("people", [89, 452])
def test_traits_are_standard_normal_and_nearly_independent(people):
    z = traits(people)
    assert np.cov(z) == pytest.approx(np.eye(4), abs=0.25)
    assert z.mean(axis=1) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("rule", ["pool", "defer"])
@pytest.mark.parametrize("expert", ["first", "advice"])
def test_a_rule_learns_who_is_always_right(rule, expert):
    opinions = random_opinions(np.random.default_rng(2), 400)
    right = getattr(opinions, expert)
    assert np.array_equal(Rules.fit(opinions, right).decide(rule, opinions), right)


@given(st.tuples(*[st.floats(-5, 5)] * 4), st.floats(-1, 1), st.sampled_from(RULES))
def test_a_rule_never_chooses_an_option_that_the_item_lacks(weights, cut, rule):
    first, belief, advice, confidence, _ = random_opinions(np.random.default_rng(3), 50)
    padded = [np.pad(shares, ((0, 0), (0, 2))) for shares in (first, belief, advice, np.ones((50, 2), bool))]
    rules = Rules(weights=weights, cut=cut, person_accuracy=0.5, ai_accuracy=0.5)
    shares = rules.decide(rule, Opinions(*padded[:3], confidence, padded[3]))
    assert shares[:, :2].sum(axis=1) == pytest.approx(1)


def test_the_blend_has_the_least_absolute_error():
    first, advice = np.random.default_rng(4).normal(0, [[3], [1]], (2, 200))
    frame = pd.DataFrame({"first": first, "advice": advice}).assign(participant="a", condition="", truth=0.0, final=0.0)
    errors = [np.abs(first + w * (advice - first)).sum() for w in (fit_blend(Trials(frame)), *np.linspace(0, 1, 101))]
    assert errors[0] == min(errors)


@given(st.permutations(range(36)))
def test_people_are_dealt_into_the_same_folds_whatever_the_order_of_rows(order):
    choices = pd.DataFrame({"participant": [f"p{row // 3}" for row in range(36)], "condition": ["a"] * 15 + ["b"] * 21})
    shuffled = choices.iloc[order].reset_index(drop=True)
    before, after = (
        [set(frame.participant[fold]) for fold in whole_people(["condition"]).folds(frame)]
        for frame in (choices, shuffled)
    )
    assert before == after
    assert sum(map(len, before)) == 12
    assert all(len(fold & {f"p{person}" for person in range(5)}) == 1 for fold in before)
