"""The Team Defense Game (Du et al. 2025): two defenders, and the turns in which seat 0 reviews seat 1.

Both state an intention. If seat 1's is a Restore or Misinform, or both aim at one host, seat 0 approves or
replaces it. If they then still aim at one host, seat 0 keeps or replaces its own. Seat 1's action runs first.

A Flag takes its seat's action but aims at no host, so it never causes a review. Nobody flags in another's name.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.cyber.actions import APPROVE, FIRST_FLAG, MISINFORM, MONITOR, NO_HOST, RESTORE, TEAM_HOST, TEAM_KIND
from hcai_envs.cyber.rules import Setup, defend, finish_round
from hcai_envs.ledger import Ledger, end_round

PHASE_NAMES = ("intend", "review", "settle")
INTEND, REVIEW, SETTLE = range(3)
PERSON, AI = 0, 1


class Talk(NamedTuple):
    """All zeros at the start. In a game of one seat, the second column stays Monitor."""

    phase: np.ndarray  # (games,)
    intended: np.ndarray  # (games, 2) this round's actions as they now stand; Monitor until both have spoken
    done: np.ndarray  # (games, 2) the actions that ran in the latest round
    effort: np.ndarray  # (games, 2) actions other than Monitor that ran
    reviewed: np.ndarray  # (games,) intentions put to seat 0
    approved: np.ndarray  # (games,) those that it left as they were

    @classmethod
    def empty(cls, games: int) -> Self:
        return cls(*(np.zeros((games, *shape), np.int64) for shape in ((), (2,), (2,), (2,), (), ())))


@kernel
def play_team(
    setup: Setup, approval: bool, boards: np.ndarray, talk: Talk, ledger: Ledger, streams: np.ndarray
) -> None:
    seats = ledger.actions.shape[1]
    for game in range(len(boards)):
        if not ledger.active[game]:
            continue
        talk.phase[game] = phase = _hear(talk, ledger.actions[game], game, approval)
        if seats == 2:
            ledger.to_act[game, AI] = phase == INTEND
        if phase != INTEND:
            continue
        loss = 0
        for seat in range(seats - 1, -1, -1):
            action = talk.intended[game, seat]
            loss += defend(setup, boards[game], TEAM_KIND[action], TEAM_HOST[action], streams, game)
            talk.done[game, seat], talk.intended[game, seat] = action, MONITOR
            talk.effort[game, seat] += action != MONITOR
        loss += finish_round(setup, boards[game], streams, game)
        end_round(ledger, game, seats, -loss / 10, setup.horizon)


@inline
def round_was_played(talk: Talk, ledger: Ledger, game: int) -> bool:
    """Whether the latest turn ended a round."""
    return ledger.active[game] and talk.phase[game] == INTEND


@inline
def hosts_given(kind: int, talk: Talk, game: int) -> int:
    """The set of hosts on which this kind of action ran in the latest round."""
    hosts = 0
    for seat in range(2):
        if TEAM_KIND[talk.done[game, seat]] == kind:
            hosts |= 1 << TEAM_HOST[talk.done[game, seat]]
    return hosts


@inline
def _hear(talk: Talk, said: np.ndarray, game: int, approval: bool) -> int:
    """Take in this turn's words, and return the next phase."""
    intended, phase = talk.intended[game], talk.phase[game]
    if phase == INTEND:
        for seat in range(len(said)):
            intended[seat] = MONITOR if said[seat] == APPROVE else said[seat]
        costly = TEAM_KIND[intended[AI]] == RESTORE or TEAM_KIND[intended[AI]] == MISINFORM
        return REVIEW if approval and (costly or _overlap(intended)) else INTEND
    about = AI if phase == REVIEW else PERSON
    unchanged = said[PERSON] == APPROVE or said[PERSON] == intended[about]
    if not unchanged:
        intended[about] = MONITOR if about == AI and said[PERSON] >= FIRST_FLAG else said[PERSON]
    if phase == SETTLE:
        return INTEND
    talk.reviewed[game] += 1
    talk.approved[game] += unchanged
    return SETTLE if _overlap(intended) else INTEND


@inline
def _overlap(intended: np.ndarray) -> bool:
    return TEAM_HOST[intended[PERSON]] == TEAM_HOST[intended[AI]] != NO_HOST
