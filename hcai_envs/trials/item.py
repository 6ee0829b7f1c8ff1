"""One question of a bank."""

import hashlib
import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.validation import Chance, Settings

MOST_OPTIONS = 10
LONGEST_TEXT = 10_000  # characters
LONGEST_OPTION = 1_000
CHANCE_TOLERANCE = 0.011  # three rounded thirds add up to 0.99


class Picture(Settings):
    """An item's picture. A record keeps its name and digest, and never its folder.

    Attributes:
        name: The file's name.
        digest: The SHA-256 of its content, in hexadecimal.
        path: Where it lies, or None if it is known only from a record.
    """

    name: str = Field(min_length=1, max_length=255, pattern=r"^[^/\\]+$")
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    path: Path | None = Field(default=None, exclude=True)

    @classmethod
    def of(cls, path: Path) -> Self:
        """The picture in a file.

        Args:
            path: The file.
        """
        return cls(name=path.name, digest=hashlib.sha256(_read(path)).hexdigest(), path=path.absolute())

    def content(self) -> bytes | None:
        """The file's bytes, or None if it is known only from a record."""
        if self.path is None:
            return None
        content = _read(self.path)
        if hashlib.sha256(content).hexdigest() != self.digest:
            raise InputError(f"The picture {self.path} has changed since its bank was read. Put the old one back.")
        return content


class Item(Settings):
    """A question, its right answer, and the AI's. Options are numbered from 0.

    Attributes:
        id: Its name in exports. By default, its place in the bank, from 1.
        text: The question, which is always shown as plain text.
        picture: What is shown beside it.
        options: From 2 to 10 answers to choose from.
        truth: The right option.
        chances: In place of `truth`, each option's chance of being right.
        ai_answer: The option that the AI chooses.
        ai_confidence: The AI's chance that its answer is right, from 0 to 1.
        explanation: The AI's reason for its answer.
        people_accuracy: The share of people who choose the best option unaided.
        practice: Whether it is kept for practice.
    """

    id: str = Field(default="", max_length=200)
    text: str = Field(default="", max_length=LONGEST_TEXT)
    picture: Picture | None = None
    options: tuple[Annotated[str, Field(min_length=1, max_length=LONGEST_OPTION)], ...] = Field(
        min_length=2, max_length=MOST_OPTIONS
    )
    truth: int | None = None
    chances: tuple[Chance, ...] | None = None
    ai_answer: int
    ai_confidence: Chance | None = None
    explanation: str = Field(default="", max_length=LONGEST_TEXT)
    people_accuracy: Chance | None = None
    practice: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.options)
        if not (self.text.strip() or self.picture):
            raise InputError("It has neither text nor a picture. Give it one.")
        if (self.truth is None) == (self.chances is None):
            raise InputError("Give either its truth or each option's chance of being right.")
        for name, option in (("truth", self.truth), ("ai_answer", self.ai_answer)):
            if option is not None and not 0 <= option < count:
                raise InputError(f"{name} must be one of its options, 0 to {count - 1}; got {quote(option)}.")
        if self.chances is not None and (
            len(self.chances) != count or not math.isclose(sum(self.chances), 1, abs_tol=CHANCE_TOLERANCE)
        ):
            raise InputError(f"Give {count} chances, one for each option, that add up to 1; got {quote(self.chances)}.")
        return self


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the picture {path}: {error.strerror}.") from None
