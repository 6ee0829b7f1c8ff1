"""From a table of episodes to unit means, and from two arms to a difference, a ratio and Hedges' g."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

from hcai_envs.errors import InputError, quote, unknown

ARMS = ("human", "ai", "team")
LARGEST_SCORE = 1e100  # squares must stay finite
ROUNDING = 1e-12  # relative gaps below this are floating-point noise

Interval = tuple[float, float]


@dataclass(frozen=True)
class Arm:
    """One arm, reduced to a mean for each unit."""

    units: NDArray[np.intp]  # (units,) codes, which all arms share
    deviations: NDArray[np.float64]  # (units,) each unit's mean minus the arm's
    mean: float
    sd: float
    episodes: int

    @property
    def size(self) -> int:
        return len(self.units)

    @property
    def error(self) -> float:
        return self.sd / math.sqrt(self.size)

    def interval(self, confidence: float) -> Interval:
        return _t_interval(self.mean, self.error, self.size - 1, confidence)

    def measured_from(self, zero: float) -> "Arm":
        return replace(self, mean=_gap(self.mean, zero))


@dataclass(frozen=True)
class Pair:
    """Two arms, which may share some or all of their units."""

    first: Arm
    second: Arm
    shared: int
    correlation: float  # between the two arms' means

    @classmethod
    def of(cls, first: Arm, second: Arm) -> "Pair":
        _, here, there = np.intersect1d(first.units, second.units, assume_unique=True, return_indices=True)
        shared = len(here)
        among_shared = _correlation(first.deviations[here], second.deviations[there]) if shared > 1 else 0.0
        return cls(first, second, shared, among_shared * shared / math.sqrt(first.size * second.size))

    def swapped(self) -> "Pair":
        return replace(self, first=self.second, second=self.first)

    def difference(self) -> float:
        return _gap(self.first.mean, self.second.mean)

    def interval(self, confidence: float, weights: tuple[float, float] = (1.0, 1.0)) -> Interval:
        """The t interval of the first mean minus the second, each times its weight."""
        centre = _gap(weights[0] * self.first.mean, weights[1] * self.second.mean)
        one, other = weights[0] * self.first.error, weights[1] * self.second.error
        error = math.sqrt((one - other) ** 2 + 2 * one * other * (1 - self.correlation))
        if error == 0:
            return centre, centre
        return _t_interval(centre, error, self._freedom(one, other), confidence)

    def _freedom(self, one: float, other: float) -> float:
        """Welch's degrees of freedom, moved towards the paired test's by the share of paired means."""
        share = (one / math.hypot(one, other)) ** 2
        welch = 1 / (share**2 / (self.first.size - 1) + (1 - share) ** 2 / (self.second.size - 1))
        if self.shared < 2 or not (self.first.sd and self.second.sd):
            return welch
        paired = 2 * self.shared / (self.first.size + self.second.size)
        return paired * (self.shared - 1) + (1 - paired) * welch

    def fieller(self, confidence: float) -> Interval:
        """The ratios r >= 0 at which a t test cannot tell the first mean from r times the second.

        The upper end is infinite unless the second mean is clearly above zero.
        """
        inverse = self.swapped()
        bounded = inverse.interval(confidence, (1.0, 0.0))[0] > 0
        return self._lowest_ratio(confidence), _reciprocal(inverse._lowest_ratio(confidence) if bounded else 0)

    def _lowest_ratio(self, confidence: float) -> float:
        """Searches the side of 1 that the difference picks, so that the two intervals always agree."""
        above_one = self.interval(confidence)[0] > 0

        def margin(weight: float) -> float:
            return self.interval(confidence, (weight, 1.0) if above_one else (1.0, weight))[0]

        crosses = margin(0.0) < 0 if above_one else margin(0.0) > 0
        weight = float(brentq(margin, 0.0, 1.0, xtol=1e-18, maxiter=500)) if crosses else 0.0
        return _reciprocal(weight) if above_one else weight

    def hedges_g(self) -> float | None:
        """The difference in pooled standard deviations of unit means, corrected for small samples."""
        freedom = self.first.size + self.second.size - 2
        pooled = math.sqrt(sum((arm.size - 1) * arm.sd**2 for arm in (self.first, self.second)) / freedom)
        return (1 - 3 / (4 * freedom - 1)) * self.difference() / pooled if pooled else None


def _t_interval(centre: float, error: float, freedom: float, confidence: float) -> Interval:
    reach = -float(stdtrit(freedom, (1 - confidence) / 2)) * error
    return centre - reach, centre + reach


def _gap(one: float, other: float) -> float:
    return 0.0 if math.isclose(one, other, rel_tol=ROUNDING) else one - other


def _reciprocal(value: float) -> float:
    return 1 / value if value else math.inf


def _correlation(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    """Pearson's r, or 0 where either side is constant."""
    one, other = one - one.mean(), other - other.mean()
    spread = math.sqrt(one @ one) * math.sqrt(other @ other)
    r = float(one @ other) / spread if spread else 0.0
    return math.copysign(1.0, r) if abs(r) > 1 - ROUNDING else r


