import json

import pandas as pd
import pytest

# The means are those of cramped room in Carroll et al. (2019); the spread about them is made up.
ARMS = {"human": 97.5, "ai": 199, "team": 153}
TABLE = pd.DataFrame(
    [(arm, f"{arm[0]}{unit}", mean + 4.5 * (unit - 2)) for arm, mean in ARMS.items() for unit in range(5)],
    columns=["arm", "unit", "score"],
)
CLEAN = TABLE.to_csv(index=False)


@pytest.fixture
def score(hcai, tmp_path):
    def score(content, *options):
        (tmp_path / "scores.csv").write_text(content, newline="")
        return json.loads(hcai("score", "scores.csv", "--json", *options))

    return score


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TABLE.to_csv(index=False, sep=";", decimal=","),
        TABLE.to_csv(index=False, sep="\t"),
        "\ufeff" + CLEAN.upper().replace("\n", "\r\n"),
        "My experiment\n\n" + CLEAN.replace(",", " , ").replace("\n", "\n,,\n"),
    ],
    ids=["clean", "semicolons", "tabs", "windows", "untidy"],
)
def test_a_table_gives_the_same_rho_however_it_was_saved(score, content):
    output = score(content)
    assert output["rho"] == pytest.approx(153 / 199) and round(output["rho"], 2) == 0.77
    assert output["results"][0]["verdict"] == "augmentation only" and output["ci"][1] < 1


def test_workbooks_and_parquet_are_read_together(hcai, tmp_path):
    TABLE[:7].to_excel(tmp_path / "a.xlsx", index=False)
    TABLE[7:].to_parquet(tmp_path / "b.parquet")
    assert json.loads(hcai("score", "a.xlsx", "b.parquet", "--json"))["rho"] == pytest.approx(153 / 199)


def test_options_name_columns_labels_and_the_scale(score, tmp_path):
    content = CLEAN.replace("arm,unit,score", "Group,ID,Errors").replace("human", "solo").replace("team", "<b>both")
    options = "--arm-column group --unit-column id --score-column errors --human solo --team <b>both --people live"
    output = score(content, *options.split(), "--lower-is-better", "--scale", "errors")
    assert output["rho"] == pytest.approx(97.5 / 153)
    assert output["results"][0]["human_seat"] == {"human": "live", "team": "live"}
    assert "<b>both" not in (tmp_path / output["report"]).read_text()
    assert score(CLEAN, "--zero", 50)["rho"] == pytest.approx(103 / 149)


@pytest.mark.filterwarnings("error::UserWarning")
def test_plots_show_names_in_any_script(score, tmp_path):
    report = tmp_path / score(CLEAN.replace("team", "猫"), "--team", "猫")["report"]
    assert "猫</text>" in (report.parent / "plots/rho.svg").read_text(encoding="utf-8")


def test_units_with_one_name_are_paired_unless_told_otherwise(score):
    content = CLEAN.replace(",t", ",h")
    paired = [score(content, *more)["results"][0]["versus_human"]["paired_units"] for more in ([], ["--no-paired"])]
    assert paired == [5, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE[TABLE.arm != "ai"].to_csv(index=False), "No row is of the 'ai' arm"),
        (TABLE[4:].to_csv(index=False), "'human' arm has one unit"),
        (CLEAN.replace("97.5", "n/a"), "scores.csv: Line 4: score is 'n/a'"),
        (CLEAN.replace("97.5", ""), "Line 4: score is empty"),
        (CLEAN + "control,c1,3\n", "Line 17: arm is 'control'"),
        (CLEAN + "team,T1,3\n", "differ only in case"),
        (CLEAN.replace("unit", "who"), "unit"),
    ],
    ids=range(7),
)
def test_mistakes_are_named_and_no_row_is_dropped(score, content, message):
    with pytest.raises(SystemExit, match=message):
        score(content)


def test_table_options_are_refused_for_records(hcai):
    with pytest.raises(SystemExit, match="--zero is for tables"):
        hcai("score", "people-2019", "--zero", 3)
    with pytest.raises(SystemExit, match="people with an AI"):
        hcai("score", "people-2019")
