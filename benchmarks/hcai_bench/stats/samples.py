"""From a table of episodes to a sample for each arm: one mean for each unit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from hcai_bench.ids import read_ids
from hcai_bench.stats.bounds import Bounds
from hcai_bench.stats.seeds import SEED_COLUMN, Seeds
from hcai_envs.errors import InputError, quote, unknown

ARMS = ("human", "ai", "team")
LARGEST_SCORE = 1e100  # squares must stay finite
ROUNDING = 1e-12  # relative gaps below this are floating-point noise
FEWEST_COPIES = 5  # this many equal scores, in the midst of people's varied ones, are no coincidence
BELOW, ABOVE = -1, 1

Interval = tuple[float, float]
Episodes = tuple[NDArray[np.intp], NDArray[np.float64]]  # each one's unit, and its score


@dataclass(frozen=True, eq=False)
class Sample:
    """One arm, reduced to a mean for each unit."""

    units: NDArray[np.intp]  # (units,) codes, which all arms share
    means: NDArray[np.float64]  # (units,)
    mean: float
    sd: float
    episodes: int
    bounds: Bounds | None  # None for a fixed score, which is no sample of anything
    seeds: Seeds | None = None  # of an AI that was trained several times
    runs: "Sample | None" = None  # where the units are those seeds: the episodes, which show how near a bound is

    @classmethod
    def of(cls, units: NDArray[np.intp], scores: NDArray[np.float64], bounds: Bounds | None) -> Self:
        counts = np.bincount(units)
        present = np.flatnonzero(counts)
        means = np.bincount(units, weights=scores)[present] / counts[present]
        mean, noise = float(means.mean()), ROUNDING * float(np.abs(scores).max())
        mean = mean if abs(mean) > noise else 0.0
        if np.ptp(means) <= noise:
            return cls(present, np.full(len(means), mean), mean, 0.0, len(scores), bounds)
        return cls(present, means, mean, float(means.std(ddof=1)), len(scores), bounds)

    def with_seeds(self, episodes: Episodes, codes: NDArray[np.intp], is_ai: bool) -> Self:
        """From the episodes that it was made of, and the training seed of each."""
        units, scores = episodes
        seeds = Seeds.of(codes, units, scores - self.mean)
        are_units = is_ai and seeds and seeds.met is not None and seeds.size == self.size
        runs = Sample.of(np.arange(len(scores)), scores, self.bounds) if are_units else None
        return replace(self, seeds=seeds, runs=runs)

    @property
    def size(self) -> int:
        return len(self.units)

    @property
    def seed_count(self) -> int:
        return self.seeds.size if self.seeds else 0

    @property
    def error(self) -> float:
        """Over the units. Where those are seeds, `seeds` has it instead."""
        return 0.0 if self.runs else self.sd / math.sqrt(self.size)

    @property
    def is_piled_up(self) -> bool:
        return bool(self.bounds and self.bounds.holds_most(self.means))

    def interval(self, confidence: float) -> Interval:
        """The t interval, widened near a bound. A share's stays within 0 and 1."""
        reach = t_reach(self.error, self.size - 1, confidence)
        if self.seeds:
            reach = math.hypot(reach, t_reach(self.seeds.error, self.seeds.size - 1, confidence))
        low, high = (self.mean + side * math.hypot(reach, self.doubt(side, confidence)) for side in (BELOW, ABOVE))
        return (max(low, 0.0), min(high, 1.0)) if self.bounds and self.bounds.is_share else (low, high)

    def doubt(self, side: int, confidence: float) -> float:
        """What a bound adds to one side of the t interval. The two add as errors do, by their squares."""
        sample = self.runs or self
        return float(sample.doubt_with(sample.size, side, confidence))

    def doubt_with(self, size: ArrayLike, side: int, confidence: float) -> np.ndarray:
        """The same, for samples like this one of other sizes."""
        size, tail = np.asarray(size), (1 - confidence) / 2
        if self.bounds is None:
            return np.zeros(size.shape)
        plain = stdtrit(size - 1, tail) * self.sd / np.sqrt(size) if self.sd else 0.0
        return np.sqrt(np.maximum(self.bounds.reach(self.means, self.sd, side, tail, size) ** 2 - plain**2, 0))


def t_reach(error: float, freedom: float, confidence: float) -> float:
    """Half the width of a t interval."""
    return -float(stdtrit(freedom, (1 - confidence) / 2)) * error if error else 0.0


def samples_of(arms: Sequence[Episodes], is_ai: Sequence[bool], higher_is_better: bool = True) -> list[Sample]:
    """Of arms on one scale. An AI may have a fixed score, or one unit whose episodes are its runs."""
    people = np.concatenate([[], *(scores for (_, scores), ai in zip(arms, is_ai, strict=True) if not ai)])
    unused = 1 + max(int(units.max()) for units, _ in arms)
    prepared = [
        (
            unused + np.arange(len(units)) if ai and not np.ptp(units) else units,
            scores,
            ai and _is_fixed(units, scores, people),
        )
        for (units, scores), ai in zip(arms, is_ai, strict=True)
    ]
    sampled = [(units, scores) for units, scores, fixed in prepared if not fixed]
    constants = [float(scores.mean()) for _, scores, fixed in prepared if fixed]
    bounds = Bounds.of(sampled, constants, higher_is_better) if sampled else None
    return [Sample.of(units, scores, None if fixed else bounds) for units, scores, fixed in prepared]


