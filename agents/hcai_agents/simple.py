"""The two partners that fit every task."""

import numpy as np

from hcai_envs import Partner, Turn
from hcai_envs.seeding import uniform


class Random(Partner):
    """Picks uniformly among the actions that make sense."""

    view = None

    def act(self, turn: Turn) -> np.ndarray:
        draws = uniform(self.seat.streams, turn.rows)
        if turn.mask is None:
            return (draws * len(self.seat.action_names)).astype(np.int64)
        allowed_so_far = turn.mask.cumsum(axis=1)
        return (allowed_so_far > (draws * allowed_so_far[:, -1])[:, None]).argmax(axis=1)


class Idle(Partner):
    """Does nothing."""

    view = None

    def act(self, turn: Turn) -> np.ndarray:
        return np.full(self.seat.games, self.seat.idle_action)
