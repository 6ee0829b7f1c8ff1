"""The work that a study asks for: its games, their arms, and who sits where."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from hcai_bench.stats.rho import Complementarity
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.file import WITHOUT_PEOPLE, RealResult, Role, Study
from hcai_bench.study.matches import Match
from hcai_bench.study.planning.pictures import Picture
from hcai_bench.study.ratings import Rating
from hcai_bench.study.saved_people import fits_in
from hcai_envs import Batch, InputError, Options
from hcai_envs.records import Episode
from hcai_envs.user_code import code_file
from hcai_envs.validation import error_context

# Arms with people share a seed, so that they meet the same simulated people. The others have their own.
PEOPLE, AI, SELECTION, LIVE = range(4)
# These keys of a study change nothing that a participant meets, and so may change once some have taken part.
_ANALYSIS: Any = {
    "session": {"exclude"},
    "ai_runs": True,
    "include": True,
    "tasks": {"__all__": {"scale", "zero", "real"}},
}


@dataclass(frozen=True)
class Scale:
    name: str
    zero: float = 0.0  # as a score
    higher_is_better: bool = True
    negated: bool = field(default=False, repr=False)  # it measures the loss, which is minus the score


@dataclass(frozen=True)
class Seating:
    match: Match
    people: tuple[int, ...]  # the seats that stand for people
    training_seed: str = ""  # its name, in an arm that lists several

    def reversed(self) -> "Seating":
        """Each player keeps their values of the options."""
        partners = self.match.partners[::-1]
        options = self.match.options.reseated(range(len(partners))[::-1])
        people = sorted(len(partners) - 1 - seat for seat in self.people)
        return Seating(replace(self.match, partners=partners, options=options), tuple(people), self.training_seed)

    def partner_files(self) -> Iterator[Path]:
        """Of the user's own saved partners and fits."""
        for path in filter(Path.is_absolute, map(Path, filterfalse(code_file, self.match.partners))):
            yield from sorted(path.glob("partner.*")) if path.is_dir() else [path]
        for partner in filterfalse(code_file, self.match.partners):
            yield from fits_in(self.match.task, partner)


@dataclass(frozen=True)
class PlannedArm:
    name: str
    role: Role | Literal["pair"]  # a pair is one cell of the cross-play matrix
    human_seat: str  # recorded, live, simulated or none
    seats: int  # 0 if not known
    options: Options | None = None  # as seated in its first seating or episode
    seatings: tuple[Seating, ...] = ()
    recorded: pd.DataFrame | None = None  # in place of seatings: its scores
    objectives: tuple[str, ...] = ()  # the columns of those scores that count objectives
    episodes: tuple[Episode, ...] = ()  # those that the scores came from
    baseline_of: tuple[str, ...] = ()  # of an arm that the study did not list: the teams that it was added for
    measure: str = ""  # in place of seatings: the measure of that one team's episodes that is this arm's score
    checks: tuple[str, ...] = ()  # of its simulated people against real ones
    controls: bool = True  # whether its study wants them

    @property
    def is_ai(self) -> bool:
        """Whether it is an AI alone or a ceiling."""
        return self.role in WITHOUT_PEOPLE

    @property
    def people(self) -> tuple[int, ...]:
        """The seats that people have in `options`."""
        return self.seatings[0].people if self.seatings else people_in(self.episodes[0]) if self.episodes else ()

    @property
    def training_seeds(self) -> list[str]:
        """Of its seatings. An arm with no list has one, whose name is empty."""
        return list(dict.fromkeys(seating.training_seed for seating in self.seatings))

    @property
    def has_controls(self) -> bool:
        """Whether it is also played with `idle` and with `random` in place of its simulated person."""
        return self.controls and self.role == "team" and bool(self.seatings)


