"""The rules of CybORG 2.1's Scenario2, quirks included. A round is: defenders, green users, the attacker."""

from typing import NamedTuple

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.cyber import actions
from hcai_envs.cyber import network as net
from hcai_envs.cyber.attack import Trace, beeline, meander, sleep
from hcai_envs.cyber.bits import any_of, size
from hcai_envs.cyber.board import Board, Table
from hcai_envs.ledger import Ledger, end_round
from hcai_envs.seeding import next_uniform

RESTORE_COST, MISINFORM_COST, IMPACT_COST = 10, 5, 100  # in tenths of a point, like every loss here
COSTS = np.zeros(len(actions.KIND_NAMES), np.int64)  # by kind of action
COSTS[[actions.RESTORE, actions.MISINFORM]] = RESTORE_COST, MISINFORM_COST
GREEN_SCANS = 0.5
ASLEEP = -1.0  # as a `meander_share`: neither attacks


class Setup(NamedTuple):
    horizon: int
    meander_share: float  # of episodes; Beeline attacks in the others
    green: bool
    restoring_immunises: bool  # CybORG's quirk: one Restore of the server disables Impact for good
    show_privileged: bool


@kernel
def play_cage2(setup: Setup, boards: np.ndarray, ledger: Ledger, streams: np.ndarray) -> None:
    for game in range(len(boards)):
        if ledger.active[game]:
            action, board = ledger.actions[game, 0], boards[game]
            cost = defend(setup, board, actions.CAGE2_KIND[action], actions.CAGE2_HOST[action], streams, game)
            loss = cost + finish_round(setup, board, streams, game)
            end_round(ledger, game, 1, -loss / 10, setup.horizon)


@inline
def defend(setup: Setup, board: Board, kind: int, target: int, streams: np.ndarray, game: int) -> int:
    """Apply one defender's action, and return its cost."""
    if kind == actions.MONITOR:
        return 0
    host = 1 << target
    if kind == actions.RESTORE:
        _restore(setup, board, target)
        return RESTORE_COST
    if kind == actions.MISINFORM:
        free = (net.MISINFORM_DECOYS | net.MISINFORM_INERT) & ~board.ports[target]
        if free:
            port = 1 << any_of(free, streams, game)
            _listen(board, target, port, port & net.MISINFORM_DECOYS)
        return MISINFORM_COST
    if kind == actions.REMOVE:
        board.removable &= ~host
        note_remove(board, host)
    elif kind == actions.ANALYSE:
        board.found = board.malware & host
    else:
        decoy = kind - actions.FIRST_DECOY
        if net.DECOY_HOSTS[decoy] & host and not board.ports[target] & net.DECOY_BLOCKER[decoy]:
            _listen(board, target, net.DECOY_PORT[decoy], net.DECOY_PORT[decoy])
    return 0


@inline
def finish_round(setup: Setup, board: Board, streams: np.ndarray, game: int) -> int:
    """Let the others move, update the table, and return what the state now costs."""
    visited = actions.NO_HOST
    if setup.green and next_uniform(streams, game) < GREEN_SCANS:
        visited = any_of(net.GREEN_TARGETS, streams, game)
    if not board.begun:
        board.begun, board.meanders = 1, setup.meander_share == 1
        if 0 < setup.meander_share < 1:
            board.meanders = next_uniform(streams, game) < setup.meander_share
    held_before = board.privileged
    if setup.meander_share == ASLEEP:
        trace = sleep()
    else:
        trace = meander(board, streams, game) if board.meanders else beeline(board, streams, game)
    board.intrusions += board.privileged != held_before
    board.host_rounds_lost += size(board.privileged) - 1
    _update_table(setup, board, trace, visited)
    return net.TENTHS_LOST[np.uintp(board.privileged)] + IMPACT_COST * board.stopped


@inline
def note_remove(table: Table, hosts: int) -> None:
    table.doubtful |= table.flagged & hosts
    table.flagged &= ~hosts


@inline
def note_restore(table: Table, hosts: int) -> None:
    table.doubtful &= ~hosts
    table.flagged &= ~hosts
    table.exposed &= ~hosts


@inline
def note_activity(table: Table, shown_privileged: int) -> None:
    """Bring Compromised and the table's memory up to date with this round's Activity."""
    table.doubtful = table.doubtful & ~table.attacked | shown_privileged
    table.flagged |= table.attacked | shown_privileged
    table.recently_active = table.recently_active << 16 | table.active
    table.ever_active |= table.active
    table.ever_attacked |= table.attacked


@inline
def _restore(setup: Setup, board: Board, target: int) -> None:
    others = ~(1 << target)
    board.ports[target], board.decoys[target] = net.OPEN_PORTS[target], 0
    board.privileged &= others | 1 << net.FOOTHOLD
    board.removable &= others
    board.hidden &= others
    board.malware &= others
    note_restore(board, 1 << target)
    if target == net.CROWN:
        board.stopped, board.immune = 0, setup.restoring_immunises


@inline
def _listen(board: Board, target: int, port: int, decoy: int) -> None:
    """An exploit meets a port's first listener, so a decoy behind another catches nothing."""
    board.decoys[target] |= decoy & ~board.ports[target]
    board.ports[target] |= port
    board.notices |= 1 << target


@inline
def _update_table(setup: Setup, board: Board, trace: Trace, visited: int) -> None:
    board.active = board.attacked = 0
    events, ports = trace.events, trace.ports
    if visited == trace.host:
        events, ports = events + size(board.ports[visited]), ports | board.ports[visited]
    elif visited != actions.NO_HOST:
        _show_activity(board, visited, size(board.ports[visited]), board.ports[visited], False)
    if events:
        _show_activity(board, trace.host, events, ports, trace.shell)
    note_activity(board, board.found | board.exposed * setup.show_privileged)
    board.notices = board.found = 0


@inline
def _show_activity(board: Board, target: int, events: int, ports: int, shell: bool) -> None:
    notice, distinct = board.notices >> target & 1, size(ports) + shell
    exploit = distinct < 3 and (shell or (events + notice >= 3 and distinct == 1))
    board.attacked |= exploit << target
    board.active |= (exploit or distinct >= 3 or not notice) << target
