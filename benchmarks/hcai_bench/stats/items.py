"""Intervals that cover the choice of items as well as the choice of people.

Resampling people and items independently (Owen's pigeonhole bootstrap, 2007) gives a mean a variance of three parts,
from its sums by person, by item, and by person and item together. Each has a closed form, so nothing is drawn here.
The method errs towards wide intervals.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.rho import BASELINES, Complementarity, contrast_of, judge, ratio_of, why_undefined
from hcai_bench.stats.samples import ARMS, Interval, read_arms, t_reach
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_envs.errors import InputError


@dataclass(frozen=True)
class Clusters:
    """Each trial's person and, if intervals are to cover items, its item. Both are numbered from 0."""

    people: np.ndarray
    items: np.ndarray | None = None

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(self.people[rows], None if self.items is None else self.items[rows])

    def person_weights(self) -> np.ndarray:
        """(trials,): they add up to 1, and each person counts equally."""
        counts = np.bincount(self.people)
        return 1 / (counts[self.people] * np.count_nonzero(counts))

    def fewest(self) -> int:
        """The number of people, or of items if they are covered and are fewer."""
        return min(len(pd.unique(codes)) for codes in (self.people, self.items) if codes is not None)

    def variance(self, influence: np.ndarray) -> float:
        """Of an estimate whose error is about the sum of these values, one for each trial."""
        column = influence[:, None]
        return float((_between(column, self.people) + self.item_covariance(column))[0, 0])

    def item_covariance(self, influences: np.ndarray) -> np.ndarray:
        """What items add to the covariance of several estimates, from (trials, estimates)."""
        if self.items is None:
            return np.zeros((influences.shape[1],) * 2)
        cells = self.people * (self.items.max() + 1) + self.items
        return _between(influences, self.items) + _between(influences, cells)


def _between(influences: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = pd.DataFrame(influences).groupby(groups, sort=False).sum().to_numpy()
    return sums.T @ sums * len(sums) / max(len(sums) - 1, 1)


@dataclass(frozen=True)
class _CrossedPair(Pair):
    """A pair whose intervals also reach as far as the items' error asks. The two reaches add by their squares."""

    covariance: np.ndarray  # (2, 2): what items add, for the two means
    items: int

    def swapped(self) -> Self:
        return replace(super().swapped(), covariance=self.covariance[::-1, ::-1])

    def interval(self, weights: tuple[float, float] = (1.0, 1.0)) -> Interval:
        signed = np.array([weights[0], -weights[1]])
        centre = float(signed @ [self.first.mean, self.second.mean])
        return _wider(centre, super().interval(weights), signed @ self.covariance @ signed, self.items, self.confidence)


def _wider(centre: float, interval: Interval, variance: float, items: int, confidence: float) -> Interval:
    reach = t_reach(math.sqrt(max(variance, 0)), items - 1, confidence)
    return centre - math.hypot(centre - interval[0], reach), centre + math.hypot(interval[1] - centre, reach)


def covering_items(result: Complementarity, table: pd.DataFrame, trials: pd.DataFrame) -> Complementarity:
    """The same result, with intervals and a verdict that cover items too. No interval becomes narrower.

    Args:
        result: What `complementarity` made of `table`, with intervals over people.
        table: The arms' scores.
        trials: A row for each trial, with its `unit` and `item`, and its scores as `human`, `ai` and `team`.
            A score is NaN where the trial is not that arm's.
    """
    items, confidence = trials["item"].nunique(), result.confidence
    if items < 2:
        raise InputError("There is one item, and an interval over items needs at least two.")
    clusters = Clusters(pd.factorize(trials.unit)[0], pd.factorize(trials["item"])[0])
    scores = trials[list(ARMS)].to_numpy(float)
    influences = np.zeros(scores.shape)
    for place, own in enumerate(~np.isnan(scores.T)):
        weights = clusters.where(own).person_weights()
        influences[own, place] = weights * (scores[own, place] - weights @ scores[own, place])
    added = clusters.item_covariance(influences)
    arms = read_arms(table, result.higher_is_better, SEED_COLUMN if SEED_COLUMN in table else None)
    pairs = {}
    for name in BASELINES:
        places = [ARMS.index("team"), ARMS.index(name)]
        plain = Pair.of(arms["team"], arms[name], confidence, result.zero)
        pair = _CrossedPair(**vars(plain), covariance=added[np.ix_(places, places)], items=items)
        pairs[name] = pair if result.higher_is_better else pair.swapped()
    limits = {name: pair.fieller() for name, pair in pairs.items()}
    versus_human = contrast_of(pairs["human"], limits["human"], (arms["team"], arms["human"]))
    versus_ai = contrast_of(pairs["ai"], limits["ai"], (arms["team"],))
    lower, upper = (min(ends) for ends in zip(*limits.values(), strict=True))
    measured = {name: arm.mean - result.zero for name, arm in arms.items()}
    undefined = result.undefined or why_undefined(
        measured, result.better_alone, math.isfinite(upper), result.higher_is_better, result.zero
    )
    rho, ci = (None, None) if undefined else ratio_of(pairs[result.better_alone], (lower, upper))
    verdict, explanation = judge(versus_human, versus_ai)
    summaries = {}
    are_shares = not ((scores < 0) | (scores > 1)).any()
    for place, role in enumerate(ARMS):
        arm = result.arms[role]
        low, high = _wider(arm.mean, arm.ci, added[place, place], items, confidence)
        summaries[role] = replace(arm, ci=(max(low, 0.0), min(high, 1.0)) if are_shares else (low, high))
    return replace(
        result,
        rho=rho,
        ci=ci,
        undefined=undefined,
        verdict=verdict,
        explanation=explanation,
        arms=summaries,
        versus_human=versus_human,
        versus_ai=versus_ai,
        units_needed=None,  # more people alone would not narrow these intervals enough
    )
