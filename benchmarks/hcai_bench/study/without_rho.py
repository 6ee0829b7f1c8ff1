"""The arms of a game whose teams have no rho, side by side."""

from typing import Any

import pandas as pd

from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.inference import ALPHA
from hcai_bench.stats.samples import Interval, Sample, samples_in
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.plan import PlannedArm
from hcai_bench.study.scores import Scores

_DIGITS = 3
_NOTE = "Intervals are 95%, over units, and are not adjusted for the number of arms."


def arms_without_rho(scores: Scores) -> Exhibit | None:
    """The task's chief measures, the score, and how far each team's score is above that of people alone."""
    setting = scores.setting
    if not (setting.task and setting.why_no_rho):
        return None
    arms = [arm for arm in setting.main_arms if not arm.measure]
    columns = {name: _samples(scores, arms, name) for name in (*setting.task.chief_measures, "score")}
    alone = next((place for place, arm in enumerate(arms) if arm.role == "human"), None)
    rows = []
    for place, arm in enumerate(arms):
        own = columns["score"][place]
        assert own is not None
        row: dict[str, Any] = {"arm": arm.name, "people": arm.human_seat, "units": own.size}
        for name, samples in columns.items():
            one = samples[place]
            row |= _estimate(name, one and one.mean, one.interval(1 - ALPHA) if one and one.size > 1 else None)
        if alone is not None and (baseline := columns["score"][alone]):
            pair = (
                Pair.of(own, baseline, 1 - ALPHA) if arm.role == "team" and min(own.size, baseline.size) > 1 else None
            )
            row |= _estimate("over_alone", pair and pair.difference(), pair.interval() if pair else None)
        rows.append(row)
    beside = " Over alone is a team's score less that of people alone." if alone is not None else ""
    return Exhibit("arms", setting.name, rows, f"Score: {setting.scale.name}.{beside} {_NOTE}")


def _samples(scores: Scores, arms: list[PlannedArm], name: str) -> list[Sample | None]:
    """None for an arm in which the measure is undefined."""
    tables: dict[int, pd.DataFrame] = {}
    for place, arm in enumerate(arms):
        lines = scores.arms[arm.name]
        if name in lines and lines[name].notna().any():
            tables[place] = lines.filter(["unit", SEED_COLUMN]).assign(score=lines[name]).dropna(subset="score")
    found = samples_in(list(tables.values()), [arms[place].is_ai for place in tables]) if tables else []
    by_place = dict(zip(tables, found, strict=True))
    return [by_place.get(place) for place in range(len(arms))]


def _estimate(name: str, value: Any, interval: Interval | None) -> dict[str, Any]:
    rounded = interval and tuple(round(float(end), _DIGITS) for end in interval)
    return {name: None if value is None else round(float(value), _DIGITS), f"{name}_ci": rounded}
