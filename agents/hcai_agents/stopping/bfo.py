"""Bias-from-optimal (BFO), the threshold model of a person (Guan, Stokes, Vandekerckhove and Lee 2020).

threshold = 100 Phi(Phi^-1(optimal threshold / 100) + beta + gamma t), with t from 0 at the first cat to 1 at the last.
With chance alpha the person stops where those thresholds say, and otherwise at any other cat.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from hcai_envs.stopping import optimal_thresholds
from hcai_envs.stopping.codes import HEAVIEST

BETAS, GAMMAS = np.linspace(-4, 4, 401), np.linspace(-4, 4, 161)
_LOG_PRIOR = -(BETAS**2 + GAMMAS[:, None] ** 2) / 2
_CATS_AT_ONCE = 10_000


class BFO(NamedTuple):
    beta: float  # the shift of every threshold
    gamma: float  # the further shift by the last cat
    alpha: float


def thresholds(beta: ArrayLike, gamma: ArrayLike, length: int, distribution: str) -> np.ndarray:
    """(..., length), for one pair of biases or for arrays of them."""
    shift = np.asarray(beta)[..., None] + np.asarray(gamma)[..., None] * np.linspace(0, 1, length)
    return HEAVIEST * special.ndtr(_probit(optimal_thresholds(length, distribution)) + shift)


def stops(weights: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """Where thresholds stop in each of (problems, length) sequences, counting from 0."""
    selected = _best_so_far(weights) & (weights > bars)
    selected[:, -1] = True
    return selected.argmax(axis=1)


def fit(weights: np.ndarray, choices: np.ndarray, distribution: str) -> BFO:
    """Posterior means, with standard normal priors on beta and gamma and a uniform one on alpha."""
    problems, length = weights.shape
    hits = count_hits(weights, choices, distribution)
    misses = np.arange(problems, -1, -1)
    evidence = special.betaln(problems - misses + 1, misses + 1) - misses * np.log(length - 1)  # alpha integrated out
    posterior = special.softmax(evidence[hits] + _LOG_PRIOR)
    beta, gamma = posterior.sum(axis=0) @ BETAS, posterior.sum(axis=1) @ GAMMAS
    return BFO(float(beta), float(gamma), float(((posterior * hits).sum() + 1) / (problems + 2)))


def count_hits(weights: np.ndarray, choices: np.ndarray, distribution: str) -> np.ndarray:
    """(gammas, betas): how many of the choices each pair of biases predicts.

    For one gamma, the betas that predict a choice form an interval: high enough to pass every earlier cat, and low
    enough to select the chosen one.
    """
    length = weights.shape[1]
    headroom = np.full(weights.shape, np.inf)  # the largest shift at which a cat is still selected
    headroom[:, :-1] = _probit(weights[:, :-1]) - _probit(optimal_thresholds(length, distribution)[:-1])
    headroom[:, :-1][~_best_so_far(weights)[:, :-1]] = -np.inf
    slopes = GAMMAS[:, None, None] * np.linspace(0, 1, length)
    changes = np.zeros((len(GAMMAS), len(BETAS) + 1), np.int64)
    for part in np.array_split(np.arange(len(weights)), 1 + weights.size // _CATS_AT_ONCE):
        limit = headroom[part] - slopes
        passed = np.arange(length) < choices[part, None]
        low = BETAS.searchsorted(limit.max(axis=2, where=passed, initial=-np.inf))
        high = np.maximum(low, BETAS.searchsorted(limit[:, np.arange(len(part)), choices[part]]))
        np.add.at(changes, (np.arange(len(GAMMAS))[:, None], low), 1)
        np.add.at(changes, (np.arange(len(GAMMAS))[:, None], high), -1)
    return changes.cumsum(axis=1)[:, :-1]


def _probit(weights: np.ndarray) -> np.ndarray:
    return special.ndtri(weights / HEAVIEST)


def _best_so_far(weights: np.ndarray) -> np.ndarray:
    return weights >= np.maximum.accumulate(weights, axis=1)
