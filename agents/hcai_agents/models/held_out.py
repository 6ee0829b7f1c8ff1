"""Which trials are kept from a fit, in order to test it."""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_envs.errors import InputError, quote

DEALT_FOLDS, MOST_FOLDS = 5, 100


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


def whole_people(conditions: Sequence[str]) -> HeldOut:
    """Hold out whole people: by the column `fold` if there is one, or else by dealing them into five folds.

    The deal depends only on people's names and conditions, and spreads each condition's people over the folds.

    Args:
        conditions: The columns that name a condition.
    """

    def folds(choices: pd.DataFrame) -> list[np.ndarray]:
        if choices.participant.nunique() < 2:
            raise InputError("A model is tested on people that it has not seen, so the table needs at least 2 people.")
        fold = _given_folds(choices) if "fold" in choices else _dealt_folds(choices, conditions)
        numbers, names = pd.factorize(fold, sort=True)
        return [numbers == number for number in range(len(names))]

    return HeldOut("whole people, each fold of them predicted by a fit to the other folds", folds)


def _given_folds(choices: pd.DataFrame) -> pd.Series:
    fix = "Mend the column fold, or remove it to have people split for you."
    if not 2 <= (count := choices.fold.nunique()) <= MOST_FOLDS:
        raise InputError(f"There must be 2 to {MOST_FOLDS} folds; the table has {count:,}. {fix}")
    if (spans := choices.groupby("participant").fold.nunique(dropna=False)).max() > 1:
        raise InputError(f"Person {quote(spans.idxmax())} is in several folds, so would not be held out. {fix}")
    return choices.fold


def _dealt_folds(choices: pd.DataFrame, conditions: Sequence[str]) -> pd.Series:
    people = choices[["participant", *conditions]].drop_duplicates().astype(str)
    people["lot"] = [hashlib.sha256(name.encode()).hexdigest() for name in people.participant]
    order = people.sort_values([*conditions, "lot"]).participant.drop_duplicates()
    return choices.participant.astype(str).map(pd.Series(np.arange(len(order)) % DEALT_FOLDS, order))
