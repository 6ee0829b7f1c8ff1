"""Studies from consent to the exit code, in Chromium."""

import os
import re
import subprocess
import sys
from importlib.resources import files

import pytest
from playwright.sync_api import expect

import support.games  # noqa: F401  (registers the task "pile")
from hcai_envs.kitchen import codes
from hcai_envs.records import read_whole_record
from support.browser import check_page

SHIPPED = {path.name: path.read_text() for path in files("hcai_bench.study").joinpath("shipped").iterdir()}
SESSIONS = sorted(name for name, text in SHIPPED.items() if "[session]" in text)
QUESTIONS = """
[[session.questions]]
name = "trust"
text = "I could rely on my partner."

[[session.questions]]
name = "games"
text = "How often do you play?"
kind = "choice"
choices = ["Never", "Daily"]

[[session.questions]]
name = "comment"
text = "Anything else?"
kind = "text"
"""
BANK = """question,option_a,option_b,truth,advice,confidence,explanation
Capital of Japan?,Tokyo,Osaka,Tokyo,Tokyo,95%,The emperor lives there.
Capital of Australia?,Sydney,Canberra,Canberra,Sydney,80%,Its opera house is famous.
"""
CYBER = {"task": "cyber", "options": "{ horizon = 2 }"}
ADVICE = {"task": "advice", "options": "{ horizon = 1 }"}
ESTIMATES = {"options": '{ length = 2, advice = "estimate" }', "team": '["random", "person"]'}
STUDIES = {
    "cyber by keys": ("keys", CYBER | {"session": QUESTIONS}),
    "cyber by touch": ("touch", CYBER | {"session": QUESTIONS}),
    "stopping by touch": ("touch", ESTIMATES),
    "advice by keys": ("keys", ADVICE),
    "advice from a bank": ("mouse", ADVICE | {"options": '{ horizon = 1, items = "bank.csv" }'}),
    "a task with no controls": ("keys", {"task": "pile", "options": "{ horizon = 3 }"}),
}


def records(tmp_path):
    return [read_whole_record(path) for path in (tmp_path / "out").glob("*.jsonl")]


def timed_actions(record):
    """The actions of people, who alone have response times."""
    return [int(action) for episode in record.episodes for action in episode.actions[episode.ms >= 0]]


@pytest.mark.parametrize(("by", "study"), STUDIES.values(), ids=STUDIES)
def test_a_study_is_finished_and_its_record_holds_what_was_chosen(by, study, serve, visit, tmp_path):
    (tmp_path / "bank.csv").write_text(BANK)
    player = visit(serve(**study).url, by)
    player.play_until("exit")
    expect(player.stage.get_by_role("code")).to_have_text("DONE42")
    (record,) = records(tmp_path)
    replies = [(player.kinds[reply["screen"]], reply["value"]) for reply in player.messages("reply")]
    assert [episode.score is not None for episode in record.episodes] == [True, True]
    assert timed_actions(record) == [value for kind, value in replies if kind == "turn"] != []
    answers = [note["value"] for note in record.notes if note["kind"] == "answer"]
    assert answers == ([7, "Daily", "Fine, 谢谢"] if "session" in study else [])


def test_a_person_cooks_alone_and_with_an_ai(serve, visit, tmp_path):
    visit(serve(task="kitchen", options="{ horizon = 5 }").url, "keys").play_until("exit")
    (record,) = records(tmp_path)
    assert sorted(episode.actions.shape for episode in record.episodes) == [(5, 1), (5, 2)]


def test_cage2_is_played_with_hcai_play(visit, tmp_path):
    """It has one seat, so no study has a team in it."""
    arguments = "play", "cage2", "--set", "horizon=2", "--browser", "--out", tmp_path / "out"
    command = [sys.executable, "-m", "hcai_bench", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": "true"}) as process:
        try:
            player = visit(re.search(r"http\S+", process.stdout.readline())[0])
            player.play_until("exit")
            assert process.wait(30) == 0
        finally:
            process.kill()
    (record,) = records(tmp_path)
    assert timed_actions(record) == [reply["value"] for reply in player.messages("reply")][1:3]


def cut_short(text):
    """Two rounds, one episode and no practice, in the first game alone."""
    text = re.sub(r"(?m)^episodes = \d+", "episodes = 1", text)
    text = re.sub(r"(?m)^practice = .*\n", "", text).replace("[session]\n", "[session]\npractice = 0\nstep_ms = 40\n")
    first, *others = re.findall(r"(?ms)^\[\[tasks\]\].*?(?=^\[)", text)
    for other in others:
        text = text.replace(other, "")
    if "length" in first:
        return text
    options = re.search(r"options = \{(.*)\}\n", first)
    rest = first.replace(options[0], "") if options else first
    return text.replace(first, f"{rest}options = {{ horizon = 2{',' + options[1] if options else ''} }}\n")


def finish_together(players):
    """Each acts whenever there is something to do."""
    while players := [player for player in players if player.stage.get_attribute("data-kind") != "exit"]:
        ready = [player for player in players if player.can_act()]
        ready[0].act() if ready else players[0].page.wait_for_timeout(20)


def consenting(visit, server):
    player = visit(server.url)
    player.act()
    expect(player.stage).not_to_have_attribute("data-kind", "consent")
    return player


def needs_a_partner(server):
    return any(person.entry.party == 2 for person in server.host.enrolled)


@pytest.mark.parametrize("name", SESSIONS)
def test_a_shipped_study_is_finished(name, serve, visit, tmp_path):
    server = serve(cut_short(SHIPPED[name]))
    first = consenting(visit, server)
    finish_together([first, visit(server.url)] if needs_a_partner(server) else [first])
    assert {person.outcome for person in server.host.enrolled} == {"completed"}
    (record,) = records(tmp_path)
    assert record.episodes and all(episode.score is not None for episode in record.episodes)


def test_two_people_cook_in_two_browsers(serve, visit, tmp_path):
    teams = {"human": '["person", "person"]', "ai": '["random", "random"]', "alone": "{}"}
    server = serve(task="kitchen", options="{ horizon = 70 }", arms="between", **teams)
    first = consenting(visit, server)
    if not needs_a_partner(server):  # of any two in a row, one is drawn to play with a person
        first = consenting(visit, server)
    expect(first.page.get_by_role("banner")).to_contain_text("Waiting room")
    expect(first.page.get_by_role("timer")).to_have_text(re.compile(r"\d:\d\d"))
    check_page(first.page)
    second = consenting(visit, server)
    for kind in ("notice", "explain"):
        for player in (first, second):
            assert player.look() == kind
            player.act()
    assert second.look() == "real_time"
    check_page(second.page, axe=False, fits=True)
    while first.look() == "real_time":
        first.page.keyboard.press("KeyA")
        second.page.keyboard.press("ArrowRight")
        first.page.wait_for_timeout(50)
    finish_together([first, second])
    (episode,) = (episode for record in records(tmp_path) for episode in record.episodes)
    assert {frozenset(episode.actions[episode.ms[:, seat] >= 0, seat]) for seat in (0, 1)} == {
        frozenset([codes.WEST]),
        frozenset([codes.EAST]),
    }
