"""A study with a ceiling, and where a sweep's rho crosses 1. The true scores are worked out in support/lookout.py."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from hcai_bench import run_study

GAME = "options = { misses = { person = 0, ai = 0.8 } }"
CEILING = '[[arms]]\nrole = "ceiling"\nname = "told"\nteam = ["heuristic", "heuristic"]\n'
LARGER = ("participants = 16\nepisodes = 2\nai_runs = 32", "participants = 64\nepisodes = 4")
BUILT_IN = "so any gain is built into the design. The result is the share of that gain that a team captures."


def test_the_best_ceiling_is_no_baseline_and_the_shares_are_the_true_ones(lookout):
    weak = CEILING.replace('name = "told"\n', "").replace('"heuristic"]', '"random"]')
    result = run_study(lookout(LARGER, (CEILING, weak + CEILING)))
    (found,) = result.comparisons
    shares = found.ceiling.shares
    assert (found.ai.name, found.ceiling.arm.name, shares.mean) == ("AIs", "told", 20)
    assert found.result.verdict == "complementarity" and found.result.rho == approx(16 / 12, rel=0.04)
    assert (shares.rho, shares.share, shares.captured) == approx((20 / 12, 16 / 20, 4 / 8), rel=0.04)
    summary = result.summaries["Lookout"]
    assert "heuristic + random (ceiling)" in summary.arms and summary.anova.freedom[0] == 1


def test_a_ceiling_is_run_until_its_mean_is_precise(lookout):
    result = run_study(lookout(LARGER, ('name = "told"', 'name = "told"\noptions.misses = 0.5')))
    told = result.summaries["Lookout"].arms["told"]
    assert told.units > 64 and told.mean == approx(15, rel=0.02)


def test_shares_follow_the_studys_scale(lookout):
    def shares(entry):
        (found,) = run_study(lookout((GAME, entry + "\noptions = { toll = 3, misses.ai = 0.8 }"))).comparisons
        return found.ceiling.shares, found.result.arms

    (gains, arms), (losses, _) = shares("zero = -30"), shares("scale = 'loss'")
    people, team = arms["human"].mean, arms["team"].mean
    assert (gains.share, gains.rho) == approx(((team + 30) / 20, 20 / (people + 30)))
    assert (losses.share, losses.rho, losses.mean) == approx((-10 / team, people / -10, 10))
    assert gains.captured == approx(losses.captured) == approx((team - people) / (-10 - people))


def test_a_sweep_says_where_rho_crosses_one_and_that_the_gain_is_built_in(hcai, lookout):
    weaker = '[[arms]]\nrole = "team"\nteam = ["person", "idle"]\n'
    path = lookout(LARGER, (GAME, "sweep = { misses.ai = [1, 0, 0.25, 0.7] }"), (CEILING, CEILING + weaker))
    printed = " ".join(hcai("bench", path, "--out", "out", "--workers", 1).split())
    results = json.loads(Path("out/results.json").read_text())
    (sweep,) = results["sweeps"]
    assert sweep["best_team"] == "both" and sweep["teams"]["person + idle"] == {"above_one": [], "crossings": []}
    assert sweep["teams"]["both"]["crossings"] == [{"lower": 0.25, "upper": 0.7, "rises": True}]
    assert "comes to lie above 1 between 0.25 and 0.7" in sweep["statement"] and BUILT_IN in results["built_in"]
    report = Path("out/report.html").read_text().replace("&#39;", "'")
    assert all(text in shown for text in (sweep["statement"], BUILT_IN) for shown in (printed, report))
    assert "ceiling: AI told everything" in Path("out/plots/sweep-1.svg").read_text()
    table = pd.read_csv("out/results.csv").query("team == 'both'")
    assert table.gain_captured.tolist() == approx([0.5, float("nan"), -2.2, 0.5], rel=0.2, nan_ok=True)
    assert f"{table.gain_captured.iloc[0]:.0%} [" in printed and "undefined" in printed


@pytest.mark.parametrize(
    ("sweep", "statement"),
    [
        ("sweep.misses.ai = [0, 0.1, 0.2]", "rho does not cross 1: at no value"),
        ("sweep.misses.ai = [0.8, 0.9, 1]", "its interval lies above 1 at every value"),
        (GAME + "\nsweep.person.lapses = [0, 0.5, 1]", "its interval comes to lie above 1 between 0 and 0.5."),
        ("options.misses.ai = 0.6\nsweep.person.lapses = [0.3, 0.5, 1]", "ceases to lie above 1 between 0.5 and 1."),
    ],
)
def test_each_shape_of_a_curve_is_put_in_words(lookout, sweep, statement):
    (curve,) = run_study(lookout((GAME, sweep), (CEILING, ""))).curves
    assert statement in curve.statement() and "ceiling" not in curve.statement()


def test_only_a_design_with_unequal_seats_is_called_built_in(hcai, lookout):
    assert not run_study(lookout((GAME, "options.misses = 0.5"))).built_in()
    other = '[[tasks]]\ntask = "lookout"\nname = "Plain"\n'
    said = run_study(lookout((CEILING, ""), more=other)).built_in()
    assert said.startswith("In Lookout, the seats") and said.endswith('give a study a "ceiling" arm.')
    printed = " ".join(hcai("bench", lookout(), "--out", "out", "--workers", 1).split())
    assert all(BUILT_IN in text and "Ceiling: told" in text for text in (printed, Path("out/report.html").read_text()))
