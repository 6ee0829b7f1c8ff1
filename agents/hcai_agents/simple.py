"""The two partners that fit every task, and random moves for any other."""

import numpy as np

from hcai_envs import Partner, Seat, Turn
from hcai_envs.seeding import draw, uniform


def random_moves(seat: Seat, turn: Turn, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """(games,) each: where a partner that is partly random acts at random, and the action that it then takes."""
    allowed = np.ones((seat.games, len(seat.action_names))) if turn.mask is None else turn.mask
    return uniform(seat.streams, turn.rows) < epsilon, draw(allowed, seat.streams, turn.rows)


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
