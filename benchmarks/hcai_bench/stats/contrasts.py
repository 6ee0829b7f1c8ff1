"""From two arms' samples to a difference, a ratio and Hedges' g."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from hcai_bench.stats.samples import ABOVE, BELOW, ROUNDING, Interval, Sample, t_reach


class Term(NamedTuple):
    """One side of a comparison."""

    sample: Sample
    mean: float  # from the scale's zero
    doubt_below: float
    doubt_above: float
    by_seed: NDArray[np.float64]  # each training seed's part in the mean's error, lined up with the other side's


@dataclass(frozen=True)
class Pair:
    """Two arms, which may share some or all of their units."""

    first: Term
    second: Term
    shared: int
    correlation: float  # between the two arms' means
    confidence: float
    piled_up: bool  # at a limit, in either arm: what was not seen there may be anything
    sameness: float  # added to the interval if every unit has the very same difference

    @classmethod
    def of(cls, first: Sample, second: Sample, confidence: float, zero: float = 0.0) -> Self:
        _, here, there = np.intersect1d(first.units, second.units, assume_unique=True, return_indices=True)
        shared = len(here)
        varied = shared > 1 and first.sd and second.sd
        among_shared = _correlation(first.means[here], second.means[there]) if varied else 0.0
        one, other = (
            Term(
                sample, gap(sample.mean, zero), sample.doubt(BELOW, confidence), sample.doubt(ABOVE, confidence), parts
            )
            for sample, parts in zip((first, second), _by_seed(first, second, here, there), strict=True)
        )
        correlation, sameness = among_shared * shared / math.sqrt(first.size * second.size), 0.0
        if correlation == 1 and math.isclose(first.sd, second.sd, rel_tol=1e-9):
            sameness = _sameness(first, second, confidence)
        return cls(one, other, shared, correlation, confidence, first.is_piled_up or second.is_piled_up, sameness)

    def swapped(self) -> Self:
        return replace(self, first=self.second, second=self.first)

    def difference(self) -> float:
        return gap(self.first.mean, self.second.mean)

    def interval(self, weights: tuple[float, float] = (1.0, 1.0)) -> Interval:
        """Of the first mean minus the second, each times its weight: the t interval, widened near a bound."""
        (a, b), first, second = weights, self.first, self.second
        centre = gap(a * first.mean, b * second.mean)
        one, other = a * first.sample.error, b * second.sample.error
        error = math.sqrt((one - other) ** 2 + 2 * one * other * (1 - self.correlation))
        reach = t_reach(error, self._freedom(one, other), self.confidence) if error else 0.0
        reach = math.hypot(reach, math.sqrt(a * b) * self.sameness, self._seed_reach(a, b))
        kept = self.doubt_kept(a, b)
        below = math.hypot(reach, kept * a * first.doubt_below, kept * b * second.doubt_above)
        above = math.hypot(reach, kept * a * first.doubt_above, kept * b * second.doubt_below)
        return centre - below, centre + above

    @property
    def seed_counts(self) -> list[int]:
        """Of each side that has training seeds."""
        return [term.sample.seeds.size for term in (self.first, self.second) if term.sample.seeds]

    @property
    def shared_seeds(self) -> int:
        one, other = self.first.sample.seeds, self.second.sample.seeds
        return len(np.intersect1d(one.codes, other.codes)) if one and other else 0

    def _seed_reach(self, a: float, b: float) -> float:
        """A seed that lifts both sides alike leaves their difference as it was."""
        if not (counts := self.seed_counts):
            return 0.0
        parts = a * self.first.by_seed - b * self.second.by_seed
        return t_reach(math.sqrt(parts @ parts), min(counts) - 1, self.confidence)

    def doubt_kept(self, a: float = 1.0, b: float = 1.0) -> float:
        """Pairing shrinks the doubt about skewed scores as it shrinks the error."""
        one, other = a * self.first.sample.error, b * self.second.sample.error
        if self.piled_up or not (one and other):
            return 1.0
        return math.sqrt(min(max(1 - 2 * one * other * self.correlation / (one**2 + other**2), 0), 1))

    def _freedom(self, one: float, other: float) -> float:
        """Welch's degrees of freedom, moved towards the paired test's by the share of paired means."""
        first, second = self.first.sample, self.second.sample
        share = (one / math.hypot(one, other)) ** 2
        welch = 1 / (share**2 / max(first.size - 1, 1) + (1 - share) ** 2 / max(second.size - 1, 1))
        if self.shared < 2 or not (first.sd and second.sd):
            return welch
        paired = 2 * self.shared / (first.size + second.size)
        return paired * (self.shared - 1) + (1 - paired) * welch

    def fieller(self) -> Interval:
        """The ratios r >= 0 at which the first mean cannot be told from r times the second.

        The upper end is infinite unless the second mean is clearly above zero.
        """
        inverse = self.swapped()
        bounded = inverse.interval((1.0, 0.0))[0] > 0
        return self._lowest_ratio(), _reciprocal(inverse._lowest_ratio() if bounded else 0)

    def _lowest_ratio(self) -> float:
        """Searches the side of 1 that the difference picks, so that the two intervals always agree."""
        above_one = self.interval()[0] > 0

        def margin(weight: float) -> float:
            return self.interval((weight, 1.0) if above_one else (1.0, weight))[0]

        crosses = margin(0.0) < 0 if above_one else margin(0.0) > 0
        weight = float(scipy.optimize.brentq(margin, 0.0, 1.0, xtol=1e-18, maxiter=500)) if crosses else 0.0
        return _reciprocal(weight) if above_one else weight

    def hedges_g(self, *yardsticks: Sample) -> float | None:
        """The difference in pooled standard deviations of these samples' unit means, corrected for small samples."""
        freedom = sum(sample.size - 1 for sample in yardsticks)
        pooled = math.sqrt(sum((sample.size - 1) * sample.sd**2 for sample in yardsticks) / freedom)
        return (1 - 3 / (4 * freedom - 1)) * self.difference() / pooled if pooled and freedom > 1 else None


