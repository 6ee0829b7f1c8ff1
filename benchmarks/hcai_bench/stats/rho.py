"""rho: the team's mean score over the better of people alone and AI alone (Campero et al. 2022)."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from html import escape
from numbers import Real
from typing import Any, Literal

import pandas as pd

from hcai_bench.names import NOT_STATED
from hcai_bench.stats.contrasts import Pair, gap
from hcai_bench.stats.power import units_needed
from hcai_bench.stats.samples import LARGEST_SCORE, Interval, Sample, read_arms
from hcai_envs.errors import InputError, quote, unknown

Verdict = Literal["complementarity", "augmentation only", "neither", "no complementarity", "not enough evidence"]
Baseline = Literal["human", "ai"]

BASELINES: tuple[Baseline, ...] = ("human", "ai")
ARM_NAMES = {"human": "people alone", "ai": "AI alone", "team": "team"}
HUMAN_SEATS = ("recorded", "live", "simulated")
POWER = 0.8


@dataclass(frozen=True)
class ArmSummary:
    """One arm on the table's own scale. The mean, sd and interval are those of its unit means."""

    mean: float
    sd: float
    ci: Interval
    units: int
    episodes: int
    seeds: int = 0  # the training seeds that its interval covers


@dataclass(frozen=True)
class Contrast:
    """The team against one baseline. A ratio above 1, or a difference or g above 0, favours the team."""

    ratio: float | None
    ratio_ci: Interval | None
    difference: float
    difference_ci: Interval
    g: float | None
    paired_units: int
    paired_seeds: int = 0


@dataclass(frozen=True)
class Complementarity:
    """rho, and what it rests on.

    Attributes:
        rho: The team's mean over the better baseline's, or None if that is undefined.
        ci: Its interval, or None.
        undefined: Why rho is None, if it is.
        verdict: What the intervals show.
        explanation: The verdict as a sentence.
        arms: The mean, sd, interval, units and episodes of `human`, `ai` and `team`.
        versus_human: The ratio, difference and Hedges' g against people alone.
        versus_ai: The same against the AI alone.
        better_alone: Which baseline has the better mean.
        units_needed: If this table is a pilot, the units in each arm for an 80% chance of showing rho above 1.
        confidence: As it was given.
        scale: As it was given.
        alone: As it was given.
        human_seat: As it was given.
        higher_is_better: As it was given.
        zero: As it was given.
    """

    rho: float | None
    ci: Interval | None
    undefined: str | None
    verdict: Verdict
    explanation: str
    arms: dict[str, ArmSummary]
    versus_human: Contrast
    versus_ai: Contrast
    better_alone: Baseline
    units_needed: int | None
    confidence: float
    scale: str | None
    alone: str | None
    human_seat: dict[str, str] | None
    higher_is_better: bool
    zero: float

    def to_dict(self) -> dict[str, Any]:
        """Every field as plain JSON values."""
        return json.loads(json.dumps(asdict(self), allow_nan=False))

    def __str__(self) -> str:
        tables = (table.to_string() for table in self._tables())
        return "\n\n".join(["\n".join(self._headlines()), *tables])

    def _repr_html_(self) -> str:
        headlines = "<br>".join(escape(line) for line in self._headlines())
        tables = (table.to_html(border=0, justify="left", col_space=150) for table in self._tables())
        return f"<p>{headlines}</p>" + "<br>".join(tables)

    def _headlines(self) -> list[str]:
        rho = f"rho = {estimate(self.rho, self.ci, '.2f')}"
        direction = "higher" if self.higher_is_better else "lower"
        return [
            f"rho is undefined. {self.undefined}" if self.undefined else rho,
            f"Verdict: {self.verdict}. {self.explanation}",
            f"Scale: {self.scale or NOT_STATED} ({direction} is better, zero at {self.zero:g}). "
            f"Alone: {self.alone or NOT_STATED}. Intervals: {100 * self.confidence:g}%.",
        ]

    def _tables(self) -> list[pd.DataFrame]:
        seats = {"ai": "none", **(self.human_seat or {})}
        arms = {
            ARM_NAMES[name]: {
                "human seat": seats.get(name, NOT_STATED),
                "mean": estimate(arm.mean, arm.ci, ".4g"),
                "sd": estimate(arm.sd, None, ".4g"),
                "units": arm.units,
                "episodes": arm.episodes,
            }
            | ({"seeds": arm.seeds} if any(one.seeds for one in self.arms.values()) else {})
            for name, arm in self.arms.items()
        }
        contrasts = {
            f"team over {ARM_NAMES[name]}": {
                "ratio": estimate(contrast.ratio, contrast.ratio_ci, ".2f"),
                "difference": estimate(contrast.difference, contrast.difference_ci, ".4g"),
                "Hedges' g": estimate(contrast.g, None, ".2f"),
                "paired units": contrast.paired_units,
            }
            for name, contrast in zip(BASELINES, (self.versus_human, self.versus_ai), strict=True)
        }
        return [pd.DataFrame.from_dict(rows, orient="index") for rows in (arms, contrasts)]


