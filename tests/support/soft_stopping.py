"""The best stopping player near a fair coin, by backward induction over cats left, best so far and reading."""

import numpy as np

GRID = (np.arange(400) + 0.5) / 400


def soft_values(length, beta):
    """The value at the start, and for each number of cats left the (best, reading, action) soft advantages."""
    best, reading = GRID[:, None], GRID[None, :]
    higher, later, advantages = np.maximum.outer(*[np.arange(len(GRID))] * 2), np.zeros(len(GRID)), []
    for left in range(length):
        select = ((reading > best) + (reading == best) / 2) * reading**left
        q = np.stack([later[higher] if left else select, select], axis=-1)
        value = beta * (np.logaddexp(q[..., 0] / beta, q[..., 1] / beta) - np.log(2))
        advantages.append(q - value[..., None])
        later = value.mean(axis=1)
    return later[0], advantages


def advantages_at(seen, length, beta):
    """(steps, 2), from the task's features."""
    best, reading = (np.minimum(seen[:, column] * len(GRID), len(GRID) - 1).astype(int) for column in (1, 0))
    return np.array(soft_values(length, beta)[1])[np.rint(seen[:, 3] * length).astype(int), best, reading]
