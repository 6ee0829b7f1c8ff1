"""What a defender sees: the table, what has been said and done, and optionally its own memory of these."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import copy_items, inline, kernel
from hcai_envs.cyber import network as net
from hcai_envs.cyber.actions import APPROVE, KIND_NAMES, MISINFORM, TEAM_HOST, TEAM_KIND
from hcai_envs.cyber.board import RECENT_STEPS, Table
from hcai_envs.cyber.network import HOST_COUNT, HOST_NAMES
from hcai_envs.cyber.team_rules import PHASE_NAMES, Talk

ACTIVITY_NAMES = ("None", "Scan", "Exploit")
COMPROMISE_NAMES = ("No", "Unknown", "User", "Privileged")
UNSEEN = "Out of sight"  # in place of both, for a host outside the seat's subnets
QUIET, SCANNED, EXPLOITED = range(3)
CLEAN, UNKNOWN, USER, PRIVILEGED = range(4)

_EARLY_ROUNDS = 16
_LURES = tuple(port for port in net.EXPLOITED_PORTS if any(decoy.port == port for decoy in net.DECOYS))
_LURE_BITS = np.array([net.ports(port) for port in _LURES])
_SPOKEN = (*KIND_NAMES[1 : MISINFORM + 1], *HOST_NAMES)


def by_host(*names: str) -> tuple[str, ...]:
    return tuple(f"{host}.{name}" for host in HOST_NAMES for name in names)


TABLE = by_host("active", "attacked", "doubtful", "flagged")
MEMORY = (*by_host("ever_active", "ever_attacked", "trace"), *(f"round_{n}" for n in range(_EARLY_ROUNDS)), "progress")
DECOYS_PLACED = by_host(*(f"decoy_{port}" for port in _LURES))
TALK = (
    *PHASE_NAMES,
    *(f"{who}_{when}.{part}" for when in ("intends", "did") for who in ("self", "partner") for part in _SPOKEN),
    "seat",
)
_TABLE, _MEMORY, _TALK, _PER_ACTION, _PHASES = map(len, (TABLE, MEMORY, TALK, _SPOKEN, PHASE_NAMES))
_HOST_BITS = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.float32)


class Sight(NamedTuple):
    """The view "sight", for scripted defenders. In CAGE-2 nobody talks, so `phase`, `intended` and `done` are 0."""

    activity: np.ndarray  # (games, hosts) see ACTIVITY_NAMES
    compromised: np.ndarray  # (games, hosts) see COMPROMISE_NAMES
    round: np.ndarray  # (games,) rounds completed
    phase: np.ndarray  # (games,) see PHASE_NAMES
    intended: np.ndarray  # (games, 2) by seat; Monitor until both have spoken
    done: np.ndarray  # (games, 2) by seat: what really ran in the latest round
    out_of_sight: np.ndarray | None = None  # (games, hosts) bool, with the option `subnets`; the table is 0 there
    flags: np.ndarray | None = None  # (games, 2, hosts) with the option `flags`: by seat, the rounds that one has left


def observation_of(*sections: tuple[str, ...]) -> Observation:
    names = sum(sections, ())
    return Observation(np.zeros(len(names), np.float32), np.ones(len(names), np.float32), names)


def members(sets: np.ndarray) -> np.ndarray:
    """(..., hosts) of 0 and 1."""
    return sets[..., None] >> np.arange(HOST_COUNT) & 1


def sight_of(tables: np.ndarray, rounds: np.ndarray, talk: Talk) -> Sight:
    activity = members(tables["active"]) + members(tables["attacked"])
    compromised = members(tables["doubtful"]) + 2 * members(tables["flagged"])
    return Sight(activity, compromised, rounds.copy(), talk.phase.copy(), talk.intended.copy(), talk.done.copy())


@kernel
def write_table(boards: np.ndarray, out: np.ndarray) -> None:
    """CybORG's 52 bits, at the front of each observation."""
    for game in range(len(out)):
        _write_table(boards[game], out[game, 0])
        for observer in range(1, out.shape[1]):
            copy_items(out[game, 0], 0, out[game, observer], 0, _TABLE)


@kernel
def write_memory(boards: np.ndarray, rounds: np.ndarray, horizon: int, out: np.ndarray) -> None:
    """After the table."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            _write_memory(boards[game], rounds[game], horizon, out[game, observer, _TABLE:])


@kernel
def write_own_tables(tables: np.ndarray, first_seat: int, out: np.ndarray) -> None:
    """`write_table`, from each seat's own table."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            _write_table(tables[first_seat + observer, game], out[game, observer])


@kernel
def write_own_memories(tables: np.ndarray, first_seat: int, rounds: np.ndarray, horizon: int, out: np.ndarray) -> None:
    """`write_memory`, from each seat's own table."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            _write_memory(tables[first_seat + observer, game], rounds[game], horizon, out[game, observer, _TABLE:])


@kernel
def write_decoys(boards: np.ndarray, out: np.ndarray) -> None:
    """At the end. In CAGE-2 they follow from the defender's own actions, so they tell it nothing new."""
    for game in range(len(out)):
        placed = out[game, 0, out.shape[2] - HOST_COUNT * len(_LURE_BITS) :]
        for host in range(HOST_COUNT):
            for lure in range(len(_LURE_BITS)):
                placed[host * len(_LURE_BITS) + lure] = boards[game].decoys[host] & _LURE_BITS[lure] != 0


@kernel
def write_talk(talk: Talk, first_seat: int, at: int, out: np.ndarray) -> None:
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            seat, said = first_seat + observer, out[game, observer, at:]
            for index in range(_TALK):
                said[index] = 0.0
            said[talk.phase[game]], said[_TALK - 1] = 1.0, seat
            for other in range(2):
                _write_action(talk.intended[game, seat ^ other], said, _PHASES + other * _PER_ACTION)
                _write_action(talk.done[game, seat ^ other], said, _PHASES + (2 + other) * _PER_ACTION)


@inline
def _write_table(table: Table, bits: np.ndarray) -> None:
    active, attacked, doubtful, flagged = table.active, table.attacked << 1, table.doubtful << 2, table.flagged << 3
    for host in range(HOST_COUNT):
        four = active >> host & 1 | attacked >> host & 2 | doubtful >> host & 4 | flagged >> host & 8
        copy_items(_HOST_BITS, 4 * four, bits, 4 * host, 4)


@inline
def _write_memory(table: Table, rounds: int, horizon: int, memory: np.ndarray) -> None:
    for host in range(HOST_COUNT):
        memory[3 * host] = table.ever_active >> host & 1
        memory[3 * host + 1] = table.ever_attacked >> host & 1
        memory[3 * host + 2] = trace_of(table.recently_active, host)
    for early in range(_EARLY_ROUNDS):
        memory[3 * HOST_COUNT + early] = rounds == early
    memory[_MEMORY - 1] = rounds / horizon


@inline
def _write_action(action: int, said: np.ndarray, at: int) -> None:
    """A Flag has entries of its own, and is Monitor here."""
    if 0 < action < APPROVE:
        said[at + TEAM_KIND[action] - 1] = said[at + MISINFORM + TEAM_HOST[action]] = 1.0


@inline
def trace_of(recent: int, host: int) -> float:
    """A host's part in the sets of recent steps, halved at each step."""
    trace = 0.0
    for age in range(RECENT_STEPS):
        trace += (recent >> 16 * age + host & 1) / (2 << age)
    return trace
