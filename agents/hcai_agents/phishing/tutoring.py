"""Ways to pick the next training email. Each ranks the unseen emails of the label that is due."""

import numpy as np

from hcai_agents.phishing.crowd import crowd_rates
from hcai_envs.phishing import NO_EMAIL, EmailBank, Inbox, Library, Pool

BLENDING = "blending the training labels by the likeness of embeddings"  # the IBL tutor's model of a learner


class Tutoring:
    """Picks at random: a pool is shuffled, and the first of equals is taken."""

    def allocate(self, library: Library, games: int, slots: int) -> None:
        self.library = library
        self._heard = np.zeros(games, np.int64)  # how many training emails it has taken in

    def forget(self, rows: np.ndarray) -> None:
        self._heard[rows] = 0

    def pick(self, pool: Pool, inbox: Inbox, rows: np.ndarray) -> np.ndarray:
        games, taught = np.arange(len(rows)), (inbox.taught != NO_EMAIL).sum(axis=1)
        while (behind := rows & (self._heard < taught)).any():
            latest = games, np.where(behind, self._heard, 0)
            self.hear(pool, inbox.taught[latest], inbox.taught_labels[latest], behind)
            self._heard += behind
        due = games, pool.label.clip(0)
        return pool.first_pick + np.where(pool.unseen[due], self.priorities(pool)[due], -np.inf).argmax(axis=1)

    def hear(self, pool: Pool, emails: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> None:
        """The learner has been told the (games,) labels of these emails."""

    def priorities(self, pool: Pool) -> np.ndarray:
        """(games, 2, slots): the highest is picked."""
        return np.zeros(pool.emails.shape)

    def likeness(self, pool: Pool, emails: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(chosen games, 2, slots): the cosine of each email in the pool to its game's email."""
        cosines = self.library.cosines(emails, pool.emails.reshape(len(emails), -1), rows)
        return cosines.reshape(pool.emails.shape)[rows]


class WorstPredicted(Tutoring):
    """IBL's blend of the training labels, without decay or noise. Its sums are kept up to date, email by email."""

    def __init__(self, sharpness: float) -> None:
        self.sharpness = sharpness

    def allocate(self, library: Library, games: int, slots: int) -> None:
        super().allocate(library, games, slots)
        self._signed, self._total = np.zeros((2, games, 2, slots))

    def forget(self, rows: np.ndarray) -> None:
        super().forget(rows)
        self._signed[rows] = self._total[rows] = 0

    def hear(self, pool: Pool, emails: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> None:
        weights = np.exp(self.sharpness * (self.likeness(pool, emails, rows) - 1))
        self._signed[rows] += weights * (2 * labels[rows, None, None] - 1)
        self._total[rows] += weights

    def priorities(self, pool: Pool) -> np.ndarray:
        blended = np.divide(self._signed, self._total, out=np.zeros_like(self._total), where=self._total > 0)
        return blended * [[1], [-1]]  # for a genuine email, a high blend is the mistake


class LeastCovered(Tutoring):
    """The email that is least like any which has been taught."""

    def allocate(self, library: Library, games: int, slots: int) -> None:
        super().allocate(library, games, slots)
        self._nearest = np.zeros((games, 2, slots))

    def forget(self, rows: np.ndarray) -> None:
        super().forget(rows)
        self._nearest[rows] = -1

    def hear(self, pool: Pool, emails: np.ndarray, labels: np.ndarray, rows: np.ndarray) -> None:
        self._nearest[rows] = np.maximum(self._nearest[rows], self.likeness(pool, emails, rows))

    def priorities(self, pool: Pool) -> np.ndarray:
        return -self._nearest


class HardestForTheCrowd(Tutoring):
    """The email that the most people get wrong."""

    _bank: EmailBank | None = None

    def priorities(self, pool: Pool) -> np.ndarray:
        if pool.bank is not self._bank:
            self._bank, self._mistakes = pool.bank, np.abs(crowd_rates(pool.bank) - pool.bank.labels)
        return self._mistakes[pool.emails]
