"""What the attacker can do, and the attackers who choose among it."""

from typing import NamedTuple

import numpy as np

from hcai_envs.compiled import inline
from hcai_envs.cyber import network as net
from hcai_envs.cyber.bits import any_of, lowest, size
from hcai_envs.cyber.board import Board
from hcai_envs.seeding import next_uniform

SWEEP, SCAN, EXPLOIT, ESCALATE, IMPACT = range(5)
PREFERS_BEST, DETECTED = 0.75, 0.95

_ENTRY, _BEYOND_ENTRY = -1, -2  # the user host that Beeline picks, and the host that it reveals
_BEELINE = np.array(
    [  # action, target, the stage after a failure
        (SWEEP, net.USER, 0),
        *[(SCAN, _ENTRY, 1), (EXPLOIT, _ENTRY, 2), (ESCALATE, _ENTRY, 2)],
        *[(SCAN, _BEYOND_ENTRY, 2), (EXPLOIT, _BEYOND_ENTRY, 2), (ESCALATE, _BEYOND_ENTRY, 5)],
        (SWEEP, net.ENTERPRISE, 5),
        *[(SCAN, net.STEPPING_STONE, 5), (EXPLOIT, net.STEPPING_STONE, 5), (ESCALATE, net.STEPPING_STONE, 9)],
        *[(SCAN, net.CROWN, 9), (EXPLOIT, net.CROWN, 9), (ESCALATE, net.CROWN, 12), (IMPACT, net.CROWN, 13)],
    ]
)
_ENTRIES = int(net.SUBNET_HOSTS[net.USER]) & ~(1 << net.FOOTHOLD)
_OPERATIONAL = int(net.SUBNET_HOSTS[net.OPERATIONAL])


class Trace(NamedTuple):
    """An action's result, and the events that it left on its host."""

    success: bool
    host: int
    events: int
    ports: int
    shell: bool  # one more event, on a port of its own


@inline
def beeline(board: Board, streams: np.ndarray, game: int) -> Trace:
    if board.stage == 1 and not board.entry:
        board.entry = any_of(_ENTRIES, streams, game)
    action, target, fall_back = _BEELINE[board.stage, 0], _BEELINE[board.stage, 1], _BEELINE[board.stage, 2]
    if target < 0:
        target = board.entry if target == _ENTRY else lowest(net.REVEALED_HOSTS[board.entry])
    trace = _carry_out(board, action, target, streams, game)
    board.tried_crown |= action == EXPLOIT and target == net.CROWN
    if action == SCAN and not trace.events and not board.tried_crown:
        board.stage = 1
    else:
        board.stage = min(board.stage + 1, len(_BEELINE) - 1) if trace.success else fall_back
    return trace


@inline
def meander(board: Board, streams: np.ndarray, game: int) -> Trace:
    unswept, unscanned = board.known_subnets & ~board.swept, board.known_hosts & ~board.scanned
    unescalated = (board.exploited | 1 << net.FOOTHOLD) & ~board.escalated
    if board.escalated >> net.CROWN & 1:
        action, target = IMPACT, net.CROWN
    elif unswept:
        action, target = SWEEP, lowest(unswept)
        board.swept |= 1 << target
    elif unscanned:
        action, target = SCAN, any_of(unscanned, streams, game)
        board.scanned |= 1 << target
    elif unescalated:
        action, target = ESCALATE, any_of(unescalated, streams, game)
    else:  # never empty: the attacker learns of the Defender host before it runs out of others, and cannot take it
        action, target = EXPLOIT, any_of(board.known_hosts & ~board.exploited, streams, game)
    trace = _carry_out(board, action, target, streams, game)
    if trace.success:
        board.exploited |= (action == EXPLOIT) << target
        board.escalated |= (action == ESCALATE) << target
    elif action != SWEEP:
        lost = 1 << target
        if action == EXPLOIT:  # it blames the deepest hosts that it believes it holds
            lost = board.escalated & (_OPERATIONAL if board.escalated & _OPERATIONAL else net.GATEWAYS)
        board.exploited &= ~lost
        board.escalated &= ~lost
    return trace


@inline
def sleep() -> Trace:
    return Trace(True, 0, 0, 0, False)


@inline
def access(board: Board) -> int:
    return board.privileged | board.removable | board.hidden


@inline
def _carry_out(board: Board, action: int, target: int, streams: np.ndarray, game: int) -> Trace:
    out_of_reach = 0 if access(board) & net.GATEWAYS else _OPERATIONAL
    if action == SWEEP:
        found = net.SUBNET_HOSTS[target] & ~out_of_reach
        board.known_hosts |= found
        return Trace(found != 0, 0, 0, 0, False)
    host = 1 << target
    if action == SCAN:
        if host & out_of_reach:
            return Trace(True, target, 0, 0, False)
        board.remembered[target] = board.ports[target]
        ports = board.ports[target] & net.ALL_PORTS
        # One event for each port. CybORG counts each listener, but the count matters only where there is one of both.
        return Trace(True, target, size(ports), ports, False)
    if action == EXPLOIT:
        if host & out_of_reach or not board.remembered[target]:
            return Trace(False, target, 0, 0, False)
        return _exploit(board, target, _choose_port(board.remembered[target], streams, game), streams, game)
    if not access(board) & host:
        return Trace(False, target, 0, 0, False)
    if action == ESCALATE:
        board.malware |= host & ~board.privileged
        board.privileged |= host
        board.exposed |= host
        board.known_hosts |= net.REVEALED_HOSTS[target]
        board.known_subnets |= net.REVEALED_SUBNETS[target]
    else:
        board.stopped |= not board.immune
    return Trace(True, target, 0, 0, False)


@inline
def _choose_port(remembered: int, streams: np.ndarray, game: int) -> int:
    candidates = remembered & net.EXPLOITABLE
    if not remembered & net.WEB_PORTS:
        candidates &= ~net.SQL_PORT
    others = candidates & candidates - 1
    if others and next_uniform(streams, game) >= PREFERS_BEST:
        return 1 << any_of(others, streams, game)
    return candidates ^ others


@inline
def _exploit(board: Board, target: int, port: int, streams: np.ndarray, game: int) -> Trace:
    host = 1 << target
    if port & (board.decoys[target] | net.LOCKED_PORTS[target]):
        return Trace(False, target, 10 if port == net.SSH_PORT else 2, port, False)
    if port & net.SSH_PORTS[target]:
        board.hidden |= host
        return Trace(True, target, 11, port, False)
    if not port & (net.USER_PORTS[target] | net.PRIV_PORTS[target]):
        return Trace(False, target, 0, 0, False)
    detected = next_uniform(streams, game) < DETECTED
    board.malware |= host
    if port & net.PRIV_PORTS[target]:
        board.privileged |= host
    elif detected:
        board.removable |= host
    else:
        board.hidden |= host
    return Trace(True, target, 1, port, detected)
