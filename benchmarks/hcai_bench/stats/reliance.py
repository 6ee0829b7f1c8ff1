"""How people use advice. Each measure is a mean over trials, with an interval that treats people as the sample."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from hcai_bench.stats.items import Clusters
from hcai_bench.stats.samples import Interval, t_reach

CONFIDENCE = 0.95
CALIBRATION_BINS = 10


class Estimate(NamedTuple):
    """The value is None if no trial counts, and the interval is None if only one person's or one item's do."""

    value: float | None
    ci: Interval | None
    trials: int


def mean(values: np.ndarray, weights: np.ndarray, clusters: Clusters) -> Estimate:
    """A weighted mean with a cluster-robust t interval. Trials of weight 0 are ignored."""
    return _mean(values, weights, clusters)[0]


def share(values: np.ndarray, weights: np.ndarray, clusters: Clusters) -> Estimate:
    """A weighted mean of values from 0 to 1, with Korn and Graubard's interval.

    That is Clopper and Pearson's, for the number of independent trials that would be as precise as these.
    """
    estimate, fewest = _mean(values, weights, clusters)
    if estimate.value is None or estimate.ci is None:
        return estimate
    value, tail = min(max(estimate.value, 0.0), 1.0), (1 - CONFIDENCE) / 2
    error = (estimate.ci[1] - estimate.ci[0]) / (-2 * special.ndtri(tail))
    if 1e-12 < value < 1 - 1e-12:
        size = min(value * (1 - value) / max(error, 1e-12) ** 2, estimate.trials)
    else:  # no spread shows how alike one person's trials are
        value, size = float(round(value)), fewest
    low = special.betaincinv(size * value, size * (1 - value) + 1, tail) if value > 0 else 0.0
    high = special.betaincinv(size * value + 1, size * (1 - value), 1 - tail) if value < 1 else 1.0
    return Estimate(value, (float(low), float(high)), estimate.trials)


def _mean(values: np.ndarray, weights: np.ndarray, clusters: Clusters) -> tuple[Estimate, int]:
    """Also the number of clusters that it rests on."""
    counted = weights > 0
    if not counted.any():
        return Estimate(None, None, 0), 0
    values, weights, clusters = values[counted].astype(float), weights[counted].astype(float), clusters.where(counted)
    value, fewest = float(np.average(values, weights=weights)), clusters.fewest()
    if fewest < 2:
        return Estimate(value, None, len(values)), fewest
    error = math.sqrt(clusters.variance(weights * (values - value) / weights.sum()))
    reach = t_reach(error, fewest - 1, CONFIDENCE)
    return Estimate(value, (value - reach, value + reach), len(values)), fewest


def reliance(
    followed: np.ndarray, conflict: np.ndarray, first_better: np.ndarray, advice_better: np.ndarray, clusters: Clusters
) -> dict[str, Estimate]:
    """The switch rate, over-reliance and under-reliance. Each array has a value from 0 to 1 for each trial.

    Args:
        followed: How far the final answer is the advice.
        conflict: Whether the first answer differs from the advice.
        first_better: How far the first answer is right while the advice is wrong.
        advice_better: How far the advice is right while the first answer is wrong.
        clusters: Whose trials they are.
    """
    return {
        "switch rate": share(followed, conflict, clusters),
        "over-reliance": share(followed, first_better, clusters),
        "under-reliance": share(1 - followed, advice_better, clusters),
    }


def weight_of_advice(first: np.ndarray, advice: np.ndarray, final: np.ndarray, clusters: Clusters) -> Estimate:
    """The share of the way from the first answer to the advice that the final one went, kept within 0 and 1."""
    apart = ~np.isclose(first, advice, rtol=1e-12, atol=0) & ~np.isnan(first + advice + final)
    moved = np.divide(final - first, advice - first, out=np.zeros(len(first)), where=apart)
    return share(moved.clip(0, 1), apart, clusters)


def calibration(confidence: np.ndarray, right: np.ndarray, clusters: Clusters) -> dict[str, Estimate]:
    """From each answer's confidence, which is NaN if there was none, and its chance of being right."""
    stated = ~np.isnan(confidence)
    confidence = np.nan_to_num(confidence)
    excess = confidence - right
    bins = np.minimum((confidence * CALIBRATION_BINS + 1e-9).astype(int), CALIBRATION_BINS - 1)
    direction = np.sign(np.bincount(bins, excess * stated))[bins]
    accuracy = share(right, stated, clusters)
    doubt = _beyond(accuracy, mean(right, stated, clusters))

    def linear_in_accuracy(if_wrong: np.ndarray, slope: np.ndarray) -> Estimate:
        return _with_doubt(mean(if_wrong + slope * right, stated, clusters), doubt, slope[stated])

    return {
        "confidence": _within(mean(confidence, stated, clusters), 0, 1),
        "accuracy": accuracy,
        "overconfidence": _within(linear_in_accuracy(confidence, -np.ones(len(right))), -1, 1),
        "calibration error": _within(linear_in_accuracy(direction * confidence, -direction), 0, 1),
        "Brier score": _within(linear_in_accuracy(confidence**2, 1 - 2 * confidence), 0, 1),
    }


def _beyond(wide: Estimate, plain: Estimate) -> Interval:
    """What a share's interval adds below and above to its t interval. The two add as errors do, by their squares."""
    if wide.value is None or wide.ci is None or plain.ci is None:
        return 0.0, 0.0
    reach = (plain.ci[1] - plain.ci[0]) / 2
    below, above = (math.sqrt(max((end - wide.value) ** 2 - reach**2, 0)) for end in wide.ci)
    return below, above


def _with_doubt(estimate: Estimate, doubt: Interval, slopes: np.ndarray) -> Estimate:
    """Carries the accuracy's further doubt into a mean whose terms change by `slopes` when an answer is right."""
    if estimate.value is None or estimate.ci is None:
        return estimate
    below, above = math.sqrt(np.mean(slopes**2)) * np.array(doubt if slopes.mean() > 0 else doubt[::-1])
    value, reach = estimate.value, (estimate.ci[1] - estimate.ci[0]) / 2
    return estimate._replace(ci=(value - math.hypot(reach, below), value + math.hypot(reach, above)))


def ceiling(
    best: np.ndarray, human: np.ndarray, ai: np.ndarray, higher_is_better: bool, clusters: Clusters
) -> tuple[Estimate, Estimate]:
    """The mean score and the rho of a team that scored `best` on each trial. As in rho, people count equally."""
    weights = clusters.person_weights()
    baseline = (max if higher_is_better else min)(human, ai, key=lambda scores: weights @ scores)
    score = (share if higher_is_better else mean)(best, weights, clusters)
    above, below = (best, baseline) if higher_is_better else (baseline, best)
    if not (divisor := weights @ below):
        return _within(score, 0, math.inf), Estimate(None, None, len(best))
    ratio = (weights @ above) / divisor
    rho = mean(ratio + (above - ratio * below) / divisor, weights, clusters)  # the delta method
    return _within(score, 0, math.inf), _within(rho, 1, math.inf)


def _within(estimate: Estimate, low: float, high: float) -> Estimate:
    if estimate.ci is None:
        return estimate
    return estimate._replace(ci=(float(max(estimate.ci[0], low)), float(min(estimate.ci[1], high))))
