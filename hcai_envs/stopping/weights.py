"""The two distributions of weights, and the thresholds of the optimal player."""

from functools import cache

import numpy as np
from scipy import optimize, special

from hcai_envs.stopping.codes import HEAVIEST

BETA_SHAPES = {"neutral": (1, 1), "plentiful": (4, 2)}


def weight_at(quantiles: np.ndarray, distribution: str) -> np.ndarray:
    return HEAVIEST * special.betaincinv(*BETA_SHAPES[distribution], quantiles)


def optimal_thresholds(length: int, distribution: str) -> np.ndarray:
    """(length,): select the first weight that is the largest so far and above the threshold at its position."""
    return weight_at(np.array([indifference_quantile(to_come) for to_come in range(length)][::-1]), distribution)


@cache
def indifference_quantile(to_come: int) -> float:
    """The b that solves: the sum over j = 1..to_come of (b^-j - 1) / j is 1 (Gilbert and Mosteller 1966)."""
    if not to_come:
        return 0.0
    j = np.arange(1, to_come + 1)
    return float(optimize.brentq(lambda b: ((b**-j - 1) / j).sum() - 1, 1 - 1 / (to_come + 0.5), 1))
