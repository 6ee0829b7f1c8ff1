"""The strategies, as plain functions of (games, options, cues) arrays in which higher is better.

Each returns (games, options) shares: 1 for the option that it chooses, or an even split among those that tie.
"""

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError

STRATEGIES = ("take_the_best", "tally", "weighted_additive", "guess")  # those that people are sorted into
_ROUNDING = 1e-9  # sums that differ by less are tied


def recognition(recognised: ArrayLike) -> np.ndarray:
    """Choose among the options that are recognised, or among all if none is.

    Args:
        recognised: (games, options) booleans.
    """
    return best(recognised)


def lexicographic(cues: ArrayLike, importance: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Keep the options that are best on the most important cue, and repeat with the next until one remains.

    Args:
        cues: (games, options, cues)
        importance: (cues,) or (games, cues). Equally important cues are taken in their order.
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    return search(cues, importance, recognised)[0]


def take_the_best(cues: ArrayLike, validities: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Go down the cues by validity, and let the first that differs decide. It is `lexicographic` for cues of 0 or 1.

    Args:
        cues: (games, options, cues)
        validities: (cues,) or (games, cues)
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    return search(cues, validities, recognised)[0]


def minimalist(
    cues: ArrayLike, seed: int | np.random.Generator | None = None, recognised: ArrayLike | None = None
) -> np.ndarray:
    """Take-the-best, with the cues in a random order in each game.

    Args:
        cues: (games, options, cues)
        seed: The same seed gives the same orders.
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    values = checked_cues(cues)
    return search(values, np.random.default_rng(seed).random(values.shape[::2]), recognised)[0]


def search(
    cues: ArrayLike, importance: ArrayLike, recognised: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The shares of `lexicographic`, and (games, cues) booleans for the cues that it had to read.

    Args:
        cues: (games, options, cues)
        importance: (cues,) or (games, cues)
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    values = checked_cues(cues)
    shares, read = _candidates(recognised, values.shape), np.zeros(values.shape[::2], bool)
    _search(values, for_each_cue(importance, values), shares, read)
    return shares, read


def tally(cues: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Choose the option with the most positive cues.

    Args:
        cues: (games, options, cues) of 0 or 1.
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    return best(np.einsum("goc->go", checked_cues(cues)), recognised)


def weighted_additive(cues: ArrayLike, weights: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Choose the option with the highest sum of weight times cue.

    Args:
        cues: (games, options, cues)
        weights: (cues,) or (games, cues), such as the validities or their log odds.
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    values = checked_cues(cues)
    return best(np.einsum("goc,gc->go", values, for_each_cue(weights, values)), recognised)


def majority(cues: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Choose the option that is best on the most cues, whatever their weights. Options that tie on a cue all count it.

    Args:
        cues: (games, options, cues)
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    values = checked_cues(cues)
    wins = np.zeros(values.shape[:2])
    _count_wins(values, _candidates(recognised, values.shape), wins)
    return best(wins, recognised)


def best(scores: ArrayLike, recognised: ArrayLike | None = None) -> np.ndarray:
    """Choose the option with the highest score.

    Args:
        scores: (games, options)
        recognised: (games, options) booleans. If any option is recognised, only those are considered.
    """
    values = np.ascontiguousarray(scores, float)
    if values.ndim != 2 or not values.shape[1]:
        raise InputError(f"Give a value for each option, as (games, options); got shape {values.shape}.")
    shares = _candidates(recognised, values.shape)
    _keep_best(values, shares)
    return shares


def each_strategy(
    positive: np.ndarray, graded: np.ndarray, validities: np.ndarray, recognised: np.ndarray
) -> list[np.ndarray]:
    """The shares of each of `STRATEGIES`. Even a guess heeds recognition."""
    return [
        take_the_best(positive, validities, recognised),
        tally(positive, recognised),
        weighted_additive(graded, validities, recognised),
        recognition(recognised),
    ]


def with_errors(shares: np.ndarray, error: ArrayLike, options: ArrayLike) -> np.ndarray:
    """The chance of a choice, for someone who takes any other option than their strategy's with the chance `error`."""
    rate = np.asarray(error)
    return (1 - rate) * shares + rate * (1 - shares) / (np.asarray(options) - 1)


def checked_cues(cues: ArrayLike) -> np.ndarray:
    values = np.ascontiguousarray(cues, float)
    if values.ndim != 3 or not values.shape[1]:
        raise InputError(f"Give the cues as (games, options, cues); got shape {values.shape}.")
    if not np.isfinite(values.sum()):
        raise InputError("Every cue must be a finite number. Give 0 for one that is not known.")
    return values


def for_each_cue(numbers: ArrayLike, cues: np.ndarray) -> np.ndarray:
    given, shape = np.asarray(numbers, float), cues.shape[::2]
    if given.shape not in (shape, shape[1:]) or not np.isfinite(given.sum()):
        raise InputError(f"Give a finite number for each of the {shape[1]} cues; got shape {given.shape}.")
    return np.require(given, float, ("C", "W")) if given.shape == shape else np.tile(given, (shape[0], 1))


def _candidates(recognised: ArrayLike | None, shape: tuple[int, ...]) -> np.ndarray:
    """(games, options) shares, before any cue is read."""
    if recognised is None:
        return np.full(shape[:2], 1 / shape[1])
    if np.shape(recognised) != shape[:2]:
        raise InputError(f"recognised must have shape {shape[:2]}; got {np.shape(recognised)}.")
    return best(recognised) if not np.all(recognised) else np.full(shape[:2], 1 / shape[1])


@kernel
def _keep_best(scores: np.ndarray, shares: np.ndarray) -> None:
    games, options = scores.shape
    for game in range(games):
        top, left = -np.inf, 0
        for option in range(options):
            top = max(top, scores[game, option] if shares[game, option] > 0 else -np.inf)
        for option in range(options):
            kept = (shares[game, option] > 0) & (scores[game, option] >= top - _ROUNDING)
            shares[game, option] = kept
            left += kept
        for option in range(options):
            shares[game, option] /= left


@kernel
def _search(cues: np.ndarray, importance: np.ndarray, shares: np.ndarray, read: np.ndarray) -> None:
    games, options, count = cues.shape
    for game in range(games):
        left = 0
        for option in range(options):
            left += shares[game, option] > 0
        for _ in range(count):
            if left < 2:
                break
            cue = -1
            for other in range(count):
                if not read[game, other] and (cue < 0 or importance[game, other] > importance[game, cue]):
                    cue = other
            read[game, cue], top, left = True, _highest(cues, shares, game, cue), 0
            for option in range(options):
                kept = (shares[game, option] > 0) & (cues[game, option, cue] == top)
                shares[game, option] = kept
                left += kept
        for option in range(options):
            shares[game, option] = (shares[game, option] > 0) / left


@kernel
def _count_wins(cues: np.ndarray, shares: np.ndarray, wins: np.ndarray) -> None:
    games, options, count = cues.shape
    for game in range(games):
        for cue in range(count):
            top = _highest(cues, shares, game, cue)
            for option in range(options):
                wins[game, option] += cues[game, option, cue] == top


@inline
def _highest(cues: np.ndarray, shares: np.ndarray, game: int, cue: int) -> float:
    """Among the options that are still in the running."""
    top = -np.inf
    for option in range(cues.shape[1]):
        top = max(top, cues[game, option, cue] if shares[game, option] > 0 else -np.inf)
    return top
