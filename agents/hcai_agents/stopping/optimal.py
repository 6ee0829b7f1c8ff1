"""The optimal player: Gilbert and Mosteller's thresholds, or Bayes' rule when it reads with error."""

from typing import Annotated

import numpy as np
from pydantic import Field

from hcai_agents.stopping.beliefs import BINS, Beliefs, Grid, chances_after_passing, weigh
from hcai_agents.stopping.player import Player, margin_over
from hcai_envs import Seat
from hcai_envs.stopping import Sight, optimal_thresholds
from hcai_envs.stopping.codes import ADVISER, DECIDER, FIRST_SELECT, HEAVIEST

_BAR_DOUBT = 6.0  # sd of where another player's bar lies, in points of weight
_CONFIDENCE_SHARES = np.array([0.6, 0.25, 0.15, 0.15, 0.25, 0.6])  # by choice, in advice that ignores the weight


class Optimal(Player):
    """Selects when that is likelier to win than passing. As the decider it pools advice with its own reading.

    It keeps a belief for an attentive adviser and one for an inattentive one, and weighs them by how well the advice
    fits its own readings.

    Args:
        slips: The share of sequences in which it expects the adviser to pay no attention.
    """

    carries = ()

    def __init__(self, slips: Annotated[float, Field(ge=0, le=1)] = 0.25) -> None:
        self.slips = slips

    def join(self, seat: Seat) -> None:
        super().join(seat)
        options = self.options
        self.thresholds = optimal_thresholds(options.length, options.distribution)
        self._noise = options.reading_noise[seat.index]
        if not self._noise:
            return
        grid = Grid.of(options.distribution)
        self._advice_model = np.zeros((0, BINS))
        self._advised = seat.index == DECIDER and seat.seats == 2
        noises = [self._noise]
        if self._advised:
            theirs = options.reading_noise[ADVISER]
            theirs = theirs if options.advice == "estimate" else np.hypot(theirs, _BAR_DOUBT)
            model = grid.estimates(theirs) if options.advice == "estimate" else grid.choices(theirs)
            self._advice_model = model.reshape(-1, BINS)
            noises.append(self._noise * theirs / np.hypot(self._noise, theirs))
        later = np.stack([chances_after_passing(options.length, options.distribution, n) for n in noises], axis=1)
        self._beliefs = Beliefs.of(seat.games, grid, self._noise, later)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        if self._noise:
            self._beliefs.trust[rows] = (self.slips, 1 - self.slips) if self._advised else 1.0

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        margin = margin_over(self.thresholds[sight.position], sight)
        if not self._noise:
            return margin
        select = np.zeros(len(rows), bool)
        weigh(self._beliefs, sight, self._advice_model, *self._advice_heard(sight), rows, select)
        return np.where(select, np.maximum(margin, 1e-9), np.minimum(margin, 0.0))

    def _advice_heard(self, sight: Sight) -> tuple[np.ndarray, np.ndarray]:
        """The advice's row in the model of an attentive adviser, and its chance from an inattentive one."""
        advice = np.maximum(sight.advice, 0)
        if not self._advised or self.options.advice == "estimate":
            return advice, np.full(len(advice), 1 / (HEAVIEST + 1))
        bar = np.maximum(self.thresholds[sight.position], sight.best_before).clip(0, HEAVIEST).astype(np.int64)
        stops = 1 / (1 + self.options.length - sight.position)
        blind = np.where(advice >= FIRST_SELECT, stops, 1 - stops) * _CONFIDENCE_SHARES[advice]
        return bar * len(_CONFIDENCE_SHARES) + advice, blind
