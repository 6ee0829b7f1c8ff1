"""Tables as labs keep them. Each holds the scores of clean.csv, whose rho is 112 / 100."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.paths import DATA

FAULTS = DATA / "faults"
LONG = pd.read_csv(FAULTS / "clean.csv")
WIDE = LONG.assign(unit=LONG.index % 6 + 1).pivot(index="unit", columns="arm", values="score").reset_index()


@pytest.fixture
def score(hcai, monkeypatch):
    """Takes paths, frames and a file's text. The report is not drawn, as that takes most of the time."""
    monkeypatch.setattr("hcai_bench.report.folder.render_report", lambda *_: ("", {}))
    monkeypatch.setattr("hcai_bench.report.page.section_of", lambda *_: {})

    def run(table, *options):
        if not isinstance(table, Path):
            Path("t.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False), encoding="utf-8")
            table = "t.csv"
        return json.loads(hcai("score", table, "--json", *options))

    return run


def units(output):
    return [output["results"][0]["arms"][arm]["units"] for arm in ("human", "ai", "team")]


def caveats(output):
    return " ".join(output["caveats"])


@pytest.mark.parametrize(
    "name",
    [
        *(f"faults/{name}" for name in ("clean.csv", "excel-windows.csv", "excel-unicode.txt")),
        *(f"faults/{name}" for name in ("binary-column.parquet", "r-row-names.tsv")),
        *(f"libreoffice/clean.{suffix}" for suffix in ("ods", "xls", "xlsx")),
    ],
)
def test_saved_files_read_as_the_clean_one(score, name):
    output = score(DATA / name)
    assert [output["rho"], *output["ci"]] == pytest.approx([1.12, 1.02, 1.23], abs=0.005)
    assert units(output) == [6, 6, 6] and not output["caveats"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two-sheets.xlsx", "sheet 'tuesday'"),
        ("thousands.tsv", "'1.026'. That could be thousands"),
        ("missing-units.csv", "2 units are missing"),
    ],
)
def test_doubtful_files_get_a_message(score, name, message):
    with pytest.raises(SystemExit, match=message):
        score(FAULTS / name)


def test_options_settle_the_doubts(score):
    assert score(FAULTS / "thousands.tsv", "--decimal", "comma")["rho"] == pytest.approx(1.12)
    assert units(score(FAULTS / "two-sheets.xlsx", "--sheet", "Monday")) == [3, 3, 3]
    output = score(FAULTS / "missing-units.csv", "--drop-missing")
    assert units(output) == [4, 6, 6] and "2 rows with a missing cell, of 6 in the arm 'human'" in caveats(output)


def test_a_ceiling_is_not_enough_evidence(score):
    assert score(FAULTS / "ceiling.csv")["results"][0]["verdict"] == "not enough evidence"


@pytest.mark.parametrize(
    "table",
    [
        pd.read_csv(FAULTS / "one-ai.csv").replace("model", ""),
        pd.read_csv(FAULTS / "one-ai.csv").replace("model", "overall"),
        WIDE.assign(ai=100),
        WIDE.assign(ai=[None, 100, *[None] * 4]),
        WIDE.assign(ai=[100, *[None] * 5]).drop(columns="unit"),
        WIDE.assign(ai=None).to_csv(index=False) + "Mean,100,80,112\n",
    ],
    ids=["unnamed", "named like a total", "constant", "once", "once with no units", "in the row of means"],
)
def test_a_fixed_ai_is_one_unit_however_it_is_written(score, table):
    expected, output = score(FAULTS / "one-ai.csv"), score(table)
    assert units(output) == units(expected) == [6, 1, 6]
    assert output["rho"] == expected["rho"] == pytest.approx(1.12)
    assert output["ci"] == pytest.approx(expected["ci"])


@pytest.mark.parametrize("name", ["unit", "Participant ID", "id"])
def test_a_column_for_each_arm_equals_a_row_for_each_score(score, name):
    expected = score(LONG.assign(unit=LONG.index % 6 + 1))["results"][0]
    assert score(WIDE.rename(columns={"unit": name}))["results"][0] == expected
    assert expected["versus_human"]["paired_units"] == 6


def test_columns_of_different_people(score):
    expected = score(LONG)["ci"]
    assert score(WIDE.drop(columns="unit"))["ci"] == expected
    assert score(LONG.pivot(index="unit", columns="arm", values="score").to_csv())["ci"] == pytest.approx(expected)


def test_a_gap_in_a_wide_table_drops_one_cell(score):
    table = WIDE.assign(team=WIDE.team.mask(WIDE.unit == 2))
    with pytest.raises(SystemExit, match="Line 3: team is empty"):
        score(table)
    assert units(score(table, "--drop-missing")) == [6, 6, 5]


def test_ids_pair_across_programs(score):
    table = LONG.assign(unit=LONG.index % 6 + 1)
    table[6:].astype({"unit": float}).to_parquet("b.parquet")
    assert score(table[:6], "b.parquet")["results"][0]["versus_human"]["paired_units"] == 6
    with pytest.raises(SystemExit, match="leading zeros"):
        score(table[:6].assign(unit=table.unit.map("{:03}".format)), "b.parquet")


