"""The steps in which a corrected partner is held to its old play."""

import math

import numpy as np

from hcai_agents.policy.network import Policy
from hcai_agents.policy.steps import Steps, log_probs

REACH = 3  # balls that hold three times a sampled point's share cover 95% of what was sampled
WIDEST = 0.02  # the share of the steps that one correction may free
MOST_CORRECTIONS, AT_ONCE = 1024, 64  # that are measured from


def away_from_corrections(played: Steps, start: Policy, labels: Steps, recorded_turns: int) -> Steps:
    """The start's play, without the steps that are nearest to each label with which the start disagrees.

    Held to those too, a network learns each correction by heart and applies it nowhere else.
    """
    agrees = labels.chosen[np.arange(len(labels)), log_probs(start, labels).argmax(axis=1)]
    stride = max(math.ceil((~agrees).sum() / MOST_CORRECTIONS), 1)
    corrections = labels.seen[~agrees][::stride]
    nearest = int(min(REACH * stride / recorded_turns, WIDEST) * len(played))
    norms, freed = np.square(played.seen).sum(axis=1), np.zeros(len(played), bool)
    for first in range(0, len(corrections), AT_ONCE):
        distances = norms - 2 * corrections[first : first + AT_ONCE] @ played.seen.T  # squared, less a constant
        freed |= (distances <= np.partition(distances, nearest)[:, nearest, None]).any(axis=0)
    return played.at(~freed)
