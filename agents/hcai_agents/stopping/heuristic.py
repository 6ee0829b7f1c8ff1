import numpy as np

from hcai_agents.stopping.player import Player, margin_over
from hcai_envs import Seat
from hcai_envs.stopping import Sight


class SkipThenTake(Player):
    """Passes the first few cats (about 1 / e of them), then selects the first that is the best so far."""

    carries = ()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        # Skip while the chances of the cats after this one, 1/position + ... + 1/(length - 1), sum to more than 1.
        self.skipped = int((np.cumsum(1 / np.arange(self.options.length - 1, 0, -1)) > 1).sum())

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        return margin_over(np.where(sight.position < self.skipped, np.inf, -np.inf), sight)
