from pathlib import Path

import pandas as pd
import pytest

from hcai_bench.gambles.choices import read_choices
from hcai_bench.gambles.screens import GamblesControls
from hcai_bench.live.game import Person
from hcai_bench.window.front_end import Window
from hcai_envs import make_batch
from hcai_envs.gambles import DRAW_A, DRAW_B
from hcai_envs.records import read_record
from hcai_envs.trials import encode_answer
from support.bot import Bot
from support.live import playing
from support.studies import STUDY, record_of, scored
from support.window import WatchedDisplay, tap

ALONE, ADVISED = [Person("p")], [Person("p"), "idle"]


def screens(path, team, **options):
    with playing(path, "gambles", {"seats": len(team)} | options, team) as machine:
        (bot := Bot()).drive(machine)
    return [screen for _, screen in bot.seen]


@pytest.mark.parametrize("team", [ALONE, ADVISED])
@pytest.mark.parametrize("paradigm", ["description", "sampling", "repeated"])
def test_only_a_description_shows_an_outcome_that_never_came(tmp_path, team, paradigm):
    one, other = (
        screens(tmp_path / name, team, paradigm=paradigm, horizon=3, a=a, b=3)[:-1]  # the last gives the score
        for name, a in (("one", 4), ("other", "4:0.9999999 -1e9:1e-7"))
    )
    assert (one != other) == (paradigm == "description")


@pytest.mark.parametrize("team", [ALONE, ADVISED])
def test_a_repeated_choice_takes_one_key_and_shows_its_payoff(tmp_path, team):
    *turns, end = screens(tmp_path / "record", team, paradigm="repeated", horizon=5, a=7, b=7)
    assert len(turns) == 5 * len(team) and not any(turn.prompt.form for turn in turns)
    assert turns[-1].view.facts[0].value == "7" and "you were paid 35" in end.text


@pytest.mark.parametrize(("show_history", "words"), [(False, "Draw 9: "), (True, " times")])
def test_earlier_outcomes_stay_on_the_screen_only_if_asked(tmp_path, show_history, words):
    *_, end = screens(tmp_path / "record", ALONE, paradigm="repeated", horizon=9, a=7, b=8, show_history=show_history)
    _, _, _, sides, latest, *_ = end.view.picture.scene
    assert words in end.view.picture.description
    assert (len(latest), any(outcomes for outcomes, _ in sides)) == ((9, True) if show_history else (1, False))


def test_without_feedback_no_screen_has_a_payoff_or_a_score(tmp_path):
    shown = screens(tmp_path / "record", ALONE, horizon=2, feedback=False)
    assert not any("paid" in (text := screen.model_dump_json().lower()) or "score is" in text for screen in shown)


def test_keys_draw_and_choose(tmp_path):
    steps = iter(["q", "w", "q", "b 8 0 return", "k"])

    def watch(display):
        if display.showing == "turn":
            tap(*next(steps).split())

    options = {"paradigm": "sampling", "a": 4, "b": 3, "feedback": False}
    with playing(tmp_path / "a.jsonl", "gambles", options, ADVISED) as machine, WatchedDisplay(watch) as display:
        Window(display, machine).run()
    answer = int(encode_answer(1, 0.8))
    assert read_record(tmp_path / "a.jsonl")[0].actions[:, 0].tolist() == [DRAW_A, DRAW_B, DRAW_A, answer, answer]
    [choice] = read_choices(tmp_path / "a.jsonl").itertuples()
    assert (choice.seen_outcome.tolist(), choice.chose_a) == ([4, 3, 4], 0)


def test_a_session_gives_each_repeated_problem_once(hcai):
    Path("problems.csv").write_text("a,b\n" + "".join(f"{k}:0.5 0:0.5,1\n" for k in range(3, 7)))
    options = '{ paradigm = "repeated", horizon = 6, problems = "problems.csv" }'
    Path("study.toml").write_text(STUDY.format(episodes=2, task="gambles", options=options, partner="heuristic"))
    with Bot():
        hcai("session", "study.toml", "--participant", "p", "--out", "out")
    met = [episode.start.options["problems"]["items"][0]["id"] for episode in scored(record_of("p"))]
    assert sorted(met) == list("1234")
    assert len(read_choices("out")) == 12  # those made alone
    hcai("export", "out", "--out", "tables")


def test_practice_does_not_give_the_one_problem_away(hcai):
    options = '{ paradigm = "sampling", a = "4:0.8 0:0.2", b = 3 }'
    Path("study.toml").write_text(STUDY.format(episodes=1, task="gambles", options=options, partner="heuristic"))
    with Bot():
        hcai("session", "study.toml", "--participant", "p", "--out", "out")
    assert [(one.practice, "a" in one.start.options) for one in record_of("p").episodes] == [
        (True, False),
        (False, True),
    ] * 2


def test_the_shipped_study_shows_the_gap_and_says_what_is_borrowed(hcai, monkeypatch):
    monkeypatch.setattr("hcai_bench.gambles.figures.GENERATED", 20)
    hcai("bench", "gambles", "--set", "horizon=1", "--workers", 1, "--out", "out")
    report = Path("out/report.html").read_text()
    for words in (
        "The description-experience gap",
        "The weighting of chances",
        "stored summary",
        "bias-aware advice minus plain advice",
        "borrowed from",
    ):
        assert words in report
    scores = pd.read_csv("out/scores.csv")
    means = scores[scores.setting == scores.setting[0]].pivot_table("score", "unit", "arm").mean()
    assert f"<td>44<td>{means['bias-aware advice'] - means['plain advice']:.3f} [" in report


@pytest.mark.parametrize(("problem", "is_new"), [({}, True), ({"a": 4, "b": 3}, False)])
def test_only_new_gambles_are_called_new(problem, is_new):
    batch = make_batch("gambles", 1, seats=1, horizon=2, **problem)
    batch.reset()
    assert ("new gambles" in GamblesControls(batch, 0).goal()) == is_new
