import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_bench.stats.ratings import compare_answers, holm, mean_interval


def arms(*values, paired=False):
    return {
        f"arm {k}": pd.DataFrame(own, index=[f"{'' if paired else k} p{i:04}" for i in range(len(own))])
        for k, own in enumerate(values)
    }


def chosen(*counts):
    return np.repeat(np.eye(len(counts)), counts, axis=0)


def test_ratings_get_the_test_of_their_design():
    one, two, three = np.random.default_rng(0).integers(1, 8, (3, 12)).astype(float)
    for found, expected in (
        (compare_answers(arms(one, two[:9]), True), stats.ttest_ind(one, two[:9], equal_var=False)),
        (compare_answers(arms(one, two[:9], paired=True), True), stats.ttest_rel(one[:9], two[:9])),
        (compare_answers(arms(one, two, three), True), stats.f_oneway(one, two, three)),
    ):
        assert (found.statistic, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    repeated = compare_answers(arms(one, two, three[:10], paired=True), True)
    assert (repeated.paired, repeated.freedom, repeated.left_out) == (True, (2, 18), 2)


def test_choices_agree_with_fishers_and_mcnemars_exact_tests():
    between = compare_answers(arms(chosen(6, 1, 0), chosen(2, 5, 0)), False)
    assert between.p == pytest.approx(stats.fisher_exact([[6, 1], [2, 5]]).pvalue) and not between.paired
    before, after = chosen(9, 3), np.concatenate([chosen(2, 7), chosen(1, 2)])
    assert compare_answers(arms(before, after, paired=True), False).p == pytest.approx(stats.binomtest(1, 8).pvalue)


def test_many_choices_agree_with_the_chi_squared_test():
    counts = [[50, 40, 30], [40, 40, 40], [35, 50, 35]]
    found = compare_answers(arms(*(chosen(*row) for row in counts)), False)
    assert found.p == pytest.approx(stats.chi2_contingency(counts).pvalue, abs=0.02)


def test_ratings_with_no_spread_are_permuted_and_have_no_interval():
    assert compare_answers(arms([7.0] * 6, [1.0] * 6, paired=True), True).p == pytest.approx(2 / 2**6)
    assert compare_answers(arms([4.0] * 3, [4.0] * 3), True).p == 1
    assert compare_answers(arms([4.0] * 3, [1.0, 2.0, 3.0]), True).p == pytest.approx(2 * stats.t.sf(2 * 3**0.5, 2))
    assert compare_answers(arms([4.0, 5.0], [4.0]), True) is mean_interval(np.array([4.0, 4.0]), 7) is None
    assert mean_interval(np.array([1.0, 7.0]), 7) == (1, 7)


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1] and holm([]) == []
