import numpy as np

from hcai_agents.cyber.defender import Defender, most_important, team_action
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import FIRST_FLAG, MISINFORM, MONITOR, REMOVE, RESTORE
from hcai_envs.cyber.network import FOOTHOLD, HOST_COUNT
from hcai_envs.cyber.observe import PRIVILEGED, SCANNED, USER
from hcai_envs.seeding import uniform
from hcai_envs.validation import Chance

_HOSTS = np.arange(HOST_COUNT)
_WINNABLE = _HOSTS != FOOTHOLD  # the attacker's own host cannot be won back


def remedies(sight: Sight) -> np.ndarray:
    """(games, hosts): what the rule would do about each host."""
    shown = sight.compromised * _WINNABLE
    return np.select([shown == PRIVILEGED, shown == USER], [team_action(RESTORE, _HOSTS), team_action(REMOVE, _HOSTS)])


def most_urgent(remedy: np.ndarray) -> np.ndarray:
    """(games,): the remedy for the most important host that has one, or Monitor."""
    return remedy[np.arange(len(remedy)), most_important(remedy != MONITOR)]


class HeuristicDefender(Defender):
    """Restores a Privileged host, removes from a User one, and otherwise monitors or misinforms.

    In a game with flags, two things come before monitoring. It removes from a host that its partner has flagged, in
    case it missed a break-in there. Failing that, it flags a host that it saw scanned, where one may be next.
    """

    carries = ()

    def __init__(self, misinforms: Chance = 0.5) -> None:
        self.misinforms = misinforms

    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        urgent = most_urgent(remedies(sight))
        luring, place = uniform(self.seat.streams, rows), uniform(self.seat.streams, rows)
        if sight.flags is not None:
            warned = (sight.flags[:, 1 - self.seat.index] > 0) & _WINNABLE
            heeding = most_urgent(warned * team_action(REMOVE, _HOSTS))
            urgent = np.select([urgent != MONITOR, heeding != MONITOR], [urgent, heeding], self.flag(sight, rows))
        lure = team_action(MISINFORM, (place * HOST_COUNT).astype(np.int64))
        return np.where((urgent == MONITOR) & (luring < self.misinforms), lure, urgent)

    def flag(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) the Flag that it would raise in a spare round, or Monitor."""
        return most_urgent(((sight.activity == SCANNED) & _WINNABLE) * (FIRST_FLAG + _HOSTS))
