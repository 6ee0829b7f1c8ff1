"""A scripted cook for any layout and any seat."""

import numpy as np

from hcai_agents.kitchen.crew import Crew, watch
from hcai_agents.kitchen.errands import Errands, find_errands
from hcai_agents.kitchen.priorities import pick_errands
from hcai_agents.kitchen.walking import Gait, walk
from hcai_envs import Partner, Seat, Turn
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.state import Floorplan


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

    def begin_episode(self, rows: np.ndarray) -> None:
        self.crew.forget(rows)
        self.gait.forget(rows)

    def act(self, turn: Turn) -> np.ndarray:
        scene = self.plan, turn.obs, self.paths, self.crew
        watch(*scene, turn.rows)
        find_errands(*scene, self.errands, self.seat.index, turn.rows)
        targets = self.errands.target[self._games, self.choose(turn)]
        walk(*scene, self.gait, self.seat.index, targets, self.seat.streams, turn.rows)
        return self.gait.action.copy()

    def choose(self, turn: Turn) -> np.ndarray:
        """(games,) errands, from among `self.errands.possible`. Override it to cook by another rule.

        Args:
            turn: What the cook sees, and the games in which it must act.
        """
        chosen = np.zeros(self.seat.games, np.int64)
        pick_errands(self.errands, turn.rows, chosen)
        return chosen
