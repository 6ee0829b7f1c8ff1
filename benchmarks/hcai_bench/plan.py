"""From a study file to the work that it asks for. Every mistake is found here, before any game is played."""

import hashlib
import os
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from hcai_bench.matches import Match
from hcai_bench.recorded import RecordShelf, recorded_scores, role_of, select_episodes
from hcai_bench.study import LARGEST_FILE, MOST_SETTINGS, Arm, Role, Study, TaskEntry, find_study, parse_study
from hcai_envs import Batch, InputError, Options
from hcai_envs.errors import unknown
from hcai_envs.files import read_text
from hcai_envs.records import Episode
from hcai_envs.registry import find_task, is_path, make_partner
from hcai_envs.validation import blame

# Arms with people share a seed, so that they meet the same simulated people. The others have their own.
PEOPLE, AI, SELECTION, LIVE = range(4)
PERSON = "person"  # in a team: the participant in a session, and `proxy` elsewhere


@dataclass(frozen=True)
class Scale:
    name: str
    zero: float = 0.0
    higher_is_better: bool = True


@dataclass(frozen=True)
class Seating:
    match: Match
    people: tuple[int, ...]  # the seats that stand for people


@dataclass(frozen=True)
class PlannedArm:
    name: str
    role: Role | Literal["pair"]  # a pair is one cell of the cross-play matrix
    human_seat: str  # recorded, live, simulated or none
    seats: int  # 0 if not known
    options: Options | None = None
    seatings: tuple[Seating, ...] = ()
    recorded: pd.DataFrame | None = None  # in place of seatings: its scores
    episodes: tuple[Episode, ...] = ()  # those that the scores came from


@dataclass(frozen=True)
class Setting:
    """One game, and the arms that are compared on it."""

    name: str
    scale: Scale
    arms: tuple[PlannedArm, ...]
    task: type[Batch] | None = None  # None for a user's own table of scores
    options: Options | None = None
    per_rounds: int | None = None
    participants: int = 0
    crossplay: tuple[str, ...] = ()
    published: dict[str, float] = field(default_factory=dict)

    def arms_with(self, role: Role) -> list[PlannedArm]:
        return [arm for arm in self.arms if arm.role == role]


@dataclass(frozen=True)
class Plan:
    name: str
    text: str  # of the study file
    study: Study
    settings: tuple[Setting, ...]
    caveats: tuple[str, ...] = ()  # to print beside its results
    attendance: dict[str, int] = field(default_factory=dict)  # of live participants

    def fingerprint(self) -> str:
        """Changes with the study, and with the content of the layouts, partners and records that it names."""
        digest = hashlib.sha256(self.study.model_dump_json(exclude={"session": {"exclude"}}).encode())
        for setting in self.settings:
            digest.update(f"{setting.task and setting.task.rules_version} {setting.scale}".encode())
            for arm in setting.arms:
                digest.update(f"{arm.name} {arm.role} {arm.human_seat} {arm.seats}".encode())
                digest.update(b"" if arm.recorded is None else arm.recorded.to_csv().encode())
                for seating in arm.seatings:
                    digest.update(seating.match.options.model_dump_json().encode())
                    for path in filter(Path.is_absolute, map(Path, seating.match.partners)):
                        for file in sorted(path.glob("partner.*")) if path.is_dir() else [path]:
                            digest.update(file.read_bytes())
        return digest.hexdigest()


def pairing(first: str, second: str) -> str:
    return f"{first}, then {second}"


def seed_for(purpose: int, study: Study) -> int:
    return int(np.random.SeedSequence([purpose, study.seed]).generate_state(1, np.uint64)[0])


def plan_study(name_or_path: str | Path, live: bool = False) -> Plan:
    """With `live`, people will take the people's seats. Otherwise simulated people do."""
    path = find_study(name_or_path)
    with blame(name_or_path):
        text = read_text(path, LARGEST_FILE)
        plan = Planner(parse_study(text), path.parent, live).plan(path.stem, text)
        if not plan.settings:
            raise InputError('The study has no game. Add a [[tasks]] table, with task = "kitchen" for example.')
        for setting in plan.settings:
            if len(setting.arms) > len(setting.crossplay) ** 2 or not setting.arms:
                check_roles(setting)
    return plan


def check_roles(setting: Setting) -> None:
    roles = Counter(arm.role for arm in setting.arms)
    with blame(setting.name):
        if roles["human"] != 1 or not roles["ai"] or not roles["team"]:
            found = ", ".join(f"{roles[role]} {role}" for role in ("human", "ai", "team"))
            raise InputError(f'rho needs one arm with role "human" and one or more "ai" and "team"; found {found}.')
        if roles["ai"] > 1 and not all(arm.seatings for arm in setting.arms_with("ai")):
            raise InputError("The best AI is chosen on fresh games, so a recorded AI arm must be the only one.")


