"""The kitchen at the keyboard."""

from collections.abc import Mapping
from typing import NamedTuple

from hcai_bench.live.controls import RealTimeControls
from hcai_bench.window.page import ENTER, MIDDLE, WIDTH, Page
from hcai_envs import InputError
from hcai_envs import drawing as kit
from hcai_envs.kitchen import Kitchen, codes, render
from hcai_envs.kitchen.scene import Position, Scene, points

_MOVES = (codes.NORTH, codes.SOUTH, codes.EAST, codes.WEST)
_LEFT_HAND = dict(zip("wsda", _MOVES, strict=True)) | {"space": codes.INTERACT}
_RIGHT_HAND = dict(zip(("up", "down", "right", "left"), _MOVES, strict=True)) | {ENTER: codes.INTERACT}
_COLOUR_NAMES = ("blue", "orange", "green", "pink")
_CHEER_STEPS = 8


class _Serving(NamedTuple):
    step: int
    window: Position
    points: float


class KitchenControls(RealTimeControls[Kitchen]):
    title = "The kitchen"
    step_ms = 150
    repeating = frozenset(_MOVES)

    def __init__(self, batch: Kitchen, people: Mapping[int, str]) -> None:
        if len(people) > 2:
            raise InputError("One keyboard has room for two cooks. Give the other seats to partners.")
        super().__init__(batch, people)
        self._servings: list[_Serving] = []
        self._before = self._cells = batch.state.cell[0].copy()

    def goal(self) -> str:
        together = " You and your partner share one score." * (self.batch.seats > 1)
        you = f" You are the {_COLOUR_NAMES[min(self.people)]} cook, marked YOU." * (len(self.people) == 1)
        cooking = {
            "auto": "A pot starts to cook once it holds three.",
            "manual": "Then use the pot with empty hands to start it.",
        }[self.batch.options.cooking]
        return (
            f"Serve as many soups as you can before the clock runs out.{together}{you}\n\n"
            "1. Fetch the ingredients that an order at the top shows, one at a time, and put them in a pot. "
            f"{cooking}\n"
            "2. While it cooks, fetch a dish.\n"
            "3. When the soup is ready, use the pot with the dish in your hands.\n"
            "4. Carry the soup to the serving window.\n\n"
            "To use something, stand next to it and face it: the small arrow shows which way you face. "
            "You carry one thing at a time, and can put it down on any free counter."
        )

    def keys(self) -> str:
        if len(self.people) == 1:
            return "Move with the arrow keys or W A S D. Space picks up, puts down and uses."
        first, second = (f"{name} ({_COLOUR_NAMES[seat]})" for seat, name in self.people.items())
        return f"{first}: W A S D to move, Space to use. {second}: arrow keys to move, Enter to use."

    def bindings(self, seat: int) -> Mapping[str, int]:
        if len(self.people) == 1:
            return _LEFT_HAND | _RIGHT_HAND
        return _LEFT_HAND if seat == min(self.people) else _RIGHT_HAND

    def begin_episode(self) -> None:
        self._servings = []
        self._before = self._cells = self.batch.state.cell[0].copy()

    def stepped(self) -> None:
        self._before, self._cells = self._cells, self.batch.state.cell[0].copy()
        for seat in self.batch.earned[0].nonzero()[0]:
            scene = Scene.of(self.batch, 0)
            (x, y), (dx, dy) = scene.cooks[seat].position, codes.DIRECTIONS[scene.cooks[seat].facing]
            self._servings.append(_Serving(scene.step, (x + dx, y + dy), float(self.batch.earned[0, seat])))

    def draw(self, page: Page, fraction: float) -> None:
        now = self.batch.ledger.round[0] + fraction
        cheers = [
            render.Cheer(serving.window, serving.points, (now - serving.step) / _CHEER_STEPS)
            for serving in self._servings[-self.batch.seats * _CHEER_STEPS :]
            if now - serving.step < _CHEER_STEPS
        ]
        you = min(self.people) if len(self.people) == 1 else None
        area = page.area((0, 36, WIDTH, 650))
        render.draw(area, self.batch, previous=self._before, fraction=fraction, you=you, cheers=cheers)
        page.write(self.keys(), (MIDDLE, 699), 24, kit.MUTED)

    def draw_ending(self, page: Page) -> None:
        render.draw(page.area((0, 36, WIDTH, 580)), self.batch)

    def outcome(self) -> str:
        soups, score = len(self._servings), points(float(self.batch.ledger.score[0]))
        return f"Time is up! {soups} soup{'s' * (soups != 1)} served, for {score} points."
