"""Which pair to ask about next."""

import numpy as np

from hcai_agents.preferences.bradley_terry import LinearReward, spread_of
from hcai_agents.preferences.comparisons import Comparisons

OPENING = 20  # comparisons before there is a model to ask: at random, but first the pairs whose counts differ
POOL = 3  # pairs to choose from, for each that is asked


def next_pairs(so_far: Comparisons, differences: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The places of the pairs on which a rater's reward is least sure.

    Args:
        so_far: The rater's comparisons.
        differences: (pairs, objectives) for the pairs that have not been asked, the first's counts less the second's.
        count: How many to choose.
        rng: For the ensemble, and for the opening pairs.
    """
    if len(so_far) < OPENING:
        order = rng.permutation(len(differences))
        return order[np.argsort(~differences[order].any(axis=1), kind="stable")][:count]
    reward = LinearReward.fit(so_far, spread_of(np.concatenate([so_far.differences, differences])))
    return np.argsort(-reward.disagreement(differences, rng), kind="stable")[:count]
