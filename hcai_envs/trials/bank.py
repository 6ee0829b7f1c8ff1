"""A bank of items, and the parts of it that records, partners and sessions hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.trials.item import MOST_OPTIONS, Item
from hcai_envs.trials.packing import PackedItems
from hcai_envs.validation import Settings, error_context

MOST_ITEMS = 100_000
LARGEST_BANK = 200_000_000  # bytes of text


def _packed(given: Any) -> PackedItems:
    if isinstance(given, PackedItems):
        return given
    if not isinstance(given, list | tuple):
        raise InputError(f"Give a list of items; got {quote(given)}.")
    items = []
    for number, fields in enumerate(given, 1):
        with error_context(f"item {number}"):
            item = fields if isinstance(fields, Item) else Item.model_validate(fields)
        items.append(item if item.id else item.model_copy(update={"id": str(number)}))
    return PackedItems(items)


def _unpacked(items: PackedItems) -> list[dict[str, Any]]:
    return [item.model_dump(mode="json", exclude_defaults=True) for item in items]


class Bank(Settings):
    """Up to 100,000 items. Make one as `Bank(name=..., items=[...])`, from `Item`s or dictionaries of their fields.

    The fields from `digest` on are worked out from the whole bank, and a part of it keeps them.

    Attributes:
        name: What it is called, such as its file's name. It has no folder.
        items: The items that this bank holds, as a sequence of `Item`.
        language_model: If a language model gave the AI's answers, its name. Results then say so.
        digest: Tells this bank from any other.
        most_options: The largest number of options of any item.
        has_confidence: Whether the AI states its confidence.
        has_explanations: Whether it explains any of its answers.
        has_people_accuracy: Whether every item, besides those for practice, says how often people get it right.
        subset_digest: In a subset, tells it from other subsets.
        episodes: In a record, the (seed, row, episode) of each game whose items these are, in the order played.
    """

    name: str = Field("items", min_length=1, max_length=255)
    items: Annotated[PackedItems, PlainValidator(_packed), PlainSerializer(_unpacked)] = Field(
        (), validate_default=True
    )
    language_model: str = Field("", max_length=1000, exclude_if=lambda name: not name)
    digest: str = Field(max_length=64)
    most_options: int = Field(ge=2, le=MOST_OPTIONS)
    has_confidence: bool
    has_explanations: bool
    has_people_accuracy: bool
    subset_digest: str | None = Field(None, max_length=64)
    episodes: tuple[tuple[int, int, int], ...] | None = None

    def subset(self, indices: Iterable[int]) -> Self:
        """A bank that deals only some of these items, and still counts as the same game.

        Args:
            indices: Places in `items`, from 0.
        """
        items = PackedItems([self.items[index] for index in indices])
        return self.model_copy(update={"items": items, "subset_digest": items.digest})

    def dealt(self) -> np.ndarray:
        """The places of the items that are dealt. Those for practice are left out, unless there are no others."""
        practice = self.items.columns.practice
        return np.flatnonzero(practice if practice.all() else ~practice)

    def without_items(self) -> Self:
        """What may be said of the bank to anyone. It cannot be played."""
        return self.model_copy(update={"items": PackedItems(()), "episodes": None})

    def for_record(self, indices: Iterable[int], episode: tuple[int, int, int]) -> Self:
        """What a record keeps: one episode's items, in order.

        Args:
            indices: The place in `items` of each trial's item.
            episode: The game's seed, row and episode.
        """
        items = PackedItems([self.items[index] for index in indices])
        return self.model_copy(update={"items": items, "episodes": (episode,), "subset_digest": None})

    @model_validator(mode="before")
    @classmethod
    def _describe_whole(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "digest" in data:
            return data
        given = data.get("items", ())
        if isinstance(given, list | tuple) and len(given) > MOST_ITEMS:
            raise InputError(f"A bank holds up to {MOST_ITEMS:,} items; this has {len(given):,}. Use a sample of them.")
        items = _packed(given)
        _check_whole(items)
        columns = items.columns
        return data | {
            "items": items,
            "digest": items.digest,
            "most_options": int(columns.option_count.max()),
            "has_confidence": not np.isnan(columns.ai_confidence).any(),
            "has_explanations": bool(columns.explained.any()),
            "has_people_accuracy": not np.isnan(columns.people_accuracy[~columns.practice]).any(),
        }

    @model_validator(mode="after")
    def _check_part(self) -> Self:
        columns = self.items.columns
        if (columns.option_count > self.most_options).any() or (
            self.has_confidence and np.isnan(columns.ai_confidence).any()
        ):
            raise InputError("The items do not match what is said of their bank. Give only its name and items.")
        return self


def as_stored(items: Any) -> Any:
    """An option's name or bank, with no items but a recorded episode's own. It stays small and gives no answer away."""
    if isinstance(items, str):
        return items
    return items.model_dump(mode="json", exclude_none=True, exclude=None if items.episodes else {"items"})


def shared_by_records(bank: dict[str, Any]) -> dict[str, Any]:
    """A recorded bank, less what is one episode's own."""
    return {key: value for key, value in bank.items() if key not in ("items", "episodes")}


def join_records(banks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """One recorded bank that holds the items of several episodes, to replay them as a batch."""
    try:
        if len({(len(bank["items"]), len(bank["episodes"])) for bank in banks}) > 1:
            raise ValueError
        return banks[0] | {key: [one for bank in banks for one in bank[key]] for key in ("items", "episodes")}
    except (KeyError, TypeError, ValueError):
        raise InputError("An episode lacks its items. The record is damaged.") from None


def _check_whole(items: PackedItems) -> None:
    if items.columns.practice.all():
        raise InputError("A bank needs at least one item that is not for practice. Add one.")
    if items.bytes > LARGEST_BANK:
        raise InputError(f"A bank holds up to {LARGEST_BANK:,} bytes of text; this has {items.bytes:,}. Use a sample.")
    ids = items.ids(np.arange(len(items)))
    name, count = Counter(ids).most_common(1)[0]
    if count > 1:
        first, second = np.flatnonzero(ids == name)[:2] + 1
        raise InputError(f"Items {first} and {second} are both called {quote(name)}. Give each its own id.")
    unstated = np.isnan(items.columns.ai_confidence)
    if unstated.any() and not unstated.all():
        raise InputError(f"Item {quote(ids[unstated][0])} has no ai_confidence. Give one for every item, or for none.")
