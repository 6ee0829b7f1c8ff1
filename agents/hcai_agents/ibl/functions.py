"""Users' own functions, for a similarity and for the default utility. Each is asked a question only once."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from hcai_agents.ibl.checks import LARGEST
from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.features import Feature
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.sheet import ACTION, AGENT, Sheet, listed_keys, owners
from hcai_envs.errors import InputError, quote

MOST_ANSWERS = 2**20  # a function's answers are dropped when there are more
_NUMBERS: Any = Real, np.bool_
DefaultFunction = Callable[[int, dict[str, Any]], float]


class _Answers(dict[bytes, float]):
    """A function's answers, by the bytes of the row of numbers that it was asked about."""

    def ask(self, question: np.ndarray) -> float:
        raise NotImplementedError

    def look_up(self, *parts: np.ndarray) -> np.ndarray:
        """An answer for each row of the parts, set side by side."""
        questions = np.ascontiguousarray(np.column_stack(parts) + 0.0)  # -0.0 + 0.0 is 0.0
        packed = questions.view(f"V{questions.itemsize * questions.shape[1]}").ravel().tolist()
        if len(self) > MOST_ANSWERS:
            self.clear()
        return np.fromiter(map(self.__getitem__, packed), float, len(packed))

    def __missing__(self, packed: bytes) -> float:
        self[packed] = self.ask(np.frombuffer(packed))
        return self[packed]


class OwnSimilarity(_Answers):
    """Of a feature that has that span of the features' columns."""

    def __init__(self, columns: Columns, feature: Feature, span: slice, function: Callable[[Any, Any], float]) -> None:
        self._columns, self._function = columns, function
        self._feature, self._span = feature, span

    def penalise(self, memory: Memory, penalty: np.ndarray, features: np.ndarray, sheet: Sheet, options: int) -> None:
        listed = sheet.options[owners(sheet, options)]
        agent, action = listed[:, AGENT], listed[:, ACTION] if features.shape[1] > 1 else 0
        remembered = listed_keys(sheet, agent, memory, slice(self._span.start + 1, self._span.stop + 1))
        similarity = self.look_up(remembered, features[agent, action, self._span])
        sheet.activation[: len(agent)] += penalty[agent] * self._feature.weight * (similarity - 1)

    def ask(self, question: np.ndarray) -> float:
        feature = self._feature
        remembered = self._columns.value_of(feature, question[: feature.size])
        present = self._columns.value_of(feature, question[feature.size :])
        answer = 1 if remembered == present else self._function(remembered, present)
        if not _within(answer, 0, 1):
            raise InputError(
                f"The similarity of {feature.name} must be a number from 0 to 1; "
                f"got {quote(answer)} for {quote(remembered)} and {quote(present)}."
            )
        return float(answer)


class OwnDefault(_Answers):
    """`look_up` takes actions and their features."""

    def __init__(self, columns: Columns, function: DefaultFunction) -> None:
        self._columns, self._function = columns, function

    def ask(self, question: np.ndarray) -> float:
        action = int(question[0])
        answer = self._function(action, self._columns.decode(question[1:]))
        if not _within(answer, -LARGEST, LARGEST):
            raise InputError(f"default_utility must return a finite number; got {quote(answer)} for action {action}.")
        return float(answer)


def _within(answer: Any, lowest: float, highest: float) -> bool:
    return isinstance(answer, _NUMBERS) and bool(lowest <= answer <= highest)
