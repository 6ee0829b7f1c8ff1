from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.kitchen import codes, egocentric, features, history, observe, rules
from hcai_envs.kitchen.events import EVENT_NAMES, count_events
from hcai_envs.kitchen.goals import Goals
from hcai_envs.kitchen.landmarks import Landmarks
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.scatter import scatter
from hcai_envs.kitchen.scene import Cook, Order, Pot, Scene
from hcai_envs.kitchen.situation import situation_of
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.kitchen.text import text_of
from hcai_envs.repeater import Repeater
from hcai_envs.seeding import Seeds


class Kitchen(Batch[KitchenOptions]):
    """Cook and serve soups together, by the rules of Overcooked-AI."""

    name = "kitchen"
    separate_episodes = True
    rules_version = 1
    scale = "points for soups served"
    options_type = KitchenOptions
    idle_action = codes.STAY
    frames_per_second = 7
    event_names = EVENT_NAMES

    def __init__(self, options: KitchenOptions, seeds: Seeds) -> None:
        self.plan = plan = Floorplan.of(options)
        observations = {
            "features": features.features_observation(),
            "lossless": observe.planes_observation(plan),
            "history": history.history_observation(),
            "egocentric": egocentric.egocentric_observation(),
        }
        super().__init__(options, seeds, [codes.ACTION_NAMES] * len(options.cooks), observations, options.observation)
        self.state = State.at_start(options, plan, self.games)
        self.earned = np.zeros((self.games, self.seats))  # each cook's deliveries in the latest step
        self._effects = np.zeros((self.games, self.seats), np.int8)
        self._seats = tuple(range(self.seats))
        self._first_state = State.at_start(options, plan)
        self._stencils = observe.Stencils.of(plan, observations["lossless"].low.dtype)
        self._paths, self._landmarks = Paths.of(plan), Landmarks.of(plan)
        self._observers: dict[tuple[str, int], Repeater] = defaultdict(Repeater)  # by observation and first seat
        self._history: history.History | None = None  # kept only once somebody asks for it
        self.prepare(options.observation)

    def prepare(self, view: str) -> None:
        if view in ("history", "egocentric"):
            self._keep_history()

    def count_events(self) -> np.ndarray:
        self._keep_history()
        return super().count_events()

    def view(self, name: str, seat: int) -> Any:
        """Cooks see everything, so they may also ask for the "state"."""
        if name != "state":
            return super().view(name, seat)
        self.checked_seat(seat)
        return self._visible_state

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        return situation_of(self.plan, self.state, self.checked_seat(seat))

    def scene(self, row: int = 0, seat: int = 0) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. Every cook sees the whole kitchen.
        """
        row, plan = self.checked_row(row), self.plan
        cells, facings, hands, counters, recipes, ticks = (array[row].tolist() for array in self.state)
        return Scene(
            tiles=self._tiles,
            cooks=tuple(map(Cook, map(plan.position, cells), facings, hands)),
            pots=tuple(
                Pot(plan.position(cell), recipe, tick, int(plan.cook_time[recipe]))
                for cell, recipe, tick in zip(plan.pot_cells.tolist(), recipes, ticks, strict=True)
            ),
            items=tuple((plan.position(cell), item) for cell, item in enumerate(counters) if item),
            orders=self._orders,
            score=float(self.ledger.score[row]),
            step=int(self.ledger.round[row]),
            horizon=plan.horizon,
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.kitchen.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return text_of(self.scene(row, seat))

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a view would no longer follow the state."""
        return {name: value for name, value in vars(self).items() if name != "_visible_state"}

    @cached_property
    def _visible_state(self) -> State:
        return self.state.read_only()

    @cached_property
    def _tiles(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(tuple, self.plan.tile.reshape(self.plan.width, self.plan.height).T.tolist()))

    @cached_property
    def _orders(self) -> tuple[Order, ...]:
        layout = self.options.layout
        bonus = {order.recipe for order in layout.start.bonus_orders}
        return tuple(Order(recipe, value, recipe in bonus) for recipe, value in layout.payouts().items())

    @cached_property
    def _goals(self) -> Goals:
        return Goals.of(self.options, self.plan)

    def _keep_history(self) -> None:
        if self._history is None:
            self._history = history.History.empty(self.state)
            self._history.restart(self.state, self.rows(None))

    def _start(self, rows: np.ndarray) -> None:
        rules.restart(self.state, self._first_state, rows)
        if self.options.random_starts:
            scatter(self.plan, self.state, self._paths, self.options.random_starts, self.streams, rows)
        if self._history:
            self._history.restart(self.state, rows)

    def _play(self) -> None:
        now, repeat = (self.plan, self.state, self.ledger), self._repeat
        repeat(rules.play, *now, self._seats, self.earned, self._effects, self.options.shaping)
        if self._history:
            if self.events is not None:
                repeat(count_events, *now, self._goals, self._history, self._effects, self.events)
            repeat(history.remember, *now, self._history)

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        now, repeat = (self.plan, self.state, self.ledger.round), self._observers[name, first_seat]
        if name == "lossless":
            repeat(observe.write_planes, *now, self._seats, self._stencils, first_seat, out)
        elif name == "features":
            repeat(features.write_features, *now, self._seats, self._paths, self._landmarks, first_seat, out)
        elif self._history is None:
            raise InputError(f'Nobody asked for the history to be kept: pass observation="{name}".')
        elif name == "history":
            repeat(features.write_features, *now, self._seats, self._paths, self._landmarks, first_seat, out)
            repeat(history.write_history, self._history, first_seat, out)
        else:
            repeat(egocentric.write_egocentric, *now, self._paths, self._goals, self._history, first_seat, out)