def samples_in(tables: Sequence[pd.DataFrame], is_ai: Sequence[bool], higher_is_better: bool = True) -> list[Sample]:
    """The same, from checked tables with columns unit and score, and perhaps `SEED_COLUMN`."""
    codes = pd.factorize(pd.concat([table.unit for table in tables]))[0]
    ends = np.cumsum([len(table) for table in tables])[:-1]
    units = np.split(codes, ends)
    arms = [(own, table.score.to_numpy(float)) for own, table in zip(units, tables, strict=True)]
    samples = samples_of(arms, is_ai, higher_is_better)
    if not any(SEED_COLUMN in table for table in tables):
        return samples
    seeds = pd.factorize(
        pd.concat([table.reindex(columns=[SEED_COLUMN]).astype(object) for table in tables])[SEED_COLUMN]
    )[0]
    return _with_seeds(samples, arms, np.split(seeds, ends), is_ai)


def _with_seeds(
    samples: Sequence[Sample], arms: Sequence[Episodes], seeds: Sequence[NDArray[np.intp]], is_ai: Sequence[bool]
) -> list[Sample]:
    """An arm with no seeds has the code -1 throughout."""
    if any(own.min() < 0 <= own.max() for own in seeds):
        raise InputError(
            "Only some rows of an arm have a training seed. Give it in all of that arm's rows, or in none."
        )
    return [
        sample.with_seeds((units if np.ptp(units) else np.arange(len(units)), scores), own, ai)
        if np.ptp(own)
        else sample
        for sample, (units, scores), own, ai in zip(samples, arms, seeds, is_ai, strict=True)
    ]


def _is_fixed(units: NDArray[np.intp], ai: NDArray[np.float64], people: NDArray[np.float64]) -> bool:
    """Whether the AI has one score, perhaps copied. On a coarse scale, its runs may instead agree by chance."""
    if np.ptp(ai) > ROUNDING * abs(ai[0]):  # perhaps it answered the same items beside every person
        sample = Sample.of(units, ai, None)
        return sample.size >= 2 * FEWEST_COPIES and not sample.sd
    if ai[0] in (0, 1) and np.isin(people, (0, 1)).all():
        return False
    if len(ai) == 1 or ai[0] not in people:
        return True
    return len(ai) >= FEWEST_COPIES and people.min() < ai[0] < people.max()


def read_arms(table: pd.DataFrame, higher_is_better: bool = True, seed_column: str | None = None) -> dict[str, Sample]:
    """Check a table of episodes, and average it within each unit of each arm."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(table).__name__}.")
    arm_column, unit_column, score_column = (_column(table, name) for name in ("arm", "unit", "score"))
    arms = _arms(arm_column)
    is_numbered = unit_column.dtype.kind in "iu" and not unit_column.hasnans
    units, scores = pd.factorize(unit_column if is_numbered else read_ids(unit_column))[0], _scores(score_column)
    split = {name: (units[arms == code], scores[arms == code]) for code, name in enumerate(ARMS)}
    for name, (own, _) in split.items():
        if not len(own):
            raise InputError(f"The table has no rows for the {name!r} arm. rho needs human, ai and team.")
        if name != "ai" and not np.ptp(own):
            raise InputError(
                f"The {name!r} arm has one unit, and an interval needs at least two. "
                "Give each person or pair a unit of its own."
            )
    episodes, is_ai = [*split.values()], [name == "ai" for name in ARMS]
    samples = samples_of(episodes, is_ai, higher_is_better)
    if seed_column is not None:
        seeds = _seeds(table, seed_column)
        samples = _with_seeds(samples, episodes, [seeds[arms == code] for code in range(len(ARMS))], is_ai)
    return dict(zip(ARMS, samples, strict=True))


def _seeds(table: pd.DataFrame, name: str) -> NDArray[np.intp]:
    """Each row's training seed as a code, or -1 if it is blank."""
    headers = [str(header) for header in table.columns]
    if headers.count(name) != 1:
        raise InputError(f"seed_column must name one of the columns {quote(headers)}; got {quote(name)}.")
    column = table.iloc[:, headers.index(name)]
    labels = column.astype(str).str.strip()
    return pd.factorize(labels.where(column.notna() & (labels != "")))[0]


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    headers = table.columns.tolist()
    found = [header for header in headers if str(header).strip().lower() == name]
    if not found:
        raise InputError(f"The table has no {name!r} column. It needs arm, unit and score, not {quote(headers)}.")
    if len(found) > 1:
        raise InputError(f"The table has {len(found)} columns named {name!r}. Keep one.")
    return table[found[0]]


def _arms(column: pd.Series) -> NDArray[np.intp]:
    """Each row's place in `ARMS`."""
    try:
        codes, values = pd.factorize(column if column.dtype == "category" else np.asarray(column))
    except TypeError:
        raise InputError("Each arm must be one name, not a list or a mapping.") from None
    labels = [str(value).strip() for value in values]
    blank = np.array([not label for label in labels] + [True])[codes]  # a missing value has code -1
    if blank.any():
        raise InputError(f"Row {column.index[int(blank.argmax())]} has no arm. Fill it in or remove the row.")
    for label in labels:
        if label.lower() not in ARMS:
            raise unknown("arm", label, ARMS)
    return np.array([ARMS.index(label.lower()) for label in labels], dtype=np.intp)[codes]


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
