"""Sets of hosts and ports, as bits."""

import numpy as np

from hcai_envs.compiled import inline
from hcai_envs.cyber.network import HOST_COUNT
from hcai_envs.seeding import next_below

_SIZES = np.bitwise_count(np.arange(1 << HOST_COUNT)).astype(np.int8)


@inline
def size(members: int) -> int:
    return np.int64(_SIZES[np.uintp(members)])  # type: ignore[return-value]


@inline
def lowest(members: int) -> int:
    """Of a set that is not empty."""
    return size((members & -members) - 1)


@inline
def any_of(members: int, streams: np.ndarray, game: int) -> int:
    """A random member of a set that is not empty."""
    for _ in range(next_below(streams, game, size(members))):
        members &= members - 1
    return lowest(members)
