"""The kitchen's screens."""

from collections.abc import Mapping, Sequence

from hcai_bench.kitchen.briefing import dials_explained
from hcai_bench.live.controls import RealTimeControls
from hcai_bench.live.views import Drawing, View
from hcai_envs import InputError
from hcai_envs.kitchen import Kitchen, codes
from hcai_envs.kitchen.scene import CHEER_STEPS, Position, Serving, points

_MOVES = (codes.NORTH, codes.SOUTH, codes.EAST, codes.WEST)
_LEFT_HAND = dict(zip("wsda", _MOVES, strict=True)) | {"space": codes.INTERACT}
_RIGHT_HAND = dict(zip(("up", "down", "right", "left"), _MOVES, strict=True)) | {"return": codes.INTERACT}
_COLOUR_NAMES = ("blue", "orange", "green", "pink")
_DESCRIPTION = "The kitchen, seen from above."


class KitchenControls(RealTimeControls[Kitchen]):
    title = "The kitchen"
    private = False  # cooks who would see different things never share a screen
    step_ms = 150
    repeating = frozenset(_MOVES)

    def __init__(self, batch: Kitchen, seat: int, people: Mapping[int, str] | None = None, row: int = 0) -> None:
        super().__init__(batch, seat, people, row)
        if len(self.people) > 2:
            raise InputError("One keyboard has room for two cooks. Give the other seats to partners.")
        self._alone = len(self.people) == 1  # at this keyboard
        options = batch.options
        is_told = {options.of_seat("told", one) for one in self.people}
        has_fog = any(options.of_seat("view_radius", one) for one in self.people)
        if not self._alone and (has_fog or (len(is_told) > 1 and options.private_share)):
            raise InputError("These two cooks see different things, so they cannot share a screen. Use hcai serve.")
        self.begin_episode()

    def goal(self) -> str:
        together = f" You and {self.partner_name} share one score." if self.batch.seats > 1 else ""
        you = (
            f" You are the {_COLOUR_NAMES[self.seat]} cook, marked YOU."
            if self._alone and self.judged_seat is None
            else ""
        )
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
            + "".join(f"\n\n{words}" for words in dials_explained(self.batch.options, self.seat, self.partner_name))
        )

    def keys(self) -> str:
        if self._alone:
            signals = f" Signal with {' or '.join(self._signal_keys(self.seat))}." if self.batch.options.signals else ""
            return f"Move with the arrow keys or W A S D. Space picks up, puts down and uses.{signals}"
        hands = zip(sorted(self.people), ("W A S D to move, Space", "arrow keys to move, Enter"), strict=True)
        return " ".join(
            f"{self.people[seat]} ({_COLOUR_NAMES[seat]}): {keys} to use"
            + (f", {' or '.join(self._signal_keys(seat))} to signal." if self.batch.options.signals else ".")
            for seat, keys in hands
        )

    def bindings(self) -> Mapping[str, int]:
        signals = {key: action for action, key in enumerate(self._signal_keys(self.seat), codes.INTERACT + 1)}
        if self._alone:
            return _LEFT_HAND | _RIGHT_HAND | signals
        return (_LEFT_HAND if self.seat == min(self.people) else _RIGHT_HAND) | signals

    def begin_episode(self) -> None:
        self._soups = 0
        self._servings: list[Serving] = []
        self._previous = self._positions = self._cooks_positions()

    def stepped(self) -> None:
        self._previous, self._positions = self._positions, self._cooks_positions()
        step, earned = int(self.batch.ledger.round[self.row]), self.batch.earned[self.row]
        self._servings = [serving for serving in self._servings if step - serving.step < CHEER_STEPS]
        for seat in earned.nonzero()[0]:
            self._soups += int(earned[seat] > 0)
            if position := self._positions[seat]:
                (x, y), (dx, dy) = position, codes.DIRECTIONS[self.batch.state.facing[self.row, seat]]
                self._servings.append(Serving((int(x + dx), int(y + dy)), float(earned[seat]), step))

    def view(self) -> View:
        scene = self.batch.scene(self.row, self.seat)
        if not self.batch.finished[self.row]:
            you = self.seat if self._alone else None
            scene = scene._replace(you=you, previous=self._previous, servings=tuple(self._servings))
        if self.judged_seat is not None:
            scene = scene._replace(you=None, judged=self.judged_seat)
        # The task's own scene needs no check, which would take longer than drawing it.
        return View(picture=Drawing.model_construct(painter="kitchen", scene=scene, description=_DESCRIPTION))

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Total {points(sum(scores))} points"

    def outcome(self) -> str:
        soups = "1 soup" if self._soups == 1 else f"{self._soups} soups"
        served = "served as ordered" if self.batch.options.changing_orders else "served"
        return f"Time is up! {soups} {served}, for {points(float(self.batch.ledger.score[self.row]))} points."

    def _signal_keys(self, seat: int) -> str:
        return ("1234" if seat == min(self.people) else "7890")[: self.batch.options.signals]

    def _cooks_positions(self) -> tuple[Position | None, ...]:
        """None for a cook who is out of view."""
        batch = self.batch
        positions = tuple(map(batch.plan.position, batch.state.cell[self.row].tolist()))
        if not batch.sights:
            return positions
        in_view = batch.sights[self.seat].in_view[self.row]
        return tuple(position if seen else None for position, seen in zip(positions, in_view, strict=True))
