"""The four naive patterns of taking advice, for every task. Each says where the advice is accepted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

SURE = 0.75  # in a task of trials, the least confidence that counts as sure


class Sureness(NamedTuple):
    """What a task means by "sure", for a batch of decisions.

    Attributes:
        person_sure: Whether the person is sure of their own answer.
        ai_surer: Whether the AI is surer than the person.
    """

    person_sure: np.ndarray
    ai_surer: np.ndarray


Pattern = Callable[[Sureness], np.ndarray]


def ignore_advice(sureness: Sureness) -> np.ndarray:
    """The person always keeps their own answer."""
    return np.zeros_like(sureness.person_sure)


def accept_advice(sureness: Sureness) -> np.ndarray:
    """The person always takes the advice."""
    return np.ones_like(sureness.person_sure)


def accept_if_ai_surer(sureness: Sureness) -> np.ndarray:
    """The person takes the advice when the AI is surer than they are."""
    return sureness.ai_surer


def accept_if_unsure(sureness: Sureness) -> np.ndarray:
    """The person takes the advice when they are not sure."""
    return ~sureness.person_sure
