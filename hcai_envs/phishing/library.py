"""What anyone may know of a bank's emails: their texts and their embeddings."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError
from hcai_envs.phishing.emails import Email, EmailBank


class Library:
    """Emails without their ids, labels, families or signs, in an order that says nothing of those.

    Embeddings are rounded to 8 bits a number. That keeps records small, and cosines the same on every machine.

    Args:
        texts: Each email's sender, subject and body, as one text.
        embeddings: (emails, dimensions) numbers.

    Attributes:
        codes: (emails, dimensions) int8: the rounded embeddings.
        lengths: (emails,) the length of each row of `codes`.
        embeddings: (emails, dimensions) float32: the same with a length of 1.
    """

    def __init__(self, texts: Sequence[str], embeddings: np.ndarray) -> None:
        self.texts = tuple(texts)
        self.codes = np.rint(127 * embeddings / np.abs(embeddings).max(axis=1, keepdims=True)).astype(np.int8)
        self.lengths = np.sqrt(np.square(self.codes, dtype=np.int64).sum(axis=1))
        self.embeddings = (self.codes / self.lengths[:, None]).astype(np.float32)

    def __len__(self) -> int:
        return len(self.texts)

    def __deepcopy__(self, memo: dict[int, object]) -> "Library":
        return self

    def cosines(self, emails: np.ndarray, others: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(games, others): the cosine between each game's email and each of its others. It is 0 for no email.

        Args:
            emails: (games,) places in the library, or -1 for none.
            others: (games, others) the same.
            rows: (games,) booleans: where to compute. The other rows are 0.
        """
        emails, others = np.array(emails, np.int32), np.array(others, np.int32, order="C")
        if others.ndim != 2 or not emails.shape == np.shape(rows) == others.shape[:1]:
            raise InputError(f"Give an email and a row of others for each game; got {emails.shape} and {others.shape}.")
        if max(emails.max(initial=0), others.max(initial=0)) >= len(self):
            raise InputError(f"The library has only the emails 0 to {len(self) - 1}.")
        found = np.zeros(others.shape)
        _fill_cosines(self.codes, self.lengths, emails, others, np.array(rows, bool), found)
        return found


def shelved(bank: EmailBank) -> tuple[EmailBank, Library]:
    """The bank in the library's order and with its rounding. A file's own order may give the labels away."""
    order = sorted(range(len(bank.emails)), key=lambda place: _shelf_mark(bank.emails[place]))
    emails = tuple(bank.emails[place] for place in order)
    library = Library([email.embedded_text for email in emails], bank.embeddings[order])
    crowd = None if bank.crowd is None else bank.crowd[order]
    return replace(bank, emails=emails, embeddings=library.embeddings, crowd=crowd), library


def _shelf_mark(email: Email) -> bytes:
    return hashlib.sha256(f"{email.id}\n{email.embedded_text}".encode(errors="replace")).digest()


@inline
def cosine(codes: np.ndarray, lengths: np.ndarray, one: int, other: int) -> float:
    total = np.int32(0)
    for column in range(codes.shape[1]):
        total = np.int32(total + np.int32(codes[one, column]) * np.int32(codes[other, column]))
    return total / (lengths[one] * lengths[other])


@kernel
def _fill_cosines(
    codes: np.ndarray, lengths: np.ndarray, emails: np.ndarray, others: np.ndarray, rows: np.ndarray, out: np.ndarray
) -> None:
    for game in range(len(emails)):
        if rows[game] and emails[game] >= 0:
            for place in range(others.shape[1]):
                if others[game, place] >= 0:
                    out[game, place] = cosine(codes, lengths, emails[game], others[game, place])
