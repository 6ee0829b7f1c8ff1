"""What a defender sees: the table, what has been said and done, and optionally its own memory of these."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import copy_items, inline, kernel
from hcai_envs.cyber import network as net
from hcai_envs.cyber.actions import KIND_NAMES, MISINFORM, TEAM_HOST, TEAM_KIND
from hcai_envs.cyber.board import RECENT_STEPS, Board
from hcai_envs.cyber.network import HOST_COUNT, HOST_NAMES
from hcai_envs.cyber.team_rules import PHASE_NAMES, Talk

ACTIVITY_NAMES = ("None", "Scan", "Exploit")
COMPROMISE_NAMES = ("No", "Unknown", "User", "Privileged")
QUIET, SCANNED, EXPLOITED = range(3)
CLEAN, UNKNOWN, USER, PRIVILEGED = range(4)

_EARLY_ROUNDS = 16
_LURES = tuple(port for port in net.EXPLOITED_PORTS if any(decoy.port == port for decoy in net.DECOYS))
_LURE_BITS = np.array([net.ports(port) for port in _LURES])
_SPOKEN = (*KIND_NAMES[1 : MISINFORM + 1], *HOST_NAMES)


def _by_host(*names: str) -> tuple[str, ...]:
    return tuple(f"{host}.{name}" for host in HOST_NAMES for name in names)


TABLE = _by_host("active", "attacked", "doubtful", "flagged")
MEMORY = (*_by_host("ever_active", "ever_attacked", "trace"), *(f"round_{n}" for n in range(_EARLY_ROUNDS)), "progress")
DECOYS_PLACED = _by_host(*(f"decoy_{port}" for port in _LURES))
TALK = (
    *PHASE_NAMES,
    *(f"{who}_{when}.{part}" for when in ("intends", "did") for who in ("self", "partner") for part in _SPOKEN),
    "seat",
)
_TABLE, _MEMORY, _PER_ACTION, _PHASES = map(len, (TABLE, MEMORY, _SPOKEN, PHASE_NAMES))
_HOST_BITS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.float32)


class Sight(NamedTuple):
    """The view "sight", for scripted defenders. In CAGE-2 nobody talks, and the last three are zeros."""

    activity: np.ndarray  # (games, hosts) see ACTIVITY_NAMES
    compromised: np.ndarray  # (games, hosts) see COMPROMISE_NAMES
    round: np.ndarray  # (games,) rounds completed
    phase: np.ndarray  # (games,) see PHASE_NAMES
    intended: np.ndarray  # (games, 2) by seat; Monitor until both have spoken
    done: np.ndarray  # (games, 2) by seat: what really ran in the latest round


def observation_of(*sections: tuple[str, ...]) -> Observation:
    names = sum(sections, ())
    return Observation(np.zeros(len(names), np.float32), np.ones(len(names), np.float32), names)


def members(sets: np.ndarray) -> np.ndarray:
    """(..., hosts) of 0 and 1."""
    return sets[..., None] >> np.arange(HOST_COUNT) & 1


def sight_of(boards: np.ndarray, rounds: np.ndarray, talk: Talk) -> Sight:
    activity = members(boards["active"]) + members(boards["attacked"])
    compromised = members(boards["doubtful"]) + 2 * members(boards["flagged"])
    return Sight(activity, compromised, rounds.copy(), talk.phase.copy(), talk.intended.copy(), talk.done.copy())


@kernel
def write_table(boards: np.ndarray, out: np.ndarray) -> None:
    """CybORG's 52 bits, at the front of each observation."""
    for game in range(len(out)):
        board = boards[game]
        active, attacked, doubtful, flagged = board.active, board.attacked << 1, board.doubtful << 2, board.flagged << 3
        for observer in range(out.shape[1]):
            bits = out[game, observer]
            for host in range(HOST_COUNT):
                four = active >> host & 1 | attacked >> host & 2 | doubtful >> host & 4 | flagged >> host & 8
                copy_items(_HOST_BITS, 4 * four, bits, 4 * host, 4)


@kernel
def write_memory(boards: np.ndarray, rounds: np.ndarray, horizon: int, out: np.ndarray) -> None:
    """After the table."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            memory = out[game, observer, _TABLE:]
            for host in range(HOST_COUNT):
                memory[3 * host] = boards[game].ever_active >> host & 1
                memory[3 * host + 1] = boards[game].ever_attacked >> host & 1
                memory[3 * host + 2] = _trace(boards[game], host)
            for early in range(_EARLY_ROUNDS):
                memory[3 * HOST_COUNT + early] = rounds[game] == early
            memory[_MEMORY - 1] = rounds[game] / horizon


@kernel
def write_decoys(boards: np.ndarray, out: np.ndarray) -> None:
    """At the end. In CAGE-2 they follow from the defender's own actions, so they tell it nothing new."""
    for game in range(len(out)):
        placed = out[game, 0, out.shape[2] - HOST_COUNT * len(_LURE_BITS) :]
        for host in range(HOST_COUNT):
            for lure in range(len(_LURE_BITS)):
                placed[host * len(_LURE_BITS) + lure] = boards[game].decoys[host] & _LURE_BITS[lure] != 0


@kernel
def write_talk(talk: Talk, first_seat: int, out: np.ndarray) -> None:
    """At the end of each observation."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            seat, said = first_seat + observer, out[game, observer, out.shape[2] - _PHASES - 4 * _PER_ACTION - 1 :]
            for index in range(len(said)):
                said[index] = 0.0
            said[talk.phase[game]], said[-1] = 1.0, seat
            for other in range(2):
                _write_action(talk.intended[game, seat ^ other], said, _PHASES + other * _PER_ACTION)
                _write_action(talk.done[game, seat ^ other], said, _PHASES + (2 + other) * _PER_ACTION)


@inline
def _write_action(action: int, said: np.ndarray, at: int) -> None:
    if action:
        said[at + TEAM_KIND[action] - 1] = said[at + MISINFORM + TEAM_HOST[action]] = 1.0


@inline
def _trace(board: Board, host: int) -> float:
    """Recent activity, halved at each step."""
    trace = 0.0
    for age in range(RECENT_STEPS):
        trace += (board.recently_active >> 16 * age + host & 1) / (2 << age)
    return trace
