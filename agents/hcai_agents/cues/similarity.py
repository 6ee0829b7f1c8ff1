"""Tversky's (1977) contrast model of similarity, and judging an object by its nearest exemplar."""

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.cues.strategies import checked_cues, for_each_cue
from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError

_ROUNDING = 1e-9


def tversky(
    a: ArrayLike, b: ArrayLike, weights: ArrayLike = 1.0, theta: float = 1.0, alpha: float = 1.0, beta: float = 1.0
) -> np.ndarray:
    """How like `b` the object `a` is: theta f(A and B) - alpha f(A - B) - beta f(B - A), where f adds up weights.

    Args:
        a: (..., features) of 0 or 1.
        b: The same, of the object that it is compared with.
        weights: One for all features, or one for each.
        theta: How much the shared features count.
        alpha: How much those of `a` alone count. If it is above `beta`, similarity is asymmetric.
        beta: How much those of `b` alone count.
    """
    return (_contrast(np.asarray(a, float), np.asarray(b, float), theta, alpha, beta) * np.asarray(weights)).sum(-1)


def nearest_exemplar(
    cues: ArrayLike,
    exemplars: ArrayLike,
    criterion: ArrayLike,
    weights: ArrayLike,
    theta: float = 1.0,
    alpha: float = 1.0,
    beta: float = 1.0,
) -> np.ndarray:
    """(games, options): the criterion of the exemplar that each option is most like, or the mean of several that tie.

    Args:
        cues: (games, options, cues) of 0 or 1.
        exemplars: (games, cues, exemplars) of 0 or 1.
        criterion: (games, exemplars)
        weights: (cues,) or (games, cues)
        theta: As in `tversky`.
        alpha: As in `tversky`, for the features of the option alone.
        beta: As in `tversky`, for the features of the exemplar alone.
    """
    values, scores = checked_cues(cues), np.ascontiguousarray(criterion, float)
    stored = np.ascontiguousarray(exemplars, np.uint8)
    if scores.ndim != 2 or len(scores) != len(values) or stored.shape != (*values.shape[::2], scores.shape[1]):
        raise InputError("Give the exemplars as (games, cues, exemplars), and their criterion as (games, exemplars).")
    estimates, contrast = np.empty(values.shape[:2]), (float(theta), float(alpha), float(beta))
    _estimate(values, stored, scores, for_each_cue(weights, values), *contrast, np.empty(scores.shape[1]), estimates)
    return estimates


@inline
def _contrast(a: np.ndarray, b: np.ndarray | float, theta: float, alpha: float, beta: float) -> np.ndarray:
    return theta * a * b - alpha * a * (1 - b) - beta * (1 - a) * b


@kernel
def _estimate(
    cues: np.ndarray,
    exemplars: np.ndarray,
    criterion: np.ndarray,
    weights: np.ndarray,
    theta: float,
    alpha: float,
    beta: float,
    similarity: np.ndarray,
    estimates: np.ndarray,
) -> None:
    games, options, count = cues.shape
    for game in range(games):
        for option in range(options):
            for one in range(len(similarity)):
                similarity[one] = 0.0
            for cue in range(count):
                # Only what an exemplar gains by having the feature can tell exemplars apart.
                own = cues[game, option, cue]
                gain = _contrast(own, 1.0, theta, alpha, beta) - _contrast(own, 0.0, theta, alpha, beta)
                gain, has = gain * weights[game, cue], exemplars[game, cue]
                for one in range(len(similarity)):
                    similarity[one] += gain * has[one]
            top, total, nearest = -np.inf, 0.0, 0
            for one in range(len(similarity)):
                top = max(top, similarity[one])
            for one in range(len(similarity)):
                is_nearest = similarity[one] >= top - _ROUNDING
                total += is_nearest * criterion[game, one]
                nearest += is_nearest
            estimates[game, option] = total / nearest
