"""One policy for seats that have unequal numbers of actions: it has an output for each of the most."""

import numpy as np

from hcai_envs.batch import Batch


def fit_actions(actions: np.ndarray, count: int, seat_count: int | np.ndarray) -> np.ndarray:
    """Spread one policy's `count` actions evenly over those of a seat that has fewer."""
    return actions * seat_count // count


def seat_actions(batch: Batch, outputs: int | None = None) -> np.ndarray:
    """(seats, outputs): the action that each output stands for."""
    count = outputs or batch.action_counts.max()
    return fit_actions(np.arange(count), count, batch.action_counts[:, None])


def allowed_outputs(batch: Batch, outputs: int | None = None) -> np.ndarray:
    """(games, seats, outputs) bool."""
    by_seat = seat_actions(batch, outputs)
    allowed = np.ones((batch.games, *by_seat.shape), bool)
    for seat, actions in enumerate(by_seat):
        if (mask := batch.action_mask(seat)) is not None:
            allowed[:, seat] = mask[:, actions]
    return allowed
