"""From a study file to its plan. Every mistake is found here, before any game is played."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product, repeat
from pathlib import Path
from typing import Any

from hcai_bench.names import told_apart, without_folders
from hcai_bench.study.file import (
    LARGEST_FILE,
    MOST_SETTINGS,
    PERSON,
    WITHOUT_PEOPLE,
    Arm,
    Study,
    TaskEntry,
    find_study,
    parse_study,
    partners_in,
)
from hcai_bench.study.matches import STUDY_BYTES, Match, require_room
from hcai_bench.study.participants.reader import RecordReader
from hcai_bench.study.planning.able_people import people_checks
from hcai_bench.study.planning.baselines import with_held_baselines, with_own_ais
from hcai_bench.study.planning.changed_partners import changed_partners
from hcai_bench.study.planning.familiar import familiar_people
from hcai_bench.study.planning.overrides import as_assignments, with_options
from hcai_bench.study.planning.pictures import read_pictures
from hcai_bench.study.planning.plan import (
    AI,
    PEOPLE,
    Plan,
    PlannedArm,
    Scale,
    Seating,
    Setting,
    check_roles,
    pairing,
    seed_for,
)
from hcai_bench.study.planning.protocol_checks import check_protocol
from hcai_bench.study.planning.real_teams import real_result
from hcai_bench.study.planning.recorded_arms import recorded_arm, select_episodes
from hcai_bench.study.planning.seed_lists import require_distinct_networks, seed_names
from hcai_bench.study.planning.weak_baselines import weak_baselines
from hcai_bench.study.roles import RoleOptions, changed
from hcai_bench.study.saved_people import with_fits_located
from hcai_envs import Batch, InputError, Options
from hcai_envs.errors import unknown
from hcai_envs.files import read_text
from hcai_envs.registry import find_task, is_path, make_partner, partner_entries
from hcai_envs.user_code import code_file
from hcai_envs.validation import error_context


def plan_study(
    name_or_path: str | Path,
    live: bool = False,
    allow_code: bool = False,
    options: Mapping[str, Any] | None = None,
    check_people: bool = True,
) -> Plan:
    """With `live`, people will take the people's seats. Otherwise simulated people do. `options` go to every game.

    Without `check_people`, the workers will check that simulated people can play their games.
    """
    path = find_study(name_or_path)
    with error_context(name_or_path):
        text = read_text(path, LARGEST_FILE)
        study = with_options(parse_study(text), options or {})
        plan = Planner(study, path.parent, live, allow_code).plan(path.stem, text)
        if not plan.settings:
            raise InputError('The study has no game. Add a [[tasks]] table, with task = "kitchen" for example.')
        for setting in plan.settings:
            if not setting.arms or {arm.role for arm in setting.arms} - {"pair", "ai"}:
                check_roles(setting)
        if study.total and not any(setting.is_on_leaderboard for setting in plan.settings):
            raise InputError("total adds up the games that have only AI arms, and this study has none. Remove it.")
        for check in people_checks(plan.settings) if check_people else ():
            check.play()
        if live and study.session:
            with error_context("session"):
                check_protocol(study.session, plan.settings)
                plan = replace(plan, pictures=read_pictures(study.session, path.parent))
    return replace(plan, overrides=as_assignments(options or {}), people_checked=check_people)


class Planner:
    def __init__(self, study: Study, folder: Path, live: bool = False, allow_code: bool = False) -> None:
        self.study, self.folder, self.live, self.allow_code = study, folder, live, allow_code
        states_exclusions = not live and study.session and "exclude" in study.session.model_fields_set
        self.reader = RecordReader(folder, study.session if states_exclusions else None)
        self.caveats: dict[str, None] = {}

    def plan(self, name: str, text: str) -> Plan:
        require_room(self.study.episode_count(), STUDY_BYTES)
        settings: list[Setting] = []
        for index, entry in enumerate(self.study.tasks):
            with error_context(f"tasks[{index}]"):
                if self.live and self.study.session and any(key.startswith(f"{PERSON}.") for key in entry.sweep):
                    raise InputError("It sweeps a setting of the simulated person, which participants lack. Remove it.")
                self._options(entry.swept()[0], {}).require_a_difference(entry.sweep)
                games = zip(entry.swept(), _places_in(entry), strict=False)
                settings += (replace(self._setting(one), sweep=place) for one, place in games)
            if len(settings) > MOST_SETTINGS:
                raise InputError(f"A study may have at most {MOST_SETTINGS:,} games. Split it.")
        _refuse_repeats("tasks", [setting.name for setting in settings])
        # A partner that wraps another repeats its check, and adds to it.
        distinct = (one for one in self.caveats if not any(other.startswith(f"{one} ") for other in self.caveats))
        changed = () if self.live else changed_partners(settings)
        caveats = *changed, *distinct, *self.reader.remarks()
        return Plan(name, self.study.redact(text), self.study, tuple(settings), caveats, sources=self.reader.sources())

    def _setting(self, entry: TaskEntry) -> Setting:
        task, game = find_task(entry.task), self._options(entry, {})
        game.require_no_lists()
        seats = [*entry.crossplay, *(seat for arm in entry.arms or self.study.arms for seat in arm.team)]
        if entry.person and PERSON not in partners_in(seats):
            raise InputError(f'person has settings for the partner "{PERSON}", which no team names. Name it in one.')
        options, arms = game.person, []
        for arm in entry.arms or self.study.arms:
            with error_context(f"arm {arm.label!r}"):
                arms.append(self._arm(entry, arm))
        partners = _crossplay_partners(entry)
        with error_context("crossplay"):
            for first, second in product(partners, repeat=2):
                arms.append(self._pair(entry, pairing(first, second), (partners[first], partners[second])))
            pairs = {arm.name: arm.seatings for arm in arms}
            for seeds in _crossplay_seeds(entry, partners):
                require_distinct_networks([pairs[pairing(name, name)][0].match for name in seeds], listed=[0])
        _refuse_repeats("arms", names := [arm.name for arm in arms])
        for name in entry.published:
            if name not in names:
                raise unknown("arm in published", name, names)
        own_scale = _own_scale(task, options, entry.per_rounds)
        setting = Setting(
            name=entry.name or entry.task,
            scale=_chosen_scale(entry, own_scale),
            own_scale=own_scale,
            arms=tuple(arms),
            task=task,
            options=options,
            per_rounds=entry.per_rounds,
            participants=entry.participants or self.study.participants,
            episodes=entry.episodes or self.study.episodes,
            ai_runs=self.study.ai_runs,
            crossplay=tuple(partners),
            crossplay_seeds=_crossplay_seeds(entry, partners),
            published=entry.published,
            leaders=entry.leaders,
            real=entry.real and real_result(entry.real, entry.task, self.folder),
        )
        if entry.real and len(setting.arms_with("team")) != 1:
            raise InputError("real is set beside one team. Give it in an entry that has exactly one.")
        setting, missing = with_own_ais(with_held_baselines(setting), self.study)
        self.caveats |= dict.fromkeys([*familiar_people(setting), *weak_baselines(setting)])
        for name in missing:
            self.caveats[f"The recorded AI {name} is not at hand, so it is no baseline. Name it in an AI arm."] = None
        return setting

    def _pair(self, entry: TaskEntry, name: str, team: tuple[str, str]) -> PlannedArm:
        people = sum(self._stands_for_person(entry, partner) for partner in team)
        arm = Arm(role=("ai", "team", "human")[people], name=name, team=team)
        return replace(self._arm(entry, arm), role="pair")

    def _stands_for_person(self, entry: TaskEntry, name: str) -> bool:
        return name == PERSON or make_partner(entry.task, self._partner(entry, name)).simulates_person

    def _options(self, entry: TaskEntry, overrides: dict[str, Any]) -> RoleOptions:
        given = {key: self._located(value) for key, value in changed(entry.options, overrides).items()}
        return RoleOptions(find_task(entry.task).options_type, given)

    def _located(self, value: Any) -> Any:
        """A file that a study names is looked for beside the study."""
        is_file = isinstance(value, str) and Path(value).suffix and os.path.isfile(self.folder / value)  # noqa: PTH113
        return str((self.folder / value).resolve()) if is_file else value

    def _arm(self, entry: TaskEntry, arm: Arm) -> PlannedArm:
        game = self._options(_without_limits(entry) if arm.role == "ceiling" else entry, arm.options)
        if arm.records:
            episodes, options = select_episodes(self.reader.episodes(arm.records, entry.task), game, arm)
            return recorded_arm(arm.label, episodes, options, entry.per_rounds)
        seatings = self._seatings(entry, arm, game)
        options = seatings[0].match.options
        if len(arm.team) == 1 and options.solo(0) and find_task(entry.task).create(options, 1).seats > 1:
            raise InputError("To play alone, give this arm options = { seats = 1 }.")
        teams = [seating.match.team(range(1)) for seating in seatings]  # a partner may refuse the game here
        stand_ins = [] if self.live else zip(teams, seatings, strict=True)
        checks = tuple(dict.fromkeys(team.check_of(seat) for team, seating in stand_ins for seat in seating.people))
        self.caveats |= dict.fromkeys([*checks, *(caveat for team in teams for caveat in team.caveats)])
        kind = "none" if arm.role in WITHOUT_PEOPLE else "live" if self.live else "simulated"
        return PlannedArm(
            arm.label,
            arm.role,
            kind,
            len(arm.team),
            options,
            tuple(seatings),
            checks=checks,
            controls=self.study.controls,
        )

    def _seatings(self, entry: TaskEntry, arm: Arm, game: RoleOptions) -> list[Seating]:
        """One for each training seed, and then the same in reverse order if the arm plays both."""
        lineups = [tuple(self._partner(entry, name) for name in lineup) for lineup in arm.lineups]
        simulated = {tuple(self._stands_for_person(entry, name) for name in lineup) for lineup in arm.lineups}
        if len(simulated) > 1:
            raise InputError("A list of seeds mixes simulated people and AIs. List the trainings of one method.")
        people = tuple(sorted(_people_in(arm, list(simulated.pop()))))
        options = game.seated(people, len(arm.team))
        options = options if people else options.for_ai_alone()
        if self.live:
            lineups = [tuple("idle" if seat in people else name for seat, name in enumerate(one)) for one in lineups]
        listed = [
            seat for seat, one in enumerate(arm.team) if not (isinstance(one, str) or (self.live and seat in people))
        ]
        episodes, seatings = entry.episodes or self.study.episodes, []
        for place, name in enumerate(seed_names(lineups, listed, recorded=self.live and bool(people))):
            seed = seed_for(PEOPLE, self.study) if people else seed_for(AI, self.study, place)
            seatings.append(Seating(Match(entry.task, options, lineups[place], seed, episodes), people, name))
        require_distinct_networks([seating.match for seating in seatings], listed)
        return seatings + [seating.reversed() for seating in seatings if arm.both_seats]

    def _partner(self, entry: TaskEntry, name: str) -> str:
        task = entry.task
        if name == PERSON and self.live:
            return "idle"
        if name == PERSON:
            model = PERSON if PERSON in partner_entries(task) else "proxy"
            name = ":".join([model, *(f"{key}={value}" for key, value in entry.person.items())])
        if code_file(name) and not self.allow_code:
            raise InputError(f"It would run the code in {code_file(name)}. If you trust that file, add --allow-code.")
        if is_path(task, name, self.folder):
            return str((self.folder / name).resolve())
        return with_fits_located(task, name, self.folder)


def _places_in(entry: TaskEntry) -> Iterable[tuple[str, str, float] | None]:
    """Of each of its games, if it sweeps one number over enough values for a curve."""
    for option, values in entry.sweep.items():
        if len(entry.sweep) == 1 and len(values) > 2 and all(type(value) in (int, float) for value in values):
            return [(entry.name or entry.task, option, value) for value in values]
    return repeat(None)


def _without_limits(entry: TaskEntry) -> TaskEntry:
    """A seat's dial that is off hides nothing and forbids nothing."""
    per_seat = find_task(entry.task).options_type.per_seat
    kept = {name: value for name, value in changed({}, entry.options).items() if name not in per_seat}
    return entry.model_copy(update={"options": kept})


