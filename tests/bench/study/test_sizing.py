import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hcai_bench import complementarity
from hcai_bench.study.sizing.evidence import _correlation_over_other_games

BETWEEN = ('arms = "within"', 'arms = "between"')


@pytest.fixture
def size(hcai, write):
    return lambda *more, study="study.toml": json.loads(
        hcai("bench", study, "--power", 0.8, "--workers", 1, "--json", *more)
    )


def scores(means, units, runs, correlation=None, seed=0, exact=False):
    """Of people alone, the AI and the team, each with an sd of 100."""
    chance = np.random.default_rng(seed)
    team, own, ai = (chance.normal(size=count) for count in (units, units, runs))
    r = correlation or 0
    draws = {"human": r * team + np.sqrt(1 - r**2) * own, "ai": ai, "team": team}
    draws = {arm: (z - z.mean()) / z.std(ddof=1) if exact else z for arm, z in draws.items()}
    first = {"human": 0 if correlation else units, "ai": 2 * units, "team": 0}
    return pd.concat(
        pd.DataFrame({"arm": arm, "unit": first[arm] + np.arange(len(z)), "score": mean + 100 * z})
        for mean, (arm, z) in zip(means, draws.items(), strict=True)
    )


def pilot(*arguments, **more):
    scores(*arguments, exact=True, **more).to_csv("pilot.csv", index=False)
    return "--pilot", "pilot.csv"


def with_runs(runs):
    Path("study.toml").write_text(f"ai_runs = {runs}\n" + Path("study.toml").read_text())


@pytest.mark.parametrize(
    ("means", "correlation", "verdicts"),
    [
        ((3500, 3500, 3560), None, ["complementarity"]),
        ((3400, 3550, 3500), 0.6, ["augmentation only", "no complementarity"]),
    ],
)
def test_a_study_of_the_planned_size_has_the_asked_power(size, write, means, correlation, verdicts):
    write(edit=("", "") if correlation else BETWEEN)
    with_runs(80)
    units = size(*pilot(means, 500, 500, correlation))["units_per_arm"]
    found = [complementarity(scores(means, units, 80, correlation, seed)).verdict for seed in range(250)]
    assert np.isin(found, verdicts).mean() == pytest.approx(0.8, abs=0.06)


def test_a_stated_effect_follows_the_design_and_counts_a_pair_as_two(size, write, hcai):
    within = size("--effect", 0.5)
    assert within["teams"][0]["tests"]["human"]["units"] == 34 and within["participants"] == within["units_per_arm"]
    assert size("--effect", 0.5, "--correlation", 0)["units_per_arm"] > 1.5 * within["units_per_arm"]
    pairs = size("--effect", 0.5, study="kitchen-session")
    assert [test["units"] for test in pairs["teams"][0]["tests"].values()] == [64, 34]
    units = pairs["units_per_arm"]
    assert 64 <= units <= 66 and pairs["participants"] == 3 * units and not pairs["simulated"]
    assert [one["participants"] for one in pairs["conditions"]] == [2 * units, units]
    assert f"{2 * units} people, as {units} pairs" in hcai("bench", "kitchen-session", "--power", 0.8, "--effect", 0.5)
    several = size("--effect", 0.5, study="team-defense")
    assert several["participants"] == 8 * units and "not corrected" in " ".join(several["caveats"])
    assert not Path("hcai-results").exists()


@pytest.mark.parametrize("loss", [False, True])
def test_a_stated_rho_needs_what_a_pilot_with_that_rho_would(size, write, loss):
    write(edit=("options = { length", 'scale = "loss"\noptions = { length') if loss else ("", ""))
    human, ai, team = (-3400, -3360, -3360 / 1.02) if loss else (3400, 3450, 3450 * 1.02)
    with_runs(1000)
    real = size(*pilot((human, ai, team), 20, 100, 0.5))
    behind = pilot((human, ai, ai - 90), 20, 100, 0.5)
    stated, as_it_is = size(*behind, "--rho", 1.02), size(*behind)
    assert (stated["aim"], stated["units_per_arm"]) == ("gain", real["units_per_arm"])
    assert as_it_is["aim"] == "loss" and "--rho" in " ".join(as_it_is["caveats"])
    assert "no number of participants will show a gain" in as_it_is["teams"][0]["notes"][0]
    assert size(*behind, "--rho", 1)["units_per_arm"] is None


