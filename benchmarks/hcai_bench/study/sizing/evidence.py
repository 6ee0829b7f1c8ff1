"""What a rehearsal or a pilot shows of one team and its two baselines."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hcai_bench.stats.contrasts import Pair
from hcai_bench.stats.power import CONFIDENCE
from hcai_bench.stats.rho import BASELINES, Baseline
from hcai_bench.stats.samples import Sample, samples_in
from hcai_bench.study.comparison import Comparison
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_bench.study.results import StudyResult

MOST_CORRELATION = 0.95  # of a rehearsal: that estimate can pass 1 by chance


@dataclass(frozen=True)
class Evidence:
    """Each unit of its samples is like one participant, or one pair."""

    comparison: Comparison
    team: Sample
    baselines: dict[Baseline, Sample]
    correlations: dict[Baseline, float | None]  # None where it has no units in both arms

    @classmethod
    def of(cls, result: StudyResult, comparison: Comparison) -> Self:
        scores = result.settings[comparison.setting.name].scores.whole()
        arms = {arm.role: arm for arm in (comparison.team, comparison.human, comparison.ai)}
        tables = {role: scores[scores.arm == arm.name] for role, arm in arms.items()}
        for role, arm in arms.items():
            if arm.human_seat == "simulated" and arm.seatings:
                tables[role] = _one_person_a_row(tables[role])
        for role in BASELINES:
            if arms[role].measure and comparison.team.seatings:  # its lines are the team's, in the same order
                kept = scores.index[scores.arm == comparison.team.name].isin(tables["team"].index)
                tables[role] = tables[role][kept].assign(unit=tables["team"].unit.to_numpy())
        parts = [table[["unit", "score"]] for table in tables.values()]
        team, *others = samples_in(parts, [role == "ai" for role in tables], _higher_is_better(comparison))
        baselines = dict(zip(BASELINES, others, strict=True))
        correlations = {role: _correlation(team, sample) for role, sample in baselines.items()}
        if comparison.team.seatings and comparison.human.seatings:
            correlations["human"] = _correlation_over_other_games(tables["team"], tables["human"])
        return cls(comparison, team, baselines, correlations)

    @property
    def higher_is_better(self) -> bool:
        """Of its samples, which are of scores even where rho is of losses."""
        return _higher_is_better(self.comparison)

    def difference(self, role: Baseline) -> float:
        result = self.comparison.result
        return (result.versus_human if role == "human" else result.versus_ai).difference

    def difference_error(self, role: Baseline) -> float:
        """The standard error of the difference, with an allowance for its sd being an estimate too."""
        baseline, correlation = self.baselines[role], self.correlations[role]
        one, other = self.team.error, baseline.error
        variance = (one - other) ** 2 + 2 * one * other * (1 - (correlation or 0))
        return float(np.sqrt(variance + self.difference(role) ** 2 / (2 * self.freedom(role))))

    def freedom(self, role: Baseline) -> int:
        """Of the sd that this comparison rests on."""
        other_people = role == "human" and self.correlations[role] is None
        return self.team.size - 1 + (self.baselines[role].size - 1 if other_people else 0)


def evidence_for(setting: Setting, team: PlannedArm, result: StudyResult) -> Evidence | None:
    """Of the team with this name in the game with this name; or else of the only one that could be meant."""
    same_name = [one for one in result.comparisons if one.team.name == team.name]
    same_game = [one for one in same_name if one.setting.name == setting.name]
    assert setting.task
    for found in (same_game, same_name, result.comparisons):
        if len(found) == 1 and (found[0].setting.task or setting.task).name == setting.task.name:
            return Evidence.of(result, found[0])
    return None


def _higher_is_better(comparison: Comparison) -> bool:
    return comparison.setting.scale.higher_is_better or comparison.setting.scale.negated


def _one_person_a_row(scores: pd.DataFrame) -> pd.DataFrame:
    """A rehearsal averages the copies of a fitted person, and both seats. A participant plays once, in one seat."""
    seatings = scores.groupby(["row", "episode"]).cumcount()
    kept = scores[seatings == scores.row % (seatings.max() + 1)]
    return kept.assign(unit="row " + kept.row.astype(int).astype(str))


def _correlation(team: Sample, baseline: Sample) -> float | None:
    pair = Pair.of(team, baseline, CONFIDENCE)
    return pair.correlation * np.sqrt(team.size * baseline.size) / pair.shared if pair.shared > 2 else None


def _correlation_over_other_games(team: pd.DataFrame, alone: pd.DataFrame) -> float | None:
    """A simulated person meets the same games in both arms, and a participant does not. So leave shared luck out."""
    one, other = (table.pivot(index="row", columns="episode", values="score").to_numpy() for table in (team, alone))
    people, episodes = one.shape
    if episodes < 2:
        return None
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    across = (one.sum(axis=1) @ other.sum(axis=1) - (one * other).sum()) / (episodes * (episodes - 1) * (people - 1))
    spread = one.mean(axis=1).std(ddof=1) * other.mean(axis=1).std(ddof=1)
    return float(np.clip(across / spread, 0, MOST_CORRELATION)) if spread else 0.0
