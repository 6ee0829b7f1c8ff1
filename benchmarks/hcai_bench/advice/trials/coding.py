"""Finding a column of answers that is coded otherwise than the truth, which would score right answers as wrong."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from hcai_bench.advice.trials.form import ANY_OPTIONS
from hcai_bench.advice.trials.rows import Rows
from hcai_envs.errors import InputError, quote

MOST_LABELS = 12  # with more, some recoding fits by chance, so only shifts are tried
FEWEST_TRIALS = 8
STRAY_SHARE = 0.1
STANDARD_ERRORS = 3


def refuse_other_coding(rows: Rows, key: str, answers: pd.Series, truths: pd.Series) -> None:
    """Refuses a column that agrees far better with the truth once it is recoded."""
    given, true = set(answers.unique()), set(truths.unique())
    if len(answers) < FEWEST_TRIALS or min(len(given), len(true)) < 2 or given.isdisjoint(true):
        return
    right = answers.to_numpy() == truths.to_numpy()
    has_other_labels = bool(true - given) and (~answers.isin(true)).mean() > STRAY_SHARE
    for cause, recoding in _recodings(answers, truths):
        recoded = answers.map(recoding).to_numpy() == truths.to_numpy()
        gain = recoded.astype(float) - right
        by_item = np.bincount(pd.factorize(rows["item"])[0], gain) if "item" in rows else gain
        is_sure = by_item.sum() > STANDARD_ERRORS * np.linalg.norm(by_item)
        is_far_better = is_sure and recoded.mean() >= max(2 * right.mean(), 0.5)
        if is_far_better or (has_other_labels and gain.mean() > STRAY_SHARE):
            raise InputError(
                f"The column {quote(rows.header(key))} seems to be coded otherwise than {quote(rows.header('truth'))}: "
                f"{cause}. It is right on {right.mean():.0%} of trials as written, and on {recoded.mean():.0%} once "
                f"recoded. Code both alike, or give --options {ANY_OPTIONS} if the table really is so."
            )


def _recodings(answers: pd.Series, truths: pd.Series) -> list[tuple[str, dict[str, str]]]:
    """Shifts by one, and the one-to-one recoding that agrees most, each with its description."""
    given, true = answers.unique().tolist(), truths.unique().tolist()
    found = []
    if all(label.isdecimal() and len(label) < 10 for label in (*given, *true)):
        for step, side in ((1, "lower"), (-1, "higher")):
            shifted = {label: str(int(label) + step) for label in given}
            if np.isin(answers.map(shifted), true).mean() >= answers.isin(true).mean():
                found.append((f"its codes are 1 {side}, as when one column counts from 0 and one from 1", shifted))
    if max(len(given), len(true)) <= MOST_LABELS:
        counts = pd.crosstab(answers.to_numpy(), truths.to_numpy())
        own, meant = linear_sum_assignment(counts.to_numpy(), maximize=True)
        best = dict(zip(counts.index[own], counts.columns[meant], strict=True))
        changes = [f"{quote(label)} for {quote(truth)}" for label, truth in best.items() if label != truth]
        found.append((f"it seems to have {', '.join(changes)}", best))
    return found
