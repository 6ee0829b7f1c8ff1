"""The number of participants for each team, and for the whole study."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from hcai_bench.stats.power import LARGEST_STUDY, units_for_gain, units_for_loss
from hcai_bench.stats.rho import ARM_NAMES
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_bench.study.results import StudyResult
from hcai_bench.study.sizing.assumptions import RANGE_LEVEL, Assumptions, Leads, from_effect, from_evidence
from hcai_bench.study.sizing.design import Design
from hcai_bench.study.sizing.evidence import Evidence, evidence_for
from hcai_bench.study.sizing.goal import Goal

FORMAT, FORMAT_VERSION = "hcai-power", 1
FEW_UNITS = 10
MEDIUM_EFFECT = 0.5  # Cohen's
Source = Literal["rehearsal", "pilot", "effect"]
Aim = Literal["gain", "loss"]  # to show complementarity, or to rule it out


@dataclass(frozen=True)
class Test:
    """What is assumed of the team against one baseline."""

    difference: float
    team_sd: float
    baseline_sd: float
    correlation: float | None  # None if the arms have different units
    baseline_units: int | None  # None if it grows with the study
    units: int | None  # for this test alone to show that difference


@dataclass(frozen=True)
class TeamSize:
    setting: str
    team: str
    aim: Aim | None = None
    rho: float | None = None
    units_per_arm: int | None = None
    participants: int | None = None  # in the whole study, at that size
    units_range: tuple[int, int | None] | None = None  # that the evidence leaves open; None is no limit
    units_if_sd_doubles: int | None = None  # of simulated people
    evidence_units: int | None = None  # in the team of the rehearsal or pilot
    tests: dict[str, Test] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class StudySize:
    goal: Goal
    source: Source
    simulated: bool
    design: Design
    teams: tuple[TeamSize, ...]
    source_caveats: tuple[str, ...]  # the checks of simulated people, or who was scored in a pilot

    @property
    def deciding(self) -> TeamSize | None:
        """The team that needs the most, among those that can show a gain or, failing that, a loss."""
        sized = [team for team in self.teams if team.units_per_arm]
        return max(sized, key=lambda team: (team.aim == "gain", team.units_per_arm), default=None)

    def warning(self) -> str | None:
        """To stand right beside a number that is too small to trust."""
        units = self.deciding and self.deciding.units_per_arm
        if self.source == "effect" or not units or units >= FEW_UNITS:
            return None
        why = "simulated people can be far more alike than real ones" if self.simulated else "a pilot can be lucky"
        medium = size_for_effect(self.design, Goal(self.goal.power, effect=MEDIUM_EFFECT)).deciding
        other = f" A medium effect ({MEDIUM_EFFECT} sds) would need {medium.participants:,} in all." if medium else ""
        return f"Do not rely on so small a number: {why}.{other}"

    def caveats(self) -> list[str]:
        caveats = []
        if self.simulated:
            caveats.append(
                "These people are simulated. Their effect may be wrong, and real people often differ far more from "
                "each other, so the real number may be many times as large. Check it with --pilot, or plan with "
                "--effect."
            )
        if any(team.units_range for team in self.teams):
            unknown = "effect" if self.goal.rho is None else "sd"
            caveats.append(
                f"The range is the number at each end of the {RANGE_LEVEL:.0%} interval of the {self.source}'s "
                f"{unknown}." + (" It does not cover errors of the model of people." if self.simulated else "")
            )
        if self.goal.effect is None and self.goal.rho is None and any(team.aim != "gain" for team in self.teams):
            caveats.append("To plan for the smallest gain that matters to you, add --rho 1.1 or use --effect 0.5.")
        if len(self.teams) > 1:
            caveats.append(
                "The power is that of each team's own verdict. Verdicts are not corrected for the number of teams, "
                "and the chance that all of them are reached is lower."
            )
        if self.source == "pilot" and self.source_caveats:
            return [*caveats, f"Of the pilot, `hcai score` says: {' '.join(self.source_caveats)}"]
        return [*caveats, *self.source_caveats]

    def to_dict(self) -> dict[str, Any]:
        deciding = self.deciding
        units = deciding and deciding.units_per_arm
        conditions = [
            asdict(one) | {"units": units, "participants": units and units * one.people_in_a_unit}
            for one in self.design.conditions
        ]
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            **asdict(self.goal),
            "source": self.source,
            "simulated": self.simulated,
            "aim": deciding and deciding.aim,
            "units_per_arm": units,
            "participants": deciding and deciding.participants,
            "design": {"arms": self.design.protocol.arms, "tasks": self.design.protocol.tasks},
            "conditions": conditions,
            "teams": [asdict(team) for team in self.teams],
            "warning": self.warning(),
            "caveats": self.caveats(),
        }


def size_for_effect(design: Design, goal: Goal) -> StudySize:
    teams = (_size(design, *team, goal, from_effect(design, *team, goal)) for team in design.teams)
    return StudySize(goal, "effect", False, design, tuple(teams), ())


def size_from(design: Design, goal: Goal, result: StudyResult, source: Source) -> StudySize:
    """`result` is of the study's rehearsal, or of a pilot."""
    teams = []
    for setting, team in design.teams:
        if evidence := evidence_for(setting, team, result):
            assumed = from_evidence(design, setting, team, goal, evidence)
        else:
            found = ", ".join(dict.fromkeys(f"{one.team.name} in {one.setting.name}" for one in result.comparisons))
            assumed = Assumptions(notes=(f"The pilot does not have this team. It has {found}.",))
        teams.append(_size(design, setting, team, goal, assumed, evidence))
    simulated = any(one.predicted for one in result.comparisons)
    return StudySize(goal, source, simulated, design, tuple(teams), result.plan.caveats)


