"""Which trials are kept from a fit, in order to test it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd


class HeldOut(NamedTuple):
    """A way to split choices. For each fold, a model is fitted to the other trials and then predicts the fold.

    Attributes:
        description: What is held out, in words that follow "Held out:".
        folds: From the choices to a mask of trials for each fold. No trial may be in two folds.
    """

    description: str
    folds: Callable[[pd.DataFrame], Sequence[np.ndarray]]


def even_trials(conditions: Sequence[str], trials: str = "trials") -> HeldOut:
    """Hold out each person's second, fourth, sixth and later even trials in each condition.

    Args:
        conditions: The columns that name a condition.
        trials: The task's word for trials.
    """

    def folds(choices: pd.DataFrame) -> list[np.ndarray]:
        return [choices.groupby(["participant", *conditions]).cumcount().to_numpy() % 2 == 1]

    return HeldOut(f"each person's even {trials}, predicted by a fit to the odd ones", folds)
