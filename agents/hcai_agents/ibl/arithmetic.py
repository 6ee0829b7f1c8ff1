"""Logarithms and exponentials without branches or library calls, so that loops over them are vectorised.

Both are good to about 1e-14, and give the same bits whether vectorised or not.
"""

from math import factorial
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from hcai_envs.compiled import inline

_LN2 = float(np.log(2))
_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the low bits
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))
_ATANH_SERIES = tuple(2 / power for power in range(17, 0, -2))
_EXP_SERIES = tuple(1 / factorial(power) for power in range(11, -1, -1))


signed: Any = np.int64  # where Numba needs telling that a number is a signed index, and no constant
unsigned: Any = np.uint64  # such an index spares Numba's check for a negative one


@intrinsic
def bits_of(typing_context: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(numba.int64))

    return numba.int64(numba.float64), build


@intrinsic
def from_bits(typing_context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(numba.float64))

    return numba.float64(numba.int64), build


@inline
def log(number: float) -> float:
    """For a positive, normal number."""
    exponent = (bits_of(number) - _ROOT_HALF) >> 52
    mantissa = from_bits(bits_of(number) - (exponent << 52))
    ratio = (mantissa - 1) / (mantissa + 1)
    total = 0.0
    for coefficient in _ATANH_SERIES:
        total = total * (ratio * ratio) + coefficient
    return (from_bits(_ROUNDER_BITS + exponent) - _ROUNDER) * _LN2 + ratio * total


@inline
def exp(power: float) -> float:
    """For a power of 0 or less. It bottoms out near 1e-200, clear of the slow subnormal numbers."""
    power = power if power > -460.0 else -460.0
    rounded = power * (1 / _LN2) + _ROUNDER
    rest = power - (rounded - _ROUNDER) * _LN2
    total = 0.0
    for coefficient in _EXP_SERIES:
        total = total * rest + coefficient
    return from_bits(bits_of(total) + (bits_of(rounded) << 52))
