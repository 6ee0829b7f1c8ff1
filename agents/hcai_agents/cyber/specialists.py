"""A defender for CAGE-2 that recognises its attacker, and then hands over to a network trained against that one."""

import numpy as np

from hcai_agents.cyber.training import TRAINED_PARTNERS
from hcai_agents.policy.partner import load_shipped
from hcai_envs import Partner, Seat, Turn
from hcai_envs.cyber.network import HOSTS

UNKNOWN, BEELINE, MEANDER = range(3)
NETWORKS = ("selfplay-cage2", "specialist-beeline", "specialist-meander")  # for each of those
OPENING_ROUNDS = 3  # both attackers sweep and scan; then Beeline exploits that host, and Meander scans another


class SpecialistDefender(Partner):
    """Opens as `selfplay` does, tells Beeline from Meander by their scans, and then plays a specialist network."""

    carries = ()
    view = "memory"
    task = "cage2"

    def join(self, seat: Seat) -> None:
        super().join(seat)
        names = seat.observations[self.view].names
        self._users_seen = [names.index(f"{host.name}.ever_active") for host in HOSTS if host.subnet == "User"]
        self._opening = [names.index(f"round_{played}") for played in range(OPENING_ROUNDS)]
        self._networks = [load_shipped(TRAINED_PARTNERS / name) for name in NETWORKS]

    def recognise(self, memory: np.ndarray) -> np.ndarray:
        """(games,) attackers. Beeline only ever touches one user's host, and an attacker that sleeps stays unknown."""
        touched = memory[:, self._users_seen].sum(axis=1)
        return np.select([memory[:, self._opening].any(axis=1), touched == 1, touched > 1], [UNKNOWN, BEELINE, MEANDER])

    def act(self, turn: Turn) -> np.ndarray:
        attackers, actions = self.recognise(turn.obs), np.full(len(turn.rows), self.seat.idle_action)
        for attacker, network in enumerate(self._networks):
            if (rows := turn.rows & (attackers == attacker)).any():
                actions[rows] = np.take(network.about.actions, network.logits(turn.obs, rows)[rows].argmax(axis=1))
        return actions
