"""Simulated learners. Their parameters are assumed, and none can read a written lesson.

Each episode is a new learner, who knows some labelled emails beforehand and is then told each training label.
"""

import re
import zlib
from abc import abstractmethod
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field
from scipy.special import expit

from hcai_agents.phishing.ibl import Sharpness
from hcai_agents.phishing.player import Player
from hcai_agents.phishing.tutoring import BLENDING
from hcai_envs import Seat
from hcai_envs.phishing import NO_EMAIL, Inbox, Library
from hcai_envs.seeding import uniform
from hcai_envs.trials import encode_answer
from hcai_envs.validation import Settings

PROXY_CHECK = Path(__file__).with_name("data") / "proxy-check.json"
Slope = Annotated[float, Field(ge=0, le=1000)]
_WORD, _WORD_COLUMNS = re.compile(r"\w+"), 2048
_UNREAD = "It cannot read written feedback, so lesson changes nothing for it."


class ProxyCheck(Settings):
    """Each pair is a mean pre-test and post-test."""

    people: int
    real: tuple[float, float]
    simulated: tuple[float, float]  # on those people's emails
    starter: tuple[float, float]


@cache
def proxy_check() -> ProxyCheck:
    return ProxyCheck.model_validate_json(PROXY_CHECK.read_bytes())


class Learner(Player):
    simulates_person = True
    name: ClassVar[str]

    @abstractmethod
    def logits(self, inbox: Inbox, rows: np.ndarray) -> np.ndarray:
        """(games,) the log odds that it calls the open email phishing."""

    def describe_check(self) -> str:
        if self.is_tutor:
            return f"As a tutor, {self.name} picks at random. Nobody has compared that with people who teach."
        return f"{self.compared_with_people()} {_UNREAD}"

    def compared_with_people(self) -> str:
        return f"{self.name} is a kind of learner with assumed parameters, and is fitted to nobody."

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        """It is as sure as its model is of that answer, and never less than of a guess."""
        chance = expit(self.logits(views[1], rows))
        says_phishing = uniform(self.seat.streams, rows) < chance
        return encode_answer(says_phishing, np.maximum(np.where(says_phishing, chance, 1 - chance), 0.5))


class Blending(Learner):
    """P(phishing) is logistic(slope * the weighted mean of the labels that it remembers, as +1 and -1)."""

    has_prior: ClassVar[bool] = True

    def __init__(self, sharpness: Sharpness = 20.0, slope: Slope = 10.0) -> None:
        self.sharpness, self.slope = sharpness, slope

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.own_model = "" if self.has_prior and seat.options.known_emails else BLENDING

    def logits(self, inbox: Inbox, rows: np.ndarray) -> np.ndarray:
        known = slice(None if self.has_prior else 0)
        emails = np.hstack([inbox.known[:, known], inbox.taught])
        labels = np.hstack([inbox.known_labels[:, known], inbox.taught_labels])
        weights = np.exp(self.sharpness * (self.library.cosines(inbox.email, emails, rows) - 1)) * (emails != NO_EMAIL)
        signed, total = (weights * (2 * labels - 1)).sum(axis=1), weights.sum(axis=1)
        return self.slope * np.divide(signed, total, out=np.zeros(len(total)), where=total > 0)


class Proxy(Blending):
    """A simulated learner who goes by the labels of similar emails, and scores about as real people did.

    Args:
        sharpness: A remembered email has the weight exp(sharpness * (cosine - 1)).
        slope: How surely the weighted mean label becomes the answer.
    """

    carries = ()
    name = "proxy"

    def compared_with_people(self) -> str:
        if (self.sharpness, self.slope, self.seat.options.known_emails) != (20, 10, 60):
            return "proxy's settings or known_emails are not the usual ones, so nobody has compared it with people."
        found = proxy_check()
        real, simulated, starter = (
            "from {:.2f} to {:.2f}".format(*one) for one in (found.real, found.simulated, found.starter)
        )
        return (
            f"proxy's parameters are assumed, and were chosen to resemble people's mean scores, so this is no held-out "
            f"check: on their emails {found.people} real people went {real}, and it goes {simulated}. It does not "
            "predict who errs on which email. On the starter emails, where no person has been measured, it goes "
            f"{starter}."
        )


class NoPrior(Blending):
    """A simulated learner like `proxy` who begins knowing no email.

    Args:
        sharpness: A remembered email has the weight exp(sharpness * (cosine - 1)).
        slope: How surely the weighted mean label becomes the answer.
    """

    carries = ()
    name = "no_prior"
    has_prior = False

    def __init__(self, sharpness: Sharpness = 8.0, slope: Slope = 4.0) -> None:
        super().__init__(sharpness, slope)


class WordCounts(Blending):
    """A simulated learner like `proxy`, to whom emails are alike if they share words. It uses no embedding.

    Args:
        sharpness: A remembered email has the weight exp(sharpness * (cosine - 1)).
        slope: How surely the weighted mean label becomes the answer.
    """

    carries = ()
    name = "word_counts"

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.library, self.own_model = by_words(self.library), ""


@lru_cache(maxsize=2)
def by_words(library: Library) -> Library:
    """The same emails as hashed word counts, weighted by tf-idf."""
    counts = np.zeros((len(library), _WORD_COLUMNS), np.float32)
    for row, text in zip(counts, library.texts, strict=True):
        np.add.at(row, [zlib.crc32(word.encode()) % _WORD_COLUMNS for word in _WORD.findall(text.lower())], 1)
    rarity = 1 + np.log((1 + len(counts)) / (1 + np.count_nonzero(counts, axis=0)), dtype=np.float32)
    return Library(library.texts, counts * rarity)


class ErrorDriven(Learner):
    """A simulated learner who keeps a linear rule on the centred embedding, and corrects it by each error.

    It goes once through the emails that it knows beforehand, and then through those of training.

    Args:
        rate: The size of a correction, as in the delta rule.
    """

    carries = ()
    name = "error_driven"

    def __init__(self, rate: Annotated[float, Field(ge=0, le=1000)] = 10.0) -> None:
        self.rate = rate

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._centred = self.library.embeddings - self.library.embeddings.mean(axis=0)
        self._weights = np.zeros((seat.games, self._centred.shape[1]), np.float32)
        self._heard = np.zeros(seat.games, np.int64)  # how many places of its known and taught emails it has passed

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._weights[rows] = self._heard[rows] = 0

    def logits(self, inbox: Inbox, rows: np.ndarray) -> np.ndarray:
        emails, labels = np.hstack([inbox.known, inbox.taught]), np.hstack([inbox.known_labels, inbox.taught_labels])
        told = inbox.known.shape[1] + (inbox.taught != NO_EMAIL).sum(axis=1)
        while len(games := np.flatnonzero(rows & (self._heard < told))):
            email, label = emails[games, self._heard[games]], labels[games, self._heard[games]]
            seen = self._centred[email]
            error = np.where(email == NO_EMAIL, 0, label - expit((self._weights[games] * seen).sum(axis=1)))
            self._weights[games] += (self.rate * error[:, None]).astype(np.float32) * seen
            self._heard[games] += 1
        return (self._weights * self._centred[inbox.email]).sum(axis=1)