def _own_scale(task: type[Batch], options: Options, per_rounds: int | None) -> Scale:
    zero = task.create(options, 1).zero_score()
    if not per_rounds:
        return Scale(task.scale, zero)
    if not (horizon := options.rounds):
        raise InputError(f"per_rounds is for a task with a horizon, and {task.name} has none. Remove it.")
    return Scale(f"{task.scale} per {per_rounds} steps", zero * (per_rounds / horizon))


def _chosen_scale(entry: TaskEntry, own: Scale) -> Scale:
    if entry.scale is None and entry.zero is None:
        return own
    name = (entry.scale or "score") + (f" per {entry.per_rounds} steps" if entry.per_rounds else "")
    return Scale(name, entry.zero or 0.0, higher_is_better=entry.scale != "loss", negated=entry.scale == "loss")


def _crossplay_partners(entry: TaskEntry) -> dict[str, str]:
    """By the name that results show. Two paths with one ending are told apart by their places in the list."""
    partners = partners_in(entry.crossplay)
    _refuse_repeats("partners in crossplay", partners)
    return dict(zip(told_apart([without_folders(partner) for partner in partners]), partners, strict=True))


def _crossplay_seeds(entry: TaskEntry, partners: dict[str, str]) -> tuple[tuple[str, ...], ...]:
    lists = (seeds for seeds in entry.crossplay if not isinstance(seeds, str))
    return tuple(tuple(name for name, partner in partners.items() if partner in seeds) for seeds in lists)


def _people_in(arm: Arm, simulated: list[bool]) -> set[int]:
    """The positions in the team that stand for people."""
    people = {k for k, is_person in enumerate(simulated) if is_person or k == arm.person or arm.role == "human"}
    if arm.role in WITHOUT_PEOPLE and people:
        raise InputError(f"{arm.lineups[0][min(people)]} stands for a person, so this is not AI alone.")
    if arm.role == "team" and not 0 < len(people) < len(arm.team):
        raise InputError('A team needs a person and an AI. Name "person" once, or set person to a position in team.')
    return people


def _refuse_repeats(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what} are called {name!r}. Give each its own name.")
