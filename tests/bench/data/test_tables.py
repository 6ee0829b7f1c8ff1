import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.data.tables import files as table_files
from hcai_bench.data.tables.cells import numbers
from hcai_bench.data.tables.reading import Wanted, read_tables
from hcai_envs import InputError


def read_table(path, columns, **options):
    (table,) = read_tables(path, Wanted([columns], **options))
    return table.cells


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv", ["arm", "score"], **options)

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
        ("sep=;\narm;score\nai;1,5\nteam;2\n", [3, 4]),
        ("sep=:\narm:score\nai:1.5\nteam:2\n", [3, 4]),
        ("# arm score\nai   1.5\nteam 2 \n", [2, 3]),
        ('"arm" "note" "score"\n"1" "ai" "a \\"b c\\" d" 1.5\n"2" "team" NA 2\n', [2, 3]),
        ('"";"arm";"score"\n"1";"ai";1,5\n"2";"team";2\n', [2, 3]),
        ("arm\tscore\n1\tai\t1.5\n2\tteam\t2\n", [2, 3]),
        ("arm,score\nai,1.5\n\ufeffarm,score\n# later\nteam,2\nSource: our lab\n", [2, 5]),
        ('arm,score,x,x\nai,1.5,"so" he said,\0\nteam,2,slow, tired, bored\n', [2, 3]),
        pytest.param(f"arm,score,image\nai,1.5,{'A' * 200_000}\nteam,2,\n", [2, 3], id="a long cell"),
        ("arm,score,,\nai,1.5,,see below\nteam,2,,\n", [2, 3]),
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
        ("arm,score,\nai,1,5\n", "Line 2 has more cells"),
        ("arm,score,note\nai,1,5,late\n", "Line 2 has more cells"),
        ("arm,score,ms\nai,350\nai,1,400\n", "Line 2 is cut short"),
        ('arm,score,note\nai,1,"\nai,2,"\n', "Line 2: .* quotation marks"),
        ("ai,3\narm,score\nai,1\n", "Line 1 looks like data"),
        ("arm;score\nai;01.Feb\n", "date"),
        ("arm;score\nai;2024-02-01\n", "date"),
        ("arm,score\nai,85%\nai,0.9\n", "Line 3: .* % sign"),
        ("arm,score\nai,TRUE\nai,7\n", "Line 2: score is 'TRUE'"),
        ("arm,score\nai,$5\nai,€5\n", "Line 3"),
        ("arm,score\nai,990\nai,1.026\n", "Line 3: .* thousands"),
        ('arm,score\nai,990\nai,"1,026"\n', "Line 3: .* thousands"),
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


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["TRUE", "false", "WAHR", "Faux", "1"], [1, 0, 1, 0, 1]),
        (["85%", "7,5 %"], [0.85, 0.075]),
        (["1.234,5", "2.000", "3"], [1234.5, 2000, 3]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["1\u202f234,5", "2'000"], [1234.5, 2000]),
        (["-$5", "$.50"], [-5, 0.5]),
        (["70", "74,333"], [70, 74.333]),
    ],
)
def test_numbers_as_spreadsheets_show_them(read, cells, values):
    assert list(numbers(read("arm;score\n" + "".join(f"ai;{cell}\n" for cell in cells)), "score")) == values


@pytest.mark.parametrize(("decimal", "value"), [("point", 1.026), ("comma", 1026)])
def test_the_user_settles_a_doubtful_number(read, decimal, value):
    assert list(numbers(read("arm\tscore\nai\t990\nai\t1.026", decimal=decimal), "score")) == [990, value]


def test_a_stored_number_is_never_doubted_but_text_in_a_workbook_is(tmp_path):
    pd.DataFrame({"arm": "ai", "score": [990, 1.026]}).to_excel(tmp_path / "t.xlsx")
    assert list(numbers(read_table(tmp_path / "t.xlsx", ["arm", "score"]), "score")) == [990, 1.026]
    pd.DataFrame({"arm": "ai", "score": [990, "1.026"]}).to_excel(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="thousands"):
        numbers(read_table(tmp_path / "t.xlsx", ["arm", "score"]), "score")


@given(st.lists(st.text('ab,;\t"\n é', max_size=6), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_any_cell_survives(tmp_path_factory, cells, separator):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("arm", "score"), *((cell, 1) for cell in cells)])
    assert list(read_table(path, ["arm", "score"]).arm) == [" ".join(cell.split()) for cell in cells]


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


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_CELLS"])
@pytest.mark.parametrize(("suffix", "writer"), [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet")])
def test_limits(tmp_path, monkeypatch, limit, suffix, writer):
    getattr(pd.DataFrame({"arm": ["ai", "ai"], "score": 1}), writer)(tmp_path / f"t.{suffix}")
    monkeypatch.setattr(table_files, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read_table(tmp_path / f"t.{suffix}", ["arm"])


def test_merged_cells_count_on_each_of_their_rows(tmp_path):
    scores = pd.DataFrame({"arm": ["ai", "ai", "team"], "unit": [1, 2, 3], "score": 1})
    scores.set_index(["arm", "unit"]).to_excel(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx", ["arm", "score"]).arm) == ["ai", "ai", "team"]


def test_a_sheet_that_goes_on_without_a_header_is_not_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, header in (("one", True), ("two", False)):
            pd.DataFrame({"arm": ["ai"], "unit": name, "score": 1}).to_excel(book, sheet_name=name, header=header)
    with pytest.raises(InputError, match="sheet 'two' looks like more data"):
        read_table(tmp_path / "t.xlsx", ["arm", "unit", "score"])


def test_the_content_decides_the_format(tmp_path):
    scores = pd.DataFrame({"arm": ["ai"], "score": [1], "nested": [[{"a": 1}]]})
    scores.to_csv(tmp_path / "text.xls", sep="\t")
    scores.to_parquet(tmp_path / "parquet.pq")
    scores.to_excel(tmp_path / "t.xlsx")
    (tmp_path / "t.xlsx").rename(tmp_path / "workbook.csv")
    for path in tmp_path.iterdir():
        assert read_table(path, ["arm", "score"]).to_numpy().tolist() == [["ai", "1"]]
