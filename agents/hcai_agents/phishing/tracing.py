"""Instance-Based Learning on embeddings, tracing a person: it has their experiences, and makes no choice of its own.

This is the engine of `hcai_agents.ibl` without noise, for all of a person's trials at once. An instance is an email's
embedding, an answer, and a utility of +1 or -1. Each answer also starts with a zero vector of utility 0, at time 0.
"""

from typing import NamedTuple

import numpy as np

from hcai_agents.phishing.judgements import Judgements, signed


class Memory(NamedTuple):
    """What is remembered, and the engine's settings.

    Attributes:
        of_answers: If false, an instance is the answer given in training, with its feedback. If true, every trial
            gives two: +1 for the answer given, and -1 for the other.
    """

    of_answers: bool
    decay: float
    mismatch_penalty: float
    temperature: float

    def utilities(self, said: np.ndarray, labels: np.ndarray, told: np.ndarray) -> np.ndarray:
        """(2, ...): each trial's utility for the answers ham and phishing, or 0 where it makes no instance."""
        if self.of_answers:
            return np.array([signed(~said), signed(said)])
        return np.array([~said, said]) * told * signed(said == labels)

    def blend(self, cosines: np.ndarray, recency: np.ndarray, utilities: np.ndarray, time: np.ndarray) -> np.ndarray:
        """(choices,) the blended value of one answer.

        Args:
            cosines: (choices, instances) between the open email and each instance's.
            recency: (choices, instances) the sum of age ** -decay over each instance's occurrences, if any.
            utilities: (instances,) or (choices, instances).
            time: (choices,) from 1.
        """
        weights, first = self._weights(cosines, recency), self._weights(np.zeros(1), time**-self.decay)
        return (weights * utilities).sum(axis=1) / (weights.sum(axis=1) + first)

    def _weights(self, cosines: np.ndarray, recency: np.ndarray) -> np.ndarray:
        return recency ** (1 / self.temperature) * np.exp(self.mismatch_penalty * (cosines - 1) / self.temperature)


PUBLISHED = Memory(of_answers=False, decay=0.5, mismatch_penalty=1, temperature=0.35)
OWN_ANSWERS = Memory(of_answers=True, decay=0, mismatch_penalty=8, temperature=1)


def traced(judgements: Judgements, memory: Memory) -> np.ndarray:
    """(judgements,) the value of the answer phishing, less that of ham, from the person's earlier trials."""
    signal, embeddings = np.zeros(len(judgements.said)), judgements.emails.bank.embeddings
    utilities = memory.utilities(judgements.said, judgements.labels, judgements.phase == "train")
    for rows in judgements.of_each_person():
        vectors, time = embeddings[judgements.email[rows]].astype(float), np.arange(1.0, len(rows) + 1)
        cosines, ages = vectors @ vectors.T, time[:, None] - time
        recency = np.where(ages > 0, np.maximum(ages, 1) ** -memory.decay, 0)
        alike = (cosines >= cosines.diagonal() - 1e-12) & (cosines >= cosines.diagonal()[:, None] - 1e-12)
        for sign, own in zip((-1, 1), utilities[:, rows], strict=True):
            # The same email with the same utility is one instance that has occurred again.
            instance = (alike & (own[:, None] == own)).argmax(axis=0)
            merged = recency * (own != 0)
            for again in np.flatnonzero(instance != np.arange(len(rows))):
                merged[:, instance[again]] += merged[:, again]
                merged[:, again] = 0
            signal[rows] += sign * memory.blend(cosines, merged, own, time)
    return signal
