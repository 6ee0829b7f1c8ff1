"""Four routes to one place in one integer, 16 bits for each, so that all four are compared at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hcai_envs.compiled import inline
from hcai_envs.kitchen.paths import NO_ROUTE

OWN, OWN_AROUND, PARTNERS, PARTNERS_AROUND = range(4)  # whose route, and whether it avoids the other cooks
NO_ROUTES = NO_ROUTE * 0x0001_0001_0001_0001


@inline
def packed(own: int, own_around: int, partners: int, partners_around: int = 0) -> int:
    return (own & 0xFFFF) | (own_around & 0xFFFF) << 16 | (partners & 0xFFFF) << 32 | partners_around << 48


@inline
def unpacked(routes: int, kind: int) -> int:
    return routes >> 16 * kind & 0xFFFF


@inline
def with_route(routes: int, kind: int, route: int) -> int:
    return routes & ~(0xFFFF << 16 * kind) | route << 16 * kind


@intrinsic
def shorter_of_each(typing_context: Any, routes: Any, others: Any) -> Any:
    """`paths.shorter` for packed routes, all at once in a vector register."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        four = ir.VectorType(ir.IntType(16), 4)
        one, other = (builder.bitcast(value, four) for value in values)
        tie = builder.icmp_signed("<", builder.xor(one, other), four([16] * 4))
        least = builder.select(builder.icmp_signed("<", one, other), one, other)
        return builder.bitcast(builder.select(tie, builder.or_(one, other), least), ir.IntType(64))

    return types.int64(types.int64, types.int64), build
