import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_bench import complementarity
from hcai_bench.stats.inference import compare_arms, learning_curve, learning_slope


def table(columns, shared):
    """An arm for each list of unit scores."""
    rows = [(arm, unit if shared else f"{arm}{unit}", x) for arm, xs in columns.items() for unit, x in enumerate(xs)]
    return pd.DataFrame(rows, columns=["arm", "unit", "score"])


def test_one_way_anova_is_over_people_and_equals_scipys():
    groups = {"a": [6, 8, 4, 5, 3, 4], "b": [8, 12, 9, 11, 6, 8], "c": [13, 9, 11, 8, 7]}
    anova = compare_arms(pd.concat([table(groups, shared=False)] * 3))  # repeated episodes add no freedom
    oracle, tukey = stats.f_oneway(*groups.values()), stats.tukey_hsd(*groups.values())
    assert not anova.repeated and anova.freedom == (2, 14)
    assert (anova.f, anova.p) == pytest.approx(tuple(oracle))
    assert [pair.p for pair in anova.tukey] == pytest.approx(tukey.pvalue[np.triu_indices(3, 1)])


@pytest.mark.parametrize("arms", [2, 3])
def test_tukeys_test_equals_scipys(arms):
    groups = dict(list({"a": [6, 8, 4, 5], "b": [8, 12, 9, 11, 6, 8], "c": [13, 9, 11]}.items())[:arms])
    ours, tukey = compare_arms(table(groups, shared=False)).tukey, stats.tukey_hsd(*groups.values())
    interval = tukey.confidence_interval()
    expected = np.stack([tukey.statistic, interval.low, interval.high, tukey.pvalue], -1)[np.triu_indices(arms, 1)]
    assert np.array([(pair.difference, *pair.ci, pair.p) for pair in ours]) == pytest.approx(expected)


def test_repeated_measures_anova_equals_winers_example():
    """Winer (1971): five people under four drugs. F(3, 12) = 24.76, error 9.4, epsilon 0.605."""
    drugs = {"1": [30, 14, 24, 38, 26], "2": [28, 18, 20, 34, 28], "3": [16, 10, 18, 20, 14], "4": [34, 22, 30, 44, 30]}
    anova = compare_arms(table(drugs, shared=True))
    assert anova.repeated and anova.freedom == (3, 12) and anova.f == pytest.approx(24.76, abs=0.005)
    assert anova.p_corrected == pytest.approx(stats.f.sf(24.76, 3 * 0.605, 12 * 0.605), rel=0.01)
    low, high = anova.tukey[0].ci
    assert (high - low) / 2 == pytest.approx(4.20 * (9.4 / 5) ** 0.5, abs=0.01)  # q(0.05; 4, 12) is 4.20


def test_with_two_arms_repeated_measures_is_the_paired_t_test_and_says_who_is_left_out():
    groups = {"a": [3.0, 5, 9, 4, 7], "b": [4.0, 8, 9, 7]}
    anova = compare_arms(pd.concat([table(groups, shared=True), table({"c": [1, 2]}, shared=False)]))
    oracle = stats.ttest_rel(groups["a"][:4], groups["b"])
    assert (anova.f, anova.p, anova.tukey[0].p) == pytest.approx((oracle.statistic**2, oracle.pvalue, oracle.pvalue))
    assert anova.left_out == "c (other people); 1 who are not in every arm"


@pytest.mark.parametrize("shared", [True, False])
def test_arms_with_no_variance_have_no_test(shared):
    assert compare_arms(table({"a": [1, 1], "b": [2, 2]}, shared)) is None


def test_the_slope_and_the_curve_are_over_units():
    chance = np.random.default_rng(0)
    scores = chance.normal(size=(8, 6)) + np.arange(6) * chance.normal(1, 0.3, (8, 1))
    units, episodes = np.indices(scores.shape)
    frame = pd.DataFrame({"unit": units.ravel(), "episode": episodes.ravel(), "score": scores.ravel()})
    slopes = [stats.linregress(range(6), row).slope for row in scores]
    found = learning_slope(frame)
    assert (found.slope, *found.ci) == pytest.approx(
        (np.mean(slopes), *stats.ttest_1samp(slopes, 0).confidence_interval())
    )
    curve = learning_curve(frame)
    assert (curve["mean"] + curve.reach).tolist() == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval().high
    )


def pilot(human, ai, team):
    """Each arm has sd 1."""
    return table(
        {"human": human + np.array([-1, 0, 1]), "ai": ai + np.array([-1, 0, 1]), "team": team + np.array([-1, 0, 1])},
        False,
    )


@pytest.mark.parametrize(("effect", "units"), [(0.2, 394), (0.5, 64), (0.8, 26)])
def test_with_one_close_baseline_the_units_needed_are_cohens(effect, units):
    assert complementarity(pilot(1, 10, 10 + effect)).units_needed == units


def test_with_tied_baselines_the_units_needed_give_the_promised_power():
    units = complementarity(pilot(10, 10, 10.5)).units_needed
    team, *alone = np.random.default_rng(0).normal(size=(3, 4000, units))
    beats = [stats.ttest_ind(team + 0.5, arm, axis=1, alternative="greater").pvalue < 0.025 for arm in alone]
    assert 0.8 < np.all(beats, axis=0).mean() < 0.87
    assert complementarity(pilot(10, 11, 10.5)).units_needed is None
