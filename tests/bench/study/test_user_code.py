"""A partner in the user's own file."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from hcai_bench import match, run_study
from hcai_envs import InputError
from support.bot import Bot

AGENT = """
from pathlib import Path
from bars import BAR
from hcai_envs import Partner

Path(__file__).with_name("ran").touch()

def never(observations):
    return [0] * len(observations)

class Picky(Partner):
    view = "sight"
    def act(self, turn):
        return turn.obs.reading > BAR
"""
STUDY = """
ai_runs = 50
tasks = [{ task = "stopping" }]
arms = [
    { role = "human", team = ["proxy"], options = { seats = 1 } },
    { role = "ai", team = ["random"], options = { seats = 1 } },
    { role = "team", team = ["agent.py:Picky", "proxy"] },
]
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    folder = tmp_path / "lab"
    folder.mkdir()
    for name, text in {"agent.py": AGENT, "bars.py": "BAR = 75", "study.toml": STUDY}.items():
        (folder / name).write_text(text)
    return folder


def test_a_function_and_a_class_play_as_they_do_from_python(hcai):
    named = match("stopping", ["lab/agent.py:never"], seats=1)
    assert named.equals(match("stopping", ["idle"], seats=1))
    printed = hcai("match", "stopping", "--team", "lab/agent.py:Picky", "--set", "seats=1", "--json")
    assert json.loads(printed)["mean"] > 2 * named.score.mean()


def test_a_study_runs_the_file_only_if_allowed_and_on_workers_too(hcai, lab):
    with pytest.raises(SystemExit, match="add --allow-code"):
        hcai("bench", "lab/study.toml")
    assert not (lab / "ran").exists()
    (result,) = json.loads(hcai("bench", "lab/study.toml", "--allow-code", "--json", "--workers", 2))["results"]
    assert result["arm_names"]["ai"] == "agent.py:Picky alone"
    assert result["rho"] == run_study(lab / "study.toml", allow_code=True).comparisons[0].result.rho


def test_an_edited_file_is_played_anew_in_the_same_folder(hcai, lab):
    def rho():
        return json.loads(hcai("bench", "lab/study.toml", "--allow-code", "--json", "--out", "out", "--workers", 1))[
            "rho"
        ]

    before = rho()
    (lab / "agent.py").write_text(AGENT.replace("> BAR", "> 40"))
    assert rho() != before


def test_a_record_runs_no_code(hcai, lab, monkeypatch):
    monkeypatch.chdir(lab)
    for name in ("a", "b"):
        for partner in ("none", "agent.py:never"):
            with Bot():
                hcai("play", "stopping", "--partner", partner, "--name", name, "--out", "played")
    (lab / "agent.py").write_text(AGENT + "\n")
    (lab / "ran").unlink()
    with pytest.raises(SystemExit, match="a record runs no code"):
        hcai("score", "played", "--allow-code")
    assert not (lab / "ran").exists()


@pytest.mark.parametrize(
    ("partner", "message"),
    [
        ("lab/agent.py", "lab/agent.py:NAME"),
        ("lab/agent.py:picky", "Did you mean 'Picky'"),
        ("lab/agent.py:BAR", "A partner is a name"),
        ("absent.py:f", "No such file"),
        ("broken.py:f", r"ZeroDivisionError.*broken\.py, line 2"),
    ],
)
def test_mistakes_are_named(hcai, partner, message):
    Path("broken.py").write_text("\n1 / 0")
    with pytest.raises(SystemExit, match=message):
        hcai("match", "stopping", "--team", partner, "--set", "seats=1")


def test_one_agent_never_gets_the_helper_of_another(lab):
    shutil.copytree(lab, "other")
    with pytest.raises(InputError, match="each have a module bars"):
        match("stopping", ["lab/agent.py:Picky", "other/agent.py:Picky"])
