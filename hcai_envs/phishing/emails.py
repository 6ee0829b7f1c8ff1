"""Emails, and banks of them with their embeddings."""

import csv
import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import Field

from hcai_envs.errors import InputError
from hcai_envs.validation import Settings

Sign = Literal["sender_mismatch", "request_credentials", "subject_suspicious", "urgent", "offer", "link_mismatch"]
SIGNS: tuple[Sign, ...] = get_args(Sign)
STARTER, MINILM = "starter", "sentence-transformers/all-MiniLM-L6-v2"
STARTER_EMAILS = Path(__file__).with_name("data") / "starter.csv"
STARTER_EMBEDDINGS = STARTER_EMAILS.with_suffix(".npy")
MOST_EMAILS, MOST_DIMENSIONS, LONGEST_BODY = 20_000, 4096, 100_000


class Email(Settings):
    """One email, as plain text.

    Attributes:
        id: Its name in exports.
        family: Emails that are versions of one another share it. A family is never split between training and test.
        phishing: Its label.
        sender: Who it says that it is from.
        subject: Its subject line.
        body: Its text.
        signs: The warning signs that it has. They give the label away, so they are only for feedback.
    """

    id: str = Field(min_length=1, max_length=200)
    family: str = Field(min_length=1, max_length=200)
    phishing: bool
    sender: str = Field(default="", max_length=1000)
    subject: str = Field(default="", max_length=1000)
    body: str = Field(default="", max_length=LONGEST_BODY)
    signs: tuple[Sign, ...] = ()

    @property
    def embedded_text(self) -> str:
        """What an embedding is made from. It is never shown, since its addresses are live again."""
        return f"From: {self.sender}\nSubject: {self.subject}\n{self.body}".replace("[.]", ".").replace("[at]", "@")


@dataclass(frozen=True, eq=False)
class EmailBank:
    """Emails with their embeddings.

    Attributes:
        name: What results call it. It is no path.
        emails: The emails.
        embeddings: (emails, dimensions) float32, each of length 1.
        model: The name of the model that made them.
        crowd: (emails,) the share of real people who call each one phishing, if that is known.
        caveat: A sentence that is printed beside results on it.
    """

    name: str
    emails: tuple[Email, ...]
    embeddings: np.ndarray
    model: str = MINILM
    crowd: np.ndarray | None = None
    caveat: str = ""

    def __post_init__(self) -> None:
        count, shape = len(self.emails), self.embeddings.shape
        if not 0 < count <= MOST_EMAILS or len({email.id for email in self.emails}) < count:
            raise InputError(f"A bank needs from 1 to {MOST_EMAILS:,} emails, each with an id of its own.")
        if len(shape) != 2 or shape[0] != count or not 0 < shape[1] <= MOST_DIMENSIONS:
            raise InputError(f"Give each email an embedding of up to {MOST_DIMENSIONS:,} numbers; got shape {shape}.")
        lengths = np.linalg.norm(vectors := self.embeddings.astype(np.float32), axis=1, keepdims=True)
        if not (np.isfinite(lengths) & (lengths > 0)).all():
            raise InputError("An embedding is all zeros, or is not finite. Embed the emails again.")
        if self.crowd is not None and not (self.crowd.shape == (count,) and (abs(self.crowd - 0.5) <= 0.5).all()):
            raise InputError("Give each email the share of people who call it phishing, from 0 to 1.")
        object.__setattr__(self, "embeddings", vectors / lengths)

    def __deepcopy__(self, memo: dict[int, object]) -> "EmailBank":
        return self

    @cached_property
    def labels(self) -> np.ndarray:
        """(emails,) bool: whether each is phishing."""
        return np.array([email.phishing for email in self.emails])

    @cached_property
    def families(self) -> np.ndarray:
        """(emails,): a number for each one's family, from 0."""
        return np.unique([email.family for email in self.emails], return_inverse=True)[1]

    @cached_property
    def digest(self) -> str:
        """The same for banks with the same emails and embedding model."""
        return hashlib.sha256("".join([self.model, *map(Email.model_dump_json, self.emails)]).encode()).hexdigest()


def starter_emails() -> tuple[Email, ...]:
    with STARTER_EMAILS.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    texts = "family", "phishing", "sender", "subject", "body"
    signs = ([sign for sign in SIGNS if row[sign] == "1"] for row in rows)
    return tuple(
        Email.parse({"id": row["email"], "signs": own} | {name: row[name] for name in texts})
        for row, own in zip(rows, signs, strict=True)
    )


@cache
def starter_bank() -> EmailBank:
    """The 300 emails that ship. A language model wrote and labelled them."""
    caveat = (
        "The starter emails are model-written and model-labelled teaching examples. No real person has judged them."
    )
    return EmailBank(STARTER, starter_emails(), np.load(STARTER_EMBEDDINGS), caveat=caveat)
