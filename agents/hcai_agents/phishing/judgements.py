"""People's judgements of emails, as the models of learners read them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hcai_envs.phishing.emails import EmailBank


@dataclass(frozen=True, eq=False)
class Emails:
    """A bank, and for each email a number from 0 that its versions share: its base if known, or else its family."""

    bank: EmailBank
    bases: np.ndarray

    def __deepcopy__(self, memo: object) -> Self:
        """pandas copies a frame's `attrs` at every step."""
        return self


@dataclass(frozen=True)
class Judgements:
    """A value for each judgement, with each person's in the order played.

    Attributes:
        emails: What they were of.
        person: A number from 0.
        email: Its place in the bank.
        said: Whether the answer was phishing.
        phase: pre, train or post. Only training has feedback.
    """

    emails: Emails
    person: np.ndarray
    email: np.ndarray
    said: np.ndarray
    phase: np.ndarray

    @classmethod
    def of(cls, choices: pd.DataFrame) -> Self:
        """From a frame with `participant`, `place`, `said_phishing` and `phase`, and `Emails` in `attrs["emails"]`."""
        person, said = pd.factorize(choices.participant)[0], choices.said_phishing.to_numpy(bool)
        return cls(choices.attrs["emails"], person, choices.place.to_numpy(), said, choices.phase.to_numpy(str))

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(self.emails, self.person[rows], self.email[rows], self.said[rows], self.phase[rows])

    @property
    def labels(self) -> np.ndarray:
        return self.emails.bank.labels[self.email]

    @property
    def scored(self) -> np.ndarray:
        """A model that traces a person knows nothing of them at first, so a pre-test is traced and not scored."""
        later = self.phase != "pre"
        return later | (np.bincount(self.person, later) == 0)[self.person]

    def of_each_person(self) -> list[np.ndarray]:
        """The places of each one's judgements."""
        order = np.argsort(self.person, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.person[order])) + 1)


def signed(flags: np.ndarray) -> np.ndarray:
    return np.where(flags, 1.0, -1.0)


def agreement(logits: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """1 where the log odds of phishing favour the flag, 0 where they are against it, and a half where they are even."""
    return (np.sign(logits * signed(flags)) + 1) / 2
