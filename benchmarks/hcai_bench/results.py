"""What a study found."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd

from hcai_bench.plan import Plan, PlannedArm, Setting
from hcai_bench.rho import Complementarity

FORMAT = "hcai-results"
FORMAT_VERSION = 1
COMMON_COLUMNS = (
    *("setting", "task", "rules_version", "arm", "role", "human_seat"),
    *("unit", "person_seat", "episode", "score", "rounds"),
)


@dataclass(frozen=True)
class Comparison:
    """One team against the two baselines."""

    setting: Setting
    human: PlannedArm
    ai: PlannedArm
    team: PlannedArm
    result: Complementarity

    def to_dict(self) -> dict[str, Any]:
        return {
            "setting": self.setting.name,
            "task": self.setting.task.name,
            "rules_version": self.setting.task.rules_version,
            "arm_names": {arm.role: arm.name for arm in (self.human, self.ai, self.team)},
            **self.result.to_dict(),
        }


@dataclass(frozen=True)
class StudyResult:
    plan: Plan
    scores: pd.DataFrame  # a line for each episode
    comparisons: tuple[Comparison, ...]

    def of(self, setting: Setting) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.setting is setting]

    def measures(self, setting: Setting) -> pd.DataFrame:
        """The task's own measures: a line for each arm, averaged within units first."""
        scores = self.scores[self.scores.setting == setting.name]
        names = [name for name in scores if name not in COMMON_COLUMNS and scores[name].notna().any()]
        return scores.groupby(["arm", "unit"], sort=False)[names].mean().groupby("arm", sort=False).mean()

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **{key: self.comparisons[0].to_dict()[key] for key in ("rho", "ci") if len(self.comparisons) == 1},
            "version": FORMAT_VERSION,
            "hcai_envs": version("hcai-envs"),
            "study": self.plan.study.model_dump(mode="json", exclude_none=True),
            "caveats": self.plan.caveats,
            "attendance": self.plan.attendance,
            "results": [
                one.to_dict() | {"measures": self.measures(setting).loc[one.team.name].dropna().to_dict()}
                for setting in self.plan.settings
                for one in self.of(setting)
            ],
        }
