"""One team of a study, beside its baselines, its controls and its ceiling."""

from dataclasses import asdict, dataclass
from typing import Any

from hcai_bench.stats.ceiling import CeilingShares
from hcai_bench.stats.rho import ARM_NAMES, Complementarity
from hcai_bench.stats.samples import Interval
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_bench.study.roles import unequal_seats

_ARM_PHRASES = ARM_NAMES | {"team": "the team"}


@dataclass(frozen=True)
class Control:
    """The team's AI beside a partner that makes no effort, in the simulated person's place."""

    partner: str  # idle or random
    mean: float
    person_adds: float  # above 0 if the team does better with the person
    ci: Interval


@dataclass(frozen=True)
class Ceiling:
    """The best of the AIs that were given the person's values, and what one team takes of it."""

    arm: PlannedArm
    shares: CeilingShares

    def line(self) -> dict[str, Any]:
        shares = self.shares
        line: dict[str, Any] = {"ceiling": self.arm.name, "ceiling_mean": shares.mean}
        for name, value, ci in (
            ("ceiling_rho", shares.rho, shares.rho_ci),
            ("ceiling_share", shares.share, shares.share_ci),
            ("gain_captured", shares.captured, shares.captured_ci),
        ):
            line |= dict(zip((name, f"{name}_low", f"{name}_high"), (value, *(ci or (None, None))), strict=True))
        return line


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
    ceiling: Ceiling | None = None

    @property
    def seats_differ_in(self) -> list[str]:
        """The options by which the team's players know or can do different things."""
        return unequal_seats(self.team.options) if self.team.options else []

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
            "seats_differ_in": self.seats_differ_in,
            "ceiling": self.ceiling and {"arm": self.ceiling.arm.name} | asdict(self.ceiling.shares),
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
        line |= self.ceiling.line() if self.ceiling else {}
        return line | {f"person_adds_over_{control.partner}": control.person_adds for control in self.controls}


def percent(share: float | None, ci: Interval | None) -> str:
    if share is None or ci is None:
        return "undefined"
    style = "z.1f" if ci[1] - ci[0] < 0.02 else "z.0f"
    return f"{100 * share:{style}}% [{100 * ci[0]:{style}}, {100 * ci[1]:{style}}]"
