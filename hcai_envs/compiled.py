"""The Numba decorators that all compiled code uses.

They turn off Numba's reference counting, which otherwise makes passing an array to a helper cost more than a
game's step. The price is that compiled code cannot allocate: callers pass in outputs and scratch space.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}


def helper(function: Function) -> Function:
    """A function for kernels to call. From Python it stays a plain function."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: Function) -> Function:
    """A helper that is copied into each caller: faster to run, slower to compile."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """A loop over games, called from Python: cached on disk, and run with the GIL released."""
    # Numba names a cache after the function and watches only its file, not its helpers' files.
    function.__qualname__ += "_" + _digest_of_sources(function.__module__)
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


@intrinsic
def copy_items(typing_context: Any, source: Any, start: Any, target: Any, at: Any, count: Any) -> Any:
    """For kernels: memcpy `count` items between contiguous arrays of one type, from and to flat indices."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        read, written = (context.make_array(signature.args[k])(context, builder, values[k]) for k in (0, 2))
        pointers = builder.gep(written.data, [values[3]]), builder.gep(read.data, [values[1]])
        cgutils.raw_memcpy(builder, *pointers, values[4], source.dtype.bitwidth // 8)

    return numba.void(source, numba.intp, target, numba.intp, numba.intp), build


@cache
def _digest_of_sources(module_name: str) -> str:
    """A digest of the modules from which this one imports, directly or not, within the project."""
    packages = ("hcai_", module_name.partition(".")[0])
    found = [module_name]
    for name in found:
        for value in list(vars(sys.modules[name]).values()):
            module = inspect.getmodule(value) if callable(value) or inspect.ismodule(value) else None
            if module and module.__name__.startswith(packages) and module.__name__ not in found:
                found.append(module.__name__)
    files = filter(None, (getattr(sys.modules[name], "__file__", None) for name in sorted(found[1:])))
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:8]
