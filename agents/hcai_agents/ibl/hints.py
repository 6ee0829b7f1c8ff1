"""Hints to the compiler and the processor. They change no result."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def short_loops(typing_context: Any) -> Any:
    """Keep the caller's loops from being unrolled, which for short ones costs time both to compile and to run."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.add("optsize")

    return numba.void(), build


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to load the item at that flat index into the cache. An index beyond the array does no harm."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        address, whole = builder.bitcast(builder.gep(start, [values[1]]), cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        to_read, to_keep, as_data = whole(0), whole(3), whole(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, to_keep, as_data])

    return numba.void(array, numba.intp), build
