"""What every task's rules keep for each game, besides their own state."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError


class Ledger(NamedTuple):
    active: np.ndarray  # (games,) bool: the rows that play this turn; rules leave the others alone
    actions: np.ndarray  # (games, seats) this turn's checked actions; 0 for a seat that does not act
    to_act: np.ndarray  # (games, seats) bool: who acts next; nobody in a finished row
    reward: np.ndarray  # (games, seats) this turn's
    shaped: np.ndarray  # (games, seats) this turn's hints for learners, never part of a score
    score: np.ndarray  # (games,) so far this episode
    round: np.ndarray  # (games,) rounds completed
    terminated: np.ndarray  # (games,) bool: ended by the rules
    truncated: np.ndarray  # (games,) bool: ended by the horizon

    @classmethod
    def empty(cls, games: int, seats: int) -> Self:
        return cls(
            active=np.zeros(games, bool),
            actions=np.zeros((games, seats), np.int64),
            to_act=np.zeros((games, seats), bool),
            reward=np.zeros((games, seats)),
            shaped=np.zeros((games, seats)),
            score=np.zeros(games),
            round=np.zeros(games, np.int64),
            terminated=np.zeros(games, bool),
            truncated=np.zeros(games, bool),
        )


@inline
def end_round(ledger: Ledger, game: int, seats: int, points: float, horizon: int) -> None:
    """Pay the whole team, count the round, and freeze the game at its horizon or if it has terminated."""
    ledger.score[game] += points
    ledger.round[game] += 1
    ledger.truncated[game] = ledger.round[game] >= horizon and not ledger.terminated[game]
    for seat in range(seats):
        ledger.reward[game, seat] += points
        if ledger.truncated[game] or ledger.terminated[game]:
            ledger.to_act[game, seat] = False


def end_rounds(ledger: Ledger, points: ArrayLike, horizon: int) -> None:
    """For rules written in NumPy: pay the team, count the round, and end each active game that is at its horizon.

    Args:
        ledger: The batch's.
        points: One number for all games, or (games,).
        horizon: The number of rounds in an episode.
    """
    games, given = len(ledger.active), np.asarray(points, float)
    if given.shape not in ((), (games,)):
        raise InputError(f"Give one number of points, or one for each of the {games} games; got shape {given.shape}.")
    _end_rounds(ledger, np.full(games, given), horizon)


@kernel
def _end_rounds(ledger: Ledger, points: np.ndarray, horizon: int) -> None:
    for game in range(len(points)):
        if ledger.active[game]:
            end_round(ledger, game, ledger.reward.shape[1], points[game], horizon)


@kernel
def open_episodes(ledger: Ledger, rows: np.ndarray) -> None:
    for game in range(len(rows)):
        if rows[game]:
            ledger.score[game] = ledger.round[game] = 0
            ledger.terminated[game] = ledger.truncated[game] = False
            for seat in range(ledger.reward.shape[1]):
                ledger.reward[game, seat] = ledger.shaped[game, seat] = 0.0
                ledger.to_act[game, seat] = True


@kernel
def open_turn(ledger: Ledger, actions: np.ndarray, counts: np.ndarray, rows: np.ndarray) -> int:
    """Copy in the actions that count, and clear the rewards. Returns the flat index of a wrong one, or -1."""
    games, seats = actions.shape
    for game in range(games):
        active = False
        for seat in range(seats):
            acts = rows[game] & ledger.to_act[game, seat]
            action = actions[game, seat] * acts
            if action < 0 or action >= counts[seat]:
                return game * seats + seat
            ledger.actions[game, seat] = action
            active |= acts
        ledger.active[game] = active
    rewards, hints = ledger.reward.reshape(games * seats), ledger.shaped.reshape(games * seats)
    for index in range(games * seats):
        rewards[index] = hints[index] = 0.0
    return -1