def read_arms(table: pd.DataFrame) -> dict[str, Arm]:
    """Check a table of episodes and average it within each unit of each arm."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(table).__name__}.")
    arm_column, unit_column, score_column = (_column(table, name) for name in ("arm", "unit", "score"))
    arm_codes, arm_labels = _labels(arm_column, "arm")
    for label in arm_labels:
        if label.lower() not in ARMS:
            raise unknown("arm", label, ARMS)
    arms = np.array([ARMS.index(label.lower()) for label in arm_labels], dtype=np.intp)[arm_codes]
    units, _ = _labels(unit_column, "unit")
    scores = _scores(score_column)
    return {name: _average(name, units[arms == code], scores[arms == code]) for code, name in enumerate(ARMS)}


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    headers = table.columns.tolist()
    found = [header for header in headers if str(header).strip().lower() == name]
    if not found:
        raise InputError(f"The table has no {name!r} column. It needs arm, unit and score, not {quote(headers)}.")
    if len(found) > 1:
        raise InputError(f"The table has {len(found)} columns named {name!r}. Keep one.")
    return table[found[0]]


def _labels(column: pd.Series, name: str) -> tuple[NDArray[np.intp], list[str]]:
    """A code for each row and the text of each code, ignoring spaces around a label."""
    try:
        codes, values = pd.factorize(np.asarray(column))
    except TypeError:
        raise InputError(f"Each {name} must be one name or number, not a list or a mapping.") from None
    labels = [str(value).strip() for value in values]
    blank = np.array([not label for label in labels] + [True])[codes]  # a missing value has code -1
    if blank.any():
        raise InputError(f"Row {column.index[int(blank.argmax())]} has no {name}. Fill it in or remove the row.")
    merged, distinct = pd.factorize(np.array(labels, dtype=object))
    return merged[codes], list(distinct)


def _scores(column: pd.Series) -> NDArray[np.float64]:
    numbers = column if column.dtype.kind in "biuf" else pd.to_numeric(column.astype(str), errors="coerce")
    scores = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    usable = np.abs(scores) <= LARGEST_SCORE
    if not usable.all():
        row = int(usable.argmin())
        raise InputError(
            f"The score in row {column.index[row]} is {quote(str(column.iloc[row]))}. "
            f"It must be a finite number, at most {LARGEST_SCORE:g} in size. Correct it or remove the row."
        )
    return scores


def _average(name: str, units: NDArray[np.intp], scores: NDArray[np.float64]) -> Arm:
    if not len(units):
        raise InputError(f"The table has no rows for the {name!r} arm. rho needs human, ai and team.")
    counts = np.bincount(units)
    present = np.flatnonzero(counts)
    if len(present) < 2:
        raise InputError(
            f"The {name!r} arm has one unit, and an interval needs at least two. "
            "Give each person, pair or independent run a unit of its own."
        )
    means = np.bincount(units, weights=scores)[present] / counts[present]
    mean = float(means.mean())
    noise = ROUNDING * float(np.abs(scores).max())
    deviations = means - mean if np.ptp(means) > noise else np.zeros_like(means)
    sd = math.sqrt(deviations @ deviations / (len(means) - 1))
    return Arm(present, deviations, mean if abs(mean) > noise else 0.0, sd, len(scores))
