"""Games and sessions played in the window, with real key and mouse events."""

from contextlib import suppress
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.live.controls import TurnControls
from hcai_bench.live.game import Person
from hcai_bench.live.inputs import Choice, Entry, Form, Number, Option, Pick, Prompt
from hcai_bench.live.screens import TurnScreen
from hcai_bench.live.views import Fact, Image, Row, Table, View
from hcai_bench.session.session import Session
from hcai_bench.study.participants.notes import answers_in
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.window.display import Quit
from hcai_bench.window.front_end import Window
from hcai_bench.window.page import Page
from hcai_bench.window.turns import TurnLayout
from hcai_envs.cyber import action_id
from hcai_envs.drawing import Surface, pygame
from hcai_envs.kitchen import codes
from hcai_envs.records import read_record
from support.live import playing
from support.studies import record_of, scored
from support.window import WatchedDisplay, click, close_window, tap

ME, PAIR = Person("p"), [Person("a"), Person("b")]


@pytest.fixture
def play(tmp_path):
    def play(task, options, team, *moves, size=(320, 180)):
        """A move is keys or a function, for one frame of play. Returns the episode, and the screens shown."""
        remaining, shown = iter(moves), []

        def watch(display):
            if shown[-1:] != [display.showing] and display.showing != "waiting":
                shown.append(display.showing)
            if display.showing in ("turn", "real_time", "pause"):
                move = next(remaining, "" if display.showing == "real_time" else lambda _: close_window())
                tap(*move.split()) if isinstance(move, str) else move(display)
            else:
                tap("return")

        game = playing(tmp_path / "r", task, options, team, shared_keyboard=True)
        with game as machine, WatchedDisplay(watch, size) as display, suppress(Quit):
            Window(display, machine).run()
        return read_record(tmp_path / "r")[0], shown

    return play


def at(x, y):
    return lambda display: click(display.page.rect((x, y, 0, 0)).topleft)


def test_taps_within_one_frame_are_all_played_in_order(play):
    episode, shown = play("kitchen", {"horizon": 6}, [ME, "idle"], "up a space d")
    assert list(episode.actions[:, 0]) == [codes.NORTH, codes.WEST, codes.INTERACT, codes.EAST, codes.STAY, codes.STAY]
    assert list(np.isnan(episode.ms[:, 0])) == [False] * 4 + [True] * 2
    assert shown == ["countdown", "real_time", "outcome"]


def test_two_cooks_share_the_keyboard(play):
    episode, _ = play("kitchen", {"horizon": 2}, PAIR, "left w return space")
    assert episode.actions.tolist() == [[codes.NORTH, codes.WEST], [codes.INTERACT, codes.INTERACT]]


def test_a_person_revises_the_ai_and_settles_a_clash(play):
    restore, remove = (action_id("cyber", kind, "User0") for kind in ("Restore", "Remove"))
    moves = "return 2 down return", "return 4 down return", "a"
    episode, _ = play("cyber", {"horizon": 1}, [ME, lambda obs: [restore]], *moves)
    *_, batch = episode.replay()
    assert list(batch.talk.done[0]) == [remove, action_id("cyber", "Misinform", "User0")]


def test_a_host_is_clicked_in_the_table_or_on_the_map(play):
    moves = at(300, 145), "3 return", at(936, 175), "left return"
    episode, _ = play("cyber", {"horizon": 2, "seats": 1}, [ME], *moves, size=(1280, 720))
    assert list(episode.actions[:, 0]) == [
        action_id("cyber", "Restore", "User0"),
        action_id("cyber", "Misinform", "User2"),
    ]


def test_an_estimate_is_typed_corrected_or_clicked(play):
    moves = "return 4 2 return", "9 9 7 7 5 backspace 1 right return", at(483, 640), "return"
    episode, _ = play("stopping", {"advice": "estimate", "length": 3}, [lambda obs: [0], ME], *moves, size=(1280, 720))
    assert list(episode.actions[::2, 1]) == [42, 72, 50]


