"""Statistics beyond rho: ANOVA and Tukey's test over people, and learning slopes."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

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
    arms, anova, tukey = tuple(groups), stats.f_oneway(*groups.values()), stats.tukey_hsd(*groups.values())
    interval = tukey.confidence_interval(1 - ALPHA)
    low, high = np.asarray(interval.low), np.asarray(interval.high)
    pairs = tuple(
        Difference(arms[a], arms[b], float(tukey.statistic[a, b]), (low[a, b], high[a, b]), float(tukey.pvalue[a, b]))
        for a, b in combinations(range(len(arms)), 2)
    )
    freedom = len(arms) - 1, sum(map(len, groups.values())) - len(arms)
    return Anova(False, arms, float(anova.statistic), freedom, float(anova.pvalue), None, pairs, left_out)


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
    spread, unit = stats.studentized_range(count, freedom[1]), math.sqrt(error / people)
    reach, pairs = float(spread.isf(ALPHA)) * unit, []
    for a, b in combinations(range(count), 2):
        gap = float(by_arm[a] - by_arm[b])
        pairs.append(Difference(arms[a], arms[b], gap, (gap - reach, gap + reach), float(spread.sf(abs(gap) / unit))))
    p, corrected = (float(stats.f.sf(f, share * freedom[0], share * freedom[1])) for share in (1, sphericity))
    return Anova(True, arms, f, freedom, p, corrected, tuple(pairs), left_out)


def learning_slope(scores: pd.DataFrame) -> Slope | None:
    """The mean of each unit's least-squares slope, from one arm's columns unit, episode and score."""
    if "episode" not in scores or scores.episode.nunique() < 2:
        return None
    when = scores.episode - scores.groupby("unit", observed=True).episode.transform("mean")
    sums = pd.DataFrame({"both": when * scores.score, "square": when**2}).groupby(scores.unit, observed=True).sum()
    slopes = (sums.both / sums.square)[sums.square > 0]
    if len(slopes) < 2:
        return None
    mean, reach = float(slopes.mean()), float(stats.t.isf(ALPHA / 2, len(slopes) - 1) * stats.sem(slopes))
    return Slope(mean, (mean - reach, mean + reach), len(slopes))


def learning_curve(scores: pd.DataFrame, most_points: int = 200) -> pd.DataFrame:
    """By episode, or by run of episodes if there are many: the mean over units, and half its 95% interval."""
    if (count := scores.episode.nunique()) > most_points:
        run = (scores.episode.rank(method="dense") - 1) // math.ceil(count / most_points)
        scores = scores.assign(episode=scores.episode.groupby(run).transform("mean"))
    by_unit = scores.groupby(["episode", "unit"], observed=True).score.mean()
    curve = by_unit.groupby("episode").agg(["mean", "sem", "count"])
    return curve.assign(reach=curve["sem"] * stats.t.isf(ALPHA / 2, curve["count"] - 1))
