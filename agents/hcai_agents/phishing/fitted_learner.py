"""A folder of fits as a simulated learner."""

import hashlib
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, FiniteFloat
from scipy import special

from hcai_agents.advice.choosers import Chooser
from hcai_agents.phishing.crowd import observed_rates
from hcai_agents.phishing.judgements import Judgements, signed
from hcai_agents.phishing.logistic import fit_logistic, logits_of
from hcai_agents.phishing.signals import habit_signals
from hcai_agents.phishing.tracing import Memory
from hcai_envs import InputError, Seat
from hcai_envs.phishing.library import Library
from hcai_envs.seeding import uniform
from hcai_envs.trials import NO_ANSWER, PERSON, encode_answer
from hcai_envs.validation import Chance, Settings

STORED_AS = "for_partners"  # the key in `fits.json`
_PENALTY = 1.0
_RAREST = 1e-6


class Acquaintance(Settings):
    """What the fitted people made of emails. A player is told no label, so it brings this knowledge with it."""

    model: str  # of the embeddings
    judged: dict[str, tuple[Chance, bool]]  # each email's crowd rate and label, by the hash of its text
    weights: tuple[FiniteFloat, ...] = Field(min_length=2)  # of the crowd rate of any other, from its embedding alone

    @classmethod
    def of(cls, judgements: Judgements) -> Self:
        bank, bases = judgements.emails.bank, judgements.emails.bases
        rates = observed_rates(bank.labels, bases, judgements.email, judgements.said).round(4)
        seen, place, counts = np.unique(judgements.email, return_inverse=True, return_counts=True)
        weights = fit_logistic(bank.embeddings[seen], np.bincount(place, judgements.said) / counts, _PENALTY, counts)
        judged = {
            _key(email.embedded_text): (rate, email.phishing) for email, rate in zip(bank.emails, rates, strict=True)
        }
        return cls(model=bank.model, judged=judged, weights=weights.round(4).tolist())

    @classmethod
    def within(cls, stored: Mapping[str, Any]) -> Self:
        return cls.parse(stored.get(STORED_AS), f"{STORED_AS} is not as `hcai fit phishing` writes it")

    def rates_and_labels(self, library: Library, model: str) -> tuple[np.ndarray, np.ndarray, int]:
        """Of each email, and how many were new. A new one's label is taken to be what most would call it."""
        found = np.array([self.judged.get(_key(text), (np.nan, False)) for text in library.texts], float)
        rates, labels, new = found[:, 0], found[:, 1] > 0, np.isnan(found[:, 0])
        if new.any():
            if model != self.model or library.embeddings.shape[1] + 1 != len(self.weights):
                raise InputError(
                    f"These people were fitted with embeddings of {self.model}, and these emails have those of {model}."
                    " Use the same embedding model, or the emails that they judged."
                )
            rates[new] = special.expit(logits_of(np.array(self.weights), library.embeddings[new]))
            labels[new] = rates[new] > 0.5
        return rates.clip(_RAREST, 1 - _RAREST), labels, int(new.sum())


def _key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class FittedLearner(Chooser):
    """Draws each answer from a fitted model, whose habits and memory then follow its own answers.

    Args:
        weights: The intercept, and the weight of each signal that the model has, by name.
        count: How many people were fitted.
        memory: That of the signal `memory`.
        acquaintance: The source of the signal `crowd`, and of the habits `suspicion` and `skill`.
    """

    task = "phishing"
    view = ("sight", "inbox")
    simulates_person = True
    carries = ()

    def __init__(
        self, weights: Mapping[str, float], count: int, memory: Memory | None, acquaintance: Acquaintance | None
    ) -> None:
        self.weights, self.count, self.memory, self.acquaintance = weights, count, memory, acquaintance

    def people(self) -> np.ndarray:
        return self.seat.participant % self.count

    def join(self, seat: Seat) -> None:
        super().join(seat)
        if seat.index != PERSON:
            raise InputError("These are fitted learners, so they need seat 0. Name a tutor or an adviser for seat 1.")
        stock, shape = seat.options.emails, (seat.games, seat.options.horizon)
        self._library: Library = stock.library
        self._emails, self._said = np.full(shape, -1), np.zeros(shape, bool)
        self._sums = np.zeros((seat.games, 2))
        if self.acquaintance:
            self._rates, self._labels, new = self.acquaintance.rates_and_labels(self._library, stock.about.model)
            notes = {
                "They do not learn from feedback, so only the emails can matter.": not self.memory,
                f"{new:,} of these {len(self._library):,} emails are not from the bank that they judged. The crowd "
                "rates of those are guessed from embeddings alone, which nobody has checked.": new > 0,
            }
            self.caveat = " ".join(note for note, applies in notes.items() if applies)

    def begin_episode(self, rows: np.ndarray) -> None:
        self._emails[rows], self._sums[rows] = -1, 0

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        sight, inbox = views
        logits = np.full(len(rows), self.weights["intercept"])
        if self.memory:
            logits += self.weights["memory"] * self._remembered(self.memory, sight.trial, inbox, rows)
        if self.acquaintance:
            rates, sides = self._rates[inbox.email], signed(self._labels[inbox.email])
            of_habits = [self.weights.get(name, 0) for name in ("suspicion", "skill")]
            logits += self.weights["crowd"] * special.logit(rates)
            logits += habit_signals(self._sums, sight.trial, sides) @ of_habits
        chance = special.expit(logits)
        said, at = uniform(self.seat.streams, rows) < chance, (np.flatnonzero(rows), sight.trial[rows])
        self._emails[at], self._said[at] = inbox.email[rows], said[rows]
        if self.acquaintance:
            self._sums[rows] += np.c_[said - rates, (said - rates) * sides][rows]
        return encode_answer(said, np.maximum(np.where(said, chance, 1 - chance), 0.5))

    def _remembered(self, memory: Memory, trial: np.ndarray, inbox: Any, rows: np.ndarray) -> np.ndarray:
        """No email comes twice in an episode, so each trial's instances are its own."""
        labels, start = np.full(self._emails.shape, NO_ANSWER), self.seat.options.pre_emails
        labels[:, start : start + inbox.taught_labels.shape[1]] = inbox.taught_labels
        cosines = self._library.cosines(inbox.email, self._emails, rows)
        ages = np.maximum(trial[:, None] - np.arange(self.seat.options.horizon), 1.0)
        recency = np.where(self._emails >= 0, ages**-memory.decay, 0)
        ham, phishing = (
            memory.blend(cosines, recency * (own != 0), own, trial + 1.0)
            for own in memory.utilities(self._said, labels == 1, labels != NO_ANSWER)
        )
        return phishing - ham
