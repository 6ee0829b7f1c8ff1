"""`hcai bench --set`."""

import json
from pathlib import Path

import pytest

from hcai_bench import run_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError

STUDY = """
participants = 4
ai_runs = 4
arms = [
    { role = "human", team = ["random", "random"] },
    { role = "ai", team = ["heuristic", "heuristic"] },
    { role = "team", team = ["random", "heuristic"], person = 0 },
]

[[tasks]]
task = "kitchen"
"""
GRID = '{"grid": """XXPXX\n O1 2O\n X   X\n XDXSX"""}'


def test_a_set_option_gives_what_the_edited_file_gives(hcai, tmp_path):
    Path("studies").mkdir()
    Path("mine.layout").write_text(GRID)
    Path("studies/mine.layout").write_text("Not this one, which is beside the study.")
    Path("studies/plain.toml").write_text(STUDY + "options = { horizon = 5 }\npublished = { 'random + random' = 1 }")
    Path("edited.toml").write_text(STUDY + "options = { horizon = 60, layout = 'mine.layout' }")
    settings = "--set", f"layout={tmp_path}/mine.layout", "--set", "horizon=60"
    output = json.loads(hcai("bench", "studies/plain.toml", *settings, "--json", "--workers", 1))
    assert output["rho"] == run_study("edited.toml").comparisons[0].result.rho > 0
    assert list(output["settings"]) == ["kitchen, horizon 60, layout mine.layout"]
    report = Path(output["report"]).read_text()
    assert "--set layout=mine.layout" in report and "Beside the published" not in report
    assert str(tmp_path) not in report + json.dumps(output)
    plan = plan_study("studies/plain.toml", options={"layout": Path("mine.layout")})
    assert plan.settings[0].options.layout.name == "mine"
    assert plan.fingerprint() != plan_study("studies/plain.toml").fingerprint()


def test_a_set_option_ends_its_sweep(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY + "sweep = { horizon = [5, 9], shaping = [0, 1] }")
    plan = plan_study(tmp_path / "study.toml", options={"horizon": 7})
    assert [(one.options.horizon, one.options.shaping) for one in plan.settings] == [(7, 0), (7, 1)]


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("kitchen", {"layuot": "cramped_room"}, "Did you mean 'layout'"),
        ("kitchen", {"layout": "absent.layout"}, "No such file"),
        ("overcooked", {"layout": "cramped_room"}, "would be the same game"),
    ],
)
def test_mistakes_are_named(study, options, message):
    with pytest.raises(InputError, match=message):
        plan_study(study, options=options)