def gap(one: float, other: float) -> float:
    return 0.0 if math.isclose(one, other, rel_tol=ROUNDING) else one - other


def _by_seed(first: Sample, second: Sample, here: NDArray[np.intp], there: NDArray[np.intp]) -> list[np.ndarray]:
    """Over the seeds of both. `here` and `there` are the places of the units that they share."""
    if not (first.seeds or second.seeds):
        return [np.zeros(0)] * 2
    sides = [
        own.seeds or (other.seeds and other.seeds.lent_to(theirs, (own.means[ours] - own.mean) / own.size))
        for own, other, ours, theirs in ((first, second, here, there), (second, first, there, here))
    ]
    codes = np.unique(np.concatenate([seeds.codes for seeds in sides if seeds]))
    return [seeds.parts_among(codes) if seeds else np.zeros(len(codes)) for seeds in sides]


def _sameness(first: Sample, second: Sample, confidence: float) -> float:
    """On a coarse scale, small differences are all equal by chance.

    As in the sign test, a share of people whom we did not meet may have the opposite difference.
    """
    unseen = 1 - ((1 - confidence) / 2) ** (1 / first.size)
    gaps = np.diff(np.sort(np.concatenate([first.means, second.means])))
    step = float(gaps[gaps > 1e-9 * gaps.max()].min())
    return unseen * 2 * min(abs(gap(first.mean, second.mean)) or step, 2 * step)


def _reciprocal(value: float) -> float:
    return 1 / value if value else math.inf


def _correlation(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    """Pearson's r, or 0 where either side is constant."""
    one, other = one - one.mean(), other - other.mean()
    spread = math.sqrt(one @ one) * math.sqrt(other @ other)
    r = float(one @ other) / spread if spread else 0.0
    return math.copysign(1.0, r) if abs(r) > 1 - ROUNDING else r
