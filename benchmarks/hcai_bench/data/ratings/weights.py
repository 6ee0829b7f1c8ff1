"""What ratings say of each rater, of groups of raters, and of all of them together."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hcai_agents.preferences.bradley_terry import (
    LinearReward,
    agreement,
    group_raters,
    held_out_log_odds,
    require_usable,
)
from hcai_agents.preferences.comparisons import Comparisons
from hcai_bench.data.ratings.answers import Ratings
from hcai_envs import InputError


@dataclass(frozen=True)
class Fit:
    """One reward, for a rater or for several."""

    name: str
    raters: list[str]
    simulated: int  # how many of them are
    comparisons: int
    reward: LinearReward
    held_out_agreement: float  # on unseen pairs of one rater, or on the unseen raters of several

    @classmethod
    def of(cls, name: str, comparisons: Comparisons) -> "Fit":
        require_usable(comparisons)
        simulated = len(set(comparisons.rater[comparisons.simulated]))
        foreseen = agreement(held_out_log_odds(comparisons), comparisons.preference)
        return cls(name, comparisons.raters, simulated, len(comparisons), LinearReward.fit(comparisons), foreseen)

    @property
    def label(self) -> str:
        some = "" if self.simulated == len(self.raters) else f"{self.simulated} of {len(self.raters)} "
        return f"{self.name} ({some}simulated)" if self.simulated else self.name

    def to_dict(self) -> dict[str, Any]:
        reward = self.reward
        rows = zip(reward.objectives, reward.weights.tolist(), reward.intervals().tolist(), reward.spread, strict=True)
        weights = {name: {"weight": weight, "ci": ci} if spread else None for name, weight, ci, spread in rows}
        return {"comparisons": self.comparisons, "held_out_agreement": self.held_out_agreement, "weights": weights}


@dataclass(frozen=True)
class Weights:
    ratings: Ratings
    raters: list[Fit]
    not_fitted: dict[str, str]  # the reason, by rater
    groups: list[Fit]
    everyone: Fit | None  # if there are several raters, and enough choices among them

    @property
    def fits(self) -> list[Fit]:
        return [*self.raters, *self.groups, *([self.everyone] if self.everyone else [])]

    def to_dict(self) -> dict[str, Any]:
        def of_several(fit: Fit) -> dict[str, Any]:
            return {"raters": fit.raters, "simulated_raters": fit.simulated} | fit.to_dict()

        own = {fit.name: fit.to_dict() for fit in self.raters}
        own |= {rater: {"not_fitted": reason} for rater, reason in self.not_fitted.items()}
        return {
            "task": self.ratings.task,
            "objectives": self.ratings.comparisons.objectives,
            "raters": {rater: asdict(conduct) | own[rater] for rater, conduct in self.ratings.raters.items()},
            "groups": [of_several(fit) for fit in self.groups],
            "everyone": self.everyone and of_several(self.everyone),
            "remarks": self.ratings.remarks,
        }


def fit_weights(ratings: Ratings, groups: int | None = None) -> Weights:
    """Raises `InputError` if nothing at all can be fitted."""
    comparisons, fits, reasons = ratings.comparisons, [], {}
    by_rater, nothing = comparisons.by_rater(), comparisons.subset(np.zeros(0, int))
    for rater in ratings.raters:
        try:
            fits.append(Fit.of(rater, by_rater.get(rater, nothing)))
        except InputError as error:
            reasons[rater] = str(error)
    everyone = Fit.of("all raters", comparisons) if len(by_rater) > 1 or not fits else None
    parts = group_raters(comparisons, groups) if groups else []
    return Weights(ratings, fits, reasons, [Fit.of(f"group {k}", part) for k, part in enumerate(parts, 1)], everyone)
