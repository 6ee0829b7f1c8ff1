"""Bias-from-optimal (BFO), the threshold model of a person (Guan, Stokes, Vandekerckhove and Lee 2020).

threshold = 100 Phi(Phi^-1(optimal threshold / 100) + beta + gamma t), with t from 0 at the first cat to 1 at the last.
With chance alpha the person stops where those thresholds say, and otherwise at any other cat.

That counts a near miss as a blunder, so it wins less often than the people it is fitted to. `Wobbly`, our extension,
also lets each threshold vary from cat to cat.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from hcai_envs.stopping import optimal_thresholds
from hcai_envs.stopping.codes import HEAVIEST

BETAS, GAMMAS = np.linspace(-4, 4, 401), np.linspace(-4, 4, 161)
_LOG_PRIOR = -(BETAS**2 + GAMMAS[:, None] ** 2) / 2
_CATS_AT_ONCE = 10_000


class BFO(NamedTuple):
    beta: float  # the shift of every threshold
    gamma: float  # the further shift by the last cat
    alpha: float


class Wobbly(NamedTuple):
    beta: float
    gamma: float
    wobble: float  # the sd of each threshold, in points of weight
    lapse: float  # the chance of a blind stop, at any cat alike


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


def lapse_rate(alpha: ArrayLike, length: int) -> np.ndarray:
    """A blind stop may land on the predicted cat, so lapses are commoner than the misses that alpha counts."""
    return np.minimum((1 - np.asarray(alpha)) * length / max(length - 1, 1), 1)


def stop_chances(person: Wobbly, weights: np.ndarray, distribution: str) -> np.ndarray:
    """(problems, length): the chance of stopping at each cat."""
    length = weights.shape[1]
    bars = thresholds(person.beta, person.gamma, length, distribution)
    select = special.ndtr((weights - bars) / person.wobble) * _best_so_far(weights)
    select[:, -1] = 1
    select[:, 1:] *= np.cumprod(1 - select[:, :-1], axis=1)
    return (1 - person.lapse) * select + person.lapse / length


def fit_wobbly(weights: np.ndarray, choices: np.ndarray, distribution: str) -> Wobbly:
    """The posterior mode. The priors are BFO's, and a normal one with mean 2 and sd 1 on the log of the wobble."""

    def person_at(point: np.ndarray) -> Wobbly:
        return Wobbly(point[0], point[1], np.exp(2 + point[2]), special.expit(point[3]))

    def surprise(point: np.ndarray) -> float:
        chances = stop_chances(person_at(point), weights, distribution)[np.arange(len(choices)), choices]
        log_prior = -(point[:3] ** 2).sum() / 2 + special.log_expit(point[3]) + special.log_expit(-point[3])
        return -np.log(chances).sum() - log_prior

    return person_at(optimize.minimize(surprise, np.array([0.0, 0.0, 0.0, -2.0])).x)


def _probit(weights: np.ndarray) -> np.ndarray:
    return special.ndtri(weights / HEAVIEST)


def _best_so_far(weights: np.ndarray) -> np.ndarray:
    return weights >= np.maximum.accumulate(weights, axis=1)
