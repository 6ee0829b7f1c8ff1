import pytest

from hcai_bench.live.game import Person
from hcai_bench.window import symbols
from hcai_bench.window.front_end import Window
from hcai_envs import drawing as kit
from hcai_envs.records import read_record
from hcai_envs.trials import ASK, Bank, decode_answer, encode_answer
from support.bot import Bot
from support.live import playing
from support.window import WatchedDisplay, click, tap

ADVISED = [Person("p"), "heuristic"]
ITEM = {"options": ["Ant", "Bee", "Cat"], "ai_answer": 1, "ai_confidence": 0.83, "explanation": "It hums."}


def bank(truth=0, **changes):
    return Bank(items=[ITEM | {"text": f"Which {number}?", "truth": truth} | changes for number in range(3)])


def screens(path, team=ADVISED, **options):
    with playing(path, "advice", {"items": bank()} | options, team) as machine:
        (bot := Bot()).drive(machine)
    return [screen for _, screen in bot.seen]


@pytest.mark.parametrize("horizon", [1, 3])
@pytest.mark.parametrize(
    ("team", "options"),
    [
        (ADVISED, {}),
        (ADVISED, {"order": "advice_first"}),
        (ADVISED, {"on_request": True}),
        ([Person("p"), "idle"], {"decider": "ai"}),
        ([Person("p")], {"seats": 1}),
        ([Person("p"), Person("q")], {}),
        ([Person("p"), Person("q")], {"decider": "ai"}),
    ],
)
def test_screens_depend_on_the_truth_only_with_feedback(tmp_path, team, options, horizon):
    for feedback in (False, True):
        game = options | {"horizon": horizon, "feedback": feedback}
        one, other = (screens(tmp_path / f"{feedback}{truth}", team, items=bank(truth), **game) for truth in (0, 2))
        assert (one != other) == feedback
    assert sum(screen.kind == "outcome" for screen in one) == horizon * sum(isinstance(s, Person) for s in team)


@pytest.mark.parametrize(
    ("options", "value", "detail"),
    [
        ({}, "B: Bee (83% sure)", "It hums."),
        ({"show_confidence": False}, "B: Bee", "It hums."),
        ({"show_explanation": False}, "B: Bee (83% sure)", ""),
    ],
)
def test_advice_comes_after_the_first_answer(tmp_path, options, value, detail):
    first, final, outcome = screens(tmp_path / "record", **options)
    assert not first.view.cards
    assert [(card.label, card.value, card.detail) for card in final.view.cards] == [("The AI's advice", value, detail)]
    assert outcome.view.cards[-1].value == "A: Ant"


def test_the_person_sees_what_the_ai_decided(tmp_path):
    _, outcome = screens(tmp_path / "record", [Person("p"), "random"], decider="ai", feedback=False)
    decided, _ = decode_answer(read_record(tmp_path / "record")[0].actions[-1, 1])
    assert [(card.label, card.value[0]) for card in outcome.view.cards] == [("The AI decided", "ABC"[decided])]


def test_the_card_game_counts_the_right_answers(tmp_path):
    outcomes = [screen for screen in screens(tmp_path / "record", items="cards") if screen.kind == "outcome"]
    right = [screen.view.cards[0].value == screen.view.cards[1].value for screen in outcomes]
    assert [screen.text.startswith("Right") for screen in outcomes] == right
    assert f"{sum(right)} of 24" in outcomes[-1].text
    assert len({screen.view.picture.description.count("red") for screen in outcomes}) > 8


def in_window(path, steps, **options):
    """Each step is keys to tap, or a function of the display, and takes one frame. Returns the person's actions."""
    steps = iter(steps)

    def watch(display):
        if display.showing == "turn":
            step = next(steps)
            step(display) if callable(step) else tap(*step.split())

    game = {"items": bank(), "feedback": False} | options
    with playing(path, "advice", game, ADVISED) as machine, WatchedDisplay(watch, (640, 360)) as display:
        Window(display, machine).run()
    return read_record(path)[0].actions[:, 0].tolist()


def test_keys_answer_ask_and_keep(tmp_path):
    steps = ["7 5 a c 8 0 return", "s", "k"]
    answer = int(encode_answer(2, 0.8))
    assert in_window(tmp_path / "record", steps, on_request=True) == [answer, ASK, answer]


def test_the_mouse_alone_answers(tmp_path):
    def press(value):
        return lambda display: click(next(one for one in display.page.buttons if one.value == value).place.center)

    answer = int(encode_answer(1, 0.6))
    steps = [press((0, 1)), press((1, 60)), press((answer,)), press((answer,))]
    assert in_window(tmp_path / "record", steps) == [answer, answer]


def test_a_long_explanation_scrolls_to_its_end(tmp_path, monkeypatch):
    written, write = [], kit.write
    monkeypatch.setattr(
        kit, "write", lambda surface, words, *more: written.append(words) or write(surface, words, *more)
    )

    def scroll(_):
        assert "The end." not in written
        for _ in range(30):
            tap("page down")

    items = bank(explanation="Many words. " * 150 + "\nThe end.")
    in_window(tmp_path / "record", ["a 5 0 return", scroll, "k"], items=items)
    assert "The end." in written


def test_signs_that_the_usual_font_lacks_look_different():
    drawn = [kit.pygame.image.tobytes(symbols.lettering(sign, 30, kit.WHITE), "RGBA") for sign in "∀∃⊃→"]
    assert len(set(drawn)) == 4
    assert not symbols.has_symbols("Café, 5 °C")
