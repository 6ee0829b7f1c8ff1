"""The deciding rules on recorded first answers: fitted on some people, and scored on others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hcai_agents.advice.combining import RULES, Rules
from hcai_agents.advice.opinions import row_sums
from hcai_agents.advice.recorded import opinions_of, outcomes_of
from hcai_agents.advice.table import Trials

NUMERIC_RULES = ("blend", "average")


def fit_rules(trials: Trials) -> Rules:
    """Fit the rules to the outcomes, from people's first answers and the AI's unaltered advice.

    Args:
        trials: Trials whose answers are options.
    """
    return Rules.fit(opinions_of(trials, "own_advice"), outcomes_of(trials))


def fit_blend(trials: Trials) -> float:
    """Return the weight of advice that has the least absolute error, which is a weighted median.

    Args:
        trials: Trials whose answers are numbers.
    """
    first = trials.answers("first")
    gap, wanted = trials.answers("own_advice") - first, trials.truth() - first
    if not (differ := gap != 0).any():
        return 0.5
    return float(np.quantile(wanted[differ] / gap[differ], 0.5, weights=np.abs(gap[differ]), method="inverted_cdf"))


def held_out_scores(trials: Trials, folds: Sequence[np.ndarray]) -> pd.DataFrame:
    """Return each rule's score of each trial, from a fit to the same condition's other folds, or NaN if it has none.

    Args:
        trials: The recorded trials.
        folds: A mask of the trials in each fold.
    """
    names = NUMERIC_RULES if trials.is_numeric else RULES
    scores = np.full((len(trials), len(names)), np.nan)
    for rows in map(np.asarray, trials.frame.groupby("condition").indices.values()):
        for fold in folds:
            tested, training = rows[fold[rows]], rows[~fold[rows]]
            if len(tested) and len(training):
                scores[tested] = np.column_stack(_scores(trials.where(training), trials.where(tested)))
    return pd.DataFrame(scores, columns=list(names))


def _scores(training: Trials, tested: Trials) -> list[np.ndarray]:
    if tested.is_numeric:
        first, advice = tested.answers("first"), tested.answers("own_advice")
        return [np.abs(first + weight * (advice - first) - tested.truth()) for weight in (fit_blend(training), 0.5)]
    rules, opinions = fit_rules(training), opinions_of(tested, "own_advice")
    return [row_sums(rules.decide(rule, opinions), tested.chances()) for rule in RULES]
