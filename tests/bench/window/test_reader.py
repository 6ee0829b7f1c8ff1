import numpy as np
import pytest

from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.machine import StateMachine
from hcai_bench.live.prose import blocks_of
from hcai_bench.live.screens import NoticeScreen
from hcai_bench.live.views import Image
from hcai_bench.window.display import Quit
from hcai_bench.window.front_end import Window
from hcai_bench.window.page import Page
from hcai_bench.window.reader import Reader
from hcai_bench.window.typesetting import typeset
from hcai_envs.drawing import pygame
from hcai_envs.records import RecordWriter
from support.window import WatchedDisplay, close_window, tap

RED = Image.of(np.full((900, 900, 3), (255, 0, 0), np.uint8))


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_wrapping_keeps_every_letter_inside_the_width(scale):
    blocks = blocks_of(f"# {'Title ' * 30}\n\n- {'some **bo**ld and `code` ' * 30}\n    - {'w' * 200}")
    runs = [run for row in typeset(blocks, 600 * scale, 100, scale) for run in row.runs if run.text != "•"]
    assert "".join(run.text for run in runs).replace(" ", "") == "".join(one.text for one in blocks).replace(" ", "")
    assert max(run.left + run.font.size(run.text.rstrip())[0] for run in runs) <= 601 * scale
    assert len({run.font.name + run.font.style_name for run in runs}) == 3


@pytest.mark.parametrize("lines", [0, 5, 16, 17])
@pytest.mark.parametrize("press", ["more", pygame.Event(pygame.MOUSEWHEEL, y=-1)], ids=["button", "wheel"])
def test_scrolling_to_the_end_shows_the_picture_whole(lines, press):
    reader, areas = Reader("", blocks_of("A.\n" * lines + "![](red)\n" + "B.\n" * 30, {"red": RED})), set()
    with WatchedDisplay(lambda _: None) as display:
        while not (areas and reader.at_end):
            reader.draw(Page(display.surface))
            red, green, _ = pygame.surfarray.array3d(display.surface).T
            areas.add(((red > 240) & (green < 10)).sum())
            reader.scroll(press)
    assert areas - {0} == {95 * 95}  # 380 units square, in a window at a quarter of the stage's size


def test_the_pause_screen_leads_through_the_instructions_and_back(tmp_path, monkeypatch):
    game, seen = LiveGame("stopping", {"seats": 1}, [Person("a")], 0), []
    moves = iter(["return", "escape", "i", "return", "left", "escape", "return", None])
    monkeypatch.setattr(Reader, "draw", lambda self, page: setattr(page, "title", self.title))

    def script():
        yield from game.explain([NoticeScreen(title="Study", text="Read me")])
        with RecordWriter(tmp_path / "game.jsonl") as writer:
            yield from game.play_episode(writer)

    def watch(display):
        if display.showing != "waiting":
            seen.append(getattr(display.page, "title", display.showing))
            tap(move) if (move := next(moves)) else close_window()

    with StateMachine(["a"], script()) as machine, WatchedDisplay(watch) as display, pytest.raises(Quit):
        Window(display, machine).run()
    title = game.controls["a"].title
    assert seen == [title, "turn", "pause", "Study", title, "Study", "pause", "turn"]