def test_a_small_pilot_leaves_the_number_open(size, write):
    write(edit=BETWEEN)
    small, large = (size(*pilot((3500, 3000, 3550), units, 100))["teams"][0] for units in (5, 400))
    assert small["units_per_arm"] == large["units_per_arm"] == 64
    assert small["units_range"][0] < large["units_range"][0] < 64 < large["units_range"][1] < 120
    assert small["units_range"][1] is None and "says little" in " ".join(small["notes"])


def test_the_studys_design_counts_and_not_the_pilots(size, write):
    unpaired = size(*pilot((3500, 3000, 3550), 400, 100))["teams"][0]
    assert unpaired["units_per_arm"] == 65 and "0 is assumed" in " ".join(unpaired["notes"])
    paired = pilot((3500, 3000, 3550), 400, 100, 0.8)
    assert size(*paired)["units_per_arm"] < 20
    write(edit=BETWEEN)
    assert size(*paired)["units_per_arm"] == 64


def test_too_few_runs_of_the_ai_are_named(size):
    with_runs(10)
    found = size(*pilot((3000, 3500, 3550), 50, 100))
    assert found["participants"] is None and "Raise ai_runs" in found["teams"][0]["notes"][0]


def test_a_rehearsal_is_labelled_and_copies_of_a_person_do_not_narrow_its_spread(size, write, hcai):
    sds = []
    for people in (56, 560):
        write(edit=("participants = 4", f"participants = {people}"))
        found = size("--rho", 1.2)
        sds.append(found["teams"][0]["tests"]["human"]["team_sd"])
    assert sds[1] == pytest.approx(sds[0], rel=0.25)
    assert found["simulated"] and found["teams"][0]["units_if_sd_doubles"] > 3 * found["units_per_arm"]
    assert "fitted to 56 people" in " ".join(found["caveats"]) and not found["warning"]
    write(episodes=200)
    printed = hcai("bench", "study.toml", "--power", 0.8, "--rho", 1.5, "--workers", 1)
    assert "Predicted from simulated people" in printed and "Do not rely on so small a number" in printed


def test_luck_that_both_arms_of_a_rehearsal_share_is_no_correlation():
    chance = np.random.default_rng(0)
    skill, luck = chance.normal(size=(2000, 1)), chance.normal(size=(2000, 4)) * 2
    table = pd.DataFrame(skill + luck).rename_axis(index="row", columns="episode").stack().reset_index(name="score")
    assert _correlation_over_other_games(table, table) == pytest.approx(1 / (1 + 4 / 4), abs=0.04)


def test_a_pilots_records_give_the_differences_that_scoring_gives(sit, size, hcai):
    for number, name in enumerate(("ann", "bob", "cy")):
        sit(name, seed=number)
    (scored,) = json.loads(hcai("score", "out", "--json"))["results"]
    found = size("--pilot", "out")
    tests = found["teams"][0]["tests"]
    assert [tests[role]["difference"] for role in tests] == [scored[f"versus_{role}"]["difference"] for role in tests]
    assert tests["human"]["team_sd"] == pytest.approx(scored["arms"]["team"]["sd"])
    assert tests["ai"]["baseline_units"] == scored["arms"]["ai"]["units"] and not found["simulated"]


def test_first_answers_are_a_baseline_that_needs_no_more_people(size):
    Path("advice.toml").write_text(
        'participants = 30\nepisodes = 1\ntasks = [{ task = "advice" }]\n'
        'arms = [{ role = "team", team = ["person", "heuristic"] }]'
    )
    found = size("--rho", 1.05, study="advice.toml")
    assert found["participants"] == found["units_per_arm"] > 2
    assert found["teams"][0]["tests"]["human"]["correlation"] > 0
    assert "out of reach" in size("--rho", 2, study="advice.toml")["teams"][0]["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--power 80", "such as 0.8"),
        ("--power nan", "such as 0.8"),
        ("--rho 1.1", "Add --power"),
        ("--power 0.8 --rho 0", "such as 1.1"),
        ("--power 0.8 --effect inf", "such as 0.5"),
        ("--power 0.8 --effect 0.5 --rho 1.1", "Keep one"),
        ("--power 0.8 --effect 0.5 --pilot out", "use --rho"),
        ("--power 0.8 --effect 0.5 --correlation 1", "between -1 and 1"),
        ("--power 0.8 --pilot missing.csv", "missing.csv"),
        ("--power 0.8 --pilot other.csv", "arm, unit and score"),
    ],
)
def test_bad_input_names_its_fix(hcai, write, capsys, arguments, message):
    Path("other.csv").write_text("a,b\n1,2\n")
    with pytest.raises(SystemExit) as stop:
        hcai("bench", "study.toml", *arguments.split())
    assert message in f"{stop.value.code} {capsys.readouterr().err}"
