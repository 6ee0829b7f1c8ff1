"""The study that records of `hcai play` imply: each AI that was met plays alone, as people did."""

import json
from collections import defaultdict
from dataclasses import replace
from statistics import mode
from typing import Any

from hcai_bench.study.file import Arm, Study, TaskEntry
from hcai_bench.study.planning.plan import people_in
from hcai_bench.study.planning.recorded_arms import ais_in, changed_options, options_of
from hcai_bench.study.roles import seat_values, unequal_seats
from hcai_envs import InputError
from hcai_envs.records import Episode, Label
from hcai_envs.registry import find_task
from hcai_envs.user_code import code_file

PEOPLE_ALONE = "people"


def infer_study(episodes: list[Episode]) -> tuple[Study, list[Episode]]:
    """The study, and the episodes with people in them, labelled with their places in it."""
    games = defaultdict(list)
    for episode in episodes:
        if episode.unit:
            games[_game_of(episode)].append(episode)
    if not games:
        raise InputError("The records hold no finished episode with a person in it.")
    tasks, labelled = [], []
    groups = [group for played in games.values() for group in _by_ai_values(played)]
    for number, played in enumerate(groups, 1):
        name = played[0].start.task + (f" {number}" if len(groups) > 1 else "")
        tasks.append(_entry(name, played))
        for episode in played:
            label = Label(setting=name, arm=_arm_of(episode), block=0)
            labelled.append(replace(episode, start=episode.start.model_copy(update={"label": label})))
    return Study(title="Recorded play", tasks=tuple(tasks), participants=32, episodes=10), labelled


def _game_of(episode: Episode) -> str:
    """The same however many played it, in whichever seat the person sat, and whatever values the AI had."""
    people = options_of(episode).reseated(people_in(episode))
    for name in unequal_seats(people):
        raise InputError(
            f"Two people in one game differ in {name}, and people alone must both have the person's values. "
            "Leave that record out, or name it in a study's arm that has those options."
        )
    given = episode.start.options | {name: getattr(people, name) for name in people.per_seat}
    return json.dumps([episode.start.task, people.parse(people.with_one_seat(given)).game()])


def _by_ai_values(episodes: list[Episode]) -> list[list[Episode]]:
    """AIs with other values play another game. People alone are a baseline in each."""
    values = [repr(_values_of_ais(episode)) if ais_in(episode) else None for episode in episodes]
    kinds = dict.fromkeys(filter(None, values))
    groups = [[one for one, own in zip(episodes, values, strict=True) if own in (None, kind)] for kind in kinds]
    return groups or [episodes]


def _values_of_ais(episode: Episode) -> list[dict[str, Any]]:
    """Each distinct set of values once."""
    options, people = options_of(episode), people_in(episode)
    found = (seat_values(options, seat) for seat in range(len(episode.start.holders)) if seat not in people)
    return [values for _, values in sorted({repr(values): values for values in found}.items())]


def _by_role(episodes: list[Episode]) -> dict[str, Any]:
    """The options in which a team's seats differ."""
    for team in filter(ais_in, episodes):
        options, ai = options_of(team), _values_of_ais(team)[0]
        person = seat_values(options, people_in(team)[0])
        return {name: {"person": person[name], "ai": ai[name]} for name in unequal_seats(options)}
    return {}


def _arm_of(episode: Episode) -> str:
    return " + ".join([PEOPLE_ALONE, *ais_in(episode)])


def _entry(name: str, episodes: list[Episode]) -> TaskEntry:
    arms = {_arm_of(episode): episode.start for episode in episodes}
    first = episodes[0].start
    if any(find_task(first.task).options_type.parse(start.options).why_no_rho() for start in arms.values()):
        return TaskEntry(task=first.task, name=name, options=changed_options(first))
    if PEOPLE_ALONE not in arms and len(find_task(first.task).options_type.parse(first.options).held_baselines()) == 2:
        return TaskEntry(task=first.task, name=name, options=changed_options(first) | _by_role(episodes))
    if PEOPLE_ALONE not in arms or len(arms) < 2:
        raise InputError(f"rho needs records of people alone and of people with an AI; {name} has only {list(arms)}.")
    alone = arms[PEOPLE_ALONE]
    options = changed_options(alone) | _by_role(episodes)
    options_type = find_task(alone.task).options_type
    horizons = [rounds for episode in episodes if (rounds := options_type.parse(episode.start.options).rounds)]
    partners = sorted({partner for episode in episodes for partner in ais_in(episode)})
    for partner in filter(code_file, partners):
        raise InputError(f"People played with {partner}, and a record runs no code. Name both in a study's arms.")
    return TaskEntry(
        task=alone.task,
        name=name,
        options=options_type.with_rounds(options, mode(horizons)) if horizons else options,
        arms=tuple(Arm(role="ai", team=(partner,) * len(alone.holders)) for partner in partners),
        per_rounds=mode(horizons) if len(set(horizons)) > 1 else None,
    )