def test_units_that_two_sheets_share_are_reported(score):
    with pd.ExcelWriter("t.xlsx") as book:
        for name in "ab":
            LONG.to_excel(book, sheet_name=name)
    assert "18 unit(s) have rows of one arm in several" in caveats(score(Path("t.xlsx"), "--sheet=a", "--sheet=b"))


def test_a_whole_file_can_be_left_out(score):
    table = LONG.assign(arm="control")
    assert score(table, FAULTS / "clean.csv", "--leave-out", "control")["rho"] == pytest.approx(1.12)
    with pytest.raises(SystemExit, match="Every row was left out"):
        score(table, "--leave-out", "control")


def test_truth_values_are_scores(score):
    table = LONG.assign(score=LONG.score > 85)
    assert score(table)["results"] == score(table.astype({"score": int}))["results"]


def test_conditions_and_people_are_left_out_with_a_count(score):
    table = LONG.to_csv(index=False) + "Control,c1,oops\ncontrol,c2,\nteam,pilot,0\n"
    output = score(table, "--leave-out", "control", "--leave-out", "unit=pilot")
    assert output["rho"] == pytest.approx(1.12) and "2 rows where arm is 'control' (lines 20, 21)" in caveats(output)
    with pytest.raises(SystemExit, match="no row's unit is 'pilto'"):
        score(table, "--leave-out", "control", "--leave-out", "unit=pilto")


@pytest.mark.parametrize("table", [LONG, WIDE.assign(ai=100)], ids=["long", "wide"])
def test_each_level_gets_its_own_rho(score, table):
    harder = table.replace({100: 140}) if "ai" in table else table.assign(score=table.score + 40 * (table.arm == "ai"))
    output = score(pd.concat([table.assign(Help="None"), harder.assign(Help=2)]), "--split-by", "help")
    assert {one["setting"]: one["rho"] for one in output["results"]} == pytest.approx(
        {"help None": 1.12, "help 2": 0.8}
    )


@pytest.mark.parametrize(
    "table",
    [
        LONG.to_csv(index=False) + "team,Mean,112\nteam,SD,7.5\n",
        LONG.to_csv(index=False) + "team Average,,112\nGrand Total,,1752\n",
        WIDE.to_csv(index=False) + "M,100,80,112\nSD,7.5,7.5,7.5\n",
    ],
    ids=range(3),
)
def test_summary_rows_are_not_people(score, table):
    output = score(table)
    assert units(output) == [6, 6, 6] and "2 rows of means or totals" in caveats(output)


def test_max_is_a_person(score):
    assert units(score(LONG.replace("team5", "Max"))) == [6, 6, 6]


def test_a_code_for_missing_is_no_score(score):
    table = LONG.to_csv(index=False) + "team,late,-99\n"
    assert score(table, "--missing", "-99", "--drop-missing")["rho"] == pytest.approx(1.12)
    assert units(score(table, "--missing", "NA")) == [6, 6, 7]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LONG.to_csv(index=False) + "team,late,-99\n", "code for a missing score"),
        (WIDE.drop(columns="unit").to_csv(index=False) + "100,80,112\n", "Line 8 equals the mean"),
        (WIDE.rename(columns={"unit": "vp"}), "--unit-column"),
        (LONG.replace("team5", "Max").to_csv(index=False) + "team,Mean,112\n", "'Max' could be a name or a summary"),
    ],
    ids=range(4),
)
def test_doubts_are_not_guessed(score, table, message):
    with pytest.raises(SystemExit, match=message):
        score(table)


def test_an_episode_column_that_nobody_asked_for_cannot_stop_the_scoring(score):
    output = score(LONG.assign(episode="first"))
    assert output["rho"] == pytest.approx(1.12) and "no learning curve" in caveats(output)
    with pytest.raises(SystemExit, match="episode is 'first'"):
        score(LONG.assign(episode="first"), "--episode-column", "episode")


def test_people_keep_their_learning_curves_beside_a_fixed_ai(hcai):
    people = LONG[LONG.arm != "ai"]
    episodes = [people.assign(episode=k, score=people.score + 2 * k) for k in (1, 2)]
    pd.concat([*episodes, pd.DataFrame([{"arm": "ai", "score": 100}])]).to_csv("t.csv")
    arms = json.loads(hcai("score", "t.csv", "--json"))["settings"]["t"]["arms"]
    assert arms["ai"]["slope"] is None and 2 in arms["team"]["slope"].values()


def test_an_spss_export(score):
    table = LONG.assign(arm=np.repeat([1.0, 2.0, 3.0], 6), age=" ").to_csv(index=False, float_format="%.2f")
    assert score("\ufeff" + table, "--human", 1, "--ai", 2, "--team", 3)["rho"] == pytest.approx(1.12)


def test_a_qualtrics_export(score):
    names = ["ResponseId", "DistributionChannel", "arm", "Q1"]
    top = [["Response ID", "Distribution Channel", "arm", "How many,\nin all?"]]
    top += [[f'{{"ImportId":"{name}"}}' for name in names], ["R_0", "preview", "team", 0]]
    rows = [[f"R_{unit}", "anonymous", arm, value] for arm, unit, value in LONG.to_numpy()]
    output = score(pd.DataFrame(top + rows, columns=names), "--unit-column", "ResponseId", "--score-column", "Q1")
    assert output["rho"] == pytest.approx(1.12) and "1 row of Qualtrics' previews" in caveats(output)
