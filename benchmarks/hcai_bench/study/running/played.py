"""Which games of a setting are played, and their scores."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pandas as pd

from hcai_bench.stats.samples import Sample, samples_in
from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.matches import BATCH_SIZE
from hcai_bench.study.planning.plan import PlannedArm, Seating, Setting
from hcai_bench.study.scores import Units

Purpose = Literal["scores", "selection", "idle", "random"]
CONTROLS: tuple[Purpose, ...] = ("idle", "random")  # the partners that stand in for a simulated person
AI_PRECISION = 0.01  # of an AI's mean, as a share of it, at 95% confidence
MOST_AI_RUNS = 4096  # that are added without being asked for


class Games(NamedTuple):
    """Rows of one arm. They are played for its scores, to select the best AI, or with a control as the person."""

    arm: PlannedArm
    purpose: Purpose
    rows: range


class Played:
    """The scores of a setting's games, by arm and purpose."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.units = setting, Units()
        self._tables: dict[tuple[str, Purpose], list[pd.DataFrame]] = defaultdict(list)
        for arm in setting.arms:
            if arm.recorded is not None:
                self._add(arm, "scores", arm.recorded.assign(unit=self.units.of_names(arm.recorded.unit)))

    def rounds(self) -> Iterator[list[Games]]:
        """The games to play. Each list depends on the scores of the one before it."""
        yield list(self._first_games())
        yield list(self._further_runs())

    def add(self, games: Games, seating: Seating, lines: pd.DataFrame) -> None:
        """Take a chunk's lines. They must come in the order of the seatings, the rows and the episodes."""
        if "unit" in lines:
            columns: dict[str, Any] = {"unit": self.units.of_names(lines.unit)}
        else:
            columns = {"unit": self.units.of_rows(lines.row.to_numpy(), bool(seating.people))}
        columns |= {SEED_COLUMN: seating.training_seed} if seating.training_seed else {}
        self._add(games.arm, games.purpose, lines.assign(**columns))

    def scores(self, arm: PlannedArm, purpose: Purpose = "scores") -> pd.DataFrame:
        """A line for each episode, with a code for its unit."""
        if arm.measure:
            (team,) = (one for one in self.setting.arms if one.name in arm.baseline_of)
            played = self.scores(team)
            return played.filter(["unit", "row", "episode", "rounds", SEED_COLUMN]).assign(score=played[arm.measure])
        parts = self._tables[arm.name, purpose]
        if len(parts) > 1:
            parts[:] = [pd.concat(parts, ignore_index=True)]
        return parts[0]

    def best_ai(self, team: PlannedArm) -> PlannedArm:
        return self._best(self.setting.baselines_of(team))

    def best_ceiling(self) -> PlannedArm | None:
        arms = self.setting.arms_with("ceiling")
        return self._best(arms) if arms else None

    def _best(self, arms: list[PlannedArm]) -> PlannedArm:
        """Chosen on seeds of its own, because the highest of several noisy means is too high."""
        return max(arms, key=lambda arm: self.scores(arm, "selection").score.mean()) if arms[1:] else arms[0]

    def _add(self, arm: PlannedArm, purpose: Purpose, lines: pd.DataFrame) -> None:
        if SEED_COLUMN in lines and arm.human_seat == "none":
            lines["unit"] = self.units.of_names(lines[SEED_COLUMN])
        if self.setting.per_rounds:
            lines["score"] = lines.score * self.setting.per_rounds / lines.rounds
        self._tables[arm.name, purpose].append(lines.reset_index(drop=True))

    def _contests(self) -> list[list[PlannedArm]]:
        """The lists of AIs of which the best is taken: each team's baselines, and the ceilings."""
        setting = self.setting
        return list(filter(None, [*map(setting.baselines_of, setting.compared_teams), setting.arms_with("ceiling")]))

    def _first_games(self) -> Iterator[Games]:
        setting = self.setting
        contested = {arm.name for arms in self._contests() if len(arms) > 1 for arm in arms}
        for arm in setting.arms:
            rows = range((arm.is_ai and setting.ai_runs) or setting.participants)
            yield Games(arm, "scores", rows)
            if arm.name in contested:
                yield Games(arm, "selection", rows)
            if arm.has_controls:
                yield from (Games(arm, control, rows[:BATCH_SIZE]) for control in CONTROLS)

    def _further_runs(self) -> Iterator[Games]:
        """More runs of each AI that may be the best, until its mean is precise."""
        wanted: dict[tuple[str, Purpose], PlannedArm] = {}
        for arms in () if self.setting.ai_runs else self._contests():
            rivals = self._rivals(arms)
            purposes: tuple[Purpose, ...] = ("scores", "selection") if len(rivals) > 1 else ("scores",)
            wanted |= {(arm.name, purpose): arm for arm in rivals for purpose in purposes if arm.seatings}
        for (_, purpose), arm in wanted.items():
            (sample,) = samples_in([self._runs(arm, purpose)], [True])
            yield Games(arm, purpose, range(sample.size, runs_needed(sample, self.setting)))

    def _runs(self, arm: PlannedArm, purpose: Purpose) -> pd.DataFrame:
        """An AI's scores with a run of every seed as one unit: their spread is what more runs can average out."""
        scores = self.scores(arm, purpose)
        return scores[["score"]].assign(unit=scores.row if arm.seatings else scores.unit)

    def _rivals(self, arms: list[PlannedArm]) -> list[PlannedArm]:
        """Those that no other clearly beats."""
        if len(arms) == 1:
            return arms
        samples = samples_in([self._runs(arm, "selection") for arm in arms], [True] * len(arms))
        intervals = [sample.interval(0.95) for sample in samples]
        bar = max(low for low, _ in intervals)
        return [arm for arm, (_, high) in zip(arms, intervals, strict=True) if high >= bar]


def runs_needed(sample: Sample, setting: Setting) -> int:
    low, high = sample.interval(0.95)
    reach, allowed = max(sample.mean - low, high - sample.mean), AI_PRECISION * abs(sample.mean - setting.scale.zero)
    if reach <= allowed or not allowed:
        return sample.size
    return math.ceil(min(sample.size * (reach / allowed) ** 2, MOST_AI_RUNS))
