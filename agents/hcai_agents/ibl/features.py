"""What describes a decision, and how alike two descriptions are.

A key is a row of numbers: the action, and then each feature's columns.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from hcai_agents.ibl.checks import numbers
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import whole_number

SIMILARITIES = ("exact", "linear", "quadratic", "cosine")
MOST_COLUMNS = 4096


@dataclass(frozen=True)
class Feature:
    """One or more columns that describe a decision, and how to compare them with a remembered instance's.

    Args:
        name: Its name, which heads its column in `IBL.explain`.
        similarity: `"exact"` matches only equal values. `"linear"` falls from 1 to 0 with the mean distance, and
            `"quadratic"` is the square of that. `"cosine"` is the cosine of the angle between the two vectors.
            A function takes two unequal values, the remembered and the present, and returns a number from 0 to 1.
        scale: The mean distance at which linear and quadratic similarity reach 0.
        weight: How much its mismatch counts beside that of the other features that are not exact.
        size: How many columns it covers.
        text: Whether its values are strings. Its similarity must then be `"exact"` or a function.
    """

    name: str
    similarity: str | Callable[[Any, Any], float] = "exact"
    scale: float = 1.0
    weight: float = 1.0
    size: int = 1
    text: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"A feature's name must be text; got {quote(self.name)}.")
        if not callable(self.similarity) and self.similarity not in SIMILARITIES:
            raise unknown("similarity", self.similarity, SIMILARITIES)
        if self.text and self.similarity != "exact" and not callable(self.similarity):
            raise InputError(f"{self.name} is text, which has no {self.similarity} similarity. Give it a function.")
        object.__setattr__(self, "text", bool(self.text))
        object.__setattr__(self, "scale", float(numbers("scale", self.scale, lowest=1e-100)))
        object.__setattr__(self, "weight", float(numbers("weight", self.weight, lowest=0, highest=1e6)))
        object.__setattr__(self, "size", whole_number("size", self.size, 1, MOST_COLUMNS))


class Matching(NamedTuple):
    exact: np.ndarray  # the columns of a key that must be equal
    width: int  # of a key
    match_action: bool  # if not, a key's action is 0

    @classmethod
    def of(cls, features: Sequence[Feature], match_action: bool) -> Self:
        if len({feature.name for feature in features}) < len(features):
            raise InputError("Two features have the same name. Rename one.")
        exact, width = [0], 1
        for feature in features:
            first, width = width, width + feature.size
            whole_number("The features' total size", width - 1, 0, MOST_COLUMNS)
            if feature.similarity == "exact":
                exact += range(first, width)
        return cls(np.array(exact), width, bool(match_action))

    def keys(self, features: np.ndarray, agent: np.ndarray | slice, action: np.ndarray) -> np.ndarray:
        """(options, width) for those options."""
        keys = np.empty((len(action), self.width))
        keys[:, 0] = action if self.match_action else 0
        if self.width > 1:
            keys[:, 1:] = described(features, agent, action)
        return keys


def described(features: np.ndarray, agent: np.ndarray | slice, action: np.ndarray) -> np.ndarray:
    """(options, columns) for those options, from (agents, 1 or actions, columns)."""
    return features[agent, 0] if features.shape[1] == 1 else features[np.arange(len(features))[agent], action]
