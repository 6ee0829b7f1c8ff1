"""The study file: which games are played, by which arms, and how often."""

import json
import math
import operator
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, field_validator, model_validator

from hcai_bench.names import seat_name, without_folders
from hcai_bench.study.protocol import Protocol
from hcai_bench.study.recruitment import Recruitment
from hcai_bench.study.roles import changed, dotted
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.registry import figure_entries
from hcai_envs.seeding import LARGEST_SEED
from hcai_envs.validation import Settings

SHIPPED = Path(__file__).with_name("shipped")
DEFAULT_STUDY = "overview"
MOST_SETTINGS = 1000
MOST_SEEDS = 100  # in a list
MOST_IN_CROSSPLAY = 32
LARGEST_FILE = 1_000_000  # bytes
_LEAVES_FOLDER = re.compile(r"(^|=)(\.\.|~|[A-Za-z]:)?[/\\]")

PERSON = "person"  # in a team: the participant in a session, and elsewhere the task's `person` or `proxy`

Role = Literal["human", "ai", "team", "ceiling"]
WITHOUT_PEOPLE = ("ai", "ceiling")
CEILING_MARK = " (ceiling)"  # in a label, since the same AIs often play alone too
Participants = Annotated[int, Field(ge=2, le=10_000_000)]
Episodes = Annotated[int, Field(ge=1, le=1_000_000)]


def _partner_or_seeds(seat: Any) -> Any:
    if isinstance(seat, str):
        return seat
    if not (isinstance(seat, list | tuple) and all(isinstance(partner, str) for partner in seat)):
        raise InputError(f"Give a partner's name in quotes, or a list of them for training seeds; got {quote(seat)}.")
    if not 2 <= len(seat) <= MOST_SEEDS:
        raise InputError(f"A list of seeds needs 2 to {MOST_SEEDS} partners. Write a single one without brackets.")
    return seat


PartnerOrSeeds = Annotated[str | tuple[str, ...], BeforeValidator(_partner_or_seeds)]


def partners_in(seats: Sequence[str | Sequence[str]]) -> list[str]:
    """With each list of seeds written out."""
    return [partner for seat in seats for partner in ([seat] if isinstance(seat, str) else seat)]


def _with_dotted_keys(sweep: Any) -> Any:
    """TOML reads `name.role = [...]` as a table within a table."""
    if not isinstance(sweep, dict):
        return sweep
    flat: dict[str, Any] = {}
    for name, values in sweep.items():
        flat |= {f"{name}.{key}": own for key, own in values.items()} if isinstance(values, dict) else {name: values}
    return flat


Sweep = Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(_with_dotted_keys)]


class Arm(Settings):
    role: Role
    name: str | None = None
    team: tuple[PartnerOrSeeds, ...] = ()  # for each seat
    records: tuple[str, ...] = ()
    ai: PartnerOrSeeds | None = None  # of records: only the games with this partner, or with these seeds
    both_seats: bool = False  # also play the team in reverse order
    person: int | None = Field(default=None, ge=0)  # which of a team stands for the person, if its name does not say
    options: dict[str, Any] = Field(default_factory=dict)

    @property
    def label(self) -> str:
        players = (" + " if self.team else ", ").join(map(seat_name, self.team or self.records))
        return self.name or (players + CEILING_MARK if self.role == "ceiling" else players)

    @property
    def lineups(self) -> list[tuple[str, ...]]:
        """The team for each training seed, or the one team."""
        count = max((len(seat) for seat in self.team if not isinstance(seat, str)), default=1)
        return [tuple(seat if isinstance(seat, str) else seat[k] for seat in self.team) for k in range(count)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.team) == bool(self.records):
            raise InputError('Give either team, such as ["proxy", "heuristic"], or records.')
        if len({len(seat) for seat in self.team if not isinstance(seat, str)}) > 1:
            raise InputError("Lists of seeds play first with first, second with second, so give them one length.")
        if self.role == "ceiling" and self.records:
            raise InputError("A ceiling is played without the seats' limits, so it needs team and not records.")
        if self.ai and not self.records:
            raise InputError("ai picks among records. Name a partner to play in team.")
        if self.person is not None and (self.role != "team" or self.person >= len(self.team)):
            raise InputError('person is a position in team, from 0, and only for an arm whose role is "team".')
        return self


class RealResult(Settings):
    """What real people scored in a team's place, to set beside a simulation."""

    rho: float | None = None  # a summary, which is shown while `data` is not at hand
    ci: tuple[float, float] | None = None
    people: int | None = Field(default=None, ge=1)
    data: str | None = None  # a public data set's name, or a table's path
    condition: str | None = None  # of that data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rho is None and self.data is None:
            raise InputError("Give rho, or data to compute it from.")
        return self