class Planner:
    def __init__(self, study: Study, folder: Path, live: bool = False) -> None:
        self.study, self.folder, self.live = study, folder, live
        self.shelf = RecordShelf(folder)
        self.caveats: dict[str, None] = {}

    def plan(self, name: str, text: str) -> Plan:
        settings = []
        for index, entry in enumerate(self.study.tasks):
            with blame(f"tasks[{index}]"):
                settings += map(self._setting, entry.swept())
            if len(settings) > MOST_SETTINGS:
                raise InputError(f"A study may have at most {MOST_SETTINGS:,} games. Split it.")
        _refuse_repeats("tasks", [setting.name for setting in settings])
        return Plan(name, text, self.study, tuple(settings), tuple(self.caveats))

    def _setting(self, entry: TaskEntry) -> Setting:
        task, options = find_task(entry.task), self._options(entry, {})
        arms = []
        for arm in entry.arms or self.study.arms:
            with blame(f"arm {arm.label!r}"):
                arms.append(self._arm(entry, arm))
        for first, second in product(entry.crossplay, repeat=2):
            with blame("crossplay"):
                arms.append(self._pair(entry, first, second))
        _refuse_repeats("arms", names := [arm.name for arm in arms])
        for name in entry.published:
            if name not in names:
                raise unknown("arm in published", name, names)
        participants = entry.participants or self.study.participants
        scale, zero = task.scale, task.create(options, 1).zero_score()
        if entry.per_rounds:
            scale += f" per {entry.per_rounds} steps"
            zero *= entry.per_rounds / getattr(options, "horizon", entry.per_rounds)
        about = task, options, entry.per_rounds, participants, entry.crossplay, entry.published
        return Setting(entry.name or entry.task, Scale(scale, zero), tuple(arms), *about)

    def _pair(self, entry: TaskEntry, *team: str) -> PlannedArm:
        people = sum(self._stands_for_person(entry.task, name) for name in team)
        arm = Arm(role=("ai", "team", "human")[people], name=pairing(*team), team=team)
        return replace(self._arm(entry, arm), role="pair")

    def _stands_for_person(self, task: str, name: str) -> bool:
        return name == PERSON or make_partner(task, self._partner(task, name)).simulates_person

    def _options(self, entry: TaskEntry, overrides: dict[str, Any]) -> Options:
        given = {key: self._located(value) for key, value in (entry.options | overrides).items()}
        return find_task(entry.task).options_type.parse(given)

    def _located(self, value: Any) -> Any:
        """A file that a study names is looked for beside the study."""
        is_file = isinstance(value, str) and Path(value).suffix and os.path.isfile(self.folder / value)  # noqa: PTH113
        return str((self.folder / value).resolve()) if is_file else value

    def _arm(self, entry: TaskEntry, arm: Arm) -> PlannedArm:
        options = self._options(entry, arm.options)
        options = options.for_ai_alone() if arm.role == "ai" else options
        if arm.records:
            episodes = select_episodes(self.shelf.episodes(arm.records, entry.task), options, arm)
            return recorded_arm(arm.label, episodes, options, entry.per_rounds)
        partners = [self._partner(entry.task, name) for name in arm.team]
        people = _people_in(arm, [self._stands_for_person(entry.task, name) for name in arm.team])
        if self.live:
            partners = ["idle" if seat in people else name for seat, name in enumerate(partners)]
        seed, seats = seed_for(AI if arm.role == "ai" else PEOPLE, self.study), range(len(partners))
        seatings = []
        for order in (1, -1) if arm.both_seats else (1,):
            match = Match(entry.task, options, tuple(partners[::order]), seed, entry.episodes or self.study.episodes)
            self.caveats |= dict.fromkeys(match.team(range(1)).caveats)  # each partner may refuse the game here
            seatings.append(Seating(match, tuple(sorted(seats[::order].index(seat) for seat in people))))
        kind = "none" if arm.role == "ai" else "live" if self.live else "simulated"
        return PlannedArm(arm.label, arm.role, kind, len(partners), options, tuple(seatings))

    def _partner(self, task: str, name: str) -> str:
        if name == PERSON:
            return "idle" if self.live else "proxy"
        return str((self.folder / name).resolve()) if is_path(task, name, self.folder) else name


def recorded_arm(name: str, episodes: list[Episode], options: Options, per_rounds: int | None) -> PlannedArm:
    scores, kind = recorded_scores(episodes, options, per_rounds)
    seats = len(episodes[0].start.holders)
    return PlannedArm(name, role_of(episodes[0]), kind, seats, options, recorded=scores, episodes=tuple(episodes))


def _people_in(arm: Arm, simulated: list[bool]) -> set[int]:
    """The positions in the team that stand for people."""
    people = {k for k, is_person in enumerate(simulated) if is_person or k == arm.person or arm.role == "human"}
    if arm.role == "ai" and people:
        raise InputError(f"{arm.team[min(people)]} stands for a person, so this is not AI alone.")
    if arm.role == "team" and not 0 < len(people) < len(arm.team):
        raise InputError('A team needs a person and an AI. Name "person" once, or set person to a position in team.')
    return people


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what} are called {name!r}. Give each its own name.")
