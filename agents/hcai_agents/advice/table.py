"""Recorded trials of answer, advice and answer again, as one checked frame."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from hcai_envs.errors import InputError

Answer = Literal["first", "advice", "own_advice", "final"]  # `advice` was shown; `own_advice` is the AI's, unaltered
ARM_ANSWERS: dict[str, Answer] = {"human": "first", "ai": "own_advice", "team": "final"}
CONFIDENCE_COLUMNS: dict[Answer, str] = {
    "first": "first_confidence",
    "advice": "advice_confidence",
    "own_advice": "own_confidence",
    "final": "final_confidence",
}
TIE = -1  # an answer that is split evenly between its likeliest options, or between all if it has no probabilities
MOST_CELLS = 50_000_000  # trials times options, in one array
_REQUIRED = ("participant", "condition", "truth", "first", "advice", "final")


@dataclass(frozen=True, eq=False)
class Trials:
    """Recorded trials. Arrays have a row for each trial, in the frame's order.

    Args:
        frame: A row for each trial, with each person's trials in the order played. It has the text columns
            `participant` and `condition` (empty if there is none), and `truth`, `first`, `advice` and `final`. These
            are places in `options`, or `TIE`, or else the numbers themselves. It may have `item` and `fold` (text);
            `own_advice`; `first_confidence`, `advice_confidence`, `own_confidence` and `final_confidence`, from 0
            to 1, or NaN where none was given; each answer's probabilities, as `first_0`, `first_1` and so on; and
            the chance that each option is right, as `chance_0` and so on, in which case `truth` is what was drawn.
        options: The options' labels. There are none if the answers are numbers.
        notes: What the reader decided or left out, as sentences for the user.
    """

    frame: pd.DataFrame
    options: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if absent := [name for name in _REQUIRED if name not in self.frame]:
            raise InputError(f"The trials lack the columns {', '.join(absent)}.")
        for name in self.frame.columns.intersection(["truth", *CONFIDENCE_COLUMNS]):
            values = self.frame[name].to_numpy()
            if self.is_numeric and not np.isfinite(values).all():
                raise InputError(f"Every trial's {name} must be a number.")
            lowest = 0 if name == "truth" else TIE
            if self.options and not np.isin(values, np.arange(lowest, len(self.options))).all():
                raise InputError(f"Every trial's {name} must be the place of one of the {len(self.options)} options.")
        for name in self.frame.columns.intersection(list(CONFIDENCE_COLUMNS.values())):
            if not self.frame[name].dropna().between(0, 1).all():
                raise InputError(f"Every trial's {name} must be from 0 to 1.")

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def is_numeric(self) -> bool:
        """Whether the answers are numbers, which are scored by their absolute error."""
        return not self.options

    def where(self, rows: np.ndarray | pd.Series) -> Self:
        """Some of the trials.

        Args:
            rows: A mask with a value for each trial, or the trials' places.
        """
        return type(self)(self.frame.iloc[np.asarray(rows)], self.options, self.notes)

    def people(self) -> np.ndarray:
        """(trials,): each trial's person, numbered from 0 in order of appearance."""
        return pd.factorize(self.frame.participant)[0]

    def truth(self) -> np.ndarray:
        """(trials,): the right option's place, which with chances is the one drawn, or the true number."""
        return self.frame.truth.to_numpy()

    def answers(self, answer: Answer) -> np.ndarray:
        """(trials,): an option's place or `TIE`, or the number given.

        Args:
            answer: Which answer.
        """
        return self.frame[self._recorded(answer)].to_numpy()

    def shares(self, answer: Answer) -> np.ndarray:
        """(trials, options): 1 for the option given, or equal shares for those that tie.

        Args:
            answer: Which answer.
        """
        given = self.answers(answer)
        shares = self._one_hot(given)
        shares[given == TIE] = self._tied_shares(answer)
        return shares

    def share_on(self, answer: Answer, option: np.ndarray) -> np.ndarray:
        """(trials,): the answer's share on one option of each trial.

        Args:
            answer: Which answer.
            option: Each trial's option, by its place.
        """
        given = self.answers(answer)
        tied = given == TIE
        share = (given == option).astype(float)
        share[tied] = self._tied_shares(answer)[np.arange(tied.sum()), option[tied]]
        return share

    def probabilities(self, answer: Answer) -> np.ndarray | None:
        """(trials, options), or None if neither probabilities nor confidences were recorded.

        A confidence goes to the option given, and the rest is spread evenly. A trial without one has NaN.

        Args:
            answer: Which answer.
        """
        if (recorded := self._per_option(self._recorded(answer))) is not None:
            return recorded
        if (confidence := self.confidence(answer)) is None:
            return None
        given = self.answers(answer)
        rest = (1 - confidence) / max(len(self.options) - 1, 1)
        spread = np.where(self._one_hot(given) > 0, confidence[:, None], rest[:, None])
        spread[given == TIE] = 1 / len(self.options)
        return spread

    def confidence(self, answer: Answer) -> np.ndarray | None:
        """(trials,): the probability stated for the option given, with NaN for a gap, or None if there are none.

        Args:
            answer: Which answer.
        """
        answer = self._recorded(answer)
        if self.is_numeric:
            return None
        if CONFIDENCE_COLUMNS[answer] in self.frame:
            return self.frame[CONFIDENCE_COLUMNS[answer]].to_numpy(float)
        recorded = self._per_option(answer)
        return None if recorded is None else (recorded * self.shares(answer)).sum(axis=1)

    def chances(self) -> np.ndarray:
        """(trials, options): the chance that each option is right, which is 1 for the truth unless it was recorded."""
        recorded = self._per_option("chance")
        return self._one_hot(self.truth()) if recorded is None else recorded

    @property
    def has_chances(self) -> bool:
        """Whether the chance that each option is right was recorded."""
        return "chance_0" in self.frame

    def scores(self, answer: Answer) -> np.ndarray:
        """(trials,): the chance that the answer is right, or the absolute error of a number.

        Args:
            answer: Which answer. `ARM_ANSWERS` gives the one of each arm.
        """
        if self.is_numeric:
            return np.abs(self.answers(answer) - self.truth())
        if self.has_chances:
            return (self.shares(answer) * self.chances()).sum(axis=1)
        return self.share_on(answer, self.truth())

    def _recorded(self, answer: Answer) -> Answer:
        return "advice" if answer == "own_advice" and answer not in self.frame else answer

    def _per_option(self, prefix: str) -> np.ndarray | None:
        if self.is_numeric or f"{prefix}_0" not in self.frame:
            return None
        return self.frame[[f"{prefix}_{place}" for place in range(len(self.options))]].to_numpy(float)

    def _tied_shares(self, answer: Answer) -> np.ndarray:
        """(tied trials, options)."""
        tied = self.answers(answer) == TIE
        recorded = self._per_option(self._recorded(answer))
        stated = np.ones((tied.sum(), len(self.options))) if recorded is None else recorded[tied]
        likeliest = likeliest_options(stated)
        return likeliest / likeliest.sum(axis=1, keepdims=True)

    def _one_hot(self, places: np.ndarray) -> np.ndarray:
        if len(self) * len(self.options) > MOST_CELLS:
            raise InputError(
                f"{len(self):,} trials of {len(self.options):,} options are too many: their product may be at most "
                f"{MOST_CELLS:,}. Use fewer trials, or give each item's options as letters."
            )
        return (places[:, None] == np.arange(len(self.options))).astype(float)


def likeliest_options(probabilities: np.ndarray) -> np.ndarray:
    """(trials, options): whether each option has its trial's highest probability."""
    return probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-9
