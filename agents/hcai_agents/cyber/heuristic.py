from typing import Annotated

import numpy as np
from pydantic import Field

from hcai_agents.cyber.defender import Defender, most_important, team_action
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import MISINFORM, MONITOR, REMOVE, RESTORE
from hcai_envs.cyber.network import FOOTHOLD, HOST_COUNT
from hcai_envs.cyber.observe import PRIVILEGED, USER
from hcai_envs.seeding import uniform

Chance = Annotated[float, Field(ge=0, le=1)]


def remedies(sight: Sight) -> np.ndarray:
    """(games, hosts): what the rule would do about each host."""
    hosts = np.arange(HOST_COUNT)
    shown = sight.compromised * (hosts != FOOTHOLD)  # the attacker's own host cannot be won back
    return np.select([shown == PRIVILEGED, shown == USER], [team_action(RESTORE, hosts), team_action(REMOVE, hosts)])


def most_urgent(remedy: np.ndarray) -> np.ndarray:
    """(games,): the remedy for the most important host that has one, or Monitor."""
    return remedy[np.arange(len(remedy)), most_important(remedy != MONITOR)]


class HeuristicDefender(Defender):
    """Restores a Privileged host, removes from a User one, and otherwise monitors or misinforms."""

    carries = ()

    def __init__(self, misinforms: Chance = 0.5) -> None:
        self.misinforms = misinforms

    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        urgent = most_urgent(remedies(sight))
        luring, place = uniform(self.seat.streams, rows), uniform(self.seat.streams, rows)
        lure = team_action(MISINFORM, (place * HOST_COUNT).astype(np.int64))
        return np.where((urgent == MONITOR) & (luring < self.misinforms), lure, urgent)
