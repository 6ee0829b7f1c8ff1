"""What describes a decision, and how alike two descriptions are.

A key is a row of numbers: the action, and then each feature's columns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hcai_agents.ibl.checks import numbers
from hcai_envs.compiled import helper
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import whole_number

SIMILARITIES = ("exact", "linear", "quadratic", "cosine")
EXACT, LINEAR, QUADRATIC, COSINE = range(4)
MOST_COLUMNS = 4096


@dataclass(frozen=True)
class Feature:
    """One or more columns that describe a decision, and how to compare them with a remembered instance's.

    Args:
        name: Its name, which heads its column in `IBL.explain`.
        similarity: `"exact"` matches only equal values. `"linear"` falls from 1 to 0 with the mean distance, and
            `"quadratic"` is the square of that. `"cosine"` is the cosine of the angle between the two vectors.
        scale: The mean distance at which linear and quadratic similarity reach 0.
        weight: How much its mismatch counts beside that of the other features that are not exact.
        size: How many columns it covers.
    """

    name: str
    similarity: str = "exact"
    scale: float = 1.0
    weight: float = 1.0
    size: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"A feature's name must be text; got {quote(self.name)}.")
        if self.similarity not in SIMILARITIES:
            raise unknown("similarity", self.similarity, SIMILARITIES)
        object.__setattr__(self, "scale", float(numbers("scale", self.scale, lowest=1e-100)))
        object.__setattr__(self, "weight", float(numbers("weight", self.weight, lowest=0, highest=1e6)))
        object.__setattr__(self, "size", whole_number("size", self.size, 1, MOST_COLUMNS))


class Matching(NamedTuple):
    exact: np.ndarray  # the columns of a key that must be equal
    partial: np.ndarray  # (features, 3) similarity, first column and end column of each other feature
    slope: np.ndarray  # (features,) 1 / (scale * size)
    weight: np.ndarray  # (features,)
    width: int  # of a key
    match_action: bool  # if not, a key's action is 0

    @classmethod
    def of(cls, features: Sequence[Feature], match_action: bool) -> Self:
        if len({feature.name for feature in features}) < len(features):
            raise InputError("Two features have the same name. Rename one.")
        exact, partial, slope, weight, width = [0], [], [], [], 1
        for feature in features:
            first, width = width, width + feature.size
            whole_number("The features' total size", width - 1, 0, MOST_COLUMNS)
            if feature.similarity == "exact":
                exact += range(first, width)
            else:
                partial.append((SIMILARITIES.index(feature.similarity), first, width))
                slope.append(1 / (feature.scale * feature.size))
                weight.append(feature.weight)
        spans = np.array(partial, np.int64).reshape(-1, 3)
        return cls(np.array(exact), spans, np.array(slope), np.array(weight), width, bool(match_action))


@helper
def cosine(one: np.ndarray, other: np.ndarray) -> float:
    """A vector of zeros is like itself, and at right angles to any other."""
    product = first = second = 0.0
    for column in range(len(one)):
        product += one[column] * other[column]
        first += one[column] * one[column]
        second += other[column] * other[column]
    if first > 0 and second > 0:
        return product / (np.sqrt(first) * np.sqrt(second))
    return 1.0 if first == second else 0.0
