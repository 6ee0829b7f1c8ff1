"""The Bradley-Terry model: the log-odds of preferring a clip are the difference of the two clips' rewards."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import NonlinearConstraint, minimize
from scipy.special import expit, log_expit
from scipy.stats import chi2

from hcai_agents.preferences.comparisons import SAME, Comparisons
from hcai_envs import InputError

FEWEST_CHOICES = 10
PRIOR_SD = 5.0  # of the log-odds that a typical difference in one objective makes. It keeps a sure rater's finite
FOLDS = 5
_ENSEMBLE = 64


class _Posterior(NamedTuple):
    """Over weights that count in typical differences."""

    differences: np.ndarray
    preference: np.ndarray

    def loss(self, weights: np.ndarray) -> float:
        return log_loss(self.differences @ weights, self.preference).sum() + weights @ weights / (2 * PRIOR_SD**2)

    def gradient(self, weights: np.ndarray) -> np.ndarray:
        return (expit(self.differences @ weights) - self.preference) @ self.differences + weights / PRIOR_SD**2

    def curvature(self, weights: np.ndarray) -> np.ndarray:
        chance = expit(self.differences @ weights)
        return (self.differences.T * chance * (1 - chance)) @ self.differences + np.eye(len(weights)) / PRIOR_SD**2

    def farthest(self, best: np.ndarray, direction: np.ndarray, slack: float) -> np.ndarray:
        """The weights that lie farthest in a direction, among those whose loss is within `slack` of the best's."""
        near = NonlinearConstraint(self.loss, -np.inf, self.loss(best) + slack, jac=self.gradient)  # type: ignore[arg-type]
        reach = np.linalg.solve(self.curvature(best), direction)
        start = best + reach * np.sqrt(2 * slack / (reach @ direction))  # where a normal posterior has it
        return minimize(lambda weights: -float(direction @ weights), start, constraints=near, method="SLSQP").x  # type: ignore[call-overload]