@dataclass(frozen=True)
class Setting:
    """One game, and the arms that are compared on it."""

    name: str
    scale: Scale
    arms: tuple[PlannedArm, ...]
    task: type[Batch] | None = None  # None for a user's own table of scores
    options: Options | None = None
    own_scale: Scale | None = None  # the task's, which `scale` is unless the study chooses another
    per_rounds: int | None = None
    participants: int = 0
    episodes: int = 0  # for each participant
    ai_runs: int | None = None  # None: as many as make the AI's mean precise
    crossplay: tuple[str, ...] = ()
    crossplay_seeds: tuple[tuple[str, ...], ...] = ()  # those of its partners that were listed as seeds of one method
    published: dict[str, float] = field(default_factory=dict)
    leaders: dict[str, float] = field(default_factory=dict)  # published means of AIs that are not played
    real: RealResult | None = None  # what real teams did in this game
    sweep: tuple[str, str, float] | None = None  # if one number was swept: the entry's name, the option and its value
    describe: Callable[[], tuple[Exhibit, ...]] | None = None
    widen: Callable[[Complementarity], Complementarity] | None = None  # makes intervals cover more than the units

    def arms_with(self, role: Role) -> list[PlannedArm]:
        return [arm for arm in self.arms if arm.role == role]

    @property
    def compared_teams(self) -> list[PlannedArm]:
        """The teams that have a rho."""
        return [arm for arm in self.arms_with("team") if not (arm.options and arm.options.why_no_rho())]

    @property
    def why_no_rho(self) -> str:
        """Why some team has none. It is empty if all have one."""
        return max((arm.options.why_no_rho() for arm in self.arms_with("team") if arm.options), default="")

    @property
    def main_arms(self) -> list[PlannedArm]:
        """Without cross-play pairs, nor the baselines within the episodes of several teams."""
        several = len(self.arms_with("team")) > 1
        arms = [arm for arm in self.arms if arm.role != "pair" and not (arm.measure and several)]
        return sorted(arms, key=lambda arm: not arm.measure)

    @property
    def is_on_leaderboard(self) -> bool:
        return bool(self.leaders) or {arm.role for arm in self.main_arms} == {"ai"}

    def baselines_of(self, team: PlannedArm, role: Role = "ai") -> list[PlannedArm]:
        """The arms that this team may be compared with. Of the AI's, the best is taken."""
        return [arm for arm in self.arms_with(role) if not arm.baseline_of or team.name in arm.baseline_of]


@dataclass(frozen=True)
class Plan:
    name: str
    text: str  # of the study file
    study: Study
    settings: tuple[Setting, ...]
    caveats: tuple[str, ...] = ()  # to print beside its results
    attendance: dict[str, Any] = field(default_factory=dict)  # of live participants
    ratings: tuple[Rating, ...] = ()  # that they gave
    sources: tuple[Path, ...] = ()  # the user's records that it was made from
    overrides: tuple[str, ...] = ()  # the options that replaced those in its text, as KEY=VALUE
    pictures: dict[str, Picture] = field(default_factory=dict, repr=False)  # by path, if people will read them
    people_checked: bool = True  # whether its simulated people are known to be able to play their games

    def fingerprint(self) -> str:
        """Changes with the study, and with the content of the layouts, partners, records and pictures that it names."""
        digest = hashlib.sha256(self.study.model_dump_json(exclude=_ANALYSIS).encode())
        for setting in self.settings:
            digest.update(
                f"{setting.task and setting.task.rules_version} {setting.own_scale or setting.scale}".encode()
            )
            for arm in (arm for arm in setting.arms if not arm.baseline_of):
                digest.update(f"{arm.name} {arm.role} {arm.human_seat} {arm.seats}".encode())
                if arm.recorded is not None:  # a task may gain objectives, which changes no study
                    digest.update(arm.recorded.drop(columns=list(arm.objectives)).to_csv().encode())
                for seating in arm.seatings:
                    digest.update(seating.match.options.model_dump_json().encode())
                    for file in seating.partner_files():
                        digest.update(file.read_bytes())
        for picture in self.pictures.values():
            digest.update(picture.digest)
        return digest.hexdigest()


def people_in(episode: Episode) -> tuple[int, ...]:
    return tuple(seat for seat, holder in enumerate(episode.start.holders) if holder.kind != "ai")


def pairing(first: str, second: str) -> str:
    return f"{first} with {second}"


def seed_for(purpose: int, study: Study, place: int = 0) -> int:
    """`place` is in a list of training seeds. Alone, each plays its own games, so that they are independent units."""
    return int(np.random.SeedSequence([purpose, study.seed]).generate_state(place + 1, np.uint64)[place])


def check_roles(setting: Setting) -> None:
    roles = Counter(arm.role for arm in setting.arms if not arm.baseline_of)
    with error_context(setting.name):
        teams = setting.compared_teams
        if setting.why_no_rho and not teams:
            return
        if not teams or any(len(setting.baselines_of(t, "human")) != 1 or not setting.baselines_of(t) for t in teams):
            found = ", ".join(f"{roles[role]} {role}" for role in ("human", "ai", "team"))
            raise InputError(f'rho needs one arm with role "human" and one or more "ai" and "team"; found {found}.')
        if roles["ai"] > 1 and any(arm.recorded is not None for arm in setting.arms_with("ai")):
            raise InputError("The best AI is chosen on fresh games, so a recorded AI arm must be the only one.")
