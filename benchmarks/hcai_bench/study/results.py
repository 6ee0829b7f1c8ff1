"""What a study found."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import pandas as pd

from hcai_bench.stats.rho import Complementarity
from hcai_bench.stats.samples import Interval
from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting
from hcai_bench.study.summaries import SettingSummary

FORMAT = "hcai-results"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Control:
    """The team's AI beside a partner that makes no effort, in the simulated person's place."""

    partner: str  # idle or random
    mean: float
    person_adds: float  # above 0 if the team does better with the person
    ci: Interval


@dataclass(frozen=True)
class Comparison:
    """One team against the two baselines."""

    setting: Setting
    human: PlannedArm
    ai: PlannedArm
    team: PlannedArm
    result: Complementarity
    as_losses: Complementarity | None = None  # where the scores are losses, but the scale is not
    controls: tuple[Control, ...] = ()

    def pairing(self) -> list[str]:
        shared = {"people alone": self.result.versus_human.paired_units, "AI alone": self.result.versus_ai.paired_units}
        return [
            f"Paired: {count:,} units are both in the team and in {arm}." for arm, count in shared.items() if count > 1
        ]

    def remarks(self) -> list[str]:
        """What a reader of rho and the verdict alone would miss."""
        remarks = [self.result.undefined] if self.result.undefined else []
        if equal := [control.partner for control in self.controls if control.ci[0] <= 0]:
            remarks.append(f"The simulated person is not shown to add anything over {' or '.join(equal)}.")
        return remarks

    def about(self) -> dict[str, Any]:
        task = self.setting.task
        return {"setting": self.setting.name, "task": task and task.name, "rules_version": task and task.rules_version}

    def to_dict(self) -> dict[str, Any]:
        names = {arm.role: arm.name for arm in (self.human, self.ai, self.team)}
        losses = self.as_losses
        extras = {
            "loss_ratio": losses and losses.rho,
            "loss_ratio_ci": losses and losses.ci,
            "controls": {
                one.partner: {"mean": one.mean, "person_adds": one.person_adds, "ci": one.ci} for one in self.controls
            },
        }
        return self.about() | {"arm_names": names} | self.result.to_dict() | extras

    def line(self) -> dict[str, Any]:
        """For a flat table."""
        result, line = self.result, self.about()
        for arm in (self.human, self.ai, self.team):
            line |= {arm.role: arm.name} | ({} if arm.role == "ai" else {f"{arm.role}_seat": arm.human_seat})
            line |= {f"{arm.role}_mean": result.arms[arm.role].mean, f"{arm.role}_units": result.arms[arm.role].units}
        line |= dict(zip(("rho", "rho_low", "rho_high"), (result.rho, *(result.ci or (None, None))), strict=True))
        for name, contrast in (("human", result.versus_human), ("ai", result.versus_ai)):
            line |= {f"{key}_over_{name}": getattr(contrast, key) for key in ("ratio", "difference", "g")}
        line |= {key: getattr(result, key) for key in ("verdict", "units_needed", "scale", "zero", "alone")}
        line |= {"loss_ratio": self.as_losses.rho} if self.as_losses else {}
        return line | {f"person_adds_over_{control.partner}": control.person_adds for control in self.controls}


@dataclass(frozen=True, repr=False)
class StudyResult:
    """What a study found. A notebook shows it as a table.

    Attributes:
        plan: The games and arms that the study asked for.
        scores: A row for each episode.
        comparisons: Each team against its baselines. The `result` of each is a `Complementarity`.
    """

    plan: Plan
    scores: pd.DataFrame
    comparisons: tuple[Comparison, ...]

    @cached_property
    def summaries(self) -> dict[str, SettingSummary]:
        """For each setting, by its name."""
        by_setting = self.scores.groupby("setting", sort=False)
        return {
            setting.name: SettingSummary.of(setting, by_setting.get_group(setting.name))
            for setting in self.plan.settings
        }

    def of(self, setting: Setting) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.setting is setting]

    def headline(self) -> str:
        """The verdict in plain words."""
        verdicts = Counter(one.result.verdict for one in self.comparisons)
        total, wins = verdicts.total(), verdicts.pop("complementarity", 0)
        if not total:
            return "This study compares pairs, and has no rho."
        simulated = sum("simulated" in (one.human.human_seat, one.team.human_seat) for one in self.comparisons)
        if total == 1:
            return self.comparisons[0].result.explanation + (" This rests on simulated people." if simulated else "")
        always = all(one.team.human_seat == "simulated" for one in self.comparisons)
        rest = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common())
        sentences = [
            f"A {'simulated ' if always else ''}person and an AI together beat the better of the two alone "
            f"in {wins or 'none'} of {total} comparisons."
        ]
        if rest:
            sentences.append(f"The verdict is {rest}.")
        if simulated and not always:
            sentences.append(f"Simulated people take part in {simulated} of them.")
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        """A line for each team."""
        return pd.DataFrame([comparison.line() for comparison in self.comparisons])

    def to_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        results = [
            one.to_dict() | {"measures": self.summaries[one.setting.name].arms[one.team.name].measures}
            for one in self.comparisons
        ]
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            **{key: results[0][key] for key in ("rho", "ci") if len(results) == 1},
            "results": results,
            "settings": {name: asdict(summary) for name, summary in self.summaries.items()},
            "caveats": self.plan.caveats,
            "attendance": self.plan.attendance,
            "hcai_envs": version("hcai-envs"),
            "study": json.loads(self.plan.study.redact(self.plan.study.model_dump_json(exclude_none=True))),
        }

    def __repr__(self) -> str:
        return self._overview().to_string(index=False, float_format="{:.4g}".format)

    def _repr_html_(self) -> str:
        return self._overview().to_html(index=False, float_format="{:.4g}".format)

    def _overview(self) -> pd.DataFrame:
        shown = "setting team human_seat team_seat human_mean ai_mean team_mean rho rho_low rho_high verdict"
        return self.table().reindex(columns=shown.split())
