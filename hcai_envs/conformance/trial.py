"""What contracts are checked with: a few games, played again and again."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.partner import Partner
from hcai_envs.registry import find_task
from hcai_envs.team import Team

GAMES = 6
SEED = 3
MOST_TURNS = 10_000  # in an episode, unless its horizon allows more
MOST_TURNS_A_ROUND = 10


class ConformanceError(InputError):
    """A task or a partner breaks a contract."""


@dataclass(frozen=True)
class Trial:
    task: str
    options: dict[str, Any]
    partners: tuple[Any, ...] = ()

    def batch(self, games: int = GAMES, seed: int = SEED, first_row: int = 0) -> Batch:
        task = find_task(self.task)
        return task.create(task.options_type.parse(self.options), games, seed, first_row)

    def team(self, games: int = GAMES, seed: int = SEED, first_row: int = 0) -> Team:
        fresh = [copy.deepcopy(given) if isinstance(given, Partner) else given for given in self.partners]
        return Team(self.batch(games, seed, first_row), fresh)

    def states(self, views: Iterable[str] = ()) -> Iterator[Batch]:
        """One episode: the batch after its reset, and after each turn."""
        team = self.team()
        for view in views:
            team.batch.prepare(view)
        team.reset()
        yield team.batch
        for _ in turns(team.batch):
            team.play_turn()
            yield team.batch


class Contract(NamedTuple):
    name: str
    check: Callable[[Trial], None]  # raises if it is broken
    fix: str


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise ConformanceError(otherwise)


def turns(batch: Batch, rows: np.ndarray | slice = slice(None)) -> Iterator[int]:
    """Counts turns while any of these rows has a seat to act."""
    most = max(MOST_TURNS, MOST_TURNS_A_ROUND * (batch.options.rounds or 0))
    for turn in range(most + 1):
        if not batch.ledger.to_act[rows].any():
            return
        yield turn
    raise ConformanceError(f"An episode was still going after {most:,} turns.")


def snapshot(batch: Batch) -> np.ndarray:
    """(games, bytes): all that shows of each game between turns."""
    ledger = batch.ledger
    parts = batch.observe(), ledger.to_act, ledger.score, ledger.round, ledger.terminated, ledger.truncated
    return np.hstack([part.reshape(batch.games, -1).view(np.uint8) for part in parts])
