"""A task's errands: the explanations of an action among which `jepo` draws."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hcai_envs import Batch


@dataclass(frozen=True)
class ErrandSet:
    """What a player may be about, and which actions each errand calls for.

    Args:
        names: A name for each errand.
        follow: Given a batch at the start of its episodes and a seat, yields a (games, errands, actions) array before
            each turn. It holds the prior weight of each errand, shared out among the actions that it calls for now.
            An errand that is not possible has none. Some errand must always be possible.
    """

    names: tuple[str, ...]
    follow: Callable[[Batch, int], Iterator[np.ndarray]]
