"""A team's shares of its ceiling, and their intervals."""

import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from hcai_bench import complementarity
from hcai_bench.stats.ceiling import ceiling_shares
from hcai_bench.stats.samples import samples_in
from support.paths import ROOT

ROLES = ("human", "ai", "team", "ceiling")


def tables_of(means, seed=0, paired=False):
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 100, 12) if paired else 0
    units = (np.arange(12) + (0 if paired else 12 * place) for place in range(4))
    return {
        role: pd.DataFrame({"arm": role, "unit": own, "score": mean + shared + rng.normal(0, 60, 12)})
        for role, mean, own in zip(ROLES, means, units, strict=True)
    }


def shares_of(tables, **options):
    samples = samples_in([*tables.values()], [False, True, False, True])
    return ceiling_shares(dict(zip(tables, samples, strict=True)), **options)


@pytest.mark.parametrize("team", [2700, 3200, 3800])
def test_with_paired_arms_each_end_is_where_the_t_test_of_the_contrast_rejects(team):
    tables = tables_of((2000, 3000, team, 3500), paired=True)
    _, ai, together, ceiling = (table.score for table in tables.values())
    found = shares_of(tables)
    assert found.captured == approx((together - ai).mean() / (ceiling - ai).mean())
    assert found.captured_ci[0] < found.captured < found.captured_ci[1]
    for end in found.captured_ci:
        assert stats.ttest_1samp(together - ai - end * (ceiling - ai), 0).pvalue == approx(0.05)
    for end in found.share_ci:
        assert stats.ttest_1samp(together - end * ceiling, 0).pvalue == approx(0.05)


@given(st.tuples(*[st.floats(3200, 3400)] * 4), st.integers(0, 99), st.booleans())
def test_the_shares_agree_with_the_verdicts_of_the_team_and_of_the_ceiling(means, seed, paired):
    tables = tables_of(means, seed, paired)
    baselines, found = [tables["human"], tables["ai"]], shares_of(tables)
    team, ceiling = (complementarity(pd.concat([*baselines, tables[role].assign(arm="team")])) for role in ROLES[2:])
    assert (found.rho, *found.rho_ci) == approx((ceiling.rho, *ceiling.ci))
    assert (found.captured is not None) == (ceiling.verdict == "complementarity")
    if found.captured is not None:
        assert (found.captured_ci[0] > 0) == (team.verdict == "complementarity")
        assert (found.captured_ci[1] < 1) == (found.share_ci[1] < 1)


def test_the_gain_captured_needs_no_zero():
    tables = tables_of((2900, 3000, 3200, 3500))
    below, plain = shares_of(tables, zero=5000), shares_of(tables)
    assert below.share is below.rho is None and below.captured_ci == approx(plain.captured_ci)


def test_with_a_fixed_ai_and_ceiling_the_interval_is_the_teams_own():
    tables = tables_of((2000, 3000, 3200, 3500))
    fixed = {role: table[:1] if role in ("ai", "ceiling") else table for role, table in tables.items()}
    ai, ceiling = (fixed[role].score[0] for role in ("ai", "ceiling"))
    team = stats.ttest_1samp(tables["team"].score, 0).confidence_interval()
    assert shares_of(fixed).captured_ci == approx([(end - ai) / (ceiling - ai) for end in team])


def test_the_intervals_cover_with_tied_baselines():
    script = runpy.run_path(ROOT / "benchmarks/quality/ceiling_coverage.py")
    found = script["coverage"](script["DESIGNS"]["The baselines are tied"], studies=100)
    assert all(0.89 <= found[name] < 1 for name in ("rho", "share", "captured"))
