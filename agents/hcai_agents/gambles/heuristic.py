"""Scripted AIs that want the higher expected payoff."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import ndtr

from hcai_agents.gambles.minds import untried
from hcai_agents.gambles.player import Player, lead_in_means
from hcai_envs import Seat
from hcai_envs.gambles import A, B, Knowledge
from hcai_envs.gambles.rules import MOST_AT_ONCE
from hcai_envs.trials import Sight


class Heuristic(Player):
    """Takes the higher mean, of a description or of its draws. In repeated choice it explores while that can pay.

    Args:
        draws: In sampling, how often it draws from each option.
    """

    carries = ()

    def __init__(self, draws: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)] = 20) -> None:
        self.draws = draws

    def draws_wanted(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), self.draws)

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        return self.by_lead(*self.judge(sight, known), rows)

    def judge(self, sight: Sight, known: Knowledge) -> tuple[np.ndarray, np.ndarray]:
        """(games,) each: how far it leans to A, and the chance that the option it leans to is the better one."""
        means, variances = known.moments()
        lead = lead_in_means(means, variances)
        if self.is_described:
            return lead, np.ones(len(lead))
        # A sample may have missed an outcome, so each option is given one more, half the known range away.
        draws, spread = np.maximum(known.draws, 1), known.spread()[:, None]
        errors = (draws * variances + spread**2 / 4) / (draws * (draws + 1))
        fewest = np.minimum(known.draws[:, A], known.draws[:, B])
        sure = ndtr(np.abs(lead) / np.sqrt(errors[:, A] + errors[:, B] + 1e-300))
        sure = np.minimum(sure, (fewest + 1) / (fewest + 2))  # Laplace's rule of succession
        if not self.is_repeated:
            return lead, sure
        # An upper confidence bound, which shrinks to the mean as the last trial nears.
        bounds = np.sqrt(errors * 2 * np.log(self.options.rounds - sight.trial)[:, None])
        hopeful = np.where(fewest > 0, lead + bounds[:, A] - bounds[:, B], untried(known))
        return hopeful, np.where(hopeful * lead > 0, sure, 0.5)


class ExpectedValue(Heuristic):
    """Takes the described gamble with the higher expected value."""

    carries = ()

    def __init__(self) -> None:
        super().__init__()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.require_description("heuristic, or natural_mean for a simulated person")