@dataclass(frozen=True, eq=False)
class LinearReward:
    """A weight for each objective, in log-odds for each unit of it.

    Attributes:
        objectives: The objectives' names.
        weights: (objectives,) the most probable weights.
        covariance: (objectives, objectives) of the weights, by Laplace's approximation.
        spread: (objectives,) the typical difference between two clips. Where it is 0, nothing is known of the weight.
        posterior: What `intervals` are computed from.
    """

    objectives: tuple[str, ...]
    weights: np.ndarray
    covariance: np.ndarray
    spread: np.ndarray
    posterior: _Posterior

    @classmethod
    def fit(cls, comparisons: Comparisons, spread: np.ndarray | None = None) -> Self:
        """Logistic regression on the differences of counts. A tie counts half for each clip.

        Args:
            comparisons: Any number, even none. `require_usable` says whether they are enough.
            spread: The typical differences that scale the prior. By default, those of the comparisons.
        """
        spread = spread_of(comparisons.differences) if spread is None else spread
        unit = np.where(spread > 0, spread, 1.0)
        posterior = _Posterior(comparisons.differences / unit, comparisons.preference)
        best = minimize(
            posterior.loss, 0 * unit, jac=posterior.gradient, hess=posterior.curvature, method="trust-exact"
        ).x
        covariance = np.linalg.inv(posterior.curvature(best)) / np.outer(unit, unit)
        return cls(comparisons.objectives, best / unit, covariance, spread, posterior)

    def intervals(self, confidence: float = 0.95) -> np.ndarray:
        """(objectives, 2), by profile likelihood. An objective in which no two clips differed has no bounds.

        Args:
            confidence: The share of such intervals that hold the true weight.
        """
        best, slack, axes = self.weights * self.spread, chi2.ppf(confidence, 1) / 2, np.eye(len(self.weights))
        bounds = np.tile([-np.inf, np.inf], (len(best), 1))
        for k in np.flatnonzero(self.spread):
            bounds[k] = [self.posterior.farthest(best, way * axes[k], slack)[k] / self.spread[k] for way in (-1, 1)]
        return bounds

    def disagreement(self, differences: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each pair, how much an ensemble of plausible weights differs on the chance that the first is preferred.

        Args:
            differences: (pairs, objectives) the first clip's counts less the second's.
            rng: Draws the ensemble.
        """
        ensemble = rng.multivariate_normal(self.weights, self.covariance, _ENSEMBLE, method="cholesky")
        return expit(differences @ ensemble.T).var(axis=1)

    def describe(self) -> str:
        weights = zip(self.objectives, self.weights, self.intervals(), self.spread, strict=True)
        return ", ".join(
            f"{name} {weight:+.3g} [{low:+.2g}, {high:+.2g}]" if spread else f"{name} unknown (it never differed)"
            for name, weight, (low, high), spread in weights
        )


def spread_of(differences: np.ndarray) -> np.ndarray:
    """(objectives,): the root mean square."""
    return np.sqrt((differences**2).sum(axis=0) / max(len(differences), 1))


def log_loss(log_odds: np.ndarray, preference: np.ndarray) -> np.ndarray:
    return -preference * log_expit(log_odds) - (1 - preference) * log_expit(-log_odds)


def agreement(log_odds: np.ndarray, preference: np.ndarray) -> float:
    """The share of choices that a model foresaw. Ties are left out, and even odds count half."""
    decided = preference != SAME
    return float(np.mean(0.5 + np.sign(log_odds[decided]) * (preference[decided] - 0.5)))


def require_usable(comparisons: Comparisons) -> None:
    """Refuse comparisons from which no reward can be learned.

    Args:
        comparisons: One rater's, or several's.
    """
    sides = np.sign(comparisons.preference - SAME)
    if (choices := np.count_nonzero(sides)) < FEWEST_CHOICES:
        raise InputError(
            f"There are too few ratings: {choices} that prefer one clip, and {FEWEST_CHOICES} are the least that can "
            "be fitted. Rate more pairs."
        )
    if abs(sides.sum()) == choices:
        raise InputError(
            f"The ratings are one-sided: all {choices} prefer the {'first' if sides.sum() > 0 else 'second'} clip, so "
            "the side may have decided, and not the play. Rate again, with the sides in random order."
        )


def fit_each_rater(comparisons: Comparisons) -> dict[str, LinearReward]:
    """A reward for each rater who can be fitted.

    Args:
        comparisons: Any raters'.
    """
    rewards = {}
    for rater, own in comparisons.by_rater().items():
        with suppress(InputError):
            require_usable(own)
            rewards[rater] = LinearReward.fit(own)
    return rewards


def folds_of(comparisons: Comparisons) -> np.ndarray:
    """(comparisons,): a fold holds whole raters, if there are several. A pair that was shown again stays in one."""
    by_rater = len(comparisons.raters) > 1
    units = (
        comparisons.rater.astype(str) if by_rater else np.sort(comparisons.counts, axis=1).reshape(len(comparisons), -1)
    )
    _, unit = np.unique(units, axis=0, return_inverse=True)
    return np.random.default_rng(0).permutation(unit.max() + 1)[unit] % FOLDS


def held_out_log_odds(comparisons: Comparisons) -> np.ndarray:
    """For each comparison, what a reward that was fitted without its fold expects.

    Args:
        comparisons: Any raters'.
    """
    log_odds, folds = np.zeros(len(comparisons)), folds_of(comparisons)
    for fold in np.unique(folds):
        reward = LinearReward.fit(comparisons.subset(folds != fold))
        log_odds[folds == fold] = comparisons.differences[folds == fold] @ reward.weights
    return log_odds


def group_raters(comparisons: Comparisons, count: int) -> list[Comparisons]:
    """The comparisons of each of some groups, whose raters' weights point the same way.

    Args:
        comparisons: Several raters'. One who cannot be fitted is in no group.
        count: How many groups.
    """
    rewards = fit_each_rater(comparisons)
    if len(rewards) < count:
        raise InputError(
            f"{count} groups need as many raters, each with {FEWEST_CHOICES} choices or more that are not all on one "
            f"side. These ratings have {len(rewards)}. Add raters, or name the objectives instead."
        )
    if count == 1:
        return [comparisons.subset(np.isin(comparisons.rater, list(rewards)))]
    effects = np.array([reward.weights for reward in rewards.values()]) * spread_of(comparisons.differences)
    directions = effects / np.maximum(np.linalg.norm(effects, axis=1, keepdims=True), 1e-12)
    labels, raters = cut_tree(linkage(directions, "ward"), [count]).ravel(), np.array(list(rewards), object)
    return [comparisons.subset(np.isin(comparisons.rater, raters[labels == group])) for group in range(count)]
