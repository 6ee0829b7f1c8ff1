"""Each game's board: a record of named integers, most of them sets of hosts."""

import numpy as np

from hcai_envs.cyber import network
from hcai_envs.cyber.network import HOST_COUNT

RECENT_STEPS = 4  # of activity that a board remembers

_FIELDS = (
    # The attacker's access: Remove ends `removable` and not `hidden`.
    *("privileged", "removable", "hidden", "malware"),
    # The operational service, as 0 or 1.
    *("stopped", "immune"),
    # The attacker's memory. `stage` and `entry` are Beeline's, and the sets after them Meander's beliefs.
    *("known_hosts", "known_subnets", "stage", "entry", "tried_crown", "swept", "scanned", "exploited", "escalated"),
    # Whether the attacker has been chosen, and is Meander.
    *("begun", "meanders"),
    # The defenders' table: (active, attacked) are Activity's two bits, and (doubtful, flagged) Compromised's.
    *("active", "attacked", "doubtful", "flagged"),
    # What the table has shown: 16 bits for each recent step, and at any time.
    *("recently_active", "ever_active", "ever_attacked"),
    # Hosts that were escalated and not since restored; this step's decoy notices and Analyse finding.
    *("exposed", "notices", "found"),
    # Tallies for the measures.
    *("intrusions", "host_rounds_lost"),
)
_PORT_FIELDS = ("ports", "decoys", "remembered")  # (hosts,) sets of ports: listening; decoys; the attacker's last scan
BOARD = np.dtype(
    [*((name, np.int64) for name in _FIELDS), *((name, np.int16, HOST_COUNT) for name in _PORT_FIELDS)], align=True
)
# The fields of which a seat with its own sensor has its own copy. Its `exposed` holds the escalations that it noticed.
_TABLE_FIELDS = ("active", "attacked", "doubtful", "flagged", "recently_active", "ever_active", "ever_attacked")
SEAT_TABLE = np.dtype([(name, np.int64) for name in (*_TABLE_FIELDS, "exposed")], align=True)

Board = np.record
Table = np.record  # a board, or a seat's table


def first_board() -> np.ndarray:
    """(1,)"""
    board = np.zeros(1, BOARD)
    board["privileged"] = board["known_hosts"] = 1 << network.FOOTHOLD
    board["known_subnets"] = 1 << network.USER
    board["ports"] = network.OPEN_PORTS
    return board
