"""Statistics beyond rho: ANOVA and Tukey's test over people, and learning slopes."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from hcai_bench.stats.samples import Interval

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    first: str
    second: str
    difference: float  # first minus second
    ci: Interval  # simultaneous, over all the pairs
    p: float


@dataclass(frozen=True)
class Anova:
    repeated: bool  # the same people are in every arm
    arms: tuple[str, ...]
    f: float
    freedom: tuple[int, int]
    p: float
    p_corrected: float | None  # of repeated measures: Greenhouse and Geisser's, which needs no sphericity
    tukey: tuple[Difference, ...]
    left_out: str


@dataclass(frozen=True)
class Slope:
    """The change in score from one episode to the next."""

    slope: float
    ci: Interval
    units: int


def compare_arms(scores: pd.DataFrame) -> Anova | None:
    """Over unit means, from columns arm, unit and score. None if there is nothing to test.

    Where arms share people, it is the repeated-measures test of those arms, over the people who are in them all.
    """
    return compare_means(scores.groupby(["unit", "arm"], observed=True, sort=False).score.mean().unstack())


def compare_means(means: pd.DataFrame) -> Anova | None:
    """The same, from a row for each unit and a column for each arm, with NaN where the unit did not play."""
    present = means.notna()
    sharing = means.loc[:, present[present.sum(axis=1) > 1].any()]
    if len(complete := sharing.dropna()) > 1 and sharing.shape[1] > 1:
        lost = int(sharing.notna().any(axis=1).sum()) - len(complete)
        others = [f"{arm} (other people)" for arm in means if arm not in sharing]
        return _repeated(complete, "; ".join([*others, f"{lost} who are not in every arm"] if lost else others))
    alone = means[present.sum(axis=1) == 1]
    groups = {str(arm): alone[arm].dropna().to_numpy() for arm in alone}
    if len(groups) < 2 or min(map(len, groups.values())) < 2:
        return None
    shared = len(means) - len(alone)
    return _independent(groups, f"{shared} who are in several arms" if shared else "")


def _independent(groups: dict[str, np.ndarray], left_out: str) -> Anova | None:
    if not any(np.ptp(values) for values in groups.values()):
        return None
    arms, anova = tuple(groups), scipy.stats.f_oneway(*groups.values())
    freedom = len(arms) - 1, sum(map(len, groups.values())) - len(arms)
    error, pairs = sum(len(values) * values.var() for values in groups.values()) / freedom[1], []
    for a, b in combinations(arms, 2):
        unit = math.sqrt(error * (1 / len(groups[a]) + 1 / len(groups[b])) / 2)
        pairs.append(_tukey(a, b, float(groups[a].mean() - groups[b].mean()), unit, len(arms), freedom[1]))
    return Anova(False, arms, float(anova.statistic), freedom, float(anova.pvalue), None, tuple(pairs), left_out)


def _repeated(means: pd.DataFrame, left_out: str) -> Anova | None:
    arms, values = tuple(map(str, means.columns)), means.to_numpy()
    people, count = values.shape
    freedom, by_arm = (count - 1, (count - 1) * (people - 1)), values.mean(axis=0)
    residuals = values - by_arm - values.mean(axis=1, keepdims=True) + values.mean()
    if np.abs(residuals).max() <= 1e-12 * np.abs(values).max():
        return None
    error = (residuals**2).sum() / freedom[1]
    f = float(people * by_arm.var(ddof=1) / error)
    covariance = residuals.T @ residuals
    sphericity = np.trace(covariance) ** 2 / (freedom[0] * (covariance**2).sum())
    pairs = [
        _tukey(arms[a], arms[b], float(by_arm[a] - by_arm[b]), math.sqrt(error / people), count, freedom[1])
        for a, b in combinations(range(count), 2)
    ]
    p, corrected = (float(scipy.stats.f.sf(f, share * freedom[0], share * freedom[1])) for share in (1, sphericity))
    return Anova(True, arms, f, freedom, p, corrected, tuple(pairs), left_out)


def _tukey(first: str, second: str, gap: float, unit: float, arms: int, freedom: int) -> Difference:
    """The studentized range is slow to integrate. That of two arms is a multiple of Student's t."""
    reach, q = _critical_range(arms, freedom) * unit, abs(gap) / unit
    p = (
        2 * scipy.stats.t.sf(q / math.sqrt(2), freedom)
        if arms == 2
        else scipy.stats.studentized_range.sf(q, arms, freedom)
    )
    return Difference(first, second, gap, (gap - reach, gap + reach), float(p))


@lru_cache
def _critical_range(arms: int, freedom: int) -> float:
    if arms == 2:
        return math.sqrt(2) * float(scipy.stats.t.isf(ALPHA / 2, freedom))
    return float(scipy.stats.studentized_range.isf(ALPHA, arms, freedom))


def learning_slope(scores: pd.DataFrame) -> Slope | None:
    """The mean of each unit's least-squares slope, from one arm's columns unit, episode and score."""
    if "episode" not in scores or scores.episode.nunique() < 2:
        return None
    unit, episode = pd.factorize(scores.unit)[0], scores.episode.to_numpy(float)
    when = episode - (np.bincount(unit, episode) / np.bincount(unit))[unit]
    both, square = np.bincount(unit, when * scores.score.to_numpy(float)), np.bincount(unit, when**2)
    slopes = both[square > 0] / square[square > 0]
    if len(slopes) < 2:
        return None
    mean, reach = float(slopes.mean()), float(scipy.stats.t.isf(ALPHA / 2, len(slopes) - 1) * scipy.stats.sem(slopes))
    return Slope(mean, (mean - reach, mean + reach), len(slopes))


def learning_curve(scores: pd.DataFrame, most_points: int = 200) -> pd.DataFrame:
    """By episode, or by run of episodes if there are many: the mean over units, and half its 95% interval."""
    if (count := scores.episode.nunique()) > most_points:
        run = (scores.episode.rank(method="dense") - 1) // math.ceil(count / most_points)
        scores = scores.assign(episode=scores.episode.groupby(run).transform("mean"))
    by_unit = scores.groupby(["episode", "unit"], observed=True).score.mean()
    curve = by_unit.groupby("episode").agg(["mean", "sem", "count"])
    return curve.assign(reach=curve["sem"] * scipy.stats.t.isf(ALPHA / 2, curve["count"] - 1))
