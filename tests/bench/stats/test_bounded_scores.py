"""Scores near a ceiling give no false certainty. `benchmarks/quality/false_verdicts.py` tries many more cases."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from hcai_bench import complementarity


def table_of(**arms):
    """Each arm is (units,) or (units, episodes)."""
    scores = {arm: np.array(values, float).reshape(len(values), -1) for arm, values in arms.items()}
    rows = [(arm, f"{arm}{unit}", x) for arm, values in scores.items() for (unit, _), x in np.ndenumerate(values)]
    return pd.DataFrame(rows, columns=["arm", "unit", "score"])


def wins(count, of):
    return np.arange(of) < count


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 100), (1, 7), (-20, 0), (1000, 1300)])
def test_ten_of_ten_does_not_beat_85_of_100_on_any_scale(low, high):
    arms = {"human": wins(3, 10), "ai": wins(85, 100), "team": wins(10, 10)}
    table = table_of(**{arm: low + (high - low) * won for arm, won in arms.items()})
    result = complementarity(table)
    assert result.verdict == "not enough evidence"
    assert complementarity(table.assign(score=high - table.score), higher_is_better=False).verdict == result.verdict
    assert stats.binomtest(result.units_needed, result.units_needed).proportion_ci().low > 0.85


@pytest.mark.parametrize(("won", "units"), [(10, 10), (9, 10), (2, 2), (27, 30), (0, 5)])
def test_a_share_has_an_interval_within_0_and_1_that_holds_the_exact_one(won, units):
    low, high = complementarity(table_of(human=[0, 1], ai=[0.5], team=wins(won, units))).arms["team"].ci
    exact = stats.binomtest(won, units).proportion_ci()
    assert 0 <= low <= exact.low + 1e-9 and exact.high - 1e-9 <= high <= 1
    if won in (0, units):
        assert (low, high) == approx(tuple(exact))


@pytest.mark.parametrize("units", [2, 3, 5, 10, 30])
def test_the_exact_chance_of_a_false_claim_with_one_0_or_1_each(units):
    counts, nobody = np.arange(units + 1), wins(0, 30)
    claims = np.zeros((units + 1, units + 1))
    for team, ai in product(counts, counts):
        if team > ai:
            result = complementarity(table_of(human=nobody, ai=wins(ai, units), team=wins(team, units)))
            claims[team, ai] = result.verdict == "complementarity"
    for rate in (0.5, 0.7, 0.85, 0.95):
        chances = stats.binom.pmf(counts, units, rate)
        fixed = [complementarity(table_of(human=nobody, ai=[rate], team=wins(k, units))).verdict for k in counts]
        assert chances @ claims @ chances < 0.04
        assert chances @ (np.array(fixed) == "complementarity") < 0.04


@pytest.mark.parametrize(("units", "rate", "concentration"), [(5, 0.95, 2), (10, 0.95, 20)])
def test_graded_scores_under_a_ceiling(units, rate, concentration):
    teams = np.random.default_rng(0).beta(rate * concentration, (1 - rate) * concentration, (500, units))
    above = teams[teams.mean(axis=1) > rate]
    claims = sum(complementarity(table_of(human=[0.3, 0.31], ai=[rate], team=team)).ci[0] > 1 for team in above)
    plain = (stats.ttest_1samp(teams, rate, axis=1, alternative="greater").pvalue < 0.025).mean()
    assert claims / len(teams) < 0.04 < plain


def test_power_is_kept():
    studies = np.random.default_rng(0).random((200, 3, 30, 5)) < np.array([0.6, 0.6, 0.85])[:, None, None]
    verdicts = [complementarity(table_of(human=human, ai=ai, team=team)).verdict for human, ai, team in studies]
    assert verdicts.count("complementarity") >= 0.8 * len(verdicts)


def test_two_equal_runs_of_an_ai_on_a_coarse_scale_are_a_sample():
    assert complementarity(table_of(human=wins(3, 40), ai=[0, 0], team=wins(20, 40))).verdict == "not enough evidence"


def paired_table(human, team, ai):
    table = table_of(human=human, ai=[ai], team=team)
    return table.assign(unit=table.unit.str.replace("team", "human"))


def test_pairing_keeps_its_power_on_skewed_scores():
    seconds = np.array([20, 25, 31, 38, 44, 52, 60, 75, 90, 120])
    faster = seconds * np.resize([0.88, 0.92, 0.9], 10)
    result = complementarity(paired_table(seconds, faster, 200), higher_is_better=False)
    assert result.verdict == "complementarity" and 1.05 < result.ci[0] < result.ci[1] < 1.2


@pytest.mark.parametrize("people", range(2, 10))
def test_equal_paired_differences_count_as_in_the_sign_test(people):
    alone = 500.0 + 3 * np.arange(people)
    beats = complementarity(paired_table(alone, alone + 1, 100)).versus_human.difference_ci[0] > 0
    assert beats == (stats.binomtest(people, people).pvalue < 0.05)


@pytest.mark.parametrize("ceiling", [12, 20, 50])
def test_a_round_number_that_scores_crowd_under_is_a_ceiling(ceiling):
    team = ceiling * (1 - np.array([1e-4, 2e-3, 5e-3, 0.01, 0.09]))
    result = complementarity(table_of(human=np.array([0.5, 0.6]) * ceiling, ai=[0.9 * ceiling], team=team))
    assert result.versus_ai.difference_ci[0] < 0 < stats.ttest_1samp(team - 0.9 * ceiling, 0).confidence_interval().low


def test_an_ai_that_answers_the_same_items_beside_everyone_has_a_fixed_score():
    people = np.random.default_rng(0).random((2, 30, 20)) < [[[0.6]], [[0.8]]]
    copied = complementarity(table_of(human=people[0], ai=np.tile(wins(15, 20), (30, 1)), team=people[1]))
    assert copied.ci == approx(complementarity(table_of(human=people[0], ai=[0.75], team=people[1])).ci)