class TaskEntry(Settings):
    task: str
    name: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    per_rounds: int | None = Field(default=None, ge=1)  # show scores per this many rounds
    scale: Literal["score", "loss"] | None = None  # in place of the task's own
    zero: float | None = None  # the score from which ratios are measured
    arms: tuple[Arm, ...] = ()  # in place of the study's
    participants: Participants | None = None
    episodes: Episodes | None = None
    sweep: Sweep = Field(default_factory=dict)  # options to vary
    # Settings of the model that stands in for `person`.
    person: dict[str, bool | int | float | str] = Field(default_factory=dict, exclude_if=lambda given: not given)
    crossplay: tuple[PartnerOrSeeds, ...] = ()  # each plays with each, in both seats
    published: dict[str, float] = Field(default_factory=dict)  # mean scores, by arm
    # Published mean scores of AIs that are not played here. Like `total`, it is in no fingerprint while unused.
    leaders: dict[str, FiniteFloat] = Field(default_factory=dict, exclude_if=operator.not_)
    real: RealResult | None = None

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A key is an option, `OPTION.ROLE` for one role's value, or `person.SETTING`."""
        settings = {key.partition(".")[2]: value for key, value in values.items() if key.startswith(f"{PERSON}.")}
        options = {key: value for key, value in values.items() if not key.startswith(f"{PERSON}.")}
        return self.model_copy(update={"options": changed(self.options, options), "person": self.person | settings})

    def _values(self) -> dict[str, Any]:
        """By the keys that `with_values` takes."""
        return dotted(self.options) | {f"{PERSON}.{key}": value for key, value in self.person.items()}

    def swept(self) -> list[Self]:
        """An entry for each combination of the swept options."""
        entries = []
        for values in product(*self.sweep.values()):
            chosen = dict(zip(self.sweep, values, strict=True))
            shown = {**({} if self.name else self._values()), **dotted(chosen)}
            shown |= {key: without_folders(value) for key, value in shown.items() if isinstance(value, str)}
            name = ", ".join([self.name or self.task, *(f"{key} {value}" for key, value in shown.items())])
            entries.append(self.with_values(chosen).model_copy(update={"name": name, "sweep": {}}))
        return entries

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(partners_in(self.crossplay)) > MOST_IN_CROSSPLAY:
            raise InputError(f"crossplay takes at most {MOST_IN_CROSSPLAY} partners, counting each seed. Split it.")
        if both := self.sweep.keys() & (self.options | self._values()).keys():
            raise InputError(f"{min(both)} is in both options and sweep. Keep one.")
        if both := self.sweep.keys() & {key.partition(".")[0] for key in self.sweep if "." in key}:
            raise InputError(f"{min(both)} is swept both as a whole and by role. Keep one.")
        if math.prod(map(len, self.sweep.values())) > MOST_SETTINGS:
            raise InputError(f"A sweep may have at most {MOST_SETTINGS:,} combinations. Split the study.")
        if self.sweep and (self.published or self.leaders or self.real):
            raise InputError("leaders, published and real describe one game. Give them in an entry without a sweep.")
        return self


class Study(Settings):
    title: str = "Study"
    description: str = ""
    source: str = ""  # of the published figures
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)
    participants: Participants = 16
    episodes: Episodes = 4
    ai_runs: Participants | None = None  # of each AI-alone arm; by default, as many as make its mean precise
    tasks: tuple[TaskEntry, ...] = ()
    arms: tuple[Arm, ...] = ()
    include: tuple[str, ...] = ()  # shipped studies, whose games follow this one's
    figures: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)  # names in the entry points `hcai.figures`
    total: bool = Field(default=False, exclude_if=operator.not_)  # whether the leaderboard adds up each AI's means
    controls: bool = Field(default=True, exclude=True)  # whether teams also play with idle and random as the person
    scores_csv: bool = Field(default=True, exclude=True)  # whether to write the episodes as CSV, besides Parquet
    session: Protocol | None = None
    recruitment: Recruitment = Field(default_factory=Recruitment, exclude=True)  # its codes must reach no record

    @field_validator("figures")
    @classmethod
    def _check_figures(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in figure_entries():
                raise unknown("figure", name, figure_entries())
        return names

    def episode_count(self) -> int:
        """In all the arms that are listed and played."""
        count = 0
        for entry in self.tasks:
            participants = entry.participants or self.participants
            rows = len(partners_in(entry.crossplay)) ** 2 * participants
            for arm in (arm for arm in entry.arms or self.arms if arm.team):
                seatings = len(arm.lineups) * (2 if arm.both_seats else 1)
                rows += ((arm.role in WITHOUT_PEOPLE and self.ai_runs) or participants) * seatings
            count += rows * (entry.episodes or self.episodes) * math.prod(map(len, entry.sweep.values()))
        return count

    def redact(self, text: str) -> str:
        """This study as TOML or JSON, without exit codes, and with each path that leaves its folder cut to its end."""
        arms = [*self.arms, *(arm for entry in self.tasks for arm in entry.arms)]
        values = [value for arm in arms for value in (*partners_in(arm.team), *arm.records, *arm.options.values())]
        for entry in self.tasks:
            values += chain(partners_in(entry.crossplay), entry.options.values(), *entry.sweep.values())
            values += [*entry.person.values(), *([entry.real.data] if entry.real else [])]
        for path in sorted(filter(_LEAVES_FOLDER.search, map(str, values)), key=len, reverse=True):
            for spelling in (json.dumps(path, ensure_ascii=False)[1:-1], path):
                text = text.replace(spelling, without_folders(path))
        return self.recruitment.redact(text)


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def find_study(name_or_path: str | Path) -> Path:
    path = Path(name_or_path)
    if name_or_path in shipped_studies():
        return SHIPPED / f"{name_or_path}.toml"
    if name_or_path == path.stem and not path.is_file():
        raise InputError(f"{unknown('study', name_or_path, shipped_studies())} Or give a .toml file's path.")
    return path


def parse_study(text: str) -> Study:
    try:
        study = Study.parse(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.") from None
    tasks = (*study.tasks, *(entry for name in study.include for entry in _games_of(name)))
    return study.model_copy(update={"tasks": tasks, "include": ()}) if study.include else study


def _games_of(name: str) -> Iterator[TaskEntry]:
    """Of a shipped study, each with its own arms and size."""
    if name not in shipped_studies():
        raise unknown("study to include", name, shipped_studies())
    study = parse_study(find_study(name).read_text(encoding="utf-8"))
    for entry in study.tasks:
        inherited = {key: dict(entry)[key] or dict(study)[key] for key in ("arms", "participants", "episodes")}
        yield entry.model_copy(update=inherited)
