"""An arm whose scores come from records."""

from collections import deque
from contextlib import suppress
from functools import cache
from typing import Any

import pandas as pd

from hcai_bench.stats.seeds import SEED_COLUMN
from hcai_bench.study.file import Arm, Role, partners_in
from hcai_bench.study.planning.plan import PlannedArm, people_in
from hcai_bench.study.planning.seed_lists import recorded_seeds
from hcai_bench.study.roles import RoleOptions, differences, people_first, unequal_seats
from hcai_envs import InputError, Options
from hcai_envs.errors import unknown
from hcai_envs.objectives import of_people
from hcai_envs.records import Episode, Start, replay_together
from hcai_envs.registry import find_task

LENGTH_TOLERANCE = 0.1  # play speeds up or tires, so even a score per round depends on the length


def role_of(episode: Episode) -> Role:
    is_ai = {holder.kind == "ai" for holder in episode.start.holders}
    return "team" if len(is_ai) == 2 else "ai" if True in is_ai else "human"


def ais_in(episode: Episode) -> tuple[str, ...]:
    return tuple(sorted({holder.name for holder in episode.start.holders if holder.kind == "ai"}))


def changed_options(start: Start) -> dict[str, Any]:
    """What was left at its default stays unset, since AI alone may have other defaults."""
    changed = find_task(start.task).options_type.parse(start.options).model_dump(exclude_defaults=True)
    return {key: value for key, value in start.options.items() if key in changed}


def options_of(episode: Episode) -> Options:
    return find_task(episode.start.task).options_type.parse(episode.start.options)


def select_episodes(episodes: list[Episode], game: RoleOptions, arm: Arm) -> tuple[list[Episode], Options]:
    """The finished episodes of this game and of the arm's role, and beside its AI. Also the first one's options."""

    @cache
    def seated(people: tuple[int, ...], seats: int) -> Options:
        options = game.seated(people, seats)
        return options if people else options.for_ai_alone()

    def wanted(episode: Episode) -> Options:
        return seated(people_in(episode), len(episode.start.holders))

    def mismatch(episode: Episode) -> list[str]:
        played = options_of(episode)
        with suppress(InputError):
            return differences(wanted(episode), played)
        return ["seats"]  # the game has no such number of them

    candidates = [e for e in episodes if e.score is not None and role_of(e) == arm.role]
    mismatches = list(map(mismatch, candidates))
    chosen = [episode for episode, keys in zip(candidates, mismatches, strict=True) if not keys]
    if not chosen:
        nearest: list[str] = min(mismatches, key=len, default=[])
        hint = f" The nearest differs in {', '.join(nearest)}." if nearest else ""
        raise InputError(f"The records hold no finished {arm.role} episode of this game.{hint}")
    partners = {" + ".join(ais_in(episode)): None for episode in chosen}
    if arm.ai is None and len(partners) > 1:
        raise InputError(f"The records have games with {', '.join(partners)}. Set ai to one, or to a list of seeds.")
    wanted_ais = list(partners) if arm.ai is None else partners_in([arm.ai])
    for name in wanted_ais:
        if name not in partners:
            raise unknown("recorded ai", name, partners)
    chosen = [episode for episode in chosen if " + ".join(ais_in(episode)) in wanted_ais]
    orders = {people_in(episode): wanted(episode) for episode in chosen}
    first, *others = (people_first(options, people) for people, options in orders.items())
    if any(differences(first, other) for other in others):
        name = unequal_seats(first)[0]
        raise InputError(
            f"The records have people in either seat, so a list for {name} mixes two games. Give it by role."
        )
    return chosen, wanted(chosen[0])


def recorded_arm(name: str, episodes: list[Episode], options: Options, per_rounds: int | None) -> PlannedArm:
    """From finished episodes of one role, which a reader has checked."""
    for episode in episodes:
        _check_length(episode, options, per_rounds)
    kinds = {holder.kind for episode in episodes for holder in episode.start.holders} - {"ai"}
    if len(kinds) > 1:
        raise InputError(f"The records mix {' and '.join(sorted(kinds))} people. Keep one kind in an arm.")
    units = [episode.unit or f"run {number}" for number, episode in enumerate(episodes)]
    if len(set(units)) < 2:
        raise InputError(f"The records hold only {units[0]}, and an interval needs two. Add more people.")
    scores, objectives = _replayed(episodes)
    scores["unit"] = units
    scores["episode"] = scores.groupby("unit").cumcount()
    if any(seeds := recorded_seeds(episodes)):
        scores[SEED_COLUMN] = seeds
    role, kind, seats = role_of(episodes[0]), min(kinds, default="none"), len(episodes[0].start.holders)
    return PlannedArm(
        name, role, kind, seats, options, recorded=scores, objectives=objectives, episodes=tuple(episodes)
    )


def _replayed(episodes: list[Episode]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Scores, measures and objectives, from playing the actions again. And the names of those objectives."""
    tables, names = [], set[str]()
    for numbers, turns in replay_together(episodes):
        batch = next(turns)
        batch.count_objectives()
        deque(turns, maxlen=0)
        people = [people_in(episodes[number]) for number in numbers]
        columns = {"score": batch.ledger.score, "rounds": batch.ledger.round, **batch.measures()}
        for seats in set(people):
            objectives = {name: own for name, own in of_people(batch, seats).items() if name not in columns}
            tables.append(pd.DataFrame(columns | objectives, numbers)[[own == seats for own in people]])
            names |= objectives.keys()
    return pd.concat(tables).sort_index(), tuple(sorted(names))


def _check_length(episode: Episode, options: Options, per_rounds: int | None) -> None:
    horizon, recorded = options.rounds, options_of(episode).rounds
    if horizon and recorded and abs(recorded - horizon) > (LENGTH_TOLERANCE * horizon if per_rounds else 0):
        raise InputError(
            f"A recorded episode has {recorded} rounds and the horizon is {horizon}. "
            f"Set horizon to the recorded length; with per_rounds they may differ by {LENGTH_TOLERANCE:.0%}."
        )
