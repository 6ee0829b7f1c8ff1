"""Each seat's own sensor, and the table that it fills. The board's table is what a perfect sensor would show."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.cyber.actions import REMOVE, RESTORE
from hcai_envs.cyber.bits import any_of
from hcai_envs.cyber.board import SEAT_TABLE
from hcai_envs.cyber.network import HOST_COUNT, hosts_in
from hcai_envs.cyber.options import CyberOptions
from hcai_envs.cyber.rules import note_activity, note_remove, note_restore
from hcai_envs.cyber.team_rules import Talk, hosts_given, round_was_played
from hcai_envs.ledger import Ledger
from hcai_envs.seeding import RULES, Seeds, next_uniform


class Sensors(NamedTuple):
    misses: np.ndarray  # (seats,)
    false_alarms: np.ndarray  # (seats,)
    in_sight: np.ndarray  # (seats,) sets of hosts
    streams: np.ndarray  # (seats, games) apart from the attacker's, and from each other's
    tables: np.ndarray  # (seats, games)
    exposed: np.ndarray  # (games,) the board's, a round ago

    @classmethod
    def of(cls, options: CyberOptions, games: int) -> Self:
        seats = range(options.seats)
        return cls(
            misses=np.array([options.of_seat("misses", seat) for seat in seats], float),
            false_alarms=np.array([options.of_seat("false_alarms", seat) for seat in seats], float),
            in_sight=np.array([hosts_in(options.of_seat("subnets", seat)) for seat in seats]),
            streams=np.zeros((options.seats, games), np.uint64),
            tables=np.zeros((options.seats, games), SEAT_TABLE),
            exposed=np.zeros(games, np.int64),
        )

    def start(self, seeds: Seeds, rows: np.ndarray) -> None:
        self.tables[:, rows] = self.exposed[rows] = 0
        for seat, streams in enumerate(self.streams):
            seeds.open_streams(streams, rows, RULES - 1 - seat)


@kernel
def read_sensors(sensors: Sensors, show_privileged: bool, boards: np.ndarray, talk: Talk, ledger: Ledger) -> None:
    """After a turn. An escalation is one event: a seat that missed it is not shown it later."""
    for game in range(len(boards)):
        if not round_was_played(talk, ledger, game):
            continue
        board, removed, restored = boards[game], hosts_given(REMOVE, talk, game), hosts_given(RESTORE, talk, game)
        escalated = board.exposed & ~(sensors.exposed[game] & ~restored)
        sensors.exposed[game] = board.exposed
        for seat in range(len(sensors.tables)):
            table, streams, in_sight = sensors.tables[seat, game], sensors.streams[seat], sensors.in_sight[seat]
            noticed = in_sight & ~_missed(sensors.misses[seat], streams, game)
            alarm = 0
            if in_sight and next_uniform(streams, game) < sensors.false_alarms[seat]:
                alarm = 1 << any_of(in_sight, streams, game)
            note_remove(table, removed)
            note_restore(table, restored)
            table.active, table.attacked = board.active & noticed | alarm, board.attacked & noticed | alarm
            table.exposed |= escalated & noticed
            note_activity(table, table.exposed * show_privileged)


@inline
def _missed(chance: float, streams: np.ndarray, game: int) -> int:
    """One draw for each host, whether or not anything happened there, so that unseen events move no later draw."""
    hosts = 0
    for host in range(HOST_COUNT):
        hosts |= (next_uniform(streams, game) < chance) << host
    return hosts
