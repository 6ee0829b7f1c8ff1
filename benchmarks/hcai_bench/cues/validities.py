"""The validities of a lab's cues: given, in columns, estimated from outcomes, or assumed."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hcai_bench.data.tables.cells import numbers, refuse
from hcai_envs.errors import InputError, quote

OUTCOMES, ASSUMED = "outcomes", (0.9, 0.6)
_COLUMN = re.compile(r"(?:validity|val|v)[ _.]?(?:cue[ _.]?)?0*([0-9]+)")


def validities_of(
    cells: pd.DataFrame, cues: np.ndarray, truth: np.ndarray, given: str | Sequence[float] | None, caveats: list[str]
) -> np.ndarray:
    """(trials, cues). Outcomes are used only on request, since items are often picked to tell strategies apart."""
    trials, _, count = cues.shape
    columns = sorted((int(found[1]), name) for name in cells.columns if (found := _COLUMN.fullmatch(name)))
    if isinstance(given, str) and given == OUTCOMES:
        if (truth < 0).all():
            raise InputError("No column says which option was right. Add b_correct, or give the validities as numbers.")
        validities = realised(cues, truth)
        caveats.append(f"The validities were estimated from the outcomes of all trials: {_listed(validities)}.")
    elif given is not None:
        validities = _parsed(given, count)
    elif columns and count:
        return _from_columns(cells, [name for _, name in columns], count)
    else:
        validities = np.linspace(*ASSUMED, count)
        if count:
            seen = f" In the table's outcomes they are {_listed(realised(cues, truth))}." if (truth >= 0).any() else ""
            caveats.append(
                f"No validities were given, so the cues are assumed to be most valid first: {_listed(validities)}."
                f"{seen} Give those that people were told with --validities."
            )
    return np.tile(validities, (trials, 1))


def realised(cues: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(cues,) right / (right + wrong), over the pairs of the right option and another in which the cue differs."""
    told = cues[truth >= 0]
    lead = told[np.arange(len(told)), truth[truth >= 0]][:, None] - told
    right, differing = (lead > 0).sum(axis=(0, 1)), (lead != 0).sum(axis=(0, 1))
    return np.where(differing, right / np.maximum(differing, 1), 0.5)


def _parsed(given: str | Sequence[float], count: int) -> np.ndarray:
    try:
        validities = np.array(given.strip("[] ").split(",") if isinstance(given, str) else given, float)
    except ValueError:
        validities = np.array(np.nan)
    if validities.shape != (count,) or not ((validities >= 0) & (validities <= 1)).all():
        raise InputError(
            f"Give {count} validities from 0 to 1, with commas between them, or {OUTCOMES}; got {quote(given)}."
        )
    return validities


def _from_columns(cells: pd.DataFrame, names: list[str], count: int) -> np.ndarray:
    if len(names) != count:
        raise InputError(f"There are {count} cues and {len(names)} columns of validities. Give one for each cue.")
    columns = [numbers(cells, name, below_thousand=True) for name in names]
    for name, column in zip(names, columns, strict=True):
        refuse(cells, ~column.between(0, 1), name, "A validity runs from 0 to 1. Write 80% as 0.8.")
    return np.column_stack(columns)


def _listed(validities: np.ndarray) -> str:
    return ", ".join(f"{validity:.2f}" for validity in validities)