def _size(
    design: Design, setting: Setting, team: PlannedArm, goal: Goal, assumed: Assumptions, seen: Evidence | None = None
) -> TeamSize:
    if not (leads := assumed.leads):
        return TeamSize(setting.name, team.name, notes=assumed.notes)
    aim: Aim = "gain" if min(lead.difference for lead in leads.values()) > 0 else "loss"

    def units_for(leads: Leads) -> int | None:
        return (units_for_gain if aim == "gain" else units_for_loss)(list(leads.values()), goal.power)

    units = units_for(leads)
    ends = [units_for(one) for one in assumed.extremes] if units else []
    finite = [end for end in (units, *ends) if end]
    simulated = bool(seen and seen.comparison.predicted)
    return TeamSize(
        setting=setting.name,
        team=team.name,
        aim=aim,
        rho=assumed.rho,
        units_per_arm=units,
        participants=units and design.participants(units),
        units_range=(min(finite), max(finite) if all(ends) else None) if ends else None,
        units_if_sd_doubles=units_for({role: lead.widened(2) for role, lead in leads.items()}) if simulated else None,
        evidence_units=seen.team.size if seen else None,
        tests={
            role: Test(
                lead.difference,
                lead.team.sd,
                lead.baseline.sd,
                lead.correlation,
                lead.baseline.size,
                units_for_gain([lead if lead.difference > 0 else lead.reversed()], goal.power),
            )
            for role, lead in leads.items()
        },
        notes=(*_remarks(leads, aim, units, goal, seen), *assumed.notes),
    )


def _remarks(leads: Leads, aim: Aim, units: int | None, goal: Goal, seen: Evidence | None) -> Iterator[str]:
    if aim == "loss":
        ahead = " or ".join(ARM_NAMES[role] for role, lead in leads.items() if lead.difference <= 0)
        is_open = seen and goal.rho is None and seen.comparison.result.verdict == "not enough evidence"
        doubt = " The evidence is too thin to rule a gain out, however." if is_open else ""
        yield f"If the team is no better than {ahead}, no number of participants will show a gain.{doubt}"
    if units is None and (reason := _why_no_number(leads, aim, goal.power)):
        yield reason
    if seen and not seen.comparison.predicted and seen.team.size < FEW_UNITS:
        yield f"A pilot with {seen.team.size} units in the team says little about the effect or the spread."


def _why_no_number(leads: Leads, aim: Aim, power: float) -> str | None:
    """None for a tie, where there is nothing to show."""
    wanted = {role: lead if aim == "gain" else lead.reversed() for role, lead in leads.items()}
    chances = {role: lead.power(np.array([LARGEST_STUDY]))[0] for role, lead in wanted.items() if lead.difference > 0}
    if not chances:
        return None
    role = (min if aim == "gain" else max)(chances, key=chances.__getitem__)
    baseline = wanted[role].baseline
    if not (baseline.size and baseline.sd):
        return f"The difference from {ARM_NAMES[role]} is too small to show with {LARGEST_STUDY:,} units in each arm."
    fix = "Raise ai_runs." if role == "ai" else "Let participants play that arm too."
    return (
        f"The mean of {ARM_NAMES[role]} rests on {baseline.size:,} units, which is too few to show this difference "
        f"with a power of {power:g}, however many play in the team. {fix}"
    )
