"""Who would play what, if people took part in a study."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting
from hcai_bench.study.protocol import Protocol
from hcai_envs import InputError


@dataclass(frozen=True)
class Condition:
    """A between-subjects condition. A session gives each the same number of units."""

    cells: tuple[tuple[str, str], ...]  # the settings and arms that each of its units plays
    people_in_a_unit: int

    @property
    def name(self) -> str:
        settings, arms = (list(dict.fromkeys(names)) for names in zip(*self.cells, strict=True))
        return f"{', '.join(arms)} in {settings[0] if len(settings) == 1 else f'{len(settings)} games'}"


@dataclass(frozen=True)
class Design:
    protocol: Protocol
    is_stated: bool  # by a [session] table
    conditions: tuple[Condition, ...]
    teams: tuple[tuple[Setting, PlannedArm], ...]  # that people would play in

    @classmethod
    def of(cls, plan: Plan) -> Self:
        protocol = plan.study.session or Protocol(consent="Not given")
        played = [(setting, arm) for setting in plan.settings for arm in setting.arms if arm.seatings]
        teams = tuple((setting, arm) for setting, arm in played if arm.role == "team")
        for reason in filter(None, (setting.why_no_rho for setting, _ in teams)):
            raise InputError(f"A study's size is planned for rho. {reason}")
        if not teams:
            raise InputError('This study has no team for participants to join. Add an arm whose role is "team".')
        cells: dict[tuple[tuple[str, str], int], list[tuple[str, str]]] = defaultdict(list)
        for setting, arm in played:
            if arm.role in ("human", "team"):
                party = len(arm.seatings[0].people)
                cells[protocol.condition_of(setting.name, arm.name), party].append((setting.name, arm.name))
        if plan.study.session and len({condition for condition, _ in cells}) < len(cells):
            raise InputError('One participant would play arms for different numbers of people. Set arms = "between".')
        conditions = tuple(Condition(tuple(own), party) for (_, party), own in cells.items())
        return cls(protocol, plan.study.session is not None, conditions, teams)

    def participants(self, units: int) -> int:
        return units * sum(condition.people_in_a_unit for condition in self.conditions)

    def is_paired(self, baseline: PlannedArm) -> bool:
        """Whether the team's own units give this baseline's scores."""
        is_played = baseline.role == "human" and bool(baseline.seatings)
        return bool(baseline.measure) or (is_played and self.protocol.arms == "within")

    @property
    def has_paired_people(self) -> bool:
        return any(self.is_paired(arm) for setting, team in self.teams for arm in setting.baselines_of(team, "human"))

    def describe(self) -> str:
        arms = (
            "Each participant plays every arm" if self.protocol.arms == "within" else "Each participant plays one arm"
        )
        several = len({setting.name for setting, _ in self.teams}) > 1
        games = (", in every game" if self.protocol.tasks == "within" else ", in one game") if several else ""
        source = "" if self.is_stated else ", which is the default for a study with no [session] table"
        return f"{arms}{games}{source}."
