"""Users' values as arrays that are safe to hand to compiled code."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hcai_envs.errors import InputError, quote
from hcai_envs.validation import whole_number

LARGEST = 1e100  # so that no sum or square overflows
MOST_LATEST = 1000
Shape = tuple[int, ...]
# For partners' settings, as in "ibl:decay=0.3".
Decay = Annotated[float, Field(ge=0, le=20)]
Noise = Annotated[float, Field(gt=0, le=100)]
MismatchPenalty = Annotated[float, Field(ge=0, le=1000)]
OptimizedLearning = Annotated[int, Field(ge=1, le=MOST_LATEST)] | bool


def latest_times(optimized_learning: bool | int) -> int | None:
    """How many of an instance's latest times count exactly, or None if all do."""
    if isinstance(optimized_learning, bool | np.bool_):
        return 0 if optimized_learning else None
    return whole_number("optimized_learning, if not True or False,", optimized_learning, 1, MOST_LATEST)


def floats(name: str, value: ArrayLike | None) -> np.ndarray:
    try:
        return np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers; got {quote(value)}.") from None


def numbers(
    name: str,
    value: ArrayLike | None,
    shape: Shape = (),
    rows: np.ndarray | None = None,
    lowest: float = -LARGEST,
    highest: float = LARGEST,
) -> np.ndarray:
    """A new array of that shape, from one number or an array. Only the chosen rows are checked."""
    given = floats(name, value)
    if given.shape not in ((), shape):
        wanted = f" or an array of shape {shape}" if shape else ""
        raise InputError(f"{name} must be one number{wanted}; got shape {given.shape}.")
    array = np.empty(shape)
    array[...] = given
    if array.size and not lowest <= array.item(array.argmin()) <= array.item(array.argmax()) <= highest:
        used = array if rows is None else array[rows]
        wrong = used[~((used >= lowest) & (used <= highest))]
        if wrong.size:
            raise InputError(f"{name} must be from {lowest:g} to {highest:g}; got {wrong[0]}.")
    return array


def indices(name: str, value: ArrayLike, count: int, rows: np.ndarray) -> np.ndarray:
    """One of 0 .. count - 1 for each chosen row, and 0 for the others."""
    array = np.where(rows, numbers(name, value, rows.shape, rows, 0, count - 1), 0)
    whole = array.astype(np.int64)
    if (whole != array).any():
        raise InputError(f"{name} must be whole numbers; got {array[whole != array][0]}.")
    return whole


def flags(name: str, value: ArrayLike | None, shape: Shape) -> np.ndarray:
    """A new boolean mask. None chooses everything."""
    if value is None:
        return np.ones(shape, bool)
    array = np.array(value, order="C")
    if array.shape != shape or (array.dtype != bool and not np.isin(array, (0, 1)).all()):
        raise InputError(f"{name} must be booleans of shape {shape}; got {array.dtype} of shape {array.shape}.")
    return array.astype(bool, copy=False)
