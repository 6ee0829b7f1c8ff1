"""Recorded trials as the models read them."""

import numpy as np
import pandas as pd

from hcai_agents.advice.opinions import Opinions, row_sums, with_confidence
from hcai_agents.advice.table import Answer, Trials

NO_CONDITION = "none"


def as_choices(trials: Trials) -> pd.DataFrame:
    """The frame that the fitter takes."""
    choices = trials.frame.reset_index(drop=True).replace({"condition": {"": NO_CONDITION}})
    choices.attrs = {"options": trials.options, "caveats": trials.notes}
    return choices


def as_trials(choices: pd.DataFrame) -> Trials:
    return Trials(choices, choices.attrs["options"])


def opinions_of(trials: Trials, advice: Answer = "advice") -> Opinions:
    """A confidence that is missing from some trials is taken to be the mean of the others."""
    first, belief = trials.shares("first"), trials.probabilities("first")
    if belief is not None and np.isnan(belief).any():
        stated = _filled(row_sums(first, belief))
        belief = None if stated is None else np.where(np.isnan(belief), with_confidence(first, stated), belief)
    return Opinions(first, belief, trials.shares(advice), _filled(trials.confidence(advice)))


def outcomes_of(trials: Trials) -> np.ndarray:
    """(trials, options): 1 for the option that turned out to be right."""
    return (trials.truth()[:, None] == np.arange(len(trials.options))).astype(float)


def _filled(values: np.ndarray | None) -> np.ndarray | None:
    if values is None or np.isnan(values).all():
        return None
    return np.where(np.isnan(values), np.nanmean(values), values)
