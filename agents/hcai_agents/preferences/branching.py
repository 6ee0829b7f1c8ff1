"""Making pairs of clips: two continuations from one state, beside the same simulated person."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hcai_agents.preferences.clips import Clip, watching_seat
from hcai_agents.preferences.comparisons import Pair
from hcai_agents.simple import random_moves
from hcai_envs import InputError, Options, Seat, Team, Turn
from hcai_envs.population import Population
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.registry import find_task
from hcai_envs.seeding import scramble

CLIP_TURNS = 40
MOST_PAIRS = 100_000
_TRIES = 8  # batches that are played before too few pairs that differ are given up on
_NEVER = 2**62


class _Played(NamedTuple):
    team: Team
    actions: np.ndarray  # (games, turns, seats)
    lengths: np.ndarray  # (games,) turns
    seen: np.ndarray  # (games,) a random projection of all that a rater is shown, which tells two plays apart


@dataclass(frozen=True)
class ClipMaker:
    """Where clips come from.

    Args:
        task: The task's name.
        options: The game's options.
        ais: Partners by name, of which one is drawn for each clip.
        people: Partners by name, of which one is drawn for the other seats of each pair.
        seats: The seats that the AI takes, in turn.
        turns: A clip's length. A shorter episode is one clip.
        epsilon: The share of the AI's actions in a clip that are random. An AI that never varies needs some.
    """

    task: str
    options: Options
    ais: Mapping[str, Any]
    people: Mapping[str, Any]
    seats: Sequence[int]
    turns: int = CLIP_TURNS
    epsilon: float = 0.0

    def pairs(self, count: int, seed: int) -> list[Pair]:
        """Pairs whose two clips look different to a rater. Nothing but chance decides which is first.

        Args:
            count: How many.
            seed: The same seed and count give the same pairs.
        """
        rng = np.random.default_rng(seed)
        found: list[Pair] = []
        for attempt in range(_TRIES):
            games = -(-(count - len(found)) * 2**attempt // len(self.seats))
            new = [pair for seat in self.seats for pair in self._branch(min(games, MOST_PAIRS), seat, rng)]
            found += [new[place] for place in rng.permutation(len(new))]
            if len(found) >= count:
                return found[:count]
        raise InputError(
            "The two clips of a pair are nearly always alike, so there is nothing to compare. "
            "Name several AIs to play them, or have some of their actions be random."
        )

    def _branch(self, games: int, seat: int, rng: np.random.Generator) -> list[Pair]:
        """A first game finds the state to branch from. Two more repeat it up to there, with the same random numbers."""
        seed, unbranched = int(rng.integers(2**63)), np.zeros(games, int)
        _, trunk, lengths, _ = self._play(seed, _Branch(self, 0, np.zeros((games, 0), int), unbranched), seat)
        first_turns = rng.integers(np.maximum(lengths - self.turns, 0) + 1)
        plays = [self._play(seed, _Branch(self, side, trunk[:, :, seat], first_turns), seat) for side in (1, 2)]
        rows = np.flatnonzero(~np.isclose(plays[0].seen, plays[1].seen, rtol=1e-12)).tolist()
        one, other = ([self._clip(play, row, int(first_turns[row]), seat) for row in rows] for play in plays)
        return list(zip(one, other, strict=True))

    def _clip(self, play: _Played, row: int, first_turn: int, seat: int) -> Clip:
        start = Start.of(play.team.batch, self._holders(play.team, seat, row), row)
        return Clip(Episode(start, play.actions[row, : play.lengths[row]]), first_turn, seat)

    def _play(self, seed: int, ai: "_Branch", seat: int) -> _Played:
        batch = find_task(self.task).create(self.options, len(ai.first_turns), seed)
        people = [Population(self.task, _copies(self.people)) for _ in range(batch.seats - 1)]
        team = Team(batch, [*people[:seat], ai, *people[seat:]])
        team.reset()
        actions, lengths, seen = [], np.zeros(batch.games, int), np.zeros(batch.games)
        watching, weights = watching_seat(seat, batch.seats), np.random.default_rng(0)
        while (playing := ~batch.finished & (lengths < ai.last_turns)).any():
            team.play_turn(mask=playing)
            actions.append(batch.ledger.actions.astype(np.int32))
            observed = batch.view(batch.observation, watching).reshape(batch.games, -1)
            shown = np.column_stack([observed, batch.ledger.score])
            seen += np.where(playing, shown @ weights.random(shown.shape[1]), 0)
            lengths += playing
            ai.turn += 1
        return _Played(team, np.stack(actions, axis=1), lengths, seen)

    def _holders(self, team: Team, ai_seat: int, row: int) -> list[Holder]:
        holders = []
        for seat, population in team.partners.items():
            assert isinstance(population, Population)
            drawn, names = population.drawn[row], list(self.ais if seat == ai_seat else self.people)
            simulated = seat != ai_seat and population.members[drawn].simulates_person
            holders.append(Holder(kind="simulated" if simulated else "ai", name=names[drawn]))
        return holders


def _copies(partners: Mapping[str, Any]) -> list[Any]:
    return [copy.deepcopy(partner) for partner in partners.values()]


class _Branch(Population):
    """An AI that follows the game while its first actions are chosen for it. Side 0 plays the trunk, to its end."""

    def __init__(self, maker: ClipMaker, side: int, shared: np.ndarray, first_turns: np.ndarray) -> None:
        super().__init__(maker.task, _copies(maker.ais))
        self.side, self.shared, self.first_turns, self.turn = side, shared, first_turns, 0
        self.last_turns = first_turns + (maker.turns if side else _NEVER)
        self.epsilon = maker.epsilon if side else 0.0

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._permitted = np.array([~np.isin(seat.action_names, one.forbidden_actions) for one in self.members])

    def begin_episode(self, rows: np.ndarray) -> None:
        self.seat.streams[:] = scramble(self.seat.streams + np.uint64(self.side))
        super().begin_episode(rows)

    def act(self, turn: Turn) -> np.ndarray:
        actions = super().act(turn)
        if self.epsilon:
            allowed = self._permitted[self.drawn] & (True if turn.mask is None else turn.mask)
            at_random, moves = random_moves(self.seat, turn._replace(mask=allowed), self.epsilon)
            actions = np.where(at_random & allowed.any(axis=1), moves, actions)
        before_clip = self.turn < self.first_turns
        return np.where(before_clip, self.shared[:, self.turn], actions) if before_clip.any() else actions
