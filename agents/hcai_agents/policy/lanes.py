"""For kernels: a run of float32 numbers that stays in the processor's vector registers.

Numba's own loops would load and store every sum for each input. LLVM splits a run to suit whatever processor it has.
Arrays must be contiguous and of float32, indices are flat, and nothing is checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WORD = 64  # numbers for which `nonzero_bits` gives a bit each


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes({count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _vector(lanes.count))


@intrinsic(prefer_literal=True)
def load(typing_context: Any, array: Any, at: Any, count: Any) -> Any:
    """`count` must be a constant."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, values[0], values[1], count.literal_value), align=4)

    return Lanes(count.literal_value)(array, types.intp, count), build


@intrinsic
def store(typing_context: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values[0], values[1], lanes.count), align=4)

    return types.void(array, types.intp, lanes), build


@intrinsic
def add_scaled(typing_context: Any, sums: Any, factors: Any, index: Any, array: Any, at: Any) -> Any:
    """`sums + factors[index] * array[at:]`. It is rounded twice, so that every processor gives the same result."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factor = builder.load(_pointer(context, builder, factors, values[1], values[2], 1), align=4)
        spread = builder.shuffle_vector(factor, factor, ir.VectorType(ir.IntType(32), sums.count)(None))
        row = builder.load(_pointer(context, builder, array, values[3], values[4], sums.count), align=4)
        return builder.fadd(values[0], builder.fmul(spread, row))

    return sums(sums, factors, types.intp, array, types.intp), build


@intrinsic
def rectified(typing_context: Any, lanes: Any) -> Any:
    """With 0 in place of all that are not positive."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = _vector(lanes.count)(None)
        return builder.select(builder.fcmp_ordered(">", values[0], zeros), values[0], zeros)

    return lanes(lanes), build


@intrinsic
def nonzero_bits(typing_context: Any, array: Any, at: Any) -> Any:
    """Bit k is set if `array[at + k]` is above or below 0. It reads `WORD` numbers."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = builder.load(_pointer(context, builder, array, values[0], values[1], WORD), align=4)
        return builder.bitcast(builder.fcmp_ordered("!=", numbers, _vector(WORD)(None)), ir.IntType(WORD))

    return types.int64(array, types.intp), build


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), build


def _vector(count: int) -> Any:
    return ir.VectorType(ir.FloatType(), count)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, at: Any, count: int) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [at])
    return builder.bitcast(first, _vector(count).as_pointer())
