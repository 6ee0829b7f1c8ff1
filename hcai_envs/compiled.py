"""The Numba decorators that all compiled code uses.

They turn off Numba's reference counting, which otherwise makes passing an array to a helper cost more than a
game's step. The price is that compiled code cannot allocate: callers pass in outputs and scratch space.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from hcai_envs.compiler import HelperCompiler, KernelCompiler
from hcai_envs.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": False, "no_cfunc_wrapper": True}


def helper(function: Function) -> Function:
    """A function for kernels to call. From Python it stays a plain function."""
    return register_jitable(forceinline=False, pipeline_class=HelperCompiler, **_OPTIONS)(function)


def inline(function: Function) -> Function:
    """A helper that is copied into each caller: faster to run, slower to compile."""
    return register_jitable(forceinline=True, pipeline_class=HelperCompiler, **_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """A loop over games, called from Python: cached on disk, and run with the GIL released."""
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder is writable
        KernelCache(function, _OPTIONS).attach(dispatcher)
    return dispatcher


@intrinsic
def copy_items(typing_context: Any, source: Any, start: Any, target: Any, at: Any, count: Any) -> Any:
    """For kernels: memcpy `count` items between contiguous arrays of one type, from and to flat indices."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        read, written = (context.make_array(signature.args[k])(context, builder, values[k]) for k in (0, 2))
        pointers = builder.gep(written.data, [values[3]]), builder.gep(read.data, [values[1]])
        cgutils.raw_memcpy(builder, *pointers, values[4], source.dtype.bitwidth // 8)

    return numba.void(source, numba.intp, target, numba.intp, numba.intp), build
