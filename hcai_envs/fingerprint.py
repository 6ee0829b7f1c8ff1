"""A digest of everything that Numba compiles into a function.

It follows names to their values, so it sees a constant however that was imported or computed, and it ignores
whatever else is in the same files.
"""

import hashlib
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.registry import cpu_target

_LIBRARIES = ("llvmlite", "numba", "numpy")  # their versions stand for their code


class Fingerprints:
    """Describes values as they are now. `functions` gathers the digest of each function met on the way."""

    def __init__(self) -> None:
        self.functions: dict[FunctionType, str] = {}

    def of(self, value: Any) -> str:
        return hashlib.sha256(self._describe(value, ()).encode()).hexdigest()

    def _describe(self, value: Any, attributes: tuple[str, ...]) -> str:
        """`attributes` are the names that the code at hand may look up in a module."""
        parts: Any
        if isinstance(value, ModuleType):
            return self._module(value, attributes)
        if isinstance(value, FunctionType) and not _in_library(value.__module__):
            return self._function(value)
        if isinstance(value, CodeType):
            parts = value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, value.co_varnames
        elif isinstance(value, np.ndarray | np.generic):
            parts = repr(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        elif isinstance(value, types.Type):  # its name alone leaves out a named tuple's fields
            parts = value.name, value.key
        elif isinstance(value, Enum):
            parts = value.name, type(value)
        elif isinstance(value, type) and issubclass(value, Enum):
            parts = _name(value), {name: member.value for name, member in value.__members__.items()}
        elif isinstance(value, type):
            parts = _name(value), getattr(value, "_fields", None), getattr(value, "_field_defaults", None)
        elif isinstance(value, tuple | list):
            parts = getattr(value, "_fields", None), *value
        elif isinstance(value, dict):
            parts = value.items()
        elif isinstance(value, set | frozenset):
            parts = sorted(value, key=repr)
        elif hasattr(value, "__wrapped__"):  # a kernel, an intrinsic, or another of Numba's decorators
            parts = value.__wrapped__, getattr(value, "targetoptions", None), getattr(value, "locals", None)
        else:
            return _name(value) if hasattr(value, "__qualname__") else repr(value)
        return f"{type(value).__name__}({','.join(self._describe(part, attributes) for part in parts)})"

    def _module(self, module: ModuleType, attributes: tuple[str, ...]) -> str:
        if _in_library(module.__name__):
            return module.__name__
        return ",".join(
            # Each step uses up its name, so that modules which import each other come to an end.
            f"{name}={self._describe(getattr(module, name), tuple(other for other in attributes if other != name))}"
            for name in attributes
            if hasattr(module, name)
        )

    def _function(self, function: FunctionType) -> str:
        if function not in self.functions:
            self.functions[function] = _name(function)  # what a recursive call sees
            names = tuple(sorted(_names_in(function.__code__)))
            used = {name: function.__globals__[name] for name in names if name in function.__globals__}
            parts = function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed(function)
            self.functions[function] = self.of(self._describe((parts, _overloads(function)), names))
        return self.functions[function]


def enclosed(function: Any) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _overloads(function: FunctionType) -> list[Any]:
    """What Numba was told to compile in the function's place, and with which options."""
    try:
        templates = cpu_target.typing_context.resolve_value_type(function).templates
    except ValueError:  # it is no helper
        return []
    return [(getattr(one, "_overload_func", None), getattr(one, "_jit_options", None)) for one in templates]


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _name(value: Any) -> str:
    return f"{getattr(value, '__module__', None)}.{value.__qualname__}"


def _in_library(module_name: str | None) -> bool:
    return str(module_name).partition(".")[0] in _LIBRARIES
