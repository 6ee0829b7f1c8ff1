import json
from pathlib import Path

import pytest

from hcai_bench.advice.trials.reading import read_trials
from hcai_bench.session.session import Session
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.planning.from_records import plan_scoring
from hcai_bench.study.running.run import run_study
from hcai_envs import InputError
from support.bot import Bot

TEAM = '[[arms]]\nrole = "team"\nteam = ["person", "heuristic"]\n'
SECOND = TEAM + 'name = "second"\noptions = { show_confidence = false }\n'
ALONE = 'options = { order = "advice_first" }\n[[arms]]\nrole = "human"\nteam = ["person"]\noptions = { seats = 1 }\n'


@pytest.fixture
def run_sessions(tmp_path, monkeypatch):
    def run_sessions(arms):
        rows = [f"Item {number}?,p|q,{'AB'[number % 3 == 0]},{'AB'[number % 4 == 0]},0.7" for number in range(16)]
        Path("items.csv").write_text("\n".join(["question,options,truth,advice,confidence", *rows]))
        task = '[[tasks]]\ntask = "advice"\noptions = { items = "items.csv" }\n'
        Path("study.toml").write_text(f'episodes = 8\n{task}{arms}[session]\nconsent = "?"\narms = "within"\n')
        for name in "abc":
            with Session(plan_study("study.toml", live=True), [name], "out") as session:
                Bot().drive(session)

    monkeypatch.chdir(tmp_path)
    return run_sessions


def test_records_give_the_intervals_that_their_trials_give_as_a_table(hcai, run_sessions):
    run_sessions(TEAM)
    read_trials("out").frame[["participant", "item", "truth", "first", "advice", "final"]].to_csv("t.csv", index=False)
    hcai("score", "out", "--cover-items", "--out", "records")
    hcai("score", "t.csv", "--cover-items", "--options", "any", "--out", "table")
    records, table = (json.loads(Path(name, "results.json").read_text())["results"][0] for name in ("records", "table"))
    for arm in ("human", "ai", "team"):
        assert records["arms"][arm]["ci"] == pytest.approx(table["arms"][arm]["ci"])


@pytest.mark.parametrize("arms", [TEAM + SECOND, TEAM + ALONE])
def test_each_teams_intervals_widen(run_sessions, arms):
    run_sessions(arms)
    narrow, wide = (run_study(plan_scoring(["out"], None, cover_items=cover)).comparisons for cover in (False, True))
    for before, after in zip(narrow, wide, strict=True):
        assert [arm.mean for arm in after.result.arms.values()] == [arm.mean for arm in before.result.arms.values()]
        (low, high), (lower, higher) = (one.result.arms["ai"].ci for one in (before, after))
        assert lower <= low and high <= higher
        assert higher - lower > high - low or (low, high) == (0, 1)  # three people's games are drawn afresh


def test_an_ai_arm_that_is_played_apart_is_refused(run_sessions):
    run_sessions(TEAM + '[[arms]]\nrole = "ai"\nteam = ["heuristic"]\noptions = { seats = 1 }\n')
    with pytest.raises(InputError, match="played apart"):
        plan_scoring(["out"], "study.toml", cover_items=True)


def test_rounding_noise_is_shown_as_zero():
    rows = [{"value": -2.8e-17, "interval": (2.78e-11, 0.5)}, {"value": 2e-9, "interval": (1e-9, 3e-9)}]
    assert Exhibit("", "", rows).cells == [["0", "[0, 0.5]"], ["2e-09", "[1e-09, 3e-09]"]]
