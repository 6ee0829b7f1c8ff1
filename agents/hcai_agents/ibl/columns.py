"""Between users' values of features and the numbers of a key. A text is stored as its place in a vocabulary."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from hcai_agents.ibl.checks import floats, numbers
from hcai_agents.ibl.features import Feature
from hcai_envs.errors import InputError, quote


class Vocabulary(dict[str, int]):
    """It numbers each text when first asked for it."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def number(self, texts: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, texts), float)

    def __missing__(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError
        self[text] = len(self.texts)
        self.texts.append(str(text))
        return self[text]


class Columns:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features, self.vocabulary = features, Vocabulary()
        edges = list(accumulate((feature.size for feature in features), initial=0))
        self.spans, self.count = list(map(slice, edges, edges[1:])), edges[-1]
        self._has_text = any(feature.text for feature in features)

    def of_options(self, features: Any, actions: int, rows: np.ndarray) -> np.ndarray:
        """(agents, 1 or actions, columns) numbers, from what `choose` is given. Only the chosen rows are checked."""
        if features is None and not self.count:
            return np.empty((len(rows), 1, 0))
        given = self._array(features)
        shapes = (len(rows), self.count), (len(rows), actions, self.count)
        if given.shape not in shapes:
            got = "none" if features is None else given.shape
            raise InputError(
                f"features must have shape {shapes[0]}, or {shapes[1]} to describe each option; got {got}."
            )
        return self._encode(given if given.ndim == 3 else given[:, None], rows)

    def of_instance(self, features: Any, rows: np.ndarray) -> np.ndarray:
        """(agents, 1, columns) numbers, from what `populate` is given."""
        given, shape = self._array(() if features is None else features), (len(rows), self.count)
        if given.shape not in ((), shape[1:], shape):
            raise InputError(f"features must have shape {shape[1:]} or {shape}; got {given.shape}.")
        return self._encode(np.broadcast_to(given, shape)[:, None], rows)

    def decode(self, columns: np.ndarray) -> dict[str, Any]:
        """Each feature's value, from one row of numbers."""
        return {
            one.name: self.value_of(one, columns[span]) for one, span in zip(self.features, self.spans, strict=True)
        }

    def value_of(self, feature: Feature, own_columns: np.ndarray) -> Any:
        """A number or a text, or a tuple of them if the feature has several columns."""
        items = own_columns.tolist()
        if feature.text:
            items = [self.vocabulary.texts[int(item)] for item in items]
        return items[0] if feature.size == 1 else tuple(items)

    def _array(self, given: Any) -> np.ndarray:
        if self._has_text:
            return np.asarray(given, object)
        try:
            return floats("features", given)
        except InputError as error:
            raise InputError(f"{error} Declare a column of text as Feature(name, text=True).") from None

    def _encode(self, given: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self._has_text:
            chosen, given = given[rows], np.zeros(given.shape)
            for feature, span in zip(self.features, self.spans, strict=True):
                part = chosen[:, :, span]
                given[rows, :, span] = self._numbered(feature, part) if feature.text else floats(feature.name, part)
        return numbers("features", given, given.shape, rows)

    def _numbered(self, feature: Feature, texts: np.ndarray) -> np.ndarray:
        try:
            return self.vocabulary.number(texts.flat).reshape(texts.shape)
        except TypeError:
            wrong = next(item for item in texts.flat if not isinstance(item, str))
            raise InputError(f"{feature.name} must be text; got {quote(wrong)}.") from None
