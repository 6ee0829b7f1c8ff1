"""The phishing task's screens, sessions and studies."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from scipy import stats

from hcai_bench import run_study
from hcai_bench.live.game import Person
from hcai_bench.phishing.feedback import template_feedback
from hcai_bench.phishing.gains import gains
from hcai_bench.session.session import Session
from hcai_bench.study.file import find_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.window.page import Page
from hcai_bench.window.turns import TurnLayout
from hcai_envs import InputError
from hcai_envs.drawing import Surface
from hcai_envs.phishing import SIGNS, Email
from support.bot import Bot
from support.inboxes import HOSTILE, made_up_bank
from support.live import played

ME = Person("p")
SESSION = find_study("phishing-session").read_text().replace("ask_action = true", "ask_action = true, horizon = 6")


def screens_of(tmp_path, options, team):
    screens = []
    (episode,) = played(tmp_path / "record", "phishing", {"horizon": 12} | options, team, watch=screens.append)
    *_, batch = episode.replay()
    return screens, batch


@pytest.mark.parametrize("lesson", ["points", "written"])
def test_a_learner_gets_feedback_in_training_only(tmp_path, lesson):
    screens, batch = screens_of(tmp_path, {"lesson": lesson}, [ME, "ibl"])
    turns, log = [one for one in screens if one.kind == "turn"], batch.log()
    assert [one.view.mailbox.opened.subject for one in turns] == [batch.email(0, trial).subject for trial in range(12)]
    assert not any(one.view.cards for one in turns)
    told = [one for one in screens if one.view.cards]
    for trial, screen in zip(range(2, 10), told, strict=True):
        email, said = batch.email(0, trial), bool(log.final[0, trial])
        assert screen.view.cards[0].value == f"It is {'phishing' if email.phishing else 'genuine'}"
        assert screen.view.cards[0].detail == (
            template_feedback(email, said == email.phishing) if lesson == "written" else ""
        )
        assert screen.text.startswith("Right" if said == email.phishing else "Wrong")
    assert told[-1].view.score.value == str((2 * (log.final == log.truth)[0, 2:10] - 1).sum())
    assert f"{2 * batch.ledger.score[0]:g} of 2 in the final test" in screens[-1].text


def test_an_action_and_a_confidence_are_recorded_beside_advice(tmp_path):
    screens, batch = screens_of(tmp_path, {"ai_role": "adviser", "ask_action": True}, [ME, "heuristic"])
    prompts = [one.prompt.text for one in screens if one.kind == "turn"]
    assert len(prompts) == 36 and set(prompts[::3]) == {"What would you do with this email?"}
    assert (batch.mail.handling >= 0).all() and batch.situation(0)["ended_action"][0]
    assert set(batch.log().first_confidence[0]) <= {0.55, 0.65, 0.75, 0.85, 0.95}


def test_only_who_gave_the_final_answer_is_praised_for_it(tmp_path):
    options = {"ai_role": "adviser", "decider": "ai", "lesson": "written"}
    screens, _ = screens_of(tmp_path, options, [ME, "heuristic"])
    lessons = [card.detail for one in screens if one.kind == "outcome" for card in one.view.cards]
    assert len(lessons) == 8 and all(lesson.startswith("This email is") for lesson in lessons)


def test_a_person_can_be_the_tutor_and_sees_no_test(tmp_path):
    screens, batch = screens_of(tmp_path, {}, ["proxy", ME])
    shown, subjects = "".join(one.model_dump_json() for one in screens), [batch.email(0, n).subject for n in range(12)]
    assert [json.dumps(one, ensure_ascii=False) in shown for one in subjects] == [False] * 2 + [True] * 8 + [False] * 2


def test_the_window_draws_a_hostile_email_of_any_length(tmp_path):
    screens, _ = screens_of(tmp_path, {"emails": made_up_bank(text=HOSTILE * 20), "horizon": 2, "seats": 1}, [ME])
    layout = TurnLayout(screens[0])
    layout.draw(Page(Surface((640, 360))))
    assert layout.view.text.is_long and "://" not in screens[0].model_dump_json()


def test_the_template_gives_the_truth_and_tells_every_set_of_signs_apart():
    for phishing in (False, True):
        sets = [signs for count in range(7) for signs in combinations(SIGNS, count)]
        emails = [Email(id="a", family="a", phishing=phishing, body="QUOTED", signs=signs) for signs in sets]
        texts = {template_feedback(email, was_right=False) for email in emails}
        opening = f"This email is {'phishing' if phishing else 'genuine'}."
        assert len(texts) == 64 and all(text.startswith(opening) and "QUOTED" not in text for text in texts)


def test_tutors_get_gains_and_only_an_adviser_gets_rho(tmp_path):
    (tmp_path / "study.toml").write_text("""participants = 30\nepisodes = 1\ncontrols = false
        [[tasks]]\ntask = "phishing"\nname = "phishing"\noptions = { horizon = 12 }
        arms = [
            { role = "human", name = "alone", team = ["no_prior"], options = { seats = 1 } },
            { role = "ai", name = "classifier", team = ["heuristic"], options = { seats = 1 } },
            { role = "team", name = "tutored", team = ["no_prior", "ibl"] },
            { role = "team", name = "advised", team = ["no_prior", "heuristic"], options = { ai_role = "adviser" } },
        ]""")
    result = run_study(tmp_path / "study.toml", workers=1)
    assert [one.team.name for one in result.comparisons] == ["advised"] and "no rho" in result.headline()
    row = next(row for row in result.to_dict()["without_rho"]["phishing"] if row["arm"] == "tutored")
    alone, tutored = (result.scores[result.scores.arm == name] for name in ("alone", "tutored"))
    assert row["gain"] == pytest.approx(tutored.gain.mean(), abs=1e-3)
    paired = stats.ttest_rel(tutored.score, alone.score).confidence_interval()
    assert row["over_alone_ci"] == pytest.approx(paired, abs=0.03)  # ours is widened near a bound
    arms = [row["arm"] for row in gains(result).tables[0].rows]
    assert "tutored (circular)" in arms and "IBL tutor, written" in arms


def test_a_session_is_scored_by_gains(hcai):
    Path("study.toml").write_text(SESSION)
    plan = plan_study("study.toml", live=True)
    for number in range(8):
        with Session(plan, [f"p{number}"], "out") as session:
            Bot(seed=number).drive(session)
    found = json.loads(hcai("score", "out", "--json"))
    assert found["results"] == []
    cells = {
        (game, row["arm"], row["people"], row["units"]) for game, rows in found["without_rho"].items() for row in rows
    }
    assert cells == {(game, arm, "live", 2) for game in ("Points", "Written") for arm in ("random", "IBL tutor")}


@pytest.mark.parametrize(
    "change",
    [("practice = 0", "practice = 1"), ("episodes = 1", "episodes = 2"), ('arms = "between"', 'arms = "within"')],
)
def test_nobody_takes_the_course_twice(tmp_path, change):
    (tmp_path / "study.toml").write_text(SESSION.replace(*change))
    with pytest.raises(InputError, match="A second course"):
        plan_study(tmp_path / "study.toml", live=True)
