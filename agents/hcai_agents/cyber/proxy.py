import numpy as np

from hcai_agents.cyber.heuristic import HeuristicDefender, most_urgent, remedies
from hcai_envs import Seat
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import APPROVE, MONITOR, TEAM_HOST
from hcai_envs.cyber.network import HOST_COUNT
from hcai_envs.cyber.team_rules import AI, SETTLE
from hcai_envs.seeding import uniform
from hcai_envs.validation import Chance


class ProxyDefender(HeuristicDefender):
    """A simulated person, fitted to nobody: follows the heuristic's rule, with lapses.

    `lapses` is the chance of a random intention. `approves` is the chance of letting the AI do something that the
    rule does not call for; otherwise that becomes Monitor. `signal_lapses` is the chance of forgetting to flag.
    """

    carries = ()
    simulates_person = True
    check = (
        "No public data exists to fit the cyber task's simulated person: its lapses and approvals are assumed. Its "
        "teams lose about a quarter as much as real people's did or, with show_privileged=false, from half as "
        "much to about the same."
    )

    def __init__(
        self, lapses: Chance = 0.25, approves: Chance = 0.5, misinforms: Chance = 0.5, signal_lapses: Chance = 0.25
    ) -> None:
        super().__init__(misinforms)
        self.lapses, self.approves, self.signal_lapses = lapses, approves, signal_lapses

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._misses, self.check = seat.options.of_seat("misses", seat.index), type(self).check
        if seat.options.can_flag:
            self.check += " Its way of flagging is assumed too, and so is how often it forgets to (signal_lapses)."

    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        lapsing, anything = uniform(self.seat.streams, rows), uniform(self.seat.streams, rows)
        return np.where(lapsing < self.lapses, (anything * APPROVE).astype(np.int64), super().intend(sight, rows))

    def flag(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        return np.where(uniform(self.seat.streams, rows) < self.signal_lapses, MONITOR, super().flag(sight, rows))

    def reply(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        remedy, proposed = remedies(sight), sight.intended[:, AI]
        called_for = (remedy == proposed[:, None]).any(axis=1)
        approving = uniform(self.seat.streams, rows) < self._chance_of_approving(sight, TEAM_HOST[proposed])
        review = np.where(called_for | approving, APPROVE, MONITOR)
        # Having left a host to the AI, turn to the next one.
        elsewhere = remedy * (np.arange(HOST_COUNT) != TEAM_HOST[proposed][:, None])
        return np.where(sight.phase == SETTLE, most_urgent(np.where(called_for[:, None], elsewhere, remedy)), review)

    def _chance_of_approving(self, sight: Sight, host: np.ndarray) -> np.ndarray | float:
        """It doubts a plan only as far as it trusts its own sensor, and not at all on a host that it flagged."""
        doubt = (1 - self.approves) * (1 - self._misses)
        if sight.out_of_sight is not None:
            doubt = doubt * ~sight.out_of_sight[np.arange(len(host)), host]
        if sight.flags is not None:
            doubt = doubt * (sight.flags[np.arange(len(host)), self.seat.index, host] == 0)
        return 1 - doubt
