"""The window: its frames, its input, and a clock that stops during a pause."""

import os
import time
import warnings
from collections.abc import Callable, Iterator
from math import inf
from typing import Any, Self

from hcai_bench.window.page import ENTER, HEIGHT, MIDDLE, WIDTH, Page, key_name, key_of
from hcai_envs import InputError
from hcai_envs import drawing as kit
from hcai_envs.drawing import pygame

FRAME = 1 / 60  # seconds
GUARD = 0.35  # seconds in which a new screen ignores input that was meant for the last
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
_INPUTS = (pygame.KEYDOWN, pygame.TEXTINPUT, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL)

Draw = Callable[[Page], None]


class Quit(Exception):
    """The person closed the window, or quit from the pause screen."""


class Display:
    """`size` is the window's at first. `pace` scales every wait but a real-time game's steps."""

    def __init__(self, title: str, size: tuple[int, int] = (WIDTH, HEIGHT), pace: float = 1.0) -> None:
        try:
            pygame.display.init()
            driver = pygame.display.get_driver()
            if driver in _UNSEEN_DRIVERS and driver not in os.environ.get("SDL_VIDEODRIVER", "").lower():
                raise pygame.error("no screen was found")
            with warnings.catch_warnings(action="ignore"):  # that the desktop chose another size
                pygame.display.set_mode(size, pygame.RESIZABLE)
        except pygame.error as error:
            pygame.display.quit()
            raise InputError(f"There is no display ({error}). Run this on a desktop, or connect with ssh -X.") from None
        pygame.display.set_caption(title)
        self.showing = ""  # the screen's name
        self.pace = pace
        self.page = Page(self.surface)
        self.held: dict[str, float] = {}  # each key that is down, and since when
        self.reminder = ""  # of the controls, for the pause screen
        self.reread: Callable[[], None] | None = None  # shows the instructions, if there are any
        self._shown_at = inf  # when the screen's first frame was shown
        self._held_over = False  # a key has been down since the last screen
        self._paused_for = self._deaf_until = self._next_frame = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pygame.display.quit()

    @property
    def surface(self) -> kit.Surface:
        surface = pygame.display.get_surface()
        if surface is None:
            raise Quit
        return surface

    def now(self) -> float:
        """Seconds, not counting pauses."""
        return time.perf_counter() - self._paused_for

    def shown_for_ms(self) -> float:
        return 1000 * (self.now() - self._shown_at)

    def begin(self, name: str, guard: float = GUARD) -> None:
        """Change to another screen, which hears nothing that was pressed before it."""
        self.poll()
        self.showing, self._shown_at = name, inf
        self._held_over = bool(self.held)
        self._deaf_until = time.perf_counter() + guard * self.pace

    def paint(self, draw: Draw) -> None:
        self.page = Page(self.surface, pygame.mouse.get_pos() if pygame.mouse.get_focused() else (-1, -1))
        draw(self.page)

    def frame(self, deadline: float = inf) -> list[pygame.Event]:
        """Show what was painted, wait for the next frame or the deadline, and return the input meanwhile."""
        pygame.display.flip()
        self._shown_at = min(self._shown_at, self.now())
        self._next_frame = max(self._next_frame + FRAME * self.pace, self.now())
        if deadline < self._next_frame + FRAME / 2:  # another frame would make the deadline wait
            self._next_frame = deadline
        time.sleep(max(self._next_frame - self.now(), 0))
        return self.poll()

    def poll(self) -> list[pygame.Event]:
        heard = []
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                raise Quit
            if event.type == pygame.KEYUP:
                self.held.pop(key_name(event.key), None)
            elif event.type == pygame.KEYDOWN:
                self.held[key_name(event.key)] = self.now()
                self._held_over = False
            repeated = event.type == pygame.TEXTINPUT and self._held_over
            self._held_over &= bool(self.held)
            if event.type in _INPUTS and not repeated and time.perf_counter() >= self._deaf_until:
                heard.append(event)
        return heard

    def inputs(self, name: str, draw: Draw, guard: float = GUARD) -> Iterator[Any]:
        """Run a screen. Yields the value of each pressed button, each other input, and None after each frame."""
        self.begin(name, guard)
        while True:
            self.paint(draw)
            for event in self.frame():
                if key_of(event) == "escape" and name not in ("pause", "instructions"):
                    self.pause()
                    break
                yield self.page.pressed(event)
                self.paint(draw)
            yield None

    def pause(self) -> None:
        """Hide the screen and stop the clock, until the person goes on or quits."""

        def draw(page: Page) -> None:
            page.write("Paused", (MIDDLE, 150), 72)
            page.paragraph(self.reminder, (190, 220, 900, 220), 30, kit.MUTED, centred=True)
            page.button("Go on", (330, 480, 300, 64), "resume", ENTER, "escape", lit=True)
            page.button("Quit", (650, 480, 300, 64), "quit", "q")
            if self.reread:
                page.button("Read the instructions", (330, 564, 620, 64), "instructions", "i")

        def choose() -> str:
            presses = self.inputs("pause", draw, guard=0)
            return next(press for press in presses if press in ("resume", "quit", "instructions"))

        interrupted, shown_at, began = self.showing, self._shown_at, self.now()
        while (choice := choose()) == "instructions" and self.reread:
            self.reread()
        if choice == "quit":
            raise Quit
        self._paused_for += self.now() - began
        self._next_frame = self.now()
        self.begin(interrupted)
        self._shown_at = shown_at
