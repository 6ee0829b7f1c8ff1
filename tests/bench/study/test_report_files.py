"""The tables and charts that are written a part at a time, or by hand."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench import run_study
from hcai_bench.data.safe_csv import csv_text
from hcai_bench.report.chart import Axis, Chart

STUDY = """
participants = 5
episodes = 3
ai_runs = 6
arms = [
    { role = "human", team = ["proxy"], options = { seats = 1 } },
    { role = "ai", team = [["optimal", "heuristic"]], options = { seats = 1 } },
    { role = "team", team = ["pool_advice", "optimal"] },
]
tasks = [{ task = "stopping", sweep = { length = [3, 4] } }]
"""


def test_the_files_hold_the_whole_table_whatever_the_size_of_a_part(hcai, tmp_path, monkeypatch):
    (tmp_path / "study.toml").write_text(STUDY)
    whole = pd.concat(one.scores.whole() for one in run_study("study.toml").settings.values()).reset_index(drop=True)
    monkeypatch.setattr("hcai_bench.study.scores.LINES_AT_ONCE", 7)
    hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    assert {"run 5", "heuristic"} < set(whole.unit) and whole.training_seed.isna().any()
    assert (tmp_path / "out/scores.csv").read_text() == whole.to_csv(index=False, lineterminator="\n")
    pd.testing.assert_frame_equal(pd.read_parquet("out/scores.parquet").fillna(np.nan), whole)


def test_a_study_may_leave_out_the_csv_and_the_command_may_ask_for_it(hcai, tmp_path):
    (tmp_path / "study.toml").write_text("scores_csv = false" + STUDY)
    for options in (["--csv"], []):
        hcai("bench", "study.toml", "--out", "out", "--workers", 1, *options)
        assert (tmp_path / "out/scores.csv").exists() == bool(options) and (tmp_path / "out/scores.parquet").exists()


def test_leaving_out_the_controls_changes_nothing_else(tmp_path):
    results = []
    for text in (STUDY, "controls = false" + STUDY):
        (tmp_path / "study.toml").write_text(text)
        results.append(run_study(tmp_path / "study.toml"))
    assert [len(one.comparisons[0].controls) for one in results] == [2, 0]
    assert results[0].scores.equals(results[1].scores)


@given(
    st.lists(st.tuples(st.floats(), st.integers(-9, 2**62), st.none() | st.text('a ,"\n猫'), st.booleans()), min_size=1)
)
def test_a_long_table_is_written_as_pandas_writes_it(rows):
    table = pd.DataFrame((rows * 1000)[:1000], columns=["a,b", "whole", "text", "flag"])
    assert csv_text(table) == table.to_csv(index=False)
    assert csv_text(table, header=False) == table.to_csv(index=False, header=False)


@pytest.mark.parametrize("values", [(0.1, 0.9), (-3e6, 2e6), (5, 5), (0, 0), (1e-9, 3e-9, np.nan)])
def test_a_dot_lies_where_the_ticks_say(values):
    axis = Axis.around(values)
    chart = Chart(400, 100, axis, Axis(0, 1, [(0.5, "<b> & \x07")]), "x")
    chart.dots(values, 0.5, "red")
    parts = list(ElementTree.fromstring(chart.svg()))
    ticks = [(float(one.get("x")), float(one.text.replace("\u2212", "-"))) for one in parts[1 : 1 + len(axis.ticks)]]
    dots = [float(x) for x in re.findall(r"M([\d.]+),", parts[-1].get("d"))]
    read = np.polyval(np.polyfit(*zip(*ticks, strict=True), 1), dots)
    assert read == pytest.approx([one for one in values if not np.isnan(one)], abs=(axis.end - axis.start) / 500)
