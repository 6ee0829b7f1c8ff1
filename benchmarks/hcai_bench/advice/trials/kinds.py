"""Whether a table's answers are categories or numbers. Whole numbers may be either: codes, or estimates."""

import re

import numpy as np
import pandas as pd

from hcai_bench.advice.trials.rows import Rows
from hcai_envs.errors import InputError

MOST_CODES = 10  # a run of whole numbers this short is usually a list of options
NEAR = 0.8  # misses are near if they are this share of the distance that unrelated answers would have, or less
OFTEN = 0.25  # as a share of answers
_LOOKS_NUMERIC = re.compile(
    r"[-+\N{MINUS SIGN}]?[$€£¥]? ?(?:[0-9][0-9.,' \u2019]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)? ?[%$€£¥]?"
)
_ASK = "Give --answers categorical to score them as right or wrong, or --answers numeric to score their absolute error."


def decide_kind(rows: Rows) -> tuple[str, str]:
    """The kind, and the reason for it. A few bad cells do not change it, so that they can be named afterwards."""
    cells = [rows[key] for key in ("truth", "first", "advice", "final")]
    values = np.array([_rough_numbers(column) for column in cells])
    are_numbers = np.isfinite(values).mean(axis=1) > 0.8
    if not are_numbers.all():
        if not are_numbers[0] and _is_two_valued(values[0], cells[0]) and _are_graded(values[1:][are_numbers[1:]]):
            raise _maybe_probabilities()
        return "categorical", "they are not all numbers"
    values = values[:, np.isfinite(values).all(axis=0)]
    truth, answers = values[0], values[1:]
    if set(truth) == {0, 1} and _are_graded(answers):
        raise _maybe_probabilities()
    if (values % 1 != 0).mean() > 0.05:
        return "numeric", "they have decimals"
    low, high = np.quantile(values, [0.02, 0.98], method="nearest")
    if len(np.unique(values[(low <= values) & (values <= high)])) <= 2:
        return "categorical", "they take two values"
    hits, near, blended = (answers == truth).mean(), _misses_are_near(truth, answers), _finals_lie_between(*answers)
    if high - low < MOST_CODES:
        if not near and not blended:
            return "categorical", "they are a few codes, and wrong ones are no nearer to the truth than chance"
    elif hits < OFTEN and (near or blended or hits < OFTEN / 2):
        return "numeric", "they range widely and seldom equal the truth"
    elif hits >= OFTEN and not near and not blended:
        return "categorical", "they often equal the truth, and wrong ones are no nearer to it than chance"
    raise InputError(f"The answers are whole numbers, which could be codes of options or amounts. {_ASK}")


def _rough_numbers(cells: pd.Series) -> np.ndarray:
    """Good enough to decide by, with NaN for text. Every mark but the last is taken to group thousands."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series([cell if _LOOKS_NUMERIC.fullmatch(cell) else "" for cell in distinct], dtype=object)
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"[^-0-9.,eE]|[.,](?=.*[.,])", "", regex=True)
    return pd.to_numeric(text.str.replace(",", "."), errors="coerce").to_numpy(float)[codes]


def _is_two_valued(values: np.ndarray, cells: pd.Series) -> bool:
    return not np.isfinite(values).any() and cells.str.lower().nunique() == 2


def _are_graded(answers: np.ndarray) -> bool:
    """Whether some column looks like chances, as shares or as percentages."""
    return any((((column > 0) & (column < 1)) | (column > MOST_CODES)).mean() > OFTEN for column in answers)


def _maybe_probabilities() -> InputError:
    return InputError(
        "The truth has two values, but some answers are graded. If they are chances that the truth is 1 or true, give "
        "--answers probability to score the side that each favours, or --answers numeric to score their absolute error."
    )


def _misses_are_near(truth: np.ndarray, answers: np.ndarray) -> bool:
    """Compares each miss with the mean distance from its truth to all the answers that differ from that truth."""
    missed = answers != truth
    if missed.sum() < 2:
        return False
    pool, aims = np.sort(answers.ravel()), np.broadcast_to(truth, answers.shape)[missed]
    below, above = np.searchsorted(pool, aims), np.searchsorted(pool, aims, side="right")
    sums = np.concatenate([[0], pool.cumsum()])
    distances = aims * below - sums[below] + sums[-1] - sums[above] - aims * (len(pool) - above)
    by_chance, seen = distances / (len(pool) - above + below), np.abs(answers[missed] - aims)
    saved = by_chance - seen
    return bool(seen.mean() < NEAR * by_chance.mean() and saved.mean() > 2 * saved.std() / np.sqrt(len(saved)))


def _finals_lie_between(first: np.ndarray, advice: np.ndarray, final: np.ndarray) -> bool:
    """People meet the advice part of the way on an amount, but seldom on a code."""
    apart = np.abs(first - advice) > 1
    between = ((final - first) * (advice - final) > 0)[apart].sum()
    beyond = ((final - first) * (advice - final) < 0)[apart].sum()
    return bool(between > max(OFTEN * apart.sum(), 2 * beyond, 1))
