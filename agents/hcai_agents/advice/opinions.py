"""What a decider has before the final answer, in the same form for recorded trials and for games."""

from typing import NamedTuple

import numpy as np


class Opinions(NamedTuple):
    """The two sides' opinions of a batch of trials.

    Attributes:
        first: (trials, options) the person's first answer, as shares that sum to 1.
        belief: (trials, options) the person's probabilities, or None if they state none.
        advice: (trials, options) the AI's answer, as shares.
        confidence: (trials,) the AI's probability for its answer, or None if it states none.
        offered: (trials, options) which options each trial has, or None if all have all.
    """

    first: np.ndarray
    belief: np.ndarray | None
    advice: np.ndarray
    confidence: np.ndarray | None
    offered: np.ndarray | None = None

    @property
    def options(self) -> int:
        """How many options a trial has."""
        return self.first.shape[1]

    def gap(self) -> np.ndarray:
        """|p(F) - p(A)|: how far the person's probabilities part their answer from the advice, or else 0."""
        if self.belief is None:
            return np.zeros(len(self.first))
        return np.abs(row_sums(self.belief, self.first - self.advice))

    def advice_margin(self) -> np.ndarray:
        """2q - 1, where q is the AI's confidence, or else 0."""
        return np.zeros(len(self.first)) if self.confidence is None else 2 * self.confidence - 1

    def taking(self, accepted: np.ndarray) -> np.ndarray:
        """(trials, options): the final answer's shares, if the advice is accepted with these (trials,) chances."""
        return self.first + accepted[:, None] * (self.advice - self.first)


def row_sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)


def with_confidence(answer: np.ndarray, confidence: np.ndarray, offered: np.ndarray | None = None) -> np.ndarray:
    """(trials, options) probabilities: the confidence for the answer, and the rest spread evenly."""
    offered = np.ones_like(answer) if offered is None else offered
    rest = (1 - confidence) / (offered.sum(axis=1) - 1)
    return offered * rest[:, None] + answer * (confidence - rest)[:, None]


def best_shares(values: np.ndarray, offered: np.ndarray | None = None) -> np.ndarray:
    """(trials, options): equal shares for each trial's highest values."""
    values = values if offered is None else np.where(offered, values, -np.inf)
    best = values >= values.max(axis=1, keepdims=True) - 1e-9
    return best / best.sum(axis=1, keepdims=True)
