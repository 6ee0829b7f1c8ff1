"""A scripted defender for CAGE-2."""

import numpy as np

from hcai_agents.cyber.defender import most_important
from hcai_envs import Partner, Seat, Turn
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import CAGE2_HOST
from hcai_envs.cyber.network import HOST_NAMES, HOSTS
from hcai_envs.cyber.observe import USER

# An attacker goes for the best port that it saw, so the decoys that it prefers come first.
_LURES = (
    *("Femitter Enterprise2", "Femitter User2", "HarakaSMPT Enterprise0", "Femitter Enterprise1"),
    *("Tomcat Enterprise0", "Apache Enterprise0", "HarakaSMPT Op_Server0", "Tomcat Op_Server0", "Apache Op_Server0"),
)
_LURE_ACTIONS = np.array([action_id("cage2", *f"Decoy{lure}".split()) for lure in _LURES])
_RESTORES = np.array([action_id("cage2", "Restore", host) for host in HOST_NAMES])
_SERVERS = np.array([host.value >= 1 for host in HOSTS])


class DecoyDefender(Partner):
    """Lays decoys on the attacker's path, and restores a server as soon as it shows as compromised."""

    carries = ()
    view = "sight"
    task = "cage2"

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._missing = np.ones((seat.games, len(_LURES)), bool)

    def begin_episode(self, rows: np.ndarray) -> None:
        self._missing[rows] = True

    def act(self, turn: Turn) -> np.ndarray:
        flagged = (turn.obs.compromised >= USER) & _SERVERS
        restoring, host = flagged.any(axis=1), most_important(flagged)
        lure = np.where(self._missing.any(axis=1), _LURE_ACTIONS[self._missing.argmax(axis=1)], self.seat.idle_action)
        actions = np.where(restoring, _RESTORES[host], lure)
        self._missing_before = self._missing.copy()
        self._remember(turn.rows, actions, restoring)
        return actions

    def overruled(self, rows: np.ndarray, actions: np.ndarray) -> None:
        self._remember(rows, actions, np.isin(actions, _RESTORES))

    def _remember(self, rows: np.ndarray, actions: np.ndarray, restoring: np.ndarray) -> None:
        wiped = restoring[:, None] & (CAGE2_HOST[_LURE_ACTIONS] == CAGE2_HOST[actions, None])
        self._missing[rows] = (self._missing_before & (actions[:, None] != _LURE_ACTIONS) | wiped)[rows]
