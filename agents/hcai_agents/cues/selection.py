"""Strategy selection learning (Rieskamp and Otto 2006): take-the-best and the weighted additive rule compete."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hcai_agents.cues import strategies
from hcai_agents.cues.fitted import shipped_fits
from hcai_agents.cues.player import Decision, Learner
from hcai_envs import Seat
from hcai_envs.compiled import inline
from hcai_envs.cues import Cases
from hcai_envs.seeding import uniform
from hcai_envs.validation import Chance

PAYOFF, FLOOR = 15.0, 0.0001


@inline
def reinforced(own: Any, other: Any, named: Any, other_named: Any, payoff: Any) -> Any:
    """A strategy's new expectancy. The payoff goes to whichever named the choice, or is shared by expectancy."""
    claims = np.maximum(own * named + other * other_named, FLOOR)
    return np.maximum(own + payoff * own * named / claims, FLOOR)


class SelectionLearner(Learner):
    """A simulated person who learns from feedback whether take-the-best or the weighted additive rule pays.

    Where cues are closed, only the strategy that was used is reinforced, and it bears the cost of its openings.

    Args:
        strength: How many payoffs the first expectancies are worth: w. By default all three are as fitted to people.
        preference: The first chance of take-the-best: beta.
        error: The chance of misapplying a strategy: epsilon.
    """

    carries = ("expectancies",)
    simulates_person = True

    def __init__(
        self,
        strength: Annotated[float, Field(gt=0, le=1e6)] | None = None,
        preference: Chance | None = None,
        error: Chance | None = None,
    ) -> None:
        given = {"strength": strength, "preference": preference, "error": error}
        self.is_assumed = any(value is not None for value in given.values())
        self.strength, self.preference, self.error = (
            getattr(shipped_fits().selection, name) if value is None else value for name, value in given.items()
        )

    def describe_check(self) -> str:
        if self.is_assumed:
            return "ssl is simulated with assumed parameters, which nobody has checked against real people."
        fit = shipped_fits().selection
        return (
            f"ssl is fitted to {fit.people} people of Rieskamp and Otto (2006). It followed their learning curves with "
            f"an RMSE of {fit.rmse:.3f}, and {fit.held_out_rmse:.3f} for people left out of the fit."
        )

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.expectancies = np.ones((2, seat.games))
        self._frugal, self._named = np.zeros(seat.games, bool), np.zeros((2, seat.games), bool)

    def begin_participant(self, rows: np.ndarray) -> None:
        start = PAYOFF * self.strength * np.array([self.preference, 1 - self.preference])
        self.expectancies[:, rows] = np.maximum(start, FLOOR)[:, None]

    def begin_trial(self, rows: np.ndarray) -> None:
        frugal, thorough = self.expectancies
        np.copyto(self._frugal, uniform(self.seat.streams, rows) * (frugal + thorough) < frugal, where=rows)

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        first, read = strategies.search(cases.positive, cases.validity, cases.recognised)
        self._shares = first, strategies.weighted_additive(cases.graded, cases.validity, cases.recognised)
        frugal = self._frugal[:, None]
        return Decision(np.where(frugal, *self._shares), read | ~frugal, error=np.full(len(rows), float(self.error)))

    def answered(self, cases: Cases, views: tuple[Any, ...], answers: np.ndarray, rows: np.ndarray) -> None:
        super().answered(cases, views, answers, rows)
        chosen = np.arange(len(rows)), np.where(rows, answers, 0)
        for named, shares, used in zip(self._named, self._shares, (self._frugal, ~self._frugal), strict=True):
            np.copyto(named, (shares[chosen] > 0) & (used | (not self.options.closed)), where=rows)

    def reinforce(self, right: np.ndarray, cost: np.ndarray, rows: np.ndarray) -> None:
        payoff, before = PAYOFF * (2 * (right - cost) - 1), self.expectancies
        np.copyto(before, reinforced(before, before[::-1], self._named, self._named[::-1], payoff), where=rows)
