"""What the choice of training seeds adds to an interval.

The episodes of one trained partner are a cluster. A mean's variance over clusters comes from each cluster's part in its
error, and has one degree of freedom fewer than there are seeds, however many episodes were played.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

SEED_COLUMN = "training_seed"  # in a study's table of scores


@dataclass(frozen=True, eq=False)
class Seeds:
    """The training seeds of one arm."""

    codes: NDArray[np.intp]  # (seeds,) sorted, and shared by all arms
    parts: NDArray[np.float64]  # (seeds,) their squares add up to the variance of the arm's mean
    met: NDArray[np.intp] | None  # (units,) each unit's place in `codes`, unless a unit met several seeds

    @classmethod
    def of(cls, seeds: NDArray[np.intp], units: NDArray[np.intp], residuals: NDArray[np.float64]) -> Self | None:
        """From each episode's seed, unit, and score less the arm's mean. None if there is only one seed."""
        codes, seed = np.unique(seeds, return_inverse=True)
        if len(codes) < 2:
            return None
        _, first, unit, episodes = np.unique(units, return_index=True, return_inverse=True, return_counts=True)
        parts = _parts(seed, residuals / (episodes[unit] * len(episodes)), len(codes))
        return cls(codes, parts, seed[first] if np.array_equal(seed[first][unit], seed) else None)

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def error(self) -> float:
        return math.sqrt(self.parts @ self.parts)

    def parts_among(self, codes: NDArray[np.intp]) -> np.ndarray:
        """Lined up with a sorted list that holds these seeds and perhaps others."""
        return np.bincount(np.searchsorted(codes, self.codes), self.parts, len(codes))

    def lent_to(self, units: NDArray[np.intp], influences: NDArray[np.float64]) -> Self | None:
        """For an arm with no seeds, in which these of our units also played, with these parts in its mean's error.

        A seed that happened to get strong people then does not pass for a strong seed.
        """
        if self.met is None:
            return None
        return type(self)(self.codes, _parts(self.met[units], influences, self.size), None)


def _parts(seed: NDArray[np.intp], influences: NDArray[np.float64], count: int) -> np.ndarray:
    return np.bincount(seed, influences, count) * math.sqrt(count / (count - 1))
