"""From a study file to the work that it asks for. Every mistake is found here, before any game is played."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcai_bench.matches import Match
from hcai_bench.recorded import RecordShelf, recorded_scores
from hcai_bench.study import LARGEST_FILE, Arm, Role, Study, TaskEntry, find_study, parse_study
from hcai_envs import Batch, InputError, Options, Team
from hcai_envs.files import read_text
from hcai_envs.registry import find_task, is_path
from hcai_envs.validation import blame

# Arms with people share a seed, so that they meet the same simulated people. The others have their own.
PEOPLE, AI, SELECTION = range(3)


@dataclass(frozen=True)
class Seating:
    match: Match
    people: tuple[int, ...]  # the seats that stand for people


@dataclass(frozen=True)
class PlannedArm:
    name: str
    role: Role
    human_seat: str  # recorded, live, simulated or none
    seats: int
    seatings: tuple[Seating, ...] = ()
    recorded: pd.DataFrame | None = None


@dataclass(frozen=True)
class Setting:
    """One game, and the arms that are compared on it."""

    name: str
    task: type[Batch]
    options: Options
    per_rounds: int | None
    participants: int
    arms: tuple[PlannedArm, ...]

    def arms_with(self, role: Role) -> list[PlannedArm]:
        return [arm for arm in self.arms if arm.role == role]


@dataclass(frozen=True)
class Plan:
    name: str
    text: str  # of the study file
    study: Study
    settings: tuple[Setting, ...]
    caveats: tuple[str, ...]  # of its partners


def seed_for(purpose: int, study: Study) -> int:
    return int(np.random.SeedSequence([purpose, study.seed]).generate_state(1, np.uint64)[0])


def plan_study(name_or_path: str | Path) -> Plan:
    path = find_study(name_or_path)
    settings = []
    with blame(name_or_path):
        text = read_text(path, LARGEST_FILE)
        study = parse_study(text)
        planner = _Planner(study, path.parent)
        for index, entry in enumerate(study.tasks):
            with blame(f"tasks[{index}]"):
                settings.append(planner.setting(entry))
        _refuse_repeats("tasks", [setting.name for setting in settings])
    return Plan(path.stem, text, study, tuple(settings), tuple(planner.caveats))


class _Planner:
    def __init__(self, study: Study, folder: Path) -> None:
        self.study, self.folder = study, folder
        self.shelf = RecordShelf(folder)
        self.caveats: dict[str, None] = {}

    def setting(self, entry: TaskEntry) -> Setting:
        task, options = find_task(entry.task), self._options(entry, {})
        arms = []
        for arm in entry.arms or self.study.arms:
            with blame(f"arm {arm.label!r}"):
                arms.append(self._arm(entry, arm))
        _refuse_repeats("arms", [arm.name for arm in arms])
        roles = Counter(arm.role for arm in arms)
        if roles["human"] != 1 or not roles["ai"] or not roles["team"]:
            found = ", ".join(f"{roles[role]} {role}" for role in ("human", "ai", "team"))
            raise InputError(f'rho needs one arm with role "human" and one or more "ai" and "team"; found {found}.')
        if roles["ai"] > 1 and any(arm.role == "ai" and not arm.seatings for arm in arms):
            raise InputError("The best AI is chosen on fresh games, so a recorded AI arm must be the only one.")
        name = entry.name or ", ".join([entry.task, *(f"{key} {value}" for key, value in entry.options.items())])
        participants = entry.participants or self.study.participants
        return Setting(name, task, options, entry.per_rounds, participants, tuple(arms))

    def _options(self, entry: TaskEntry, overrides: dict[str, Any]) -> Options:
        given = {key: self._located(value) for key, value in (entry.options | overrides).items()}
        return find_task(entry.task).options_type.parse(given)

    def _located(self, value: Any) -> Any:
        """A file that a study names is looked for beside the study."""
        is_file = isinstance(value, str) and Path(value).suffix and (self.folder / value).is_file()
        return str((self.folder / value).resolve()) if is_file else value

    def _arm(self, entry: TaskEntry, arm: Arm) -> PlannedArm:
        options = self._options(entry, arm.options)
        options = options.for_ai_alone() if arm.role == "ai" else options
        if arm.records:
            episodes = self.shelf.episodes(arm.records, entry.task)
            scores, kind, seats = recorded_scores(episodes, entry.task, options, arm.role, entry.per_rounds)
            return PlannedArm(arm.label, arm.role, kind, seats, recorded=scores)
        partners = tuple(
            str((self.folder / p).resolve()) if is_path(entry.task, p, self.folder) else p for p in arm.team
        )
        seed = seed_for(AI if arm.role == "ai" else PEOPLE, self.study)
        seatings = []
        for order in (1, -1) if arm.both_seats else (1,):
            match = Match(entry.task, options, partners[::order], seed, entry.episodes or self.study.episodes)
            person = None if arm.person is None else range(len(partners))[::order].index(arm.person)
            team = match.team(range(1))  # each partner may refuse the game here
            seatings.append(Seating(match, _people_in(team, arm.role, person)))
            self.caveats |= dict.fromkeys(team.caveats)
        kind = "none" if arm.role == "ai" else "simulated"
        return PlannedArm(arm.label, arm.role, kind, len(partners), tuple(seatings))


def _people_in(team: Team, role: Role, person: int | None) -> tuple[int, ...]:
    simulated = team.simulated_seats
    if role == "human":
        return tuple(team.partners)
    if role == "ai":
        if simulated:
            raise InputError(f"{team.names[simulated[0]]} is a simulated person, so this is not AI alone.")
        return ()
    people = tuple(sorted({*simulated} if person is None else {*simulated, person}))
    if not 0 < len(people) < len(team.partners):
        raise InputError('A team needs a person and an AI. Name "proxy" once, or set person to a position in team.')
    return people


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what} are called {name!r}. Give each its own name.")
