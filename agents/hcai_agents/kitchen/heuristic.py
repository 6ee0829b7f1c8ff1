"""A scripted cook for any layout and any seat."""

from typing import ClassVar

import numpy as np

from hcai_agents.kitchen.crew import Crew
from hcai_agents.kitchen.errands import Errands
from hcai_agents.kitchen.priorities import survey
from hcai_agents.kitchen.short_sight import ShortSight
from hcai_agents.kitchen.signalling import Signaller
from hcai_agents.kitchen.walking import Gait, walk
from hcai_envs import Partner, Seat, Turn
from hcai_envs.kitchen.codes import INTERACT, STAY
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.state import Floorplan
from hcai_envs.repeater import Repeater


class HeuristicCook(Partner):
    """Plans paths, shares the work, and passes things over counters where it must."""

    carries: ClassVar[tuple[str, ...] | None] = ()
    view: str | tuple[str, ...] = "state"
    task = "kitchen"
    signal_lapses, promptness = 0.0, 1.0  # see `Signaller`

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.plan = plan = Floorplan.of(seat.options)
        self.paths = Paths.of(plan)
        self.crew = Crew.of(plan, [plan.cell(*cook.position) for cook in seat.options.cooks], seat.games)
        self.errands = Errands.of(plan, seat.games)
        self.gait = Gait.of(seat.games)
        self._games = np.arange(seat.games)
        # The same arrays serve every turn, so that kernels can be repeated.
        self._repeat, self._rows = Repeater(), np.zeros(seat.games, bool)
        self._picked, self._targets = np.zeros(seat.games, np.int64), np.zeros_like(self.errands.target[:, 0])
        self._signaller = Signaller(seat, self.signal_lapses, self.promptness) if seat.options.dials() else None
        self.view = ("state", "notices") if self._signaller else type(self).view
        radius = seat.options.of_seat("view_radius", seat.index)
        self._short_sight = ShortSight(plan, self.crew.roam[seat.index], radius) if radius else None

    def begin_episode(self, rows: np.ndarray) -> None:
        self.crew.forget(rows)
        self.gait.forget(rows)
        if self._signaller:
            self._signaller.forget(rows)

    def act(self, turn: Turn) -> np.ndarray:
        if not self._signaller:
            return self._cook(turn)
        state, notices = turn.obs
        signals = self._signaller.signals(notices, turn.rows & ~notices.resting)
        cooking = turn.rows & ~notices.resting & (signals == 0)
        self.errands.holds_back[:] = self._signaller.holds_back(state, notices)
        if self._short_sight:
            self._short_sight.look_around(self.gait, self.seat.streams, cooking)
            state = self._short_sight.supposed(state, notices.waited)
        self._sit_out(turn.rows & ~cooking)
        return np.where(cooking, self._cook(Turn(state, cooking, None)), np.where(signals, INTERACT + signals, STAY))

    def overruled(self, rows: np.ndarray, actions: np.ndarray) -> None:
        """Otherwise it would take a move that was never made for a bump."""
        self.gait.action[rows] = np.where((actions >= 0) & (actions <= INTERACT), actions, STAY)[rows]

    def _cook(self, turn: Turn) -> np.ndarray:
        self._survey(turn, self._picked)
        if type(self).choose is not HeuristicCook.choose:
            self._targets[:] = self.errands.target[self._games, self.choose(turn)]
        self._walk(turn, self._targets)
        return self.gait.action.copy()

    def choose(self, turn: Turn) -> np.ndarray:
        """(games,) errands, from among `self.errands.possible`. Override it to cook by another rule.

        Args:
            turn: What the cook sees, and the games in which it must act.
        """
        return self._picked.copy()

    def _sit_out(self, rows: np.ndarray) -> None:
        """Told of the games in which this step goes on resting or on a signal."""

    def _survey(self, turn: Turn, picked: np.ndarray) -> None:
        """It comes first in each turn, and sets `_rows`."""
        self._rows[:] = turn.rows
        scene = self.plan, turn.obs, self.paths, self.crew
        self._repeat(survey, *scene, self.errands, self.seat.index, self._rows, picked, self._targets)

    def _walk(self, turn: Turn, targets: np.ndarray) -> None:
        scene, seat = (self.plan, turn.obs, self.paths, self.crew), self.seat
        self._repeat(walk, *scene, self.gait, seat.index, targets, seat.streams, self._rows)
