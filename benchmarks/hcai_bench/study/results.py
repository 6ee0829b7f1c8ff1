"""What a study found."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

import pandas as pd

from hcai_bench.stats.rho import ARM_NAMES, Complementarity
from hcai_bench.stats.samples import Interval
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting
from hcai_bench.study.scores import Scores, labelled_parts
from hcai_bench.study.summaries import SettingSummary

FORMAT = "hcai-results"
FORMAT_VERSION = 1
_ARM_PHRASES = ARM_NAMES | {"team": "the team"}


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
    exhibits: tuple[Exhibit, ...] = ()

    @property
    def predicted(self) -> bool:
        """Whether it rests on simulated people, and so only predicts what real ones would do."""
        return "simulated" in (self.human.human_seat, self.team.human_seat)

    def basis(self) -> list[str]:
        """What the arms and the real rho are, where their names do not say."""
        notes, real = [], self.setting.real
        if self.human.measure:
            cover = "people and items" if self.setting.widen else "people, not items"
            notes.append(
                f"People alone is each person's first answer, given while expecting advice. First and final answers "
                f"are both {self.team.human_seat}. Intervals cover {cover}."
            )
        if real:
            notes.append(f"Real rho is from the rows of {real.data}." if real.data else "Real rho is a stored summary.")
        return notes

    def pairing(self) -> list[str]:
        shared = {"people alone": self.result.versus_human.paired_units, "AI alone": self.result.versus_ai.paired_units}
        if len(set(shared.values())) == 1:
            shared = {"people alone and AI alone": shared["AI alone"]}
        return [
            f"Paired: {count:,} units are both in the team and in {arm}." for arm, count in shared.items() if count > 1
        ]

    def seeds(self) -> list[str]:
        """Which training seeds the intervals cover."""
        counts = [f"{arm.seeds} in {_ARM_PHRASES[role]}" for role, arm in self.result.arms.items() if arm.seeds]
        paired = ", paired by seed" if self.result.versus_ai.paired_seeds else ""
        return [f"Intervals cover the choice of training seeds: {' and '.join(counts)}{paired}."] if counts else []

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
            "predicted": self.predicted,
            "checks": list(dict.fromkeys((*self.human.checks, *self.team.checks))),
            "real": self.setting.real and self.setting.real.model_dump(),
            "exhibits": {exhibit.key: list(exhibit.rows) for exhibit in self.exhibits},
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
        line |= {"predicted": self.predicted} | ({"real_rho": self.setting.real.rho} if self.setting.real else {})
        line |= {f"{role}_seeds": arm.seeds for role, arm in result.arms.items() if arm.seeds}
        line |= {"loss_ratio": self.as_losses.rho} if self.as_losses else {}
        return line | {f"person_adds_over_{control.partner}": control.person_adds for control in self.controls}


@dataclass(frozen=True)
class SettingResult:
    scores: Scores
    comparisons: tuple[Comparison, ...]

    @property
    def setting(self) -> Setting:
        return self.scores.setting

    @cached_property
    def summary(self) -> SettingSummary:
        return SettingSummary.of(self.setting, self.scores.arms)


@dataclass(frozen=True, repr=False)
class StudyResult:
    """What a study found. A notebook shows it as a table.

    Attributes:
        plan: The games and arms that the study asked for.
        settings: What was found in each game, by its name.
    """

    plan: Plan
    settings: dict[str, SettingResult]

    @classmethod
    def of_settings(cls, plan: Plan, found: Iterable[SettingResult]) -> Self:
        """Put the games' results in the plan's order.

        Args:
            plan: The study's.
            found: A result for each of its games.
        """
        by_name = {one.setting.name: one for one in found}
        return cls(plan, {setting.name: by_name[setting.name] for setting in plan.settings})

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each episode."""
        return pd.concat(labelled_parts([one.scores for one in self.settings.values()]), ignore_index=True)

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        """Each team against its baselines. The `result` of each is a `Complementarity`."""
        return tuple(comparison for one in self.settings.values() for comparison in one.comparisons)

    @cached_property
    def summaries(self) -> dict[str, SettingSummary]:
        """For each setting, by its name."""
        return {name: one.summary for name, one in self.settings.items()}

    def of(self, setting: Setting) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.setting is setting]

    @cached_property
    def sweeps(self) -> dict[tuple[str, str], list[Comparison]]:
        """The comparisons of each entry that swept one number, by the entry's name and the option."""
        found: dict[tuple[str, str], list[Comparison]] = {}
        for one in self.comparisons:
            if one.setting.sweep:
                found.setdefault(one.setting.sweep[:2], []).append(one)
        return found

    @property
    def main_comparisons(self) -> list[Comparison]:
        """Beside other games, a sweep is shown by its curve and not line by line."""
        return [one for one in self.comparisons if not one.setting.sweep] or list(self.comparisons)

    def headline(self) -> str:
        """The verdict in plain words."""
        verdicts = Counter(one.result.verdict for one in self.comparisons)
        total, wins = verdicts.total(), verdicts.pop("complementarity", 0)
        if not total:
            return "This study compares pairs, and has no rho."
        if total == 1:
            return self.comparisons[0].result.explanation
        predicted = sum(one.predicted for one in self.comparisons)
        subject = "Simulated people predict that a" if predicted == total else "A"
        sentences = [
            f"{subject} person and an AI together beat the better of the two alone in {wins or 'none'} of {total} "
            "comparisons."
        ]
        if rest := ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common()):
            sentences.append(f"The verdict is {rest}.")
        if 0 < predicted < total:
            sentences.append(f"{predicted} of these are predictions from simulated people.")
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
            "ratings": [asdict(rating) for rating in self.plan.ratings],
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
