"""What the team game's defenders share."""

from abc import abstractmethod

import numpy as np

from hcai_envs import Partner, Turn
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import APPROVE
from hcai_envs.cyber.network import HOST_COUNT, HOST_NAMES, HOSTS, SUBNETS
from hcai_envs.cyber.team_rules import INTEND

# Hosts from the least to the most important: by value, and then by how deep they lie.
_BY_IMPORTANCE = sorted(HOSTS, key=lambda host: (host.value, SUBNETS.index(host.subnet), host.name))
IMPORTANCE = np.array([1 + [host.name for host in _BY_IMPORTANCE].index(name) for name in HOST_NAMES])


def team_action(kind: np.ndarray | int, host: np.ndarray) -> np.ndarray:
    """The id of a Remove, Restore or Misinform."""
    return 1 + (kind - 1) * HOST_COUNT + host


def most_important(hosts: np.ndarray) -> np.ndarray:
    """(games,) from a (games, hosts) mask; meaningless where it is empty."""
    return (hosts * IMPORTANCE).argmax(axis=1)


class Defender(Partner):
    """In seat 0, it approves whatever it is asked about, unless it overrides `reply`."""

    view = "sight"
    task = "cyber"

    @abstractmethod
    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) intentions."""

    def reply(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) answers in the review and settle turns."""
        return np.full(len(rows), APPROVE)

    def act(self, turn: Turn) -> np.ndarray:
        intending = turn.obs.phase == INTEND
        return np.where(
            intending, self.intend(turn.obs, turn.rows & intending), self.reply(turn.obs, turn.rows & ~intending)
        )
