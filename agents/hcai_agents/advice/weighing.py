"""Weight of advice, for answers that are numbers: final = first + w (advice - first)."""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.advice.table import Trials

LOWEST, HIGHEST = -1.0, 2.0
QUARTERS = 4
_LEVELS = (np.arange(200) + 0.5) / 200


class Weights(NamedTuple):
    """The weights that people gave to advice, in each quarter of the trials by the size of the gap."""

    edges: np.ndarray  # (3,) the sizes of gap that part the quarters
    quantiles: np.ndarray  # (4, levels) equally likely weights

    @classmethod
    def fit(cls, trials: Trials) -> Self:
        gap, moved = gaps(trials), trials.answers("final") - trials.answers("first")
        if not (differ := gap != 0).any():
            return cls(np.zeros(QUARTERS - 1), np.zeros((QUARTERS, 1)))
        size, weight = np.abs(gap[differ]), (moved[differ] / gap[differ]).clip(LOWEST, HIGHEST)
        edges = np.quantile(size, np.arange(1, QUARTERS) / QUARTERS)
        own = (weight[np.searchsorted(edges, size) == quarter] for quarter in range(QUARTERS))
        quantiles = [np.quantile(one if len(one) else weight, _LEVELS, method="inverted_cdf") for one in own]
        return cls(edges, np.array(quantiles))

    def expected_errors(self, trials: Trials) -> np.ndarray:
        """(trials,): the final answer's absolute error, averaged over the weights."""
        gap, miss, quarter = gaps(trials), trials.answers("first") - trials.truth(), self._quarters(trials)
        return sum(np.abs(miss + level[quarter] * gap) for level in self.quantiles.T) / self.quantiles.shape[1]

    def chance_nearer_advice(self, trials: Trials) -> np.ndarray:
        """(trials,): the chance that the final answer is nearer to the advice than to the first answer."""
        return (self.quantiles > 0.5).mean(axis=1)[self._quarters(trials)] * (gaps(trials) != 0)

    def _quarters(self, trials: Trials) -> np.ndarray:
        return np.searchsorted(self.edges, np.abs(gaps(trials)))


def gaps(trials: Trials) -> np.ndarray:
    return trials.answers("advice") - trials.answers("first")
