"""Scores near a ceiling or a floor, where a t interval is too sure of itself.

Below a ceiling, the few scores that pull a mean down are rare, and a small sample often has none of them. It then has
both a high mean and little spread. The same holds above a floor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

USUAL_CEILINGS = (5, 7, 10, 20, 50, 100)  # of ratings, marks and percentages
REACHED = 0.8  # a usual ceiling counts once some score is this share of it
ROUND_NUMBERS = np.outer([1, 10, 100], [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 24, 25])  # other likely ceilings
CROWDED = 1.75  # sds: a round number counts once an arm's mean is this close to it
JUST_UNDER = 0.1  # or this close, as a share of the range
NEAR = 5  # sds, and more in a small sample: a bound that is further from the mean changes nothing
AT_THE_BOUND = 0.03  # as a share of the range
MOST_FAILURES = 3  # chosen by simulation, with `benchmarks/quality/false_verdicts.py`


@dataclass(frozen=True)
class Bounds:
    """The range of a table's scores, and the limits that its scale seems to have."""

    lowest: float
    highest: float
    floor: float | None
    ceiling: float | None

    @classmethod
    def of(
        cls,
        arms: Sequence[tuple[NDArray[np.intp], NDArray[np.float64]]],
        fixed: Sequence[float],
        higher_is_better: bool,
    ) -> Self:
        """From each sampled arm's units and scores, and any fixed scores.

        An extreme that several units share is taken for a limit.
        """
        low, high = min(float(scores.min()) for _, scores in arms), max(float(scores.max()) for _, scores in arms)
        if all(0 <= score <= 1 for score in (low, high, *fixed)):
            return cls(*((low, high) if low < high else (0.0, 1.0)), 0.0, 1.0)
        if low == high:  # nothing shows how far a score can fall or rise
            return cls(low - abs(low), high + abs(high), None, None)
        floor, ceiling = (
            end if sum(len(np.unique(units[scores == end])) for units, scores in arms) > 1 else None
            for end in (low, high)
        )
        if floor is None and low >= 0 and not higher_is_better:
            floor = 0.0  # of losses
        if ceiling is None and high <= 0:
            ceiling = 0.0  # of negated losses
        if ceiling is None and low >= 0:
            ceiling = next((usual for usual in USUAL_CEILINGS if REACHED * usual <= high <= usual), None)
        if ceiling is None and low >= 0 and high <= ROUND_NUMBERS.max():
            above = float(ROUND_NUMBERS[high <= ROUND_NUMBERS].min())
            ceiling = above if any(_crowds_under(above, scores, high - low) for _, scores in arms) else None
        return cls(low, high, floor, ceiling)

    @property
    def is_share(self) -> bool:
        return (self.floor, self.ceiling) == (0, 1)

    def holds_most(self, means: NDArray[np.float64]) -> bool:
        """Whether at least half of these units are at a limit."""
        middle, close = np.median(means), AT_THE_BOUND * (self.highest - self.lowest)
        return any(abs(middle - limit) <= close for limit in (self.floor, self.ceiling) if limit is not None)

    def reach(self, means: NDArray[np.float64], sd: float, side: int, tail: float, size: ArrayLike) -> np.ndarray:
        """How far below (`side` -1) or above (1) its mean an arm's true mean may lie. 0 if no bound is near.

        `size` is the number of units, of which `means` are or are like a sample.
        """
        size = np.asarray(size, float)
        ahead, behind, bound = (
            (self.lowest, self.highest, self.ceiling) if side < 0 else (self.highest, self.lowest, self.floor)
        )
        span = (behind if bound is None else bound) - ahead
        if not span:
            return np.zeros_like(size)
        places = ((means - ahead) / span).clip(0, 1)  # 0 at the extreme on that side, and 1 at the bound on the other
        place, spread = float(places.mean()), sd / abs(span)
        near = bound is not None and spread and 1 - place < NEAR * spread * _t_over_z(len(means), tail)
        if not place or (spread and not near):
            return np.zeros_like(size)
        limit = _one_more_unit if not spread or self.holds_most(means) else _korn_graubard
        return abs(span) * (place - limit(place, spread, size, tail))


def _crowds_under(ceiling: float, scores: NDArray[np.float64], span: float) -> bool:
    """Whether they are all but at it, or are close to it and trail off below."""
    shortfall, sd = ceiling - scores.mean(), scores.std()
    return shortfall < JUST_UNDER * span or (shortfall < CROWDED * sd and np.median(scores) > scores.mean() + 1e-9 * sd)


def _t_over_z(size: np.ndarray | int, tail: float) -> np.ndarray:
    """The allowance for an sd that was estimated from so few units."""
    return special.stdtrit(np.asarray(size) - 1, tail) / special.ndtri(tail)


def _korn_graubard(mean: float, sd: float, size: np.ndarray, tail: float) -> np.ndarray:
    """Clopper and Pearson's lower limit, for the number of 0/1 trials that would be as precise as this sample.

    That limit allows for one more failure. Graded scores are more skewed than such trials, and get more.
    """
    dispersion = np.minimum((sd * _t_over_z(size, tail)) ** 2 / (mean * (1 - mean)), 1)
    trials, more_failures = size / dispersion, MOST_FAILURES - (MOST_FAILURES - 1) * dispersion
    return special.betaincinv(trials * mean, trials * (1 - mean) + more_failures, tail)


def _one_more_unit(mean: float, sd: float, size: np.ndarray, tail: float) -> np.ndarray:
    """The lower limit of a Bayesian bootstrap with one more unit that scores 0, as a beta of equal mean and variance.

    For 0/1 scores this is exactly Clopper and Pearson's limit.
    """
    centre = mean * size / (size + 1)
    variance = ((sd**2 * (size - 1) + mean**2 * size) / (size + 1) - centre**2) / (size + 2)
    trials = centre * (1 - centre) / variance - 1
    return special.betaincinv(trials * centre, trials * (1 - centre), tail)
