"""Playing one team for many episodes."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hcai_bench.names import told_apart
from hcai_bench.study.roles import RoleOptions
from hcai_envs import InputError, Options, Team
from hcai_envs.carried import carries_nothing, skip_to
from hcai_envs.errors import quote
from hcai_envs.objectives import of_people
from hcai_envs.registry import find_task, make_partner
from hcai_envs.seeding import Seeds
from hcai_envs.team import name_of
from hcai_envs.validation import whole_number

BATCH_SIZE = 1024
MOST_EPISODES = 100_000_000
MATCH_BYTES, STUDY_BYTES = 200, 350  # of memory for each episode, at the peak
ASSUMED_MEMORY = 32 * 2**30  # on Windows

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Match:
    """A team in a game. Each row is a participant, whose partners keep their memory over its episodes."""

    task: str
    options: Options
    partners: tuple[Any, ...]
    seed: int
    episodes: int = 1  # in each row
    people: tuple[int, ...] | None = None  # the seats whose objectives count; by default, those of simulated people

    @classmethod
    def of(cls, task: str, options: dict[str, Any], partners: Sequence[Any], seed: int) -> "Match":
        """Simulated people get the person's values. A team with none gets the task's defaults for AI alone."""
        game = RoleOptions(find_task(task).options_type, options)
        people = [seat for seat, partner in enumerate(partners) if make_partner(task, partner).simulates_person]
        parsed = game.seated(people, len(partners))
        return cls(task, parsed if people else parsed.for_ai_alone(), tuple(partners), seed)

    def team(self, rows: range) -> Team:
        return Team(find_task(self.task).create(self.options, len(rows), self.seed, rows.start), self.partners)

    def team_before(self, rows: ArrayLike, episodes: ArrayLike, carried: Arrays | None = None) -> Team:
        """A game for each of these episodes of these rows, which its next reset begins."""
        rows, episodes = np.broadcast_arrays(rows, episodes)
        seeds = Seeds(len(rows), self.seed, int(rows[0]))
        seeds.row[:] = rows
        team = Team(find_task(self.task)(self.options, seeds), self.partners)  # type: ignore[call-arg]
        skip_to(team, episodes, carried or {})
        return team

    @cached_property
    def has_separate_episodes(self) -> bool:
        """Whether each episode can be played without those before it."""
        return self.episodes == 1 or carries_nothing(self.team(range(1)))

    def play(self, rows: range) -> pd.DataFrame:
        """A line for each episode. `person_k` says which fitted person a simulated person in seat k copies."""
        team = self.team(rows)
        return pd.DataFrame(joined([next_lines(team, self.people) for _ in range(self.episodes)]), copy=False)

    def play_side_by_side(self, rows: range, episodes: range) -> pd.DataFrame:
        """Those lines of `play`, if it `has_separate_episodes`. Batches are full, however few the rows."""
        episode, row = np.repeat(episodes, len(rows)), np.tile(rows, len(episodes))
        games = (slice(part.start, part.stop) for part in batches(range(len(row))))
        teams = (self.team_before(row[own], episode[own]) for own in games)
        return pd.DataFrame(joined([next_lines(team, self.people) for team in teams]), copy=False)

    def play_all(self, rows: int) -> pd.DataFrame:
        require_room(rows * self.episodes, MATCH_BYTES)
        return pd.concat(map(self.play, batches(range(rows))), ignore_index=True)


def next_lines(team: Team, people: Sequence[int] | None = None) -> Arrays:
    """Play the next episode of every game, and describe it."""
    team.batch.count_objectives()
    score, batch = team.play_episode(), team.batch
    columns = {"row": batch.seeds.row, "episode": batch.seeds.episode, "score": score, "rounds": batch.ledger.round}
    columns |= of_people(batch, team.simulated_seats if people is None else people) | batch.measures()
    columns |= {f"person_{seat}": person for seat, person in team.people().items()}
    return {name: values.copy() for name, values in columns.items()}


def joined(lines: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([one[name] for one in lines]) for name in lines[0]}


def batches(rows: range) -> Iterator[range]:
    return (rows[first : first + BATCH_SIZE] for first in range(0, len(rows), BATCH_SIZE))


def require_room(episodes: int, bytes_each: int) -> None:
    """Refuse a table of scores that this machine's memory cannot hold."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else ASSUMED_MEMORY
    if episodes * bytes_each > memory:
        raise InputError(
            f"That is {episodes:,} episodes, and this machine's memory holds the scores of about "
            f"{memory // bytes_each:,}. Ask for fewer participants or episodes."
        )


def crossplay(
    task: str, partners: Sequence[Any] | Mapping[str, Any], episodes: int = 100, seed: int = 0, **options: Any
) -> pd.DataFrame:
    """Play every partner with every other, in both seat orders.

    Args:
        task: The task's name, such as `"kitchen"`.
        partners: A list of partners, or a mapping from the names to show to partners. In place of a partner, a list of
            its training seeds gives each a row and a column.
        episodes: How many episodes each pair plays.
        seed: The same seed gives the same games.
        **options: The task's options.

    Returns:
        The mean score of each partner in seat 0 (the rows) with each in seat 1 (the columns).
    """
    named = list(_named(partners))
    names, players = told_apart([name for name, _ in named]), [partner for _, partner in named]
    means = [[match(task, [a, b], episodes, seed, **options).score.mean() for b in players] for a in players]
    return pd.DataFrame(means, pd.Index(names, name="seat 0"), pd.Index(names, name="seat 1"))


def _named(partners: Sequence[Any] | Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """The seeds under a name are numbered from 0."""
    if isinstance(partners, str) or not isinstance(partners, Iterable):
        raise InputError(f"Give a list of partners, or a mapping from names to partners; got {quote(partners)}.")
    given = partners.items() if isinstance(partners, Mapping) else ((None, partner) for partner in partners)
    for name, partner in given:
        if not isinstance(partner, list | tuple):
            yield name_of(partner) if name is None else str(name), partner
        elif not partner:
            raise InputError("A list of seeds is empty. Put partners in it, or leave it out.")
        else:
            yield from ((name_of(one) if name is None else f"{name}[{k}]", one) for k, one in enumerate(partner))


def match(task: str, team: Sequence[Any], episodes: int = 100, seed: int = 0, **options: Any) -> pd.DataFrame:
    """Play one team for independent episodes, each with fresh partners.

    Args:
        task: The task's name, such as `"kitchen"`.
        team: A partner for each seat.
        episodes: How many episodes.
        seed: The same seed gives the same games.
        **options: The task's options. One that has a value for each seat may be given by role, as
            `{"person": A, "ai": B}`. Simulated people then get the person's.

    Returns:
        A row for each episode, with its `score`, its `rounds`, and the task's objectives and measures.
    """
    game = Match.of(task, options, team, seed)
    return game.play_all(whole_number("episodes", episodes, 1, MOST_EPISODES))
