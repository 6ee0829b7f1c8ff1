import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hcai_bench.stats.power import Lead, Spread, _both, chance_of_gain, units_for_gain, units_for_loss

PEOPLE, KNOWN = Spread(1.0), Spread(0.0, size=1)


# Cohen (1988), table 2.4.1, for a two-sided 0.05. He rounds to the nearest unit, and we round up.
@pytest.mark.parametrize(
    ("effect", "power", "units"),
    [(0.2, 0.8, 393), (0.5, 0.8, 64), (0.8, 0.8, 26), (0.2, 0.9, 526), (0.5, 0.9, 85), (0.8, 0.95, 42), (0.5, 0.5, 32)],
)
def test_one_test_between_people_needs_cohens_number(effect, power, units):
    assert units_for_gain([Lead(effect, PEOPLE, PEOPLE)], power) in (units, units + 1)
    assert units_for_loss([Lead(-effect, PEOPLE, PEOPLE), Lead(3, PEOPLE, KNOWN)], power) in (units, units + 1)


@pytest.mark.parametrize("lead", [Lead(0.5, PEOPLE, PEOPLE, correlation=0.5), Lead(0.5, PEOPLE, KNOWN)])
def test_a_paired_test_or_a_known_ai_is_a_one_sample_test(lead):
    units = np.arange(3, 60)
    expected = stats.nct.sf(stats.t.isf(0.025, units - 1), units - 1, 0.5 * np.sqrt(units))
    assert lead.power(units) == pytest.approx(expected)
    assert units_for_gain([lead], 0.8) == 34


@given(*[st.sampled_from([0.025, 0.3, 0.5, 0.8, 0.999])] * 2, st.floats(-0.95, 0.95))
def test_the_chance_of_both_is_the_bivariate_normals(one, other, r):
    expected = stats.multivariate_normal(cov=[[1, r], [r, 1]]).cdf(stats.norm.ppf([one, other]))
    assert _both(*np.array([[one], [other], [r]])) == pytest.approx(expected, abs=1e-4)


def test_two_tests_that_share_the_team_pass_together_more_often_than_by_chance():
    team, alone = np.random.default_rng(0).normal(size=(2, 20_000, 30))
    passed = (stats.ttest_ind(team + 0.5, alone, axis=1, alternative="greater", equal_var=False).pvalue < 0.025) & (
        stats.ttest_1samp(team + 0.4, 0, axis=1, alternative="greater").pvalue < 0.025
    )
    leads, units = [Lead(0.5, PEOPLE, PEOPLE), Lead(0.4, PEOPLE, KNOWN)], np.array([30])
    assert chance_of_gain(leads, units) == pytest.approx(passed.mean(), abs=0.015)
    assert leads[0].power(units) * leads[1].power(units) < passed.mean() - 0.08


def test_no_number_makes_up_for_a_tie_or_an_imprecise_baseline():
    assert units_for_gain([Lead(0, PEOPLE, PEOPLE)], 0.8) is units_for_loss([Lead(0, PEOPLE, PEOPLE)], 0.8) is None
    assert units_for_gain([Lead(0.5, PEOPLE, Spread(1.0, size=30))], 0.8) is None  # it would need 34
    assert units_for_gain([Lead(0.5, PEOPLE, Spread(1.0, size=64))], 0.8) == 64
