"""A team beside a ceiling: an AI that is told all that the person knows, and is no baseline."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import scipy

from hcai_bench.stats.contrasts import Pair, gap
from hcai_bench.stats.rho import BASELINES, ratio_of
from hcai_bench.stats.samples import ABOVE, BELOW, Interval, Sample

_MOST_DOUBLINGS = 200


@dataclass(frozen=True)
class CeilingShares:
    """Each ratio and its interval are None where it is undefined.

    Attributes:
        mean: The ceiling's mean score.
        rho: The ceiling's mean over the better baseline's.
        rho_ci: Its interval.
        share: The team's mean over the ceiling's. Like rho, it is measured from the scale's zero.
        share_ci: Its interval.
        captured: The team's gain over the better baseline, as a share of the ceiling's gain.
        captured_ci: Its interval.
    """

    mean: float
    rho: float | None
    rho_ci: Interval | None
    share: float | None
    share_ci: Interval | None
    captured: float | None
    captured_ci: Interval | None


def ceiling_shares(
    arms: Mapping[str, Sample], higher_is_better: bool = True, zero: float = 0.0, confidence: float = 0.95
) -> CeilingShares:
    """From the samples of `human`, `ai`, `team` and `ceiling`, whose units and seeds share their codes."""

    def lead(first: str, second: str) -> Pair:
        """Its difference is above 0, and its ratio above 1, if the first arm is the better."""
        pair = Pair.of(arms[first], arms[second], confidence, zero)
        return pair if higher_is_better else pair.swapped()

    team_over_ceiling = lead("team", "ceiling")
    gains = [_Gains(lead("team", name), lead("ceiling", name), team_over_ceiling) for name in BASELINES]
    return CeilingShares(
        arms["ceiling"].mean,
        *_smallest_ratio([one.ceiling for one in gains]),
        *_smallest_ratio([team_over_ceiling]),
        *_captured(gains),
    )


def _smallest_ratio(pairs: list[Pair]) -> tuple[float | None, Interval | None]:
    """As rho is taken from its two ratios."""
    pair = min(pairs, key=Pair.difference)
    lower, upper = (min(ends) for ends in zip(*(one.fieller() for one in pairs), strict=True))
    is_defined = pair.first.mean >= 0 and pair.second.mean > 0 and math.isfinite(upper)
    return ratio_of(pair, (lower, upper)) if is_defined else (None, None)


class _Gains(NamedTuple):
    """Over one baseline."""

    team: Pair
    ceiling: Pair
    team_over_ceiling: Pair

    def limit(self, share: float, side: int) -> float:
        """One end of the interval of the team's gain less this share of the ceiling's.

        That is a contrast of three means, so its variance follows from those of their three differences. Their
        intervals stand in for them, and bring along what pairing, training seeds and a bound do to each.
        """
        terms = (
            (1 - share, self.team, side),
            (share, self.team_over_ceiling, side),
            (share * (share - 1), self.ceiling, side if share < 0 else -side),
        )
        squared = 0.0
        for weight, pair, own_side in terms:
            below, above = (abs(end - pair.difference()) for end in pair.interval())
            squared += weight * (min(below, above) if weight < 0 else below if own_side == BELOW else above) ** 2
        return gap(self.team.difference(), share * self.ceiling.difference()) + side * math.sqrt(max(squared, 0))


def _captured(gains: list[_Gains]) -> tuple[float | None, Interval | None]:
    """Fieller's interval: the shares that cannot be ruled out, against whichever baseline is the better."""
    if any(one.ceiling.interval()[0] <= 0 for one in gains):
        return None, None
    better = min(gains, key=lambda one: one.ceiling.difference())
    estimate = better.team.difference() / better.ceiling.difference()

    def end(side: int) -> float:
        def margin(share: float) -> float:
            """Above 0 while the share is not ruled out. Past 1, a better baseline makes the contrast larger."""
            return side * (min if share <= 1 else max)(one.limit(share, side) for one in gains)

        return _root_beyond(estimate, side, margin)

    low, high = end(BELOW), end(ABOVE)
    return (estimate, (low, high)) if math.isfinite(high - low) else (None, None)


def _root_beyond(start: float, side: int, margin: Callable[[float], float]) -> float:
    if margin(start) <= 0:
        return start
    for doubling in range(_MOST_DOUBLINGS):
        if margin(far := start + side * 2.0**doubling) < 0:
            return float(scipy.optimize.brentq(margin, start, far, maxiter=500))
    return side * math.inf
