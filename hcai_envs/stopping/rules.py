"""A round is one cat: the adviser speaks, if there is one, and then the decider passes or selects."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.ledger import Ledger, end_round
from hcai_envs.seeding import next_normal, next_uniform
from hcai_envs.stopping.codes import ADVISER, DECIDER, HEAVIEST, NO_ADVICE, SELECT

LARGEST_ERROR = 6.0  # standard deviations, so that observations have bounds


class State(NamedTuple):
    weight: np.ndarray  # (games, length)
    reading: np.ndarray  # (games, seats, length) the weight plus that seat's error
    advice: np.ndarray  # (games, length) the adviser's action, or NO_ADVICE
    position: np.ndarray  # (games,) the cat on show; in a finished game, the one selected

    @classmethod
    def empty(cls, games: int, seats: int, length: int) -> Self:
        shape = games, length
        return cls(
            np.zeros(shape), np.zeros((games, seats, length)), np.zeros(shape, np.int64), np.zeros(games, np.int64)
        )


@kernel
def draw_weights(state: State, plentiful: bool, streams: np.ndarray, rows: np.ndarray) -> None:
    for game in range(len(rows)):
        if rows[game]:
            for cat in range(state.weight.shape[1]):
                share = _second_of_five(streams, game) if plentiful else next_uniform(streams, game)
                state.weight[game, cat] = HEAVIEST * share


@kernel
def restart(state: State, ledger: Ledger, noise: tuple[float, float], streams: np.ndarray, rows: np.ndarray) -> None:
    games, seats, length = state.reading.shape
    for game in range(games):
        if not rows[game]:
            continue
        for cat in range(length):
            state.advice[game, cat] = NO_ADVICE
            for seat in range(seats):
                error = min(max(next_normal(streams, game), -LARGEST_ERROR), LARGEST_ERROR) if noise[seat] else 0.0
                state.reading[game, seat, cat] = state.weight[game, cat] + noise[seat] * error
        state.position[game] = 0
        _give_turn(ledger, game, seats - 1)


@kernel
def play(state: State, ledger: Ledger) -> None:
    games, seats, length = state.reading.shape
    for game in range(games):
        if not ledger.active[game]:
            continue
        cat = state.position[game]
        if not ledger.to_act[game, DECIDER]:
            state.advice[game, cat] = ledger.actions[game, ADVISER]
            _give_turn(ledger, game, DECIDER)
        elif ledger.actions[game, DECIDER] == SELECT or cat == length - 1:
            ledger.terminated[game] = True
            end_round(ledger, game, seats, _points(state, game, cat), length)
        else:
            state.position[game] += 1
            _give_turn(ledger, game, seats - 1)
            end_round(ledger, game, seats, 0.0, length)


@inline
def _points(state: State, game: int, chosen: int) -> float:
    for cat in range(state.weight.shape[1]):
        if state.weight[game, cat] > state.weight[game, chosen]:
            return 0.0
    return 1.0


@inline
def _give_turn(ledger: Ledger, game: int, actor: int) -> None:
    for seat in range(ledger.to_act.shape[1]):
        ledger.to_act[game, seat] = seat == actor


@inline
def _second_of_five(streams: np.ndarray, game: int) -> float:
    """The second largest of five uniform numbers is Beta(4, 2)."""
    first = second = 0.0
    for _ in range(5):
        draw = next_uniform(streams, game)
        first, second = max(first, draw), max(second, min(first, draw))
    return second
