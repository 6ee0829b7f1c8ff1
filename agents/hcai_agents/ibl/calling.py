"""Calling a kernel without Numba working out its arguments' types, which takes microseconds for named tuples."""

from collections.abc import Callable
from typing import Any

_compiled: dict[Any, Callable[..., Any]] = {}


def call(kernel: Any, *arguments: Any) -> Any:
    """Every call of one kernel must have the first call's types: the same dtypes and axes, and all contiguous."""
    if kernel not in _compiled:
        _compiled[kernel] = kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))
    return _compiled[kernel](*arguments)
