"""A session driven directly, as a front end for remote people would drive it."""

import os
import subprocess
import sys

import pytest

from hcai_bench.live.machine import Refused
from hcai_bench.live.screens import LONGEST_ANSWER, Reply
from hcai_bench.session.session import Session
from hcai_bench.study.participants.notes import answers_in
from hcai_bench.study.planning.from_file import plan_study
from support.bot import Bot
from support.paths import ROOT
from support.studies import OPTIONS, quitting, record_of, scored


@pytest.fixture
def pair(write, tmp_path):
    write(edit=('arms = "within"', ""))
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace('["person"]\noptions = { seats = 1 }', '["person", "person"]'))
    return lambda *people: Session(plan_study(study, live=True), people, tmp_path / "out")


def say(session, person, value):
    session.answer(person, Reply(screen=session.screen(person).number, value=value, ms=250))


def test_nothing_is_stored_until_both_consent_and_either_may_decline_first(pair, tmp_path):
    with pair("a", "b") as session:
        for value in (None, 1, "yes"):
            with pytest.raises(Refused):
                say(session, "b", value)
        say(session, "b", True)
        assert session.screen("b").kind == "waiting" and session.record is None
    with pair("a", "b") as session:
        say(session, "b", False)
        assert session.declined and session.screen("a").title == "Thank you"
    assert not (tmp_path / "out").exists()


def test_each_answers_at_their_own_pace_and_resumes_where_they_were(pair, tmp_path):
    with pair("a", "b") as session:
        Bot(watch=quitting("question")).drive(session)
        assert "expect" not in session.screen("b").model_dump_json()
        for wrong, right in ((("green", 1), "red"), ((3, "x" * (LONGEST_ANSWER + 1), "\ud800"), "猫")):
            for value in wrong:
                with pytest.raises(ValueError, match=r"possible answer|unicode"):
                    say(session, "b", value)
            say(session, "b", right)
        assert [session.screen(person).kind for person in "ab"] == ["question", "waiting"]
    with pair("B", "A") as session:
        Bot().drive(session)
    assert session.completed and session.people == ("a", "b")
    answers = answers_in(record_of("a+b", tmp_path / "out"))
    assert [(one.participant, one.value) for one in answers] == [
        ("b", "red"),
        ("b", "猫"),
        ("a", "blue"),
        ("a", "Fine"),
    ]
    assert answers[0].ms == 250


def test_leaving_at_the_debrief_is_finishing(sit):
    assert "Finished" in sit("a", watch=lambda screen: screen.kind == "notice" and screen.title == "The end")


WITHOUT_PYGAME = """
import sys
from hcai_bench.session.session import Session
from hcai_bench.study.planning.from_file import plan_study
from support.bot import Bot

for task in sys.argv[1:]:
    with Session(plan_study(f"{task}.toml", live=True), ["a"], task) as session:
        Bot().drive(session)
assert not [name for name in sys.modules if name.startswith(("pygame", "hcai_bench.window"))]
"""


def test_whole_sessions_run_in_a_process_that_never_imports_pygame(write, tmp_path):
    for task in OPTIONS:
        write(task)
        (tmp_path / "study.toml").rename(tmp_path / f"{task}.toml")
    paths = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-c", WITHOUT_PYGAME, *OPTIONS]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths}, check=True)
    assert [len(scored(record_of("a", tmp_path / task))) for task in OPTIONS] == [4, 4, 4]
