"""Tests of whether arms differ in their answers to a question. Each unit has one value in an arm."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from hcai_bench.stats.inference import Difference, compare_arms
from hcai_bench.stats.samples import ROUNDING, Interval

PERMUTATIONS = 9999
_VALUES_AT_ONCE = 2_000_000
Answers = Mapping[str, pd.DataFrame]  # by arm: a row for each unit, with its mean rating or its share of each choice


@dataclass(frozen=True)
class ArmTest:
    name: str
    paired: bool
    statistic: float | None  # t or F
    freedom: tuple[float, ...]
    p: float
    differences: tuple[Difference, ...] = ()  # of ratings: the one difference, or Tukey's
    left_out: int = 0  # units of a paired test that did not answer in every arm


def mean_interval(ratings: np.ndarray, points: int) -> Interval | None:
    """The t interval, cut at the ends of the scale. Equal ratings have none."""
    if not _varies(ratings):
        return None
    low, high = scipy.stats.t.interval(0.95, len(ratings) - 1, ratings.mean(), scipy.stats.sem(ratings))
    return max(float(low), 1.0), min(float(high), float(points))


def compare_answers(answers: Answers, are_ratings: bool) -> ArmTest | None:
    """Paired if arms share units. None unless two arms have two units each."""
    arms = {name: table for name, table in answers.items() if len(table) > 1}
    if len(arms) < 2:
        return None
    appearances = pd.concat(arms.values()).index.value_counts().sort_index()
    paired, left_out = bool(appearances.max() > 1), 0
    if paired:
        complete = appearances.index[appearances == len(arms)]
        if len(complete) < 2:
            return None
        arms, left_out = {name: table.loc[complete] for name, table in arms.items()}, len(appearances) - len(complete)
    by_means = (_t_test if len(arms) == 2 else _anova)(arms, paired, left_out) if are_ratings else None
    name = "paired permutation test" if paired else "permutation test"
    return by_means or ArmTest(name, paired, None, (), _permutation_p(arms, paired), left_out=left_out)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them all is at most the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)[np.argsort(order)].tolist()


def _varies(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > ROUNDING)


def _t_test(arms: Answers, paired: bool, left_out: int) -> ArmTest | None:
    """None if there is no spread to test against."""
    first, second = (table.to_numpy()[:, 0] for table in arms.values())
    if not (_varies(first - second) if paired else _varies(first) or _varies(second)):
        return None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # if one arm's ratings are all equal
        test = scipy.stats.ttest_rel(first, second) if paired else scipy.stats.ttest_ind(first, second, equal_var=False)
    (one, other), (low, high), p = arms, test.confidence_interval(), float(test.pvalue)
    difference = Difference(one, other, float(first.mean() - second.mean()), (float(low), float(high)), p)
    name = "paired t test" if paired else "Welch's t test"
    return ArmTest(name, paired, float(test.statistic), (float(test.df),), p, (difference,), left_out)


def _anova(arms: Answers, paired: bool, left_out: int) -> ArmTest | None:
    tables = (
        pd.DataFrame({"arm": name, "unit": one.index, "score": one.to_numpy()[:, 0]}) for name, one in arms.items()
    )
    if not (anova := compare_arms(pd.concat(tables))):
        return None
    name = "repeated-measures ANOVA (Greenhouse-Geisser)" if paired else "one-way ANOVA"
    p = anova.p if anova.p_corrected is None else anova.p_corrected
    return ArmTest(name, paired, anova.f, anova.freedom, p, anova.tukey, left_out)


def _permutation_p(arms: Answers, paired: bool) -> float:
    """Of Pearson's chi-squared, with whole units shuffled. So it suits few units, and units with several answers."""
    values = np.concatenate([table.to_numpy(float) for table in arms.values()])
    values = values[:, values.any(axis=0)]
    overall = values.mean(axis=0)

    def chi_squared(*groups: np.ndarray, axis: int) -> np.ndarray:
        gaps = (rows.shape[axis] * (values[rows.astype(int)].mean(axis=-2) - overall) ** 2 for rows in groups)
        return (sum(gaps) / overall).sum(axis=-1).round(9)

    test = scipy.stats.permutation_test(
        np.split(np.arange(len(values), dtype=float), np.cumsum([len(table) for table in arms.values()])[:-1]),
        chi_squared,
        permutation_type="samples" if paired else "independent",
        vectorized=True,
        n_resamples=PERMUTATIONS,
        batch=max(_VALUES_AT_ONCE // values.size, 1),
        alternative="greater",
        random_state=np.random.default_rng(0),
    )
    return float(test.pvalue)
