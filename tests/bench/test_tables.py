import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench import tables
from hcai_bench.tables import numbers, read_table
from hcai_envs import InputError


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv", ["arm", "score"])

    return run


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("arm,score\nai,1.5\nteam,2\n", [2, 3]),
        ("\ufeff Arm ;SCORE\r\nai;1,5\r\nteam ; 2\r\n", [2, 3]),
        ("arm\tscore\rai\t1,5\rteam\t2", [2, 3]),
        ('Scores of "Pilot", by arm\n\narm,score,\n,,\nai, "1,5",\n\nteam,2,\n', [5, 7]),
        (',note,score,arm\n0,"two\nlines",15e-1,ai\n1,,+2.,team\n', [2, 4]),
        ("arm,score,note\nai,1.5\nteam,2,late\n", [2, 3]),
    ],
)
def test_tables_as_people_save_them(read, text, lines):
    table = read(text)
    assert list(table.index) == lines
    assert list(table.arm) == ["ai", "team"]
    assert list(numbers(table, "score")) == [1.5, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No column is named arm, score"),
        ("arm;points\nai;1\n", "No column is named score"),
        ("arm,score\n,\n", "no rows"),
        ("arm,score,Score\nai,1,2\n", "Line 1: 2 columns are named 'score'"),
        ("arm,score\nai,1,5\n", "Line 2 has more cells"),
        ("arm,score,note\nai,15,\nai,1", "Line 3 is cut short"),
        ('arm,score\nai,1\n"ai,2\nai,3\n', "Line 3: .* quotation marks"),
        ("arm,score\nai,1\nai\n", "Line 3: score is empty"),
        ("arm,score\nai,nan\n", "Line 2: score is 'nan'"),
        ("arm,score\nai,1e999\n", "too large"),
        ("arm;score\nai;1.234,5\n", "thousands separator"),
        ("arm;score\nai;7\nai;1,234\n", "Line 3: score is '1,234'. That could be thousands"),
        ("arm;score\nai;7\nai;1.234\n", "Line 3: .* thousands"),
        ("arm\tscore\nai\t7,5\nai\t1.234\n", "Line 3: .* thousands"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        numbers(read(text), "score")


@pytest.mark.parametrize("cells", [("1,234", "0,125"), ("1.234", "0.125")])
def test_the_column_settles_a_doubtful_number(read, cells):
    assert list(numbers(read("arm;score\nai;{}\nai;{}".format(*cells)), "score")) == [1.234, 0.125]


@given(st.lists(st.text('ab,;\t"\n é', max_size=6), min_size=1, max_size=6), st.sampled_from(tables.SEPARATORS))
def test_any_cell_survives(tmp_path_factory, cells, separator):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("arm", "score"), *((cell, 1) for cell in cells)])
    assert list(read_table(path, ["arm", "score"]).arm) == [cell.strip() for cell in cells]


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("Scores")
    for row in (["Pilot"], ["Arm", "Score"], ["ai", 1.234], [], ["007", 2]):
        sheet.append(row)
    book.save(path)
    table = read_table(path, ["arm", "score"])
    assert table.arm.to_dict() == {3: "ai", 5: "007"}
    assert list(numbers(table, "score")) == [1.234, 2]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="each hold such a table"):
        read_table(path, ["arm", "score"])


def test_parquet_keeps_its_index_and_its_gaps(tmp_path):
    pd.DataFrame({"Arm": ["ai", "team"], "score": [0.1, None]}).set_index("Arm").to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", ["arm", "score"])
    assert table.to_dict("index") == {1: {"arm": "ai", "score": "0.1"}, 2: {"arm": "team", "score": ""}}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "xls"])
def test_missing_and_damaged_files_are_refused(tmp_path, suffix):
    (tmp_path / f"damaged.{suffix}").write_bytes(b"\xff\x00PK")
    for name in ("missing", "damaged"):
        with pytest.raises(InputError):
            read_table(tmp_path / f"{name}.{suffix}", ["arm"])


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_CELLS", "MOST_COLUMNS"])
@pytest.mark.parametrize(("suffix", "writer"), [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet")])
def test_limits(tmp_path, monkeypatch, limit, suffix, writer):
    getattr(pd.DataFrame({"arm": ["ai"], "score": [1]}), writer)(tmp_path / f"t.{suffix}")
    monkeypatch.setattr(tables, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read_table(tmp_path / f"t.{suffix}", ["arm"])
