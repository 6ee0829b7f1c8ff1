import numpy as np

from hcai_agents.cyber.heuristic import Chance, HeuristicDefender, most_urgent, remedies
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import APPROVE, MONITOR, TEAM_HOST
from hcai_envs.cyber.network import HOST_COUNT
from hcai_envs.cyber.team_rules import AI, SETTLE
from hcai_envs.seeding import uniform


class ProxyDefender(HeuristicDefender):
    """A simulated person, fitted to nobody: follows the heuristic's rule, with lapses.

    `lapses` is the chance of a random intention. `approves` is the chance of letting the AI do something that the
    rule does not call for; otherwise that becomes Monitor.
    """

    carries = ()
    simulates_person = True
    check = (
        "No public data exists to fit the cyber task's simulated person: its lapses and approvals are assumed. Its "
        "teams lose about a quarter as much as real people's did."
    )

    def __init__(self, lapses: Chance = 0.25, approves: Chance = 0.5, misinforms: Chance = 0.5) -> None:
        super().__init__(misinforms)
        self.lapses, self.approves = lapses, approves

    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        lapsing, anything = uniform(self.seat.streams, rows), uniform(self.seat.streams, rows)
        return np.where(lapsing < self.lapses, (anything * APPROVE).astype(np.int64), super().intend(sight, rows))

    def reply(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        remedy, proposed = remedies(sight), sight.intended[:, AI]
        called_for = (remedy == proposed[:, None]).any(axis=1)
        review = np.where(called_for | (uniform(self.seat.streams, rows) < self.approves), APPROVE, MONITOR)
        # Having left a host to the AI, turn to the next one.
        elsewhere = remedy * (np.arange(HOST_COUNT) != TEAM_HOST[proposed][:, None])
        return np.where(sight.phase == SETTLE, most_urgent(np.where(called_for[:, None], elsewhere, remedy)), review)
