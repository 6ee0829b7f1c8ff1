"""Budgets and floors on objectives, kept by dual ascent: each has a multiplier, which rises while it is broken."""

from collections.abc import Mapping, Sequence

import numpy as np

from hcai_agents.policy.network import Policy
from hcai_agents.training.arena import Arena
from hcai_agents.training.findings import add_caveat, add_findings, unseen_seed
from hcai_agents.training.job import Job

INTEGRAL_GAIN, PROPORTIONAL_GAIN = 0.3, 1.0  # the second damps the swings of plain dual ascent (Stooke et al. 2020)
MARGIN = 0.03  # spreads. It aims this far inside a limit, since it would otherwise end outside half of the time
AMPLE_SLACK, REST = 0.3, 7  # with this many spreads to spare on every limit, so many updates are skipped


class Limits:
    """A reward's weights, with the multipliers of its limits added.

    Args:
        names: The task's `objective_names`.
        reward: What each objective is worth. Its owner may change it between updates.
        budget: The most that some objectives may average.
        floor: The least.

    Attributes:
        weights: What the learner is paid for each objective. Each update changes it in place.
    """

    def __init__(
        self, names: Sequence[str], reward: np.ndarray, budget: Mapping[str, float], floor: Mapping[str, float]
    ) -> None:
        self.reward, self.weights, self.names = reward, reward.copy(), [*budget, *floor]
        self.bounds = np.array([*budget.values(), *floor.values()])
        self.signs = np.array([1] * len(budget) + [-1] * len(floor))
        self.columns = np.array([names.index(name) for name in self.names], int)
        self._integral, self._spreads = np.zeros(len(self.names)), np.zeros(len(self.names) + 1)
        self._rest = np.zeros((), np.int64)

    @property
    def state(self) -> list[np.ndarray]:
        """What a checkpoint must keep."""
        return [self._integral, self._spreads, self._rest]

    def update(self, arena: Arena, learner: Policy, seed: int) -> None:
        """See how the learner stands against each limit, and move the multipliers.

        Args:
            arena: Where it is tried.
            learner: Its network.
            seed: Which games.
        """
        self.weights[:] = self.reward
        self._rest -= 1
        if not self.names or self._rest >= 0:
            return
        totals = arena.totals(learner, arena.sample_size, seed)
        counts = totals[:, self.columns]
        if not self._spreads.any():  # the first learner's spreads are the units, so that the gains suit any scale
            sizes = np.maximum(counts.std(axis=0), abs(counts.mean(axis=0) - self.bounds) / 3)
            self._spreads[:] = (totals @ self.reward).std() or 1, *np.where(sizes > 0, sizes, 1)
        excess = np.clip(self.signs * (counts.mean(axis=0) - self.bounds) / self._spreads[1:] + MARGIN, -1, 1)
        self._integral[:] = np.maximum(self._integral + INTEGRAL_GAIN * excess, 0)
        multipliers = np.maximum(self._integral + PROPORTIONAL_GAIN * excess, 0) * self._spreads[0] / self._spreads[1:]
        np.subtract.at(self.weights, self.columns, self.signs * multipliers)
        if not self._integral.any() and (excess < -AMPLE_SLACK).all():
            self._rest[...] = REST


def report_limits(job: Job, arena: Arena, limits: Limits) -> None:
    """Try the saved partner against each limit. One that it clearly breaks becomes its caveat."""
    from scipy.stats import ttest_1samp

    if not limits.names:
        return
    totals, remarks, figures = arena.totals(Policy.load(job.out), arena.test_size, unseen_seed(job)), [], []
    for name, counts, bound, sign in zip(
        limits.names, totals.T[limits.columns], limits.bounds, limits.signs, strict=True
    ):
        mean, kind = float(counts.mean()), "budget" if sign > 0 else "floor"
        low, high = ttest_1samp(counts, bound).confidence_interval() if np.ptp(counts) else (mean, mean)
        broken = bool(low > bound if sign > 0 else high < bound)
        verdict = "is NOT met" if broken else "is met" if sign * (mean - bound) <= 0 else "is met only within noise"
        remarks.append(
            f"The {kind} of {bound:.4g} on {name} {verdict}: it averages {mean:.4g} [{low:.4g}, {high:.4g}]."
        )
        figures.append({"objective": name, kind: float(bound), "mean": mean, "met": not broken})
        if broken:
            add_caveat(job, f"The {job.method} partner misses its {kind} of {bound:.4g} on {name}, at {mean:.4g}.")
    if not all(figure["met"] for figure in figures):
        remarks.append("Loosen that limit, or train for more steps. No partner may be able to meet it.")
    add_findings(job, "limits", remarks, figures)
