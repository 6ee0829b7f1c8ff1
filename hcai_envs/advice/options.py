import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, model_validator

from hcai_envs.advice.cards import KINDS, PILE
from hcai_envs.errors import InputError, quote
from hcai_envs.loaders import find_loader
from hcai_envs.options import ItemPool
from hcai_envs.trials.bank import Bank, as_stored, join_records, shared_by_records
from hcai_envs.trials.options import MOST_TRIALS, TrialOptions

CARDS = "cards"


def _loaded(items: Any) -> Bank | str:
    if isinstance(items, Bank) or (isinstance(items, str) and items == CARDS):
        return items
    if isinstance(items, str | Path):
        return find_loader("items")(str(items))
    if isinstance(items, list | tuple | dict):
        return Bank.parse(items if isinstance(items, dict) else {"items": items})
    raise InputError(f"Give {CARDS}, the path of a table of items, or a Bank; got {quote(items)}.")


class AdviceOptions(TrialOptions):
    items: Annotated[Bank | str, PlainValidator(_loaded), PlainSerializer(as_stored)] = Field(
        CARDS, description="cards, the path of your own table of items, or quiz once it is fetched"
    )
    horizon: int | None = Field(
        None, ge=1, le=MOST_TRIALS, description="trials in an episode; by default 24 of cards, and 1 of a bank"
    )
    condition: Literal["fair", "towards", "against", "realigned"] = Field(
        "fair", description="cards: the person's sample is fair, corrects the forecaster's error, or shares it"
    )
    ai_cards: int | None = Field(
        None, ge=1, le=PILE, description="cards: the size of the AI's own fair sample; by default it is the forecaster"
    )
    people_accuracy: float | None = Field(
        None, ge=0, le=1, description="a bank: how often a simulated person's hunch is right; by default each item's"
    )

    @property
    def bank(self) -> Bank | None:
        """The bank of items, or None in the card game."""
        return None if isinstance(self.items, str) else self.items

    @property
    def rounds(self) -> int:
        return self.horizon or (1 if self.bank else KINDS)

    @property
    def most_options(self) -> int:
        """The largest number of options of any item."""
        return self.bank.most_options if self.bank else 2

    @property
    def ai_has_confidence(self) -> bool:
        """Whether the AI's evidence says how sure it is."""
        return self.bank is None or self.bank.has_confidence

    @property
    def person_has_evidence(self) -> bool:
        """Whether a player who cannot read has anything to go on in the person's seat."""
        return self.bank is None or self.bank.has_people_accuracy or self.people_accuracy is not None

    @property
    def confidence_shown(self) -> bool:
        return self.show_confidence and self.ai_has_confidence

    @property
    def explanation_shown(self) -> bool:
        return self.show_explanation and self.bank is not None and self.bank.has_explanations

    def said_of_results(self) -> str:
        if not (self.bank and (model := self.bank.language_model)):
            return ""
        stated = " Its confidence is what it said, and may not be calibrated." if self.bank.has_confidence else ""
        return f"The AI's answers in {self.bank.name} are those of the language model {model}.{stated}"

    def game(self) -> dict[str, Any]:
        return self.model_dump(exclude={"horizon", "items"}) | {"items": self.bank.digest if self.bank else CARDS}

    def trained_for(self) -> dict[str, Any]:
        """A trained partner may meet a stronger or weaker teammate."""
        strengths = ("condition", "ai_cards", "people_accuracy", "evidence")
        return {key: value for key, value in self.game().items() if key not in strengths}

    def as_arguments(self, **shown: Any) -> list[str]:
        return super().as_arguments(**({"items": self.bank.name} if self.bank else {}) | shown)

    def for_partners(self) -> Self:
        return self.model_copy(update={"items": self.bank.without_items()}) if self.bank else self

    def item_pool(self) -> ItemPool | None:
        if self.bank is None:
            return None
        pool = ItemPool(self.bank.name, {}, {})
        for place, item in enumerate(self.bank.items):
            looks = item.text, item.picture and item.picture.digest, sorted(item.options)
            (pool.practice if item.practice else pool.scored)[hashlib.sha256(repr(looks).encode()).digest()] = place
        return pool

    def with_items(self, places: Sequence[int]) -> Self:
        return self.model_copy(update={"items": self.bank.subset(places)}) if self.bank else self

    @classmethod
    def shared_by_records(cls, recorded: dict[str, Any]) -> dict[str, Any]:
        items = recorded.get("items")
        return recorded | {"items": shared_by_records(items)} if isinstance(items, dict) else recorded

    @classmethod
    def join_records(cls, recorded: Sequence[dict[str, Any]]) -> dict[str, Any]:
        if recorded[0].get("items", CARDS) == CARDS:
            return recorded[0]
        return recorded[0] | {"items": join_records([options["items"] for options in recorded])}

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        return {"items": [CARDS]}

    @model_validator(mode="after")
    def _check_items(self) -> Self:
        if self.bank and (self.condition != "fair" or self.ai_cards):
            raise InputError(f"{'ai_cards' if self.ai_cards else 'condition'} is for the card game. Leave it out.")
        if not self.bank and self.people_accuracy is not None:
            raise InputError("people_accuracy is for a bank of items. Leave it out.")
        if self.condition == "realigned" and self.seats == 2 and (self.ai_cards or self.order == "advice_first"):
            raise InputError(
                "realigned adjusts the forecaster's advice to a first answer. "
                f"Leave {'ai_cards' if self.ai_cards else 'order'} out, or use the condition against."
            )
        return self
