"""Items packed into a few arrays, so that a large bank is quick to pickle and ready for compiled rules."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hcai_envs.trials.item import Item


class Columns(NamedTuple):
    """The items' numbers: (items,) each, with NaN where an item gives none."""

    chances: np.ndarray  # (items, most options)
    option_count: np.ndarray
    ai_answer: np.ndarray
    ai_confidence: np.ndarray
    people_accuracy: np.ndarray
    explained: np.ndarray
    practice: np.ndarray


class PackedItems:
    """A sequence of items that never changes. Each is kept as JSON, and unpacked when it is asked for."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._json = _Strings([_as_json(item) for item in items])
        self._paths = _Strings([bytes(i.picture.path) if i.picture and i.picture.path else b"" for i in items])
        self.digest = hashlib.sha256(self._json.joined).hexdigest()
        self.bytes = len(self._json.joined)
        self.columns = _columns_of(items)

    def __len__(self) -> int:
        return len(self.columns.option_count)

    def __getitem__(self, index: int) -> Item:
        index = range(len(self))[index]
        fields = json.loads(self._json[index])
        if path := self._paths[index]:
            fields["picture"]["path"] = os.fsdecode(path)
        return Item.model_validate(fields)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackedItems) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __deepcopy__(self, memo: dict[int, object]) -> "PackedItems":
        return self

    def __repr__(self) -> str:
        return f"<{len(self):,} items>"

    def ids(self, indices: np.ndarray) -> np.ndarray:
        """The ids of the items at these places, in an array of the same shape."""
        distinct, places = np.unique(indices, return_inverse=True)
        return np.array([json.loads(self._json[index])["id"] for index in distinct], object)[places]


class _Strings:
    def __init__(self, parts: list[bytes]) -> None:
        self.joined = b"".join(parts)
        self.bounds = np.cumsum([0, *map(len, parts)])

    def __getitem__(self, index: int) -> bytes:
        return self.joined[self.bounds[index] : self.bounds[index + 1]]


def _as_json(item: Item) -> bytes:
    """The standard library's JSON, with no defaults, so that a digest outlasts new releases."""
    return json.dumps(item.model_dump(exclude_defaults=True), sort_keys=True).encode()


def _columns_of(items: Sequence[Item]) -> Columns:
    counts = np.array([len(item.options) for item in items], np.int64)
    chances = np.zeros((len(items), counts.max(initial=0)))
    for row, item in zip(chances, items, strict=True):
        if item.chances is None:
            row[item.truth] = 1.0
        else:
            row[: len(item.chances)] = item.chances
    return Columns(
        chances=chances / chances.sum(axis=1, keepdims=True),
        option_count=counts,
        ai_answer=np.array([item.ai_answer for item in items], np.int64),
        ai_confidence=np.array([item.ai_confidence for item in items], float),
        people_accuracy=np.array([item.people_accuracy for item in items], float),
        explained=np.array([bool(item.explanation.strip()) for item in items], bool),
        practice=np.array([item.practice for item in items], bool),
    )
