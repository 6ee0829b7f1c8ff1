"""The chance that a study of some size reaches a verdict, and the size that gives a wanted chance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.samples import ABOVE, BELOW, Sample

CONFIDENCE = 0.95  # of the verdict
LARGEST_STUDY = 1_000_000
_TAIL = (1 - CONFIDENCE) / 2


@dataclass(frozen=True)
class Spread:
    """How the units of one arm will vary."""

    sd: float
    size: int | None = None  # if the arm does not grow with the study, as an AI's runs or recorded people do not
    like: Sample | None = None  # scores that show how near a ceiling or a floor it is

    @classmethod
    def of(cls, sample: Sample, size: int | None = None) -> Self:
        return cls(sample.sd, size, sample)

    def sizes(self, units: np.ndarray) -> np.ndarray:
        return units if self.size is None else np.full(units.shape, self.size)

    def error(self, units: np.ndarray) -> np.ndarray:
        return self.sd / np.sqrt(self.sizes(units))

    def doubt(self, units: np.ndarray, side: int) -> np.ndarray:
        return self.like.doubt_with(self.sizes(units), side, CONFIDENCE) if self.like else np.zeros(units.shape)

    def widened(self, factor: float) -> Self:
        if self.size is not None:
            return self
        return replace(self, sd=self.sd * factor, like=self.like and replace(self.like, sd=self.like.sd * factor))


@dataclass(frozen=True)
class Lead:
    """What is assumed of the team against one baseline."""

    difference: float  # above 0 if the team is better
    team: Spread
    baseline: Spread
    correlation: float | None = None  # of a unit's two scores, if the same units are in both arms
    higher_is_better: bool = True

    def reversed(self) -> Self:
        """The baseline's lead over the team."""
        return replace(self, difference=-self.difference, higher_is_better=not self.higher_is_better)

    def widened(self, factor: float) -> Self:
        """With the sd of each arm that grows multiplied by `factor`."""
        return replace(self, team=self.team.widened(factor), baseline=self.baseline.widened(factor))

    def error(self, units: np.ndarray) -> np.ndarray:
        one, other = self.team.error(units), self.baseline.error(units)
        return np.sqrt((one - other) ** 2 + 2 * one * other * (1 - (self.correlation or 0)))

    def freedom(self, units: np.ndarray) -> np.ndarray:
        """The paired test's, or Welch's."""
        if self.correlation is not None or not self.baseline.sd:
            return units - 1
        one, other = self.team.error(units), self.baseline.error(units)
        share = (one / np.hypot(one, other)) ** 2
        return 1 / (share**2 / (units - 1) + (1 - share) ** 2 / (self.baseline.sizes(units) - 1))

    def power(self, units: np.ndarray) -> np.ndarray:
        """The chance that the whole interval is above 0. Near a bound, it must also cover what that adds."""
        error, doubt = self.error(units), self._doubt(units)
        if not error.all():
            needs_sign_test = self.team.sd > 0  # every unit has the very same difference
            return np.where((self.difference > doubt) & (0.5**units < _TAIL if needs_sign_test else True), 1.0, 0.0)
        freedom = self.freedom(units)
        critical = special.stdtrit(freedom, 1 - _TAIL)
        shift = np.minimum((self.difference - np.hypot(critical * error, doubt)) / error + critical, 100)
        return 1 - np.nan_to_num(special.nctdtr(freedom, shift.clip(0), critical))

    def _doubt(self, units: np.ndarray) -> np.ndarray:
        """As `Pair` passes it on."""
        ours, theirs = (BELOW, ABOVE) if self.higher_is_better else (ABOVE, BELOW)
        doubt, sides = np.hypot(self.team.doubt(units, ours), self.baseline.doubt(units, theirs)), self._sides
        if any(not side.sd or (side.like and side.like.is_piled_up) for side in sides):
            return doubt
        return doubt * np.minimum(self.error(units) / np.hypot(*(side.error(units) for side in sides)), 1)

    @property
    def _sides(self) -> tuple[Spread, Spread]:
        return self.team, self.baseline


def chance_of_gain(leads: Sequence[Lead], units: np.ndarray) -> np.ndarray:
    """Of beating one baseline, or both of two. The tests share the team's scores, and so tend to pass together."""
    if len(leads) == 1:
        return leads[0].power(units)
    first, second = leads
    own, errors = first.team.error(units), first.error(units) * second.error(units)
    # The baselines are taken to resemble each other only as far as each resembles the team.
    shared = math.prod(own - (lead.correlation or 0) * lead.baseline.error(units) for lead in leads)
    return _both(first.power(units), second.power(units), shared / np.where(errors > 0, errors, np.inf))


def chance_of_loss(leads: Sequence[Lead], units: np.ndarray) -> np.ndarray:
    """Of showing that the team is no better than some baseline, which rules complementarity out."""
    behind = [lead.reversed() for lead in leads if lead.difference < 0]
    if len(behind) < 2:
        return behind[0].power(units) if behind else np.zeros(units.shape)
    return behind[0].power(units) + behind[1].power(units) - chance_of_gain(behind, units)


def units_for_gain(leads: Sequence[Lead], power: float) -> int | None:
    """The fewest units in each arm that grows. None if no number up to `LARGEST_STUDY` will do."""
    if min(lead.difference for lead in leads) <= 0:
        return None
    return _fewest(lambda units: chance_of_gain(leads, units), power)


def units_for_loss(leads: Sequence[Lead], power: float) -> int | None:
    return _fewest(lambda units: chance_of_loss(leads, units), power)


def units_needed(pairs: Sequence[Pair], power: float, higher_is_better: bool = True) -> int | None:
    """For a repeat of this table with that many units in every arm, the AI's too. Each pair has the team first.

    The tests' powers are multiplied, which errs towards more units. None if a mean does not favour the team, or if
    training seeds are sampled too, since no number of people makes up for those.
    """
    leads = [
        Lead(
            pair.difference() if higher_is_better else -pair.difference(),
            Spread.of(pair.first.sample),
            Spread.of(pair.second.sample),
            pair.correlation if pair.shared > 1 else None,
            higher_is_better,
        )
        for pair in pairs
    ]
    if min(lead.difference for lead in leads) <= 0 or any(pair.seed_counts for pair in pairs):
        return None
    return _fewest(lambda units: np.prod([lead.power(units) for lead in leads], axis=0), power)


def _fewest(chances: Callable[[np.ndarray], np.ndarray], power: float) -> int | None:
    sizes = np.unique(np.geomspace(2, LARGEST_STUDY, 40).astype(int))
    enough = np.flatnonzero(chances(sizes) >= power)
    if not len(enough):
        return None
    between = np.linspace(sizes[max(enough[0] - 1, 0)], sizes[enough[0]], 256)  # exact up to about 1,000 units
    sizes = np.unique(between.round().astype(int))
    return int(sizes[np.argmax(chances(sizes) >= power)])


def _both(one: np.ndarray, other: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    """The chance of two events together, if normal variables with this correlation decide them (Owen 1956)."""
    one, other, r = one.clip(1e-12, 1 - 1e-12), other.clip(1e-12, 1 - 1e-12), correlation.clip(-1 + 1e-9, 1 - 1e-9)
    h, k = (np.where(chance == 0.5, 1e-12, special.ndtri(chance)) for chance in (one, other))
    tails = sum(special.owens_t(a, (b - r * a) / (a * np.sqrt(1 - r**2))) for a, b in ((h, k), (k, h)))
    return (one + other) / 2 - tails - np.where(h * k < 0, 0.5, 0)