def test_people_with_their_own_readings_hand_the_window_over(play):
    episode, shown = play("stopping", {"reading_noise": 5}, PAIR, "6", "s")
    assert episode.actions.tolist() == [[0, 5], [1, 0]]
    assert shown == ["handover", "turn", "handover", "turn", "outcome"]


def test_a_response_time_leaves_out_a_pause(play, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])

    def linger(seconds):
        return lambda _: clock.append(clock.pop() + seconds)

    episode, _ = play("stopping", {"seats": 1}, [ME], "", linger(2), "escape", linger(60), "escape", linger(1), "s")
    assert episode.ms.tolist() == [[3000]]


def test_a_task_without_controls_is_played_from_its_picture_and_its_names(play, monkeypatch):
    monkeypatch.setattr("hcai_bench.live.game.find_controls", lambda task: TurnControls)
    episode, _ = play("cage2", {"horizon": 1}, [ME], "1 3 9 return")
    assert episode.actions.tolist() == [[139]] and episode.score is not None


def test_a_whole_session(write, tmp_path):
    keys = {"consent": "y", "turn": "s", "question": "2 return"}
    session = Session(plan_study(tmp_path / "study.toml", live=True), ["a"], tmp_path / "out", shared_keyboard=True)
    with session, WatchedDisplay(lambda display: tap(*keys.get(display.showing, "return").split())) as display:
        Window(display, session).run()
    record = record_of("a", tmp_path / "out")
    assert session.completed and len(scored(record)) == 4
    assert [answer.value for answer in answers_in(record)] == [2, "blue", ""]


def item(labels, with_form):
    """A question with a picture, a table, advice, and perhaps a level of confidence."""
    view = View(
        title="Item 1",
        text="A long passage. " * 150,
        picture=Image.of(np.zeros((4, 6, 3), np.uint8)),
        tables=[Table(columns=["Cue"], rows=[Row(cells=["High"])])],
        cards=[Fact(label="Advice", value=labels[0], detail="Because. " * 20)],
    )
    choices = [Choice(label=label, action=action) for action, label in enumerate(labels)]
    if not with_form:
        return TurnScreen(view=view, prompt=Prompt(text="Which?", choices=choices))
    fields = Pick(label="Answer", options=[Option(label=one) for one in labels]), Number(label="Sure?", low=50, high=52)
    ways = [(option, sure) for option in range(len(labels)) for sure in (50, 51, 52)]
    form = Form(fields=fields, entries=[Entry(values=one, action=at, label="Answer") for at, one in enumerate(ways)])
    return TurnScreen(view=view, prompt=Prompt(text="Which?", form=form, choices=[Choice(label="Advice", action=99)]))


@given(st.lists(st.text("ab W", min_size=1, max_size=120), min_size=2, max_size=12), st.booleans())
def test_any_options_get_buttons_that_are_on_the_page_and_apart(labels, with_form):
    with WatchedDisplay(None):
        page, layout = Page(Surface((1280, 720))), TurnLayout(item(labels, with_form))
        layout.draw(page)
    places = [button.place.inflate(-2, -2) for button in page.buttons]
    assert len(places) == len(labels) + (4 if with_form else 0)
    assert all(page.surface.get_rect().contains(one) and one.top >= layout.view_bottom > 300 for one in places)
    assert not any(one.colliderect(other) for one, other in combinations(places, 2))


@pytest.mark.parametrize("size", [(1, 1), (40, 900), (1280, 720)])
def test_a_form_of_two_fields_is_filled_in_by_keys(size):
    layout = TurnLayout(item(["Yes", "No", "Perhaps"], with_form=True))
    with WatchedDisplay(None):
        for key in ("2", "5", "return", "1", "tab", "3", "return"):
            layout.draw(page := Page(Surface(size)))
            action = layout.respond(page.pressed(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(key))))
    assert action == 3 * 2 + 1


def test_an_estimate_above_the_scale_is_its_top(play):
    episode, _ = play("stopping", {"advice": "estimate", "length": 1}, [lambda obs: [0], ME], "1 0 5 return")
    assert episode.actions[0, 1] == 100