def complementarity(
    table: pd.DataFrame,
    *,
    higher_is_better: bool = True,
    zero: float = 0.0,
    confidence: float = 0.95,
    scale: str | None = None,
    alone: str | None = None,
    human_seat: Mapping[str, str] | None = None,
    seed_column: str | None = None,
) -> Complementarity:
    """Does the team beat the better of people alone and AI alone?

    Args:
        table: A row for each episode, with columns `arm` (`"human"`, `"ai"` or `"team"`), `unit` and `score`. Episodes
            are averaged within a unit, and a unit in several arms is paired.
        higher_is_better: False if the scores are losses. A ratio above 1 always favours the team.
        zero: The score from which ratios are measured.
        confidence: The level of every interval, and so of the verdict.
        scale: The scale's name, to label the result.
        alone: What the baselines were, such as `"one"` or `"two of a kind"`.
        human_seat: For the `human` and `team` arms, whether people were `"recorded"`, `"live"` or `"simulated"`.
        seed_column: The column that says which training of the AI played, if it was trained several times. Intervals
            then cover the choice of trainings too. Leave it blank in an arm that has none.
    """
    _check_options(zero, confidence, human_seat)
    zero, confidence = float(zero), float(confidence)
    arms = read_arms(table, higher_is_better, seed_column)
    measured = {name: gap(arm.mean, zero) for name, arm in arms.items()}
    pairs = {name: Pair.of(arms["team"], arms[name], confidence, zero) for name in BASELINES}
    needed = units_needed(list(pairs.values()), POWER, higher_is_better)
    if not higher_is_better:
        pairs = {name: pair.swapped() for name, pair in pairs.items()}
    limits = {name: pair.fieller() for name, pair in pairs.items()}
    # How often the AI was run is arbitrary, so only people's spread measures an effect.
    yardsticks = {"human": (arms["team"], arms["human"]), "ai": (arms["team"],)}
    contrasts = {name: contrast_of(pairs[name], limits[name], yardsticks[name]) for name in BASELINES}
    better = min(BASELINES, key=lambda name: pairs[name].difference())

    # rho is the smaller ratio. A baseline near zero sets no upper end, but its lower end still counts.
    lower, upper = (min(ends) for ends in zip(*limits.values(), strict=True))
    undefined = why_undefined(measured, better, math.isfinite(upper), higher_is_better, zero)
    rho, ci = (None, None) if undefined else ratio_of(pairs[better], (lower, upper))
    verdict, explanation = judge(contrasts["human"], contrasts["ai"])
    if "simulated" in (human_seat or {}).values():
        explanation = f"Predicted from simulated people: {explanation[0].lower()}{explanation[1:]}"
    return Complementarity(
        rho=rho,
        ci=ci,
        undefined=undefined,
        verdict=verdict,
        explanation=explanation,
        arms={
            name: ArmSummary(arm.mean, arm.sd, arm.interval(confidence), arm.size, arm.episodes, arm.seed_count)
            for name, arm in arms.items()
        },
        versus_human=contrasts["human"],
        versus_ai=contrasts["ai"],
        better_alone=better,
        units_needed=needed,
        confidence=confidence,
        scale=scale,
        alone=alone,
        human_seat=None if human_seat is None else dict(human_seat),
        higher_is_better=bool(higher_is_better),
        zero=zero,
    )


