from functools import cached_property
from typing import Any

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.kitchen import codes, rules, service
from hcai_envs.kitchen.events import EVENT_NAMES, count_events
from hcai_envs.kitchen.history import History, remember
from hcai_envs.kitchen.objectives import MEANINGS, Teamwork, count_teamwork
from hcai_envs.kitchen.observer import Observer, SeatObserver
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.scatter import scatter
from hcai_envs.kitchen.scene import Scene
from hcai_envs.kitchen.scenery import Scenery
from hcai_envs.kitchen.sight import Sight, look
from hcai_envs.kitchen.situation import situation_of, situation_within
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
    objective_meanings = MEANINGS
    shared_objectives = ("useful_work",)

    def __init__(self, options: KitchenOptions, seeds: Seeds) -> None:
        self.plan = plan = Floorplan.of(options)
        self._seats, games = tuple(range(len(options.cooks))), len(seeds.seed)
        self._observer = Observer(options, plan)
        # Without dials there is no service, and every cook sees the state itself.
        self.service = service.Service.of(options, games) if options.dials() else None
        self.sights = [Sight.of(options, plan, seat, games) for seat in self._seats] if self.service else []
        self._seat_observers = [SeatObserver(self._observer, one, self.service) for one in self.sights if self.service]
        observations = self._seat_observers[0].observations() if self.sights else self._observer.observations
        super().__init__(options, seeds, [options.action_names] * len(self._seats), observations, options.observation)
        self.state = State.at_start(options, plan, games)
        self.earned = np.zeros((games, self.seats))  # each cook's deliveries in the latest step
        self._effects = np.zeros((games, self.seats), np.int8)
        self._first_state = State.at_start(options, plan)
        self._moves = self.ledger._replace(actions=self.service.moves) if self.service else self.ledger
        self._watchers = [(Repeater(), self.ledger._replace(actions=sight.moves)) for sight in self.sights]
        self._history: History | None = None  # kept only once somebody asks for it
        self._seen_histories: list[History] = []  # likewise, for each sight
        self._teamwork: Teamwork | None = None  # likewise
        self.prepare(options.observation)

    def prepare(self, view: str) -> None:
        if view not in ("history", "egocentric"):
            return
        if not self.sights:
            self._history = self._history or History.of(self.state)
        self._seen_histories = self._seen_histories or [History.of(sight.state) for sight in self.sights]

    def count_events(self) -> np.ndarray:
        self._history = self._history or History.of(self.state)
        return super().count_events()

    def count_objectives(self) -> None:
        super().count_objectives()
        self._teamwork = self._teamwork or Teamwork.of(self.state)

    def view(self, name: str, seat: int) -> Any:
        """A cook may also ask for the "state" as far as it knows it and, with dials, for its "notices"."""
        if name == "state":
            return self._visible_states[self.checked_seat(seat)]
        if name != "notices":
            return super().view(name, seat)
        if not self.service:
            raise InputError('Only a kitchen with an option such as orders="changing" has notices.')
        return self.sights[self.checked_seat(seat)].notices(self.service)

    def action_mask(self, seat: int) -> np.ndarray | None:
        """A cook who is resting can only stay."""
        if not self.service or min(self.options.pace) == 1:
            return None
        return (self.service.rest[:, [seat]] < service.TIRED) | (np.arange(self.action_counts[seat]) == codes.STAY)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        if not self.sights:
            return situation_of(self.plan, self.state, self.checked_seat(seat))
        notices = self.view("notices", seat)
        return situation_within(self.options, self.plan, self.sights[seat], notices)

    def scene(self, row: int = 0, seat: int = 0) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
        """
        row = self.checked_row(row)
        scene = self._scenery.scene(self.view("state", seat), self.ledger, row)
        if not self.sights:
            return scene
        return self._scenery.as_seen(scene, self.sights[seat], self.view("notices", seat), row)

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.kitchen.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return text_of(self.scene(row, seat))

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a view would no longer follow the state."""
        return {name: value for name, value in vars(self).items() if name != "_visible_states"}

    @cached_property
    def _visible_states(self) -> list[State]:
        return [sight.state.read_only() for sight in self.sights] or [self.state.read_only()] * self.seats

    @cached_property
    def _scenery(self) -> Scenery:
        return Scenery(self.options, self.plan)

    def _start(self, rows: np.ndarray) -> None:
        plan, state, paths = self.plan, self.state, self._observer.paths
        rules.restart(state, self._first_state, rows)
        if self.options.random_starts:
            scatter(plan, state, paths, self.options.random_starts, self.streams, rows)
        if self._history:
            self._history.restart(state, rows)
        if self._teamwork:
            self._teamwork.restart(state, rows)
        if self.service:
            service.restart(self.service, state, self.streams, rows)
            for sight in self.sights:
                look(plan, state, self._first_state, self.service, paths, sight, rows, True)
            for sight, history in zip(self.sights, self._seen_histories, strict=False):
                history.restart(sight.state, rows)

    def _play(self) -> None:
        now, repeat = (self.plan, self.state, self._moves), self._repeat
        if self.service:
            repeat(service.before_step, self.service, self.ledger)
        repeat(rules.play, *now, self._seats, self.earned, self._effects, self.options.shaping)
        if self._history:
            if self.events is not None:
                repeat(count_events, *now, self._observer.goals, self._history, self._effects, self.events)
            repeat(remember, *now, self._history)
        if self._teamwork:
            repeat(count_teamwork, *now, self._effects, self._teamwork)
        if self.service:
            repeat(service.after_step, self.service, self.state, self.ledger, self._effects, self.streams)
            self._look_around()

    def _objectives(self) -> dict[str, np.ndarray]:
        assert self._teamwork
        return {name: getattr(self._teamwork, name) for name in MEANINGS}

    def _look_around(self) -> None:
        kitchen = self.plan, self.state, self._first_state, self.service, self._observer.paths
        for sight, (repeat, seen_moves) in zip(self.sights, self._watchers, strict=True):
            repeat(look, *kitchen, sight, self.ledger.active, False)
            if self._seen_histories:
                repeat(remember, self.plan, sight.state, seen_moves, self._seen_histories[sight.seat])

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        if not self.sights:
            self._observer.write(name, self.state, self.ledger.round, self._history, first_seat, out)
            return
        for seat in range(first_seat, first_seat + out.shape[1]):
            past = self._seen_histories[seat] if self._seen_histories else None
            self._seat_observers[seat].write(name, self.ledger.round, past, out[:, seat - first_seat])
