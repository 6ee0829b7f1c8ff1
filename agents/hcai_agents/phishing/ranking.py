"""How well a model says which emails a person will get wrong, which is what a tutor needs."""

import numpy as np
import pandas as pd

from hcai_agents.phishing.judgements import Judgements


def ranking_auc(judgements: Judgements, chances: np.ndarray) -> float:
    """Of the pairs of a mistake and a right answer by one person on one label, the share that are ranked rightly.

    Args:
        judgements: The trials.
        chances: For each, the predicted chance of the answer phishing.
    """
    labels = judgements.labels
    wrong, group = judgements.said != labels, 2 * judgements.person + labels
    ranks = pd.Series(np.where(labels, -chances, chances).round(12)).groupby(group).rank().to_numpy()
    mistakes, right = np.bincount(group, wrong), np.bincount(group, ~wrong)
    pairs = mistakes @ right
    return float((ranks[wrong].sum() - mistakes @ (mistakes + 1) / 2) / pairs) if pairs else np.nan
