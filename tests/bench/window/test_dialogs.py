import pytest

from hcai_bench.live.prose import blocks_of
from hcai_bench.live.screens import LONGEST_ANSWER, NoticeScreen, QuestionScreen
from hcai_bench.window import dialogs
from hcai_bench.window.display import Display, Quit
from hcai_envs import InputError
from hcai_envs.drawing import pygame
from support.window import WatchedDisplay, click, close_window, post, tap

LIKERT = QuestionScreen(name="trust", text="I trusted my partner.", style="likert", points=5)
CHOICE = QuestionScreen(name="who", text="Who was it?", style="choice", choices=("A person", "An AI"))
TEXT = QuestionScreen(name="more", text="Anything else?", style="text")
LONG = "A line of the consent form.\n" * 60


def scripted(screen, *moves, size=(320, 180)):
    """Run a screen with one move in each frame: a key's name, or a function. Then close the window."""
    remaining = iter(moves)

    def watch(display):
        move = next(remaining, lambda _: close_window())
        tap(move) if isinstance(move, str) else move(display)

    with WatchedDisplay(watch, size) as display:
        return screen(display)


def press(value):
    return lambda display: click(next(one for one in display.page.buttons if one.value == value).place.center)


def typing(text):
    return lambda _: post(pygame.TEXTINPUT, text=text)


@pytest.mark.parametrize(
    ("question", "moves", "answer"),
    [
        (LIKERT, ["return", "9", "4", "return"], 4),
        (LIKERT, ["[2]", "right", "enter"], 3),
        (LIKERT, [press(4), press("done")], 5),
        (CHOICE, ["2", "return"], "An AI"),
        (CHOICE, [press(0), press("done")], "A person"),
        (TEXT, [typing("=1+1 <b>é!"), "backspace", "return"], "=1+1 <b>é"),
        (TEXT, [typing("x" * 3000), "return"], "x" * LONGEST_ANSWER),
    ],
)
def test_questions_take_keys_and_clicks(question, moves, answer):
    assert scripted(lambda display: dialogs.ask(display, question, "Question 1"), *moves) == answer


def test_consent_has_no_default_and_is_given_only_at_the_end_of_the_text():
    def consent(display):
        return dialogs.consent(display, "Consent", blocks_of(LONG))

    assert scripted(consent, "n") is False
    assert scripted(consent, *["return"] * 6, "y") is True
    for moves in (["y"], ["return"] * 20):
        with pytest.raises(Quit):
            scripted(consent, *moves)


def test_queued_keys_do_not_answer_the_next_screen():
    def two_screens(display):
        dialogs.notice(display, NoticeScreen(title="First", text=""))
        tap("y")
        return dialogs.consent(display, "Second", ())

    assert scripted(two_screens, lambda _: tap("return", "y"), "n") is False


def test_a_held_key_does_not_type_into_the_next_question():
    def two_screens(display):
        dialogs.notice(display, NoticeScreen(title="First", text=""))
        return dialogs.ask(display, TEXT)

    def hold(_):
        post(pygame.KEYDOWN, key=pygame.K_3)

    def release(_):
        post(pygame.KEYUP, key=pygame.K_3)

    assert scripted(two_screens, hold, "return", typing("3"), release, typing("ok"), "return") == "ok"


def test_pause_hides_the_screen_stops_the_clock_and_can_quit(monkeypatch):
    clock, seen = [0.0], []
    monkeypatch.setattr("hcai_bench.window.display.time.perf_counter", lambda: clock[0])

    def linger(display):
        clock[0] += 100
        seen.append(display.showing)

    def read(display):
        dialogs.notice(display, NoticeScreen(title="Read this", text=""))
        return display.now()

    assert scripted(read, "escape", linger, "escape", "return") == 0
    assert seen == ["pause"]
    with pytest.raises(Quit):
        scripted(read, "escape", "q", "return", "return")


@pytest.mark.parametrize("size", [(1, 1), (40, 900), (900, 40)])
def test_any_text_is_drawn_in_any_window(size):
    def read(display):
        dialogs.notice(display, NoticeScreen(title="\0\u200b", text="\u0301\n\t猫 🐈 " + "w" * 300))
        return display.showing

    assert scripted(read, *["return"] * 30, size=size) == "notice"


def test_a_silent_fall_back_to_no_screen_is_reported(monkeypatch):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.raises(InputError, match="There is no display"):
        Display("test")
