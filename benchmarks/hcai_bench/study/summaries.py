"""All that is found in one setting besides rho."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hcai_bench.names import seat_name
from hcai_bench.stats.inference import ALPHA, Anova, Slope, compare_means, learning_slope
from hcai_bench.stats.samples import Interval, Sample, samples_in
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.planning.plan import PlannedArm, Setting, pairing

COMMON_COLUMNS = (
    *("setting", "task", "rules_version", "arm", "role", "human_seat"),
    *("unit", "row", "person_seat", "episode", "score", "rounds", SEED_COLUMN),
)


@dataclass(frozen=True)
class ArmStatistics:
    """Over unit means."""

    role: str
    human_seat: str
    mean: float
    ci: Interval
    sd: float
    units: int
    episodes: int
    slope: Slope | None
    measures: dict[str, float]  # the task's own
    published: float | None
    by_seed: dict[str, float]  # the mean with each training seed, if it has a list of them

    @classmethod
    def of(cls, arm: PlannedArm, scores: pd.DataFrame, sample: Sample, published: float | None) -> Self:
        names = [name for name in scores if name not in COMMON_COLUMNS]
        unit, _ = pd.factorize(scores.unit)
        means = {str(name): _mean_over_units(unit, scores[name].to_numpy(float)) for name in names}
        measures = {name: mean for name, mean in means.items() if not np.isnan(mean)}
        summary = sample.mean, sample.interval(1 - ALPHA), sample.sd, sample.size, sample.episodes
        return cls(arm.role, arm.human_seat, *summary, learning_slope(scores), measures, published, _by_seed(scores))

    @property
    def against_published(self) -> str:
        if self.published is None or self.ci[0] <= self.published <= self.ci[1]:
            return "within our interval"
        return f"ours is {'higher' if self.mean > self.published else 'lower'} by {abs(self.mean - self.published):.3g}"


@dataclass(frozen=True)
class SeedPairs:
    """A list of training seeds in a cross-play matrix."""

    name: str
    same_seed: float  # the mean score of a seed with itself
    other_seed: float  # and with another

    @classmethod
    def of(cls, seeds: tuple[str, ...], crossplay: dict[str, dict[str, float]]) -> Self:
        means, same = np.array([[crossplay[a][b] for b in seeds] for a in seeds]), np.eye(len(seeds), dtype=bool)
        return cls(seat_name(seeds), float(means[same].mean()), float(means[~same].mean()))

    def __str__(self) -> str:
        return f"{self.name}: a seed averages {self.same_seed:.4g} with itself, and {self.other_seed:.4g} with another."


@dataclass(frozen=True)
class SettingSummary:
    arms: dict[str, ArmStatistics]
    anova: Anova | None  # of the arms with people in them
    crossplay: dict[str, dict[str, float]]  # by the partner in seat 0, then in seat 1
    published: list[str]  # how our result compares with the published one
    crossplay_seeds: list[SeedPairs]

    @classmethod
    def of(cls, setting: Setting, scores: Mapping[str, pd.DataFrame]) -> Self:
        """From each arm's lines, by its name."""
        tables = [scores[arm.name] for arm in setting.arms]
        higher_scores_are_better = setting.scale.higher_is_better or setting.scale.negated
        samples = samples_in(tables, [arm.human_seat == "none" for arm in setting.arms], higher_scores_are_better)
        arms = {
            arm.name: ArmStatistics.of(arm, table, sample, setting.published.get(arm.name))
            for arm, table, sample in zip(setting.arms, tables, samples, strict=True)
        }
        crossplay = {a: {b: arms[pairing(a, b)].mean for b in setting.crossplay} for a in setting.crossplay}
        with_people = {arm.name for arm in setting.main_arms if not arm.is_ai}
        anova = _anova(
            {arm.name: one for arm, one in zip(setting.arms, samples, strict=True) if arm.name in with_people}
        )
        seeds = [SeedPairs.of(names, crossplay) for names in setting.crossplay_seeds]
        return cls(arms, anova, crossplay, _beside_published(arms), seeds)


def _mean_over_units(unit: np.ndarray, values: np.ndarray) -> float:
    """Of the values that are defined."""
    defined = ~np.isnan(values)
    counts, sums = np.bincount(unit, defined), np.bincount(unit, np.where(defined, values, 0))
    return float((sums[counts > 0] / counts[counts > 0]).mean()) if counts.any() else np.nan


def _anova(samples: dict[str, Sample]) -> Anova | None:
    if len(samples) < 2:
        return None
    return compare_means(pd.DataFrame({name: pd.Series(one.means, one.units) for name, one in samples.items()}))


def _by_seed(scores: pd.DataFrame) -> dict[str, float]:
    if SEED_COLUMN not in scores:
        return {}
    means = scores.groupby([SEED_COLUMN, "unit"], sort=False).score.mean().groupby(SEED_COLUMN, sort=False).mean()
    return {str(seed): float(mean) for seed, mean in means.items()}


def _beside_published(arms: dict[str, ArmStatistics]) -> list[str]:
    """By means alone, since the publications' unit scores are not at hand."""
    known = {name: (arm.mean, arm.published) for name, arm in arms.items() if arm.published is not None}
    if len(known) < 2:
        return []
    ours, theirs = (" > ".join(sorted(known, key=lambda name: -known[name][side])) for side in (0, 1))
    remarks = [
        f"The order is the published one: {ours}."
        if ours == theirs
        else f"The order differs. Ours: {ours}. Published: {theirs}."
    ]
    baselines = [[known[name] for name in known if arms[name].role == role] for role in ("human", "ai")]
    for name in (name for name in known if arms[name].role == "team" and all(baselines)):
        beats_people, beats_ai = (np.greater(known[name], np.max(alone, axis=0)) for alone in baselines)
        words = np.where(beats_people, np.where(beats_ai, "complementarity", "augmentation only"), "neither")
        verdicts = (
            f"{words[0]}, as published" if words[0] == words[1] else f"{words[0]} here, but {words[1]} as published"
        )
        remarks.append(f"By its mean, {name} shows {verdicts}.")
    return remarks
