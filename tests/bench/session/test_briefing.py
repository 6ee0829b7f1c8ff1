"""Instructions, quizzes, questions around episodes, the running total and the bonus."""

import base64
import io
import re
from decimal import Decimal
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from hcai_bench.live.game import LiveGame
from hcai_bench.session.session import Session
from hcai_bench.study.file import parse_study
from hcai_bench.study.participants.attendance import count_attendance
from hcai_bench.study.participants.bonus import Score, bonus_for, bonuses
from hcai_bench.study.participants.notes import END, answers_in, failed_quiz, quiz_answers_in
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.protocol import Bonus
from hcai_envs import InputError
from support.bot import Bot, usual_answer
from support.studies import record_of, scored

STUDY = """
episodes = 2
ai_runs = 4
tasks = [{tasks}]
arms = [
    {{ role = "human", name = "solo_arm", {human} }},
    {{ role = "ai", name = "ai_arm", team = ["heuristic"], options = {{ seats = 1 }} }},
    {{ role = "team", name = "team_arm", team = ["person", "heuristic"] }},
]
[session]
consent = "Placeholder"
arms = "{arms}"
"""
CATS = '{ task = "stopping", options = { length = 2 } }'
CYBER = '{ task = "cyber", options = { horizon = 2 } }'
ALONE, PAIR = 'team = ["person"], options = { seats = 1 }', 'team = ["person", "person"]'
QUIZ = 'quiz = [{ name = "%s", text = "Which?", choices = ["wrong", "right"], answer = "right" }]\n'
EVERYTHING = f"""
instructions = "General"
{QUIZ % "goal"}
questions = [
    {{ name = "age", text = "Age?", after = "consent" }},
    {{ name = "effort", text = "Effort?", after = "episode" }},
    {{ name = "trust", text = "Trust?", after = "team_episode" }},
]
running_total = true
bonus = {{ per_point = 0.25, ceiling = 5 }}
[session.for_arm.team_arm]
instructions = "Only the team"
partner_name = "the robot"
{QUIZ % "role"}
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder_with_no_warm_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LiveGame, "warm_up", lambda _: iter(()))


def plan(session, tasks=CATS, human=ALONE, arms="within"):
    Path("study.toml").write_text(STUDY.format(tasks=tasks, human=human, arms=arms) + session)
    return plan_study("study.toml", live=True)


def run(study, *people, **bot):
    bot = Bot(**bot)
    with Session(study, people or ["a"], "out") as session:
        bot.drive(session)
    return session, [screen for _, screen in bot.seen]


def wrong_at(name):
    return lambda question: "wrong" if question.name == name else usual_answer(question)


def test_each_arm_has_its_own_instructions_and_name_and_no_internal_name_is_shown():
    study, offered = plan(EVERYTHING), {}
    with Session(study, ["a"], "out") as session:

        def watch(screen):
            if screen.kind == "turn":
                offered[screen.heading[:6]] = pages = session.instructions("a")
                assert session.instructions("a") is pages

        (bot := Bot(watch=watch)).drive(session)
    texts = sorted(([page.text.split("\n")[0] for page in pages] for pages in offered.values()), key=len)
    assert texts[0][0] == "General" and len(texts[0]) == 2 and "robot" not in texts[0][1]
    assert texts[1] == ["General", "Only the team", "You play with **the robot**."]
    shown = "".join(screen.model_dump_json() for _, screen in bot.seen)
    assert shown.count('"text":"Only the team","blocks"') == 1
    assert not re.search('solo_arm|team_arm|heuristic|"answer"', shown)


def test_leaving_after_each_episode_and_answer_loses_and_doubles_no_answer():
    study = plan("practice = 0\n" + EVERYTHING)
    for _ in range(40):
        asked = count()  # each visit answers one question, and leaves at the next, or at the end of an episode
        session, _ = run(
            study, watch=lambda one, asked=asked: one.kind == "outcome" or (one.kind == "question" and next(asked))
        )
        if session.completed:
            break
    record = record_of("a")
    labels = {index: episode.start.label for index, episode in enumerate(record.episodes)}
    expected = [("age", None, None)]
    for index, label in labels.items():
        expected += [(name, label.block, index) for name in ("effort", "trust")[: 1 + (label.arm == "team_arm")]]
    assert END in record.notes and len(labels) == 4
    assert [(one.question, one.block, one.episode) for one in answers_in(record)] == expected
    assert [one.question for one in quiz_answers_in(record.notes)] == ["goal", "role"]


def test_a_question_names_its_episode_past_practice_and_an_unfinished_one():
    study = plan(EVERYTHING)
    run(study, watch=lambda screen: screen.kind == "turn" and "Practice" not in screen.heading)
    run(study)
    record = record_of("a")
    asked_about = [record.episodes[one.episode] for one in answers_in(record) if one.question == "effort"]
    assert len(record.episodes) == 7 and [one.start for one in asked_about] == [one.start for one in scored(record)]


def test_a_wrong_try_brings_the_instructions_back_and_a_second_can_pass():
    answers = iter(["wrong"])
    session, screens = run(plan('instructions = "General"\n' + QUIZ % "goal"), answer=lambda _: next(answers, "right"))
    _, instructions, first, again, second = screens[:5]
    assert again.blocks == instructions.blocks and "not right" in again.title
    assert "2 tries" in first.note and second.note == "That was not right. You have 1 more try."
    assert session.completed


@pytest.mark.parametrize("question", ["goal", "role"])
def test_tries_survive_a_restart_and_whoever_runs_out_is_excluded_but_no_dropout(question):
    study = plan("quiz_tries = 3\n" + EVERYTHING)
    run(study, answer=wrong_at(question), watch=lambda screen: "not right" in getattr(screen, "title", ""))
    session, _ = run(study, answer=wrong_at(question))
    record = record_of("a")
    assert [one.tries_left for one in quiz_answers_in(record.notes) if not one.right] == [2, 1, 0]
    assert session.failed_quiz and failed_quiz(record.notes) == {"a"} and END not in record.notes
    attendance = count_attendance({session.record: record}, None)
    assert attendance["excluded_for_failing_the_quiz"] == 1 and "who_did_not_finish" not in attendance
    assert run(study)[0].failed_quiz and record_of("a").notes == record.notes


def test_a_pair_takes_the_quiz_apart_and_one_failure_ends_it():
    study = plan('partner_name = "the other player"\n' + QUIZ % "goal", human=PAIR, arms="between")
    with Session(study, ["a", "b"], "out") as session:
        Bot(watch=lambda _: [session.screen(one).kind for one in "ab"] == ["waiting", "question"]).drive(session)
        assert session.screen("a").text == "Waiting for the other player..."
        Bot(answer=wrong_at("goal")).drive(session)
    assert session.failed_quiz and failed_quiz(record_of("a+b").notes) == {"b"}


def test_only_the_first_practice_episode_is_guided(monkeypatch):
    guided = []
    monkeypatch.setattr("hcai_bench.live.controls.Controls.begin_episode", lambda self: guided.append(self.guided))
    run(plan("practice = 2"))
    assert guided == [True, False, False, False] * 2


def test_the_total_and_bonus_count_scored_episodes_across_a_restart():
    study = plan(EVERYTHING)
    _, before = run(study, watch=lambda screen: "of 3" in screen.tally)
    _, after = run(study)
    scores = [episode.score for episode in scored(record_of("a"))]
    tallies = [screen.tally for screen in before + after if screen.kind == "outcome"]
    running = [f"Won {won:g} of {played}. Bonus ${won / 4:.2f}" for played, won in enumerate(np.cumsum(scores), 1)]
    assert tallies == ["", *running[:2], "", *running[2:]]
    assert bonuses(record_of("a")) == {"a": Decimal(sum(scores) / 4)}
    assert f"Your bonus is ${sum(scores) / 4:.2f}." in after[-1].text


def test_each_task_has_its_own_total_and_rate():
    rule = "bonus = { per_point = 1, ceiling = 99, for_task.cyber = { per_point = 0.1, zero = -10 } }"
    _, screens = run(plan(f"practice = 0\nrunning_total = true\n{rule}", f"{CATS}, {CYBER}"))
    record = record_of("a")
    won, lost = (sum(one.score for one in record.episodes if one.start.task == task) for task in ("stopping", "cyber"))
    totals = {screen.tally.partition(". ")[0] for screen in screens}
    assert {f"Won {won:g} of 4", f"Total loss {abs(lost):.1f}"} <= totals
    assert float(bonuses(record)["a"]) == pytest.approx(won + 0.1 * (lost + 40), abs=0.005)


def test_no_figure_gives_withheld_feedback_away_before_the_end():
    task = '{ task = "advice", options = { horizon = 2, feedback = false } }'
    _, screens = run(plan("practice = 0\nrunning_total = true\nbonus = { per_point = 1, ceiling = 5 }", task))
    assert {screen.tally for screen in screens} == {"", "Your bonus is shown at the end"}
    assert f"${bonuses(record_of('a'))['a']}" in screens[-1].text


@given(st.lists(st.integers(-3000, 3000), min_size=1, max_size=20), st.integers(0, 50), st.integers(-50, 50))
def test_the_bonus_equals_whole_number_arithmetic(tenths, mills, zero):
    rule = Bonus(per_point=mills / 1000, zero=zero, floor=0.1, ceiling=7.5)
    cents = (sum((one - 10 * zero) * mills for one in tenths) + 50) // 100
    assert bonus_for([Score("", "", one * 0.1) for one in tenths], rule) * 100 == min(max(cents, 10), 750)
    assert bonus_for([], rule) == 0


def save_picture(colour):
    Path("figures").mkdir(exist_ok=True)
    (metadata := PngImagePlugin.PngInfo()).add_text("Author", "secret author")
    Image.new("RGB", (3200, 8), colour).save("figures/secret name.png", pnginfo=metadata)


def test_only_a_picture_s_pixels_are_shown_and_scoring_needs_no_file(hcai):
    text = 'instructions = "![A red bar](figures/secret%20name.png)"\n'
    save_picture("blue")
    other = plan(session := f"practice = 0\n{text}[session.for_arm.team_arm]\n{text}").fingerprint()
    save_picture("red")
    study = plan(session)
    assert study.fingerprint() != other
    _, screens = run(study)
    run(study, "b")
    picture = screens[1].blocks[0].picture
    pixels = Image.open(io.BytesIO(base64.b64decode(picture.png)))
    assert (pixels.size, pixels.getpixel((0, 0)), pixels.info) == ((1600, 4), (255, 0, 0), {})
    assert picture.description == "A red bar"
    assert not re.search("figures|secret", repr(screens) + Path("out/participant-a.jsonl").read_text())
    Path("figures/secret name.png").unlink()
    assert "scored 2" in hcai("score", "out", "--out", "report")


@pytest.mark.parametrize(
    ("session", "tasks", "message"),
    [
        ('instructions = "![a](https://example.org/a.png)"', CATS, "never fetched"),
        ('instructions = "![a](../a.png)"', CATS, "study file's folder, or below"),
        ('instructions = "![a](a.png)"', CATS, "no such file"),
        ('instructions = "![a](a%00.png)"', CATS, "not a possible path"),
        ('instructions = "![a](study.toml)"', CATS, "not a PNG"),
        ('instructions = "![a](huge.png)"', CATS, "25 million pixels"),
        ('instructions = "![a](my cat.png)"', CATS, "%20 for a space"),
        (f'instructions = "{"*" * 4000}a{"*" * 4000}"', CATS, "too many asterisks"),
        ('debrief = "![a](a.png)"', CATS, "debrief cannot show a picture"),
        ("for_arm.teem_arm = {}", CATS, "teem_arm.*team_arm"),
        ("for_arm.ai_arm = {}", CATS, "arms that people play"),
        (QUIZ.replace('= "right"', '= "left"'), CATS, "one of the choices"),
        (f"{QUIZ}for_arm.team_arm.{QUIZ}", CATS, "same name"),
        ("bonus = { per_point = 1 }", CATS, "ceiling is missing"),
        ("bonus = { per_point = 1, floor = 2, ceiling = 1 }", CATS, "above ceiling"),
        ("bonus = { per_point = 1, ceiling = 1.005 }", CATS, "two decimals"),
        ("bonus = { per_point = 1, ceiling = 1, for_task.stoping.per_point = 1 }", CATS, "stoping.*stopping"),
        ("bonus = { per_point = 1, ceiling = 1 }", '{ task = "cyber" }', "Give the bonus a zero"),
        ("bonus = { per_point = 1, ceiling = 1 }", f"{CATS}, {CYBER}", "different scales"),
    ],
    ids=lambda value: value[:40],
)
def test_mistakes_are_found_before_anybody_takes_part(session, tasks, message):
    if "huge" in session:
        Image.new("1", (5001, 5000)).save("huge.png")
    with pytest.raises(InputError, match=message):
        plan(session, tasks)


def test_keys_at_their_defaults_change_no_fingerprint_and_others_are_stored():
    defaults = 'partner_name = ""\nquiz = []\nquiz_tries = 2\nfor_arm = {}\nrunning_total = false'
    assert plan(defaults).fingerprint() == plan("").fingerprint() != plan("quiz_tries = 3").fingerprint()
    assert "quiz" not in plan(defaults).study.model_dump_json()
    study = parse_study(STUDY.format(tasks=CATS, human=ALONE, arms="within") + EVERYTHING)
    assert type(study).model_validate_json(study.model_dump_json()) == study
