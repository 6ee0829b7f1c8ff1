"""What both seats know whatever their sensors show. All of it follows from the team's loss and its actions."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import kernel
from hcai_envs.cyber.actions import FIRST_FLAG, REMOVE, RESTORE, TEAM_KIND
from hcai_envs.cyber.network import HOST_COUNT
from hcai_envs.cyber.rules import COSTS
from hcai_envs.cyber.team_rules import Talk, hosts_given, round_was_played
from hcai_envs.ledger import Ledger

FLAG_ROUNDS = 3  # for which a flag stands, unless its host is dealt with


class Public(NamedTuple):
    """All zeros at the start."""

    damage: np.ndarray  # (games,) tenths of a point: the latest round's loss, less the price of its actions
    change: np.ndarray  # (games,) in the damage, since the round before
    recently_restored: np.ndarray  # (games,) a set of hosts in 16 bits for each recent round
    restore_helped: np.ndarray  # (games,) the hosts that were restored in a round in which the damage fell
    flags: np.ndarray  # (games, 2, hosts) by the seat that raised it: the rounds for which a flag will stand

    @classmethod
    def empty(cls, games: int) -> Self:
        return cls(*(np.zeros((games, *shape), np.int64) for shape in ((), (), (), (), (2, HOST_COUNT))))


@kernel
def update_public(public: Public, talk: Talk, ledger: Ledger) -> None:
    """After a turn. A Remove answers an earlier flag. A Restore also settles one that is raised in the same round."""
    for game in range(len(public.damage)):
        if not round_was_played(talk, ledger, game):
            continue
        removed, restored = hosts_given(REMOVE, talk, game), hosts_given(RESTORE, talk, game)
        damage = int(0.5 - 10 * ledger.reward[game, 0])
        for seat in range(2):
            action, flags = talk.done[game, seat], public.flags[game, seat]
            damage -= COSTS[TEAM_KIND[action]]
            for host in range(HOST_COUNT):
                left = 0 if removed >> host & 1 else max(flags[host] - 1, 0)
                flags[host] = 0 if restored >> host & 1 else FLAG_ROUNDS if action == FIRST_FLAG + host else left
        public.change[game], public.damage[game] = damage - public.damage[game], damage
        public.recently_restored[game] = public.recently_restored[game] << 16 | restored
        if public.change[game] < 0:
            public.restore_helped[game] |= restored
