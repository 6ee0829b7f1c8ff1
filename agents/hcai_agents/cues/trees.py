"""Fast-and-frugal trees: each question has one exit, and the last has two.

A tree asks the most valid cues in order, so it is known by its exits. Building one tries every tree up to a length,
and keeps the one with the best balanced accuracy on the training cases.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.cues.strategies import checked_cues
from hcai_envs.errors import InputError
from hcai_envs.validation import whole_number

QUESTIONS, MOST_QUESTIONS = 3, 6
_THRIFT = 1e-9  # of equally accurate trees, the one that asks least is kept


class Trees(NamedTuple):
    """A tree for each game.

    Attributes:
        questions: The most questions that any of them may ask.
        number: (games,) which of the trees of up to that length each one is.
    """

    questions: int
    number: np.ndarray

    def exits(self, game: int = 0) -> tuple[int, ...]:
        """For each question but the last, the class of its exit. A case leaves there if the cue speaks for that class.

        Args:
            game: Whose tree.
        """
        return _every_tree(self.questions)[0][self.number[game]]

    def classify(self, cues: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Each case's verdict, and the number of questions that it took: (games, cases) each.

        The verdict is above 0 for class 1, and below for class 0. The earlier the exit, the further it is from 0.

        Args:
            cues: (games, cases, cues) 1 where a cue speaks for class 1, with the most valid first.
        """
        values, (_, verdicts, asked) = checked_cues(cues), _every_tree(self.questions)
        if len(values) != len(self.number) or values.shape[2] < self.questions:
            raise InputError(f"These trees need {len(self.number)} games, and at least {self.questions} cues.")
        pattern = sum((values[:, :, cue] > 0.5) << cue for cue in range(self.questions))
        at = self.number[:, None] * verdicts.shape[1] + pattern
        return verdicts.take(at), asked.take(at)


def build_trees(cues: ArrayLike, classes: ArrayLike, questions: int = QUESTIONS) -> Trees:
    """Build a tree from each game's training cases.

    Args:
        cues: (games, cases, cues) 1 where a cue speaks for class 1, with the most valid first, as `orient` gives them.
        classes: (games, cases) of 0 or 1.
        questions: The most questions that a tree may ask, up to 6.
    """
    values, members = np.asarray(cues), np.asarray(classes, bool)
    if values.ndim != 3 or values.shape[:2] != members.shape or not values.size:
        raise InputError("Give the cues as (games, cases, cues), and the classes as (games, cases).")
    questions = min(whole_number("questions", questions, 1, MOST_QUESTIONS), values.shape[2])
    _, verdicts, asked = _every_tree(questions)
    games, patterns = len(values), 1 << questions
    cell = np.arange(games)[:, None] * patterns + sum((values[:, :, cue] > 0.5) << cue for cue in range(questions))
    ones, every = (
        np.bincount(at, minlength=games * patterns).reshape(games, -1) for at in (cell[members], cell.ravel())
    )
    hits, false_alarms = (count / np.maximum(count.sum(axis=1, keepdims=True), 1) for count in (ones, every - ones))
    merit = (hits - false_alarms) @ (verdicts > 0).T - _THRIFT * (every @ asked.T) / values.shape[1]
    return Trees(questions, merit.argmax(axis=1))


@cache
def _every_tree(questions: int) -> tuple[list[tuple[int, ...]], np.ndarray, np.ndarray]:
    """Their exits, and for each (tree, pattern of cues) the verdict and the questions asked."""
    trees = [exits for length in range(questions) for exits in product((0, 1), repeat=length)]
    verdicts, asked = np.zeros((2, len(trees), 1 << questions))
    for (number, exits), pattern in product(enumerate(trees), range(1 << questions)):
        cue = next((cue for cue, leaves in enumerate(exits) if (pattern >> cue) & 1 == leaves), len(exits))
        verdicts[number, pattern] = (questions - cue) * (1 if (pattern >> cue) & 1 else -1)
        asked[number, pattern] = cue + 1
    return trees, verdicts, asked
