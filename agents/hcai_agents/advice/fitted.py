"""The fitted parameters that partners play with: those that ship, and those in a user's folder of fits."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat

from hcai_agents.advice.combining import Rules
from hcai_agents.advice.first_answers import FirstAnswers
from hcai_agents.advice.mixed import LARGEST_SD, Mixed
from hcai_agents.advice.ways import WayOfWorking
from hcai_envs.validation import Settings

SHIPPED_FITS = Path(__file__).parent / "data" / "fitted.json"
FORECASTER = "forecaster"  # in place of a number of cards: the experiment's own AI
STORED_AS = "for_partners"  # the key in `fits.json`


class People(Settings):
    """The people of one public data set, and how well the models predicted those that they had not seen."""

    count: int
    switch: Mixed
    first_answers: FirstAnswers
    rho: float
    predicted_rho: dict[str, float]  # by model, from recorded first answers
    largest_miss: float  # in rho, of wholly simulated people


class ShippedFits(Settings):
    format: Literal["hcai-advice-fits"] = "hcai-advice-fits"
    version: Literal[1] = 1
    fitted_to: str
    cards: People
    quiz: People
    card_rules: dict[str, dict[str, Rules]]  # by condition, and then by the AI's number of cards


class WayFit(Settings):
    """A way of working that recorded people met, and the `switch` model of those who met it."""

    way: WayOfWorking
    people: int = Field(ge=1)
    advised_share: float = Field(ge=0, le=1)  # of trials; with advice on request, how often they asked
    weights: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    sd: float = Field(ge=0, le=LARGEST_SD)
    lapse: float = Field(ge=0, le=1)

    @property
    def switch(self) -> Mixed:
        return Mixed(self.weights, self.sd, self.lapse)


class TableFits(Settings):
    """What partners need of a user's table, beside the `switch` model."""

    first_answers: FirstAnswers | None  # None if the people stated no confidence
    shows_confidence: bool  # whether the advice came with the AI's confidence
    ai_has_confidence: bool
    rules: dict[str, Rules]  # by condition
    ways: tuple[WayFit, ...] = ()  # only our own records say what people met

    @classmethod
    def within(cls, stored: Mapping[str, Any]) -> Self:
        """From the content of `fits.json`."""
        return cls.parse(stored.get(STORED_AS), f"{STORED_AS} is not as `hcai fit advice` writes it for options")


@cache
def shipped_fits() -> ShippedFits:
    return ShippedFits.model_validate_json(SHIPPED_FITS.read_bytes())
