"""A user's gambles and problems, checked. A problem is a pair of gambles."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.validation import Settings

MOST_OUTCOMES, LARGEST_OUTCOME, MOST_PROBLEMS = 20, 1e9, 20_000
_ROUNDED = 0.0101  # how far from 1 chances may add up, as three of 0.33 do
_NOISE = 1e-12  # what floating point may leave of a chance that is meant to be 0, as in 1 - 0.8 - 0.2
_EXAMPLE = "such as [(4, 0.8), (0, 0.2)] or '4:0.8 0:0.2'"

Pairs = tuple[tuple[float, float], ...]


def as_gamble(given: Any) -> Pairs:
    """(outcome, chance) pairs from the lowest outcome up, each outcome once, and none that cannot happen."""
    pairs = _from_text(given) if isinstance(given, str) else [(given, 1)] if _is_number(given) else given
    pairs = pairs.tolist() if isinstance(pairs, np.ndarray) else pairs
    if not (isinstance(pairs, list | tuple) and pairs and all(map(_is_pair, pairs))):
        raise InputError(f"Give each outcome with its chance, {_EXAMPLE}; got {quote(given)}.")
    merged: dict[float, float] = {}
    for outcome, chance in pairs:
        if not abs(outcome) <= LARGEST_OUTCOME:
            raise InputError(f"An outcome lies within {LARGEST_OUTCOME:,.0f} of 0; got {quote(outcome)}.")
        if not -_NOISE <= chance <= 1 + _NOISE:
            raise InputError(f"A chance runs from 0 to 1, and comes after its outcome; got {quote(chance)}.")
        if chance > _NOISE:
            merged[float(outcome) + 0.0] = merged.get(float(outcome), 0.0) + float(chance)
    if abs((total := math.fsum(merged.values())) - 1) > _ROUNDED:
        raise InputError(f"The chances add up to {total:g}. List every outcome, even 0, so that they add up to 1.")
    if len(merged) > MOST_OUTCOMES:
        raise InputError(f"A gamble has up to {MOST_OUTCOMES} outcomes; this has {len(merged):,}. Merge some.")
    scale = total if abs(total - 1) > 1e-9 else 1.0  # a stored gamble reads back as it was
    return tuple((outcome, min(chance / scale, 1.0)) for outcome, chance in sorted(merged.items()))


def as_text(pairs: Iterable[tuple[float, float]]) -> str:
    """A gamble as tables hold it."""
    return " ".join(f"{outcome:.12g}:{chance:.12g}" for outcome, chance in pairs)


def _from_text(text: str) -> list[tuple[float, ...]] | None:
    if text.lstrip().startswith("["):  # as Python writes the pairs
        text = re.sub(r"\(([^(),]*),([^(),]*)\),?", r" \1:\2 ", text.strip()[1:].removesuffix("]"))
    words = re.sub(r"\s*:\s*", ":", text.replace("\N{MINUS SIGN}", "-")).replace(";", " ").replace(", ", " ").split()
    try:
        pairs = [tuple(map(float, word.split(":"))) for word in words]
    except ValueError:
        return None
    return [(*pairs[0], 1.0)] if len(pairs) == 1 == len(pairs[0]) else pairs


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_pair(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and all(map(_is_number, pair))


Gamble = Annotated[Pairs, PlainValidator(as_gamble), PlainSerializer(lambda pairs: [list(one) for one in pairs])]


class Problem(Settings):
    """A choice between two gambles.

    Attributes:
        a: Option A, as (outcome, chance) pairs, as text such as `"4:0.8 0:0.2"`, or as one sure amount.
        b: Option B, in the same way.
        id: Its name in exports. By default it is its number, from 1.
    """

    a: Gamble
    b: Gamble
    id: str = Field(default="", max_length=255)


class Problems(Settings):
    """Up to 20,000 problems. Make them as `Problems(name=..., items=[...])`, from `Problem`s or their fields.

    Attributes:
        name: What they are called, such as their file's name.
        items: The problems.
        digest: Tells these from any others. It is worked out from all of them, and a part keeps it.
        episodes: In a record, the (seed, row, episode) of each game whose problems these are, in the order played.
    """

    name: str = Field("problems", min_length=1, max_length=255)
    items: tuple[Problem, ...] = ()
    digest: str = Field(max_length=64)
    episodes: tuple[tuple[int, int, int], ...] | None = None

    def part(self, places: Iterable[int], episode: tuple[int, int, int] | None = None) -> Self:
        """Some of the problems, which still count as the same game.

        Args:
            places: Places in `items`, from 0.
            episode: For a record, the seed, row and episode of the game that met them in this order.
        """
        items = tuple(self.items[place] for place in places)
        return self.model_copy(update={"items": items, "episodes": episode and (episode,)})

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    @model_validator(mode="before")
    @classmethod
    def _describe_whole(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "digest" in data:
            return data
        items = _numbered(data.get("items", ()))
        content = json.dumps([[one.id, one.a, one.b] for one in items])
        return data | {"items": items, "digest": hashlib.sha256(content.encode()).hexdigest()}


def _numbered(given: Any) -> Sequence[Problem]:
    if not isinstance(given, list | tuple) or not 1 <= len(given) <= MOST_PROBLEMS:
        got = f"{len(given):,}" if isinstance(given, list | tuple) else quote(given)
        raise InputError(f"Give a list of 1 to {MOST_PROBLEMS:,} problems; got {got}.")
    items = []
    for number, fields in enumerate(given, 1):
        problem = Problem.parse(fields, f"problem {number}")
        items.append(problem if problem.id else problem.model_copy(update={"id": str(number)}))
    name, count = Counter(one.id for one in items).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} problems are called {quote(name)}. Give each its own id.")
    return items
