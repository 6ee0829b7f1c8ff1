"""Choosing by blended values."""

import numpy as np

from hcai_envs.compiled import kernel
from hcai_envs.seeding import next_below


@kernel
def pick_best(values: np.ndarray, rows: np.ndarray, streams: np.ndarray, chosen: np.ndarray) -> None:
    """Ties are broken at random."""
    for agent in range(len(values)):
        if rows[agent]:
            best, ties = 0, 1
            for action in range(1, values.shape[1]):
                if values[agent, action] > values[agent, best]:
                    best, ties = action, 1
                elif values[agent, action] == values[agent, best] > -np.inf:
                    ties += 1
                    best = action if next_below(streams, agent, ties) == 0 else best
            chosen[agent] = best


@kernel
def share_wins(values: np.ndarray, rows: np.ndarray, wins: np.ndarray) -> None:
    """Share one win among each agent's best actions."""
    for agent in range(len(values)):
        if rows[agent]:
            best, ties = -np.inf, 0
            for action in range(values.shape[1]):
                if values[agent, action] > best:
                    best, ties = values[agent, action], 0
                ties += values[agent, action] == best
            for action in range(values.shape[1]):
                wins[agent, action] += (values[agent, action] == best) / ties
