"""Random streams, one for each (seed, row, episode, seat).

A stream is a single uint64 that SplitMix64 advances (Steele, Lea and Flood 2014). Each row draws from its own,
so a game does not depend on the rows beside it.
"""

import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError
from hcai_envs.validation import whole_number

Seed = int | Sequence[int | None] | None

RULES = -1  # in place of a seat: the task's own randomness
LARGEST_SEED = 2**64 - 1
LARGEST_ROW = 2**40
_ANOTHER_OBJECT = -1  # in place of a process id
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Seeds:
    """Which game each row of a batch is playing.

    A row that was never given a seed has a random one. A copy keeps that seed until its next episode and then draws
    its own, so that copies finish an episode alike and play different games afterwards.
    """

    def __init__(self, games: int, seed: Seed, first_row: int = 0) -> None:
        self.first_row = whole_number("first_row", first_row, 0, LARGEST_ROW)
        self.seed = np.full(games, secrets.randbits(63), np.uint64)  # (games,)
        self.row = self.first_row + np.arange(games)  # (games,)
        self.episode = np.full(games, -1)  # (games,) -1 before a participant's first
        self._first_seed = self.seed.copy()  # (games,) of the participant's first episode
        self._seeded = np.zeros(games, bool)
        self._drawn_by = np.full(games, os.getpid())  # (games,) a fork copies without telling us
        self.reseed(seed, np.ones(games, bool))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._drawn_by = np.full_like(self._drawn_by, _ANOTHER_OBJECT)

    def inherited(self) -> np.ndarray:
        """(games,) bool: the rows whose random seed was drawn for the original of this copy."""
        return ~self._seeded & (self._drawn_by != os.getpid())

    def reseed(self, seed: Seed, rows: np.ndarray) -> None:
        """Before an episode. A seed begins new participants; a list makes each row the first row of its own seed."""
        if seed is not None:
            self._take(seed, rows)
        if not self._seeded.all() and (inherited := rows & self.inherited()).any():
            self.seed[inherited], self._drawn_by[inherited] = secrets.randbits(63), os.getpid()
            newcomers = inherited & (self.episode < 0)
            self._first_seed[newcomers] = self.seed[newcomers]

    def open_streams(self, streams: np.ndarray, rows: np.ndarray, seat: int) -> None:
        """Set the chosen rows of `streams` to the start of that seat's stream in the current episode."""
        _open_streams(self.seed, self.row, self.episode, seat, rows, streams)

    def game(self, row: int) -> tuple[int, int, int]:
        """The seed, row and episode that name the game in one row of the batch."""
        return int(self.seed[row]), int(self.row[row]), int(self.episode[row])

    def games(self) -> tuple[tuple[int, int, int], ...]:
        """The same, for every row."""
        return tuple(zip(self.seed.tolist(), self.row.tolist(), self.episode.tolist(), strict=True))

    def participants(self) -> np.ndarray:
        """A number for each row, consecutive from a start that the seed picks: it indexes a population."""
        return (scramble(self._first_seed + _GOLDEN) >> np.uint64(32)).astype(np.int64) + self.row

    def _take(self, seed: Seed, rows: np.ndarray) -> None:
        if isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim):
            given = list(seed)
            if len(given) != len(rows):
                raise InputError(f"Give one seed, or one for each of the {len(rows)} games; got {len(given)}.")
            rows = rows & [one is not None for one in given]
            self.seed[rows] = [whole_number("seed", given[row], 0, LARGEST_SEED) for row in rows.nonzero()[0]]
            self.row[rows] = 0
        else:
            self.seed[rows] = whole_number("seed", seed, 0, LARGEST_SEED)
            self.row[rows] = self.first_row + rows.nonzero()[0]
        self._first_seed[rows], self._seeded[rows], self.episode[rows] = self.seed[rows], True, -1


@inline
def scramble(bits: np.ndarray) -> np.ndarray:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def next_bits(streams: np.ndarray, row: int) -> np.ndarray:
    """64 random bits."""
    streams[row] += _GOLDEN
    return scramble(streams[row])


@inline
def as_uniform(bits: Any) -> float:
    """The number in [0, 1) that 64 random bits stand for."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def next_uniform(streams: np.ndarray, row: int) -> float:
    """A number in [0, 1)."""
    return as_uniform(next_bits(streams, row))


@inline
def next_below(streams: np.ndarray, row: int, count: int) -> int:
    """One of 0 .. count - 1."""
    return int(next_uniform(streams, row) * count)


@inline
def next_normal(streams: np.ndarray, row: int) -> float:
    """A standard normal number (Box and Muller 1958)."""
    radius = np.sqrt(-2.0 * np.log1p(-next_uniform(streams, row)))
    return radius * np.cos(2.0 * np.pi * next_uniform(streams, row))


def uniform(streams: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A number in [0, 1) for each chosen row, and 0 for the others, whose streams do not move.

    Args:
        streams: (games,) a seat's or a batch's random streams.
        rows: (games,) booleans: the games to which this applies.
    """
    if streams.shape != rows.shape:
        raise InputError(f"rows must have the streams' shape, {streams.shape}; got {rows.shape}.")
    draws = np.zeros(len(streams))
    _fill_uniform(streams, rows, draws)
    return draws


def draw(weights: np.ndarray, streams: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each chosen row of (games, choices) `weights`, a column, with a chance in proportion to its weight.

    Args:
        weights: (games, choices) numbers of 0 or more.
        streams: (games,) a seat's or a batch's random streams.
        rows: (games,) booleans: the games to which this applies.
    """
    if weights.ndim != 2 or len(weights) != len(streams) or not weights.shape[1]:
        raise InputError(f"weights must have shape ({len(streams)}, choices); got {weights.shape}.")
    chosen = np.empty(len(streams), np.int64)
    weights = np.require(weights, np.float32 if weights.dtype == np.float32 else float, ("C", "W"))
    _choose(weights, uniform(streams, rows), chosen)
    return chosen


@kernel
def _choose(weights: np.ndarray, draws: np.ndarray, chosen: np.ndarray) -> None:
    """The first column at which the running sum passes that share of the total, or 0 if none does."""
    choices = weights.shape[1]
    for row in range(len(weights)):
        total = running = weights[row, 0]
        for choice in range(1, choices):
            total += weights[row, choice]
        mark, passed = draws[row] * total, 0
        for choice in range(1, choices):
            passed += running <= mark
            running += weights[row, choice]
        chosen[row] = passed if total > mark else 0


@kernel
def _fill_uniform(streams: np.ndarray, rows: np.ndarray, draws: np.ndarray) -> None:
    for row in range(len(streams)):
        if rows[row]:
            draws[row] = next_uniform(streams, row)


@kernel
def _open_streams(
    seed: np.ndarray,
    number: np.ndarray,
    episode: np.ndarray,
    seat: int,
    rows: np.ndarray,
    streams: np.ndarray,
) -> None:
    for row in range(len(streams)):
        if rows[row]:
            bits = scramble(seed[row] + _GOLDEN)
            for part in (number[row], episode[row], seat):
                bits = scramble((bits ^ np.uint64(part)) + _GOLDEN)
            streams[row] = bits
