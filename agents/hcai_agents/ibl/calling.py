"""Calling a kernel without Numba working out its arguments' types, which takes microseconds for named tuples."""

from collections.abc import Callable
from typing import Any

import numpy as np

_compiled: dict[Any, Callable[..., Any]] = {}


def call(kernel: Any, *arguments: Any) -> Any:
    """Every call of one kernel must have the first call's types: the same dtypes and axes, and all contiguous."""
    if kernel not in _compiled:
        _compiled[kernel] = kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))
    return _compiled[kernel](*arguments)


class Written:
    """For a class whose arrays `call` lets kernels write to. joblib unpickles large arrays as read-only memory."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _writeable(value) for name, value in state.items()})


def _writeable(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_writeable, value))
    return np.array(value) if isinstance(value, np.ndarray) and not value.flags.writeable else value
