"""The two partners that fit every task."""

import numpy as np

from hcai_envs import Partner, Turn
from hcai_envs.seeding import draw, uniform


class Random(Partner):
    """Picks uniformly among the actions that make sense."""

    carries = ()
    view = None

    def act(self, turn: Turn) -> np.ndarray:
        if turn.mask is None:
            return (uniform(self.seat.streams, turn.rows) * len(self.seat.action_names)).astype(np.int64)
        return draw(turn.mask, self.seat.streams, turn.rows)


class Idle(Partner):
    """Does nothing."""

    carries = ()
    view = None

    def act(self, turn: Turn) -> np.ndarray:
        return np.full(self.seat.games, self.seat.idle_action)
