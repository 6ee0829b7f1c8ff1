"""A scripted cook for any layout and any seat."""

import numpy as np

from hcai_agents.kitchen.crew import Crew, watch
from hcai_agents.kitchen.errands import Errands, find_errands
from hcai_agents.kitchen.priorities import pick_errands
from hcai_agents.kitchen.walking import Gait, walk
from hcai_envs import Partner, Seat, Turn
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.repeater import Repeater


class HeuristicCook(Partner):
    """Plans paths, shares the work, and passes things over counters where it must."""

    view = "state"
    task = "kitchen"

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
        self._chosen, self._targets = np.zeros(seat.games, np.int64), np.zeros_like(self.errands.target[:, 0])

    def begin_episode(self, rows: np.ndarray) -> None:
        self.crew.forget(rows)
        self.gait.forget(rows)

    def act(self, turn: Turn) -> np.ndarray:
        scene, rows, seat = self._scene(turn), self._rows, self.seat
        self._repeat(watch, *scene, rows)
        self._repeat(find_errands, *scene, self.errands, seat.index, rows)
        self._targets[:] = self.errands.target[self._games, self.choose(turn)]
        self._repeat(walk, *scene, self.gait, seat.index, self._targets, seat.streams, rows)
        return self.gait.action.copy()

    def choose(self, turn: Turn) -> np.ndarray:
        """(games,) errands, from among `self.errands.possible`. Override it to cook by another rule.

        Args:
            turn: What the cook sees, and the games in which it must act.
        """
        self._rows[:] = turn.rows
        self._repeat(pick_errands, self.errands, self._rows, self._chosen)
        return self._chosen.copy()

    def _scene(self, turn: Turn) -> tuple[Floorplan, State, Paths, Crew]:
        """What most kernels take first. It also brings `_rows` up to date."""
        self._rows[:] = turn.rows
        return self.plan, turn.obs, self.paths, self.crew
