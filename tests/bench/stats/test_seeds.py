"""Intervals that cover training seeds."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_bench import complementarity
from hcai_envs import InputError
from support.paths import ROOT

ALONE, TOGETHER = np.array([900.0, 1010, 1150]), np.array([1000.0, 1130, 1240])


def table_of(skill, met=None, alone=ALONE, together=TOGETHER, runs=4):
    """Each person meets every seed, or the one in `met`. They also play alone."""
    pairs = enumerate(met) if met else ((person, seed) for person in range(len(skill)) for seed in range(3))
    rows = [("human", f"p{person}", None, 700 + own) for person, own in enumerate(skill)]
    rows += [("team", f"p{person}", seed, together[seed] + skill[person]) for person, seed in pairs]
    rows += [("ai", f"seed {seed}", seed, mean) for seed, mean in enumerate(alone)] * runs
    return pd.DataFrame(rows, columns=["arm", "unit", "seed", "score"])


def scored(table):
    return complementarity(table, seed_column="seed")


def t_interval(values):
    return tuple(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("runs", [20, 2000])
def test_an_ai_alone_has_the_t_interval_of_its_seeds_however_often_it_plays(runs):
    arm = scored(table_of(np.arange(6.0), runs=runs)).arms["ai"]
    assert (arm.units, arm.seeds) == (3, 3) and arm.ci == pytest.approx(t_interval(ALONE), rel=0.002)


def test_a_team_is_as_uncertain_as_its_people_and_its_seeds_together():
    skill = np.random.default_rng(0).normal(0, 80, 12)
    arm = scored(table_of(skill)).arms["team"]
    reaches = [np.ptp(t_interval(values)) / 2 for values in (skill, TOGETHER)]
    assert (arm.units, arm.seeds) == (12, 3) and arm.mean - arm.ci[0] == pytest.approx(np.hypot(*reaches))


def test_the_same_seeds_get_the_paired_test_and_other_seeds_do_not():
    table = table_of(np.arange(8) * 1e-6, runs=200)
    paired = scored(table)
    assert paired.versus_ai.difference_ci == pytest.approx(t_interval(TOGETHER - ALONE), rel=0.01)
    assert (paired.versus_ai.paired_seeds, paired.verdict, paired.units_needed) == (3, "complementarity", None)
    apart = scored(table.assign(seed=table.seed + 10 * (table.arm == "ai")))
    welch = stats.ttest_ind(TOGETHER, ALONE, equal_var=False).confidence_interval()
    assert apart.versus_ai.paired_seeds == 0 and apart.versus_ai.difference_ci[0] <= welch.low < 0


def test_a_seed_that_met_strong_people_does_not_pass_for_a_strong_seed():
    skill = np.array([-90, 0, 90] * 3) + np.arange(9.0)
    table = table_of(skill, met=[0, 1, 2] * 3, together=np.array([1100.0, 1101, 1102]))
    low, high = scored(table).versus_human.difference_ci
    assert 390 < low < 401 < high < 412


def test_a_seed_column_with_one_seed_changes_nothing():
    table = table_of(np.arange(6.0)).assign(seed="only")
    assert scored(table) == complementarity(table)


def test_a_missing_seed_is_refused():
    table = table_of(np.arange(6.0))
    with pytest.raises(InputError, match="seed_column must name one of"):
        scored(table.drop(columns="seed"))
    with pytest.raises(InputError, match="Only some rows"):
        scored(table.assign(seed=table.seed.mask(table.index == 7)))


@pytest.mark.parametrize("crossed", [True, False])
def test_intervals_hold_the_truth_only_if_they_cover_seeds(crossed):
    script = runpy.run_path(ROOT / "benchmarks/quality/seed_coverage.py")
    design = script["Design"](crossed=crossed, people=60)
    assert script["coverage"](design, studies=60) >= 0.9 > 0.7 > script["coverage"](design, None, studies=30)
