"""The value of the option `emails`: a whole bank, the part of it that records hold, or only its description."""

import base64
import binascii
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from hcai_envs.errors import InputError
from hcai_envs.phishing.emails import MOST_DIMENSIONS, STARTER, Email, EmailBank, starter_bank
from hcai_envs.phishing.library import Library, shelved
from hcai_envs.validation import Chance, Settings

DAMAGED = "An episode's emails do not fit its options. The record is damaged."


class Description(Settings):
    """Of a whole bank. It gives no label away."""

    name: str = Field(max_length=255)
    digest: str = Field(max_length=64)
    model: str
    dimensions: int = Field(ge=1, le=MOST_DIMENSIONS)
    has_crowd: bool = False
    caveat: str = ""


class RecordedEmail(Email):
    embedding: str  # its 8-bit numbers, in Base64
    crowd: Chance | None = None


class RecordedDeal(Settings):
    """What one episode was dealt. It holds the emails that a seat was shown, and no others."""

    game: tuple[int, int, int]  # its seed, row and episode
    emails: tuple[RecordedEmail, ...] = Field(min_length=1)
    order: tuple[str, ...]  # each trial's email, unless a tutor picks another
    pool: tuple[tuple[str, ...], tuple[str, ...]]  # the genuine and the phishing emails for training
    classifier: tuple[Annotated[int, Field(ge=0, le=100)], ...]  # its percent for phishing in each trial


@dataclass(frozen=True, eq=False, repr=False)
class Stock:
    about: Description
    bank: EmailBank | None = None  # in the library's order
    library: Library | None = None
    deals: tuple[RecordedDeal, ...] = ()

    @classmethod
    def of(cls, bank: EmailBank) -> Self:
        dimensions = bank.embeddings.shape[1]
        about = Description(
            name=bank.name,
            digest=bank.digest,
            model=bank.model,
            dimensions=dimensions,
            has_crowd=bank.crowd is not None,
            caveat=bank.caveat,
        )
        return cls(about, *shelved(bank))

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Stock":
        about = Description.parse({key: value for key, value in stored.items() if key != "deals"})
        if not (given := stored.get("deals")):
            return starter_stock() if about.name == STARTER and about == starter_stock().about else cls(about)
        if not isinstance(given, list | tuple):
            raise InputError(DAMAGED)
        deals = tuple(map(RecordedDeal.parse, given))
        emails = list({email.id: email for deal in deals for email in deal.emails}.values())
        crowd = np.array([email.crowd for email in emails], float)
        plain = tuple(Email(**email.model_dump(exclude={"embedding", "crowd"})) for email in emails)
        known = None if np.isnan(crowd).any() else crowd
        bank = EmailBank(about.name, plain, _embeddings(emails, about.dimensions), about.model, known, about.caveat)
        return cls(about, *shelved(bank), deals)

    def stored(self) -> str | dict[str, Any]:
        """With no emails but a recorded episode's own, so that options stay small and give no answer away."""
        if self.deals:
            return self.about.model_dump() | {"deals": [deal.model_dump(mode="json") for deal in self.deals]}
        return STARTER if self.about.name == STARTER and self == starter_stock() else self.about.model_dump()

    def without_labels(self) -> Self:
        return replace(self, bank=None, deals=())

    def recorded_emails(self, places: np.ndarray) -> list[dict[str, Any]]:
        assert self.bank is not None and self.library is not None
        bank, codes = self.bank, self.library.codes
        return [
            bank.emails[place].model_dump(mode="json", exclude_defaults=True)
            | {"embedding": base64.b64encode(codes[place].tobytes()).decode()}
            | ({} if bank.crowd is None else {"crowd": float(bank.crowd[place])})
            for place in places.tolist()
        ]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stock) and (other.about, other.deals) == (self.about, self.deals)

    def __hash__(self) -> int:
        return hash(self.about)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<the emails of {self.about.name}>"


@cache
def starter_stock() -> Stock:
    return Stock.of(starter_bank())


def _embeddings(emails: Sequence[RecordedEmail], dimensions: int) -> np.ndarray:
    try:
        rows = [base64.b64decode(email.embedding, validate=True) for email in emails]
    except (binascii.Error, ValueError):
        raise InputError(DAMAGED) from None
    if set(map(len, rows)) != {dimensions}:
        raise InputError(DAMAGED)
    return np.frombuffer(b"".join(rows), np.int8).reshape(-1, dimensions)
