"""Seats, phases and actions.

After `pass` and `ask`, each action is an option with a whole percent of confidence. A task's looks, such as drawing a
sample or opening a cue, come last.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.compiled import inline
from hcai_envs.errors import InputError

PERSON, AI = 0, 1
ANSWERING, DECIDING, OVER = 0, 1, 2

PASS, ASK = 0, 1
FIRST_ANSWER = 2  # option 0 with a confidence of 0%
LEVELS = 101  # of confidence
NO_ANSWER = -1  # in place of an option


def encode_answer(option: ArrayLike, confidence: ArrayLike) -> np.ndarray:
    """The actions that give these answers.

    Args:
        option: Options, numbered from 0. `NO_ANSWER` gives `PASS`, whatever its confidence.
        confidence: The chance that each is right, from 0 to 1. It is rounded to a whole percent.
    """
    options = np.asarray(option)
    if options.dtype.kind not in "iub":
        raise InputError(f"An option is a whole number, from 0; got {options.dtype}.")
    answered = options >= 0
    percent = np.rint(100 * np.where(answered, confidence, 0.0))
    if not (valid := (percent >= 0) & (percent <= 100)).all():
        raise InputError(f"A confidence runs from 0 to 1; got {percent[~valid].flat[0] / 100:g}.")
    return np.where(answered, FIRST_ANSWER + LEVELS * options.astype(np.int64) + percent.astype(np.int64), PASS)


def decode_answer(action: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each action's option, and its confidence from 0 to 1. `PASS` and `ASK` give `NO_ANSWER` and NaN.

    Args:
        action: Actions, in an array of any shape.
    """
    code = np.asarray(action, np.int64) - FIRST_ANSWER
    option = code // LEVELS  # several times faster than divmod
    return option, np.where(option >= 0, (code - LEVELS * option) / 100, np.nan)


def first_look(most_options: int) -> int:
    """The action of a task's first look.

    Args:
        most_options: The largest number of options of any of its items.
    """
    return FIRST_ANSWER + LEVELS * most_options


def action_names(option_names: Sequence[str]) -> tuple[str, ...]:
    return ("pass", "ask", *(f"{name} {percent}%" for name in option_names for percent in range(LEVELS)))


@inline
def action_of(option: int, percent: int) -> int:
    return FIRST_ANSWER + LEVELS * option + percent


@inline
def option_of(action: int) -> int:
    return (action - FIRST_ANSWER) // LEVELS


@inline
def percent_of(action: int) -> int:
    return (action - FIRST_ANSWER) % LEVELS
