"""A user's table of objects: each has a criterion, and a value of every cue."""

import hashlib
import json
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.validation import Chance, Settings

MOST_OBJECTS, MOST_CUES, MOST_LEVELS = 5_000, 16, 12
LONGEST_LABEL = 60  # characters
Label = Annotated[str, Field(min_length=1, max_length=LONGEST_LABEL)]
Number = Annotated[float, Field(ge=-1e30, le=1e30)]


class Cue(Settings):
    """One thing that can be known about an object.

    Attributes:
        name: What it is called.
        levels: The words for its values 0, 1 and so on. A cue with none is a number.
    """

    name: Label
    levels: tuple[Label, ...] = Field(default=("no", "yes"), max_length=MOST_LEVELS)

    def in_words(self, value: float) -> str:
        """A value as a person reads it.

        Args:
            value: A number, or a place in `levels`.
        """
        return self.levels[int(value)] if self.levels else f"{value:,.10g}"


class Objects(Settings):
    """Up to 5,000 objects, with up to 16 cues.

    Attributes:
        name: What the table is called, such as its file's name. It has no folder.
        criterion: What is to be judged, such as "population".
        classes: If the criterion has two values, the words for its 0 and its 1.
        cues: The cues, as `Cue`s.
        scores: Each object's criterion.
        values: For each object, its value of each cue.
        names: Each object's name, if they have names.
        recognised: For each object, the chance that a player recognises it. By default all are recognised.
    """

    name: str = Field("objects", min_length=1, max_length=255)
    criterion: Label = "criterion"
    classes: tuple[Label, Label] | None = None
    cues: tuple[Cue, ...] = Field(min_length=1, max_length=MOST_CUES)
    scores: tuple[Number, ...] = Field(min_length=2, max_length=MOST_OBJECTS, repr=False)
    values: tuple[tuple[Number, ...], ...] = Field(repr=False)
    names: tuple[Label, ...] = Field((), repr=False)
    recognised: tuple[Chance, ...] = Field((), repr=False)
    _digest: str = ""

    @property
    def digest(self) -> str:
        """Tells this table from any other."""
        return self._digest

    @property
    def level_counts(self) -> np.ndarray:
        """(cues,) how many levels each has, which is 0 for a number."""
        return np.array([len(cue.levels) for cue in self.cues])

    def without_rows(self) -> Self:
        """What may be said of the table to anyone. It cannot be played."""
        some_unknown = (0.5,) if self.recognised else ()
        return self.model_copy(update={"names": (), "scores": (), "values": (), "recognised": some_unknown})

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.scores)
        if len(self.values) != count or {len(self.names), len(self.recognised)} - {0, count}:
            raise InputError(f"There are {count} scores. Give as many rows of values, and of any names or recognised.")
        if any(len(row) != len(self.cues) for row in self.values):
            raise InputError(f"Each row of values needs {len(self.cues)} number(s), one for each cue.")
        for cue, column in zip(self.cues, np.array(self.values).T, strict=True):
            if cue.levels and not np.isin(column, range(len(cue.levels))).all():
                raise InputError(
                    f"The values of {quote(cue.name)} must be whole numbers from 0 to {len(cue.levels) - 1}. "
                    "If it is a number, give it levels=()."
                )
        if min(self.scores) == max(self.scores):
            raise InputError(f"Every object has the same {self.criterion}, so there is nothing to judge.")
        if self.classes and set(self.scores) != {0, 1}:
            raise InputError("With classes, each score must be 0 or 1.")
        self._digest = hashlib.sha256(json.dumps(self.model_dump(exclude={"name"})).encode()).hexdigest()
        return self
