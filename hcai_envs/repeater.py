"""Calling kernels again and again with the same arguments, without Numba looking at their types each time."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import is_
from typing import Any

_REPEATS = 8  # after which it pays to look a kernel's compiled function up


@dataclass(slots=True)
class _Call:
    arguments: tuple[Any, ...]
    function: Callable[..., Any]
    repeats: int = 0


class Repeater:
    """`repeater(kernel, *arguments)` does what `kernel(*arguments)` does.

    Numba takes microseconds to find the type of a named tuple of arrays, which is most of the time of a small batch's
    turn. That is skipped while every argument is the very object that the last call had.
    """

    def __init__(self) -> None:
        self._calls: dict[Any, _Call] = {}

    def __call__(self, kernel: Any, *arguments: Any) -> Any:
        call = self._calls.get(kernel)
        if call is None or not all(map(is_, arguments, call.arguments)):
            call = self._calls[kernel] = _Call(arguments, kernel)
        elif call.repeats < _REPEATS:
            call.repeats += 1
            if call.repeats == _REPEATS:
                call.function = kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))
        return call.function(*arguments)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Repeater, ()