def _check_options(zero: float, confidence: float, human_seat: Mapping[str, str] | None) -> None:
    if not (isinstance(zero, Real) and abs(float(zero)) <= LARGEST_SCORE):
        raise InputError(f"zero must be a finite score, at most {LARGEST_SCORE:g} in size, not {quote(zero)}.")
    if not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {quote(confidence)}.")
    if not isinstance(human_seat, Mapping | None):
        raise InputError("human_seat must map arms to labels, such as {'human': 'recorded', 'team': 'live'}.")
    for arm, seat in (human_seat or {}).items():
        if arm not in ("human", "team"):
            raise unknown("arm with a human seat", arm, ("human", "team"))
        if seat not in HUMAN_SEATS:
            raise unknown("human seat", seat, HUMAN_SEATS)


def ratio_of(pair: Pair, limits: Interval) -> tuple[float, Interval]:
    ratio = pair.first.mean / pair.second.mean
    # With no variance the limits meet the ratio, and rounding could leave it outside them.
    return ratio, (min(limits[0], ratio), max(limits[1], ratio))


def contrast_of(pair: Pair, limits: Interval, yardsticks: tuple[Sample, ...]) -> Contrast:
    defined = pair.first.mean >= 0 and pair.second.mean > 0 and math.isfinite(limits[1])
    ratio, ratio_ci = ratio_of(pair, limits) if defined else (None, None)
    low, high = pair.interval()
    if (bounds := yardsticks[0].bounds) and bounds.is_share:
        low, high = max(low, -1.0), min(high, 1.0)
    return Contrast(
        ratio, ratio_ci, pair.difference(), (low, high), pair.hedges_g(*yardsticks), pair.shared, pair.shared_seeds
    )


def why_undefined(
    measured: Mapping[str, float], better: Baseline, bounded: bool, higher_is_better: bool, zero: float
) -> str | None:
    for name, subject in ((better, "The better baseline"), ("team", "The team")):
        if measured[name] < 0:
            fix = (
                "Set zero to the score of doing nothing. Or compare losses: set scale = 'loss' in a study, or give "
                "positive losses with --lower-is-better (in Python, higher_is_better=False)."
                if higher_is_better
                else "Set zero to the best possible result, or score these as gains and not as losses."
            )
            mean = measured[name] + zero
            return f"{subject} averages {mean:.4g}, below the scale's zero of {zero:g}. {fix}"
    if measured[better] == 0:
        return "The better baseline is at the scale's zero, so no ratio can be taken. Read the differences."
    if not bounded:
        divisor = "The better baseline" if higher_is_better else "The team's loss"
        return (
            f"{divisor} cannot be told from the scale's zero, so the ratio has no upper limit. "
            "Add units, or read the differences."
        )
    return None


def judge(versus_human: Contrast, versus_ai: Contrast) -> tuple[Verdict, str]:
    """The min test. It reads the differences, which need no zero, so an undefined rho has a verdict too."""
    (human_low, human_high), (ai_low, ai_high) = versus_human.difference_ci, versus_ai.difference_ci
    if human_high <= 0:
        return "neither", "The team does no better than people alone."
    if human_low > 0 and ai_low > 0:
        return "complementarity", "The team beats both people alone and AI alone."
    if human_low > 0 and ai_high <= 0:
        return "augmentation only", "The team beats people alone but does no better than AI alone."
    if ai_high <= 0:
        return (
            "no complementarity",
            "The team does no better than AI alone. It is unclear whether it beats people alone.",
        )
    if human_low > 0:
        known = "The team beats people alone, but it is unclear whether it beats AI alone."
    elif ai_low > 0:
        known = "The team beats AI alone, but it is unclear whether it beats people alone."
    else:
        known = "It is unclear whether the team beats either people alone or AI alone."
    return "not enough evidence", known


def estimate(value: float | None, ci: Interval | None, style: str) -> str:
    if value is None:
        return "undefined"
    if ci and style == ".2f" and 0 < ci[1] - ci[0] < 0.02:
        style = ".3f"
    centre, *ends = (_plain(number, style) for number in (value, *(ci or ())))
    return f"{centre} [{', '.join(ends)}]" if ends else centre


def p_value(p: float) -> str:
    """To follow the letter p."""
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def _plain(number: float, style: str) -> str:
    """120, where the style alone would give 1.2e+02."""
    text = format(number, style)
    return f"{number:.0f}" if abs(number) < 1e12 and ("e+" in text or abs(number) >= 1e3) else text
