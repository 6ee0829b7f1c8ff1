"""A result says when an AI is tested on the people that it was trained with."""

import json
import sys
from pathlib import Path

import pytest

from hcai_envs import Team, make_batch
from support.bot import Bot

PARTNERS = """
from hcai_agents.simple import Random

class Person(Random):
    simulates_person = True
    fitted_to = trained_on = ("a", "b", "c")

class Familiar(Random):
    trained_on = ("b", "c", "d")

class Stranger(Random):
    trained_on = ("d",)
"""
WARNING = "ours.py:Familiar is tested on people that it was trained with"


@pytest.fixture(autouse=True)
def partners(hcai, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("ours.py").write_text(PARTNERS)


@pytest.mark.parametrize(
    ("names", "warnings"),
    [("Person Familiar", 1), ("Familiar Person", 1), ("Person Stranger", 0), ("Person Person", 0)],
)
def test_a_team_warns_only_of_an_ai_that_knows_its_person(names, warnings):
    team = Team(make_batch("stopping", 1), [f"ours.py:{name}" for name in names.split()])
    found = [caveat for caveat in team.caveats if "trained with" in caveat]
    assert len(found) == warnings and all(f"{WARNING}: 2 of the 3" in caveat for caveat in found)


def test_a_match_and_a_study_print_it(hcai, write):
    assert WARNING in hcai("match", "stopping", "--team", "ours.py:Person,ours.py:Familiar")
    write(partner="ours.py:Familiar", edit=('"person"', '"ours.py:Person"'))
    assert WARNING in hcai("bench", "study.toml", "--allow-code", "--out", "out", "--workers", 1)
    assert all(WARNING in Path("out", name).read_text() for name in ("results.json", "report.html"))


def test_a_session_runs_allowed_code_and_its_score_names_familiar_participants(hcai, write):
    write(partner="ours.py:Familiar")
    with pytest.raises(SystemExit, match="add --allow-code"):
        hcai("session", "study.toml", "--participant", "a", "--out", "out")
    for name in "ab":
        with Bot():
            hcai("session", "study.toml", "--participant", name, "--out", "out", "--allow-code")
    caveats = json.loads(hcai("score", "out", "--study", "study.toml", "--allow-code", "--json"))["caveats"]
    assert any(WARNING in caveat and "1 of the 2" in caveat for caveat in caveats)
    Path("ours.py").write_text("raise SystemExit('It was imported.')")
    assert "Wrote" in hcai("export", "out", "--out", "out.csv")
    for options, message in (([], "Add --study FILE"), (["--study", "study.toml"], "add --allow-code")):
        with pytest.raises(SystemExit, match=message):
            hcai("score", "out", *options)
