"""The ways in which a person and an AI may work together on a trial."""

from typing import Literal, Self

from pydantic import Field, model_validator

from hcai_envs.errors import InputError
from hcai_envs.options import Options
from hcai_envs.trials.codes import AI, PERSON

MOST_TRIALS = 1000
OF_ADVICE = ("order", "show_confidence", "show_explanation", "on_request", "decider")


class TrialOptions(Options):
    """The options that every task of trials has. Those that concern advice have no effect with one seat."""

    horizon: int | None = Field(None, ge=1, le=MOST_TRIALS, description="trials in an episode")
    seats: int = Field(2, ge=1, le=2, description="seat 0 is the person's, and seat 1 the AI's")
    evidence: Literal["person", "ai"] = Field("person", description="with one seat, whose evidence that seat has")
    order: Literal["answer_first", "advice_first"] = Field(
        "answer_first", description="whether the person gives a first answer before seeing the advice"
    )
    show_confidence: bool = Field(True, description="the advice comes with the AI's confidence, if it has one")
    show_explanation: bool = Field(True, description="the advice comes with the AI's explanation, if it has one")
    on_request: bool = Field(False, description="the advice is shown only if the person asks for it")
    feedback: bool = Field(True, description="the right answer is shown after each trial")
    decider: Literal["person", "ai"] = Field("person", description="who gives the final answer")

    @property
    def rounds(self) -> int:
        return self.horizon or 1

    @property
    def answerers(self) -> int:
        """How many seats answer. With 1 there is no advice, even if a second seat has some other part."""
        return self.seats

    @property
    def confidence_shown(self) -> bool:
        """Whether the person sees a confidence with the advice."""
        return self.show_confidence

    @property
    def explanation_shown(self) -> bool:
        """Whether the person may see an explanation with the advice."""
        return self.show_explanation

    def role_of(self, seat: int) -> int:
        """`PERSON` or `AI`: whose evidence a seat has.

        Args:
            seat: The seat's number.
        """
        return AI if seat == AI or self.evidence == "ai" else PERSON

    def is_advised(self, seat: int) -> bool:
        """Whether a seat is given advice, and then decides.

        Args:
            seat: The seat's number.
        """
        return self.answerers == 2 and seat == PERSON and self.decider == "person"

    def held_baselines(self) -> dict[str, str]:
        if self.answerers == 1:
            return {}
        return ({"human": "first_alone"} if self.order == "answer_first" else {}) | {"ai": "advice_alone"}

    def for_ai_alone(self) -> Self:
        chosen = self.seats == 2 or "evidence" in self.model_fields_set
        return self if chosen else self.model_copy(update={"evidence": "ai"})

    def solo(self, seat: int) -> Self:
        """The seat keeps its own evidence."""
        defaults = {name: type(self).model_fields[name].default for name in OF_ADVICE}
        evidence = "ai" if self.role_of(seat) == AI else "person"
        return self.model_copy(update=defaults | {"seats": 1, "evidence": evidence})

    @model_validator(mode="after")
    def _check_ways_of_working(self) -> Self:
        if self.seats == 2 and self.evidence == "ai":
            raise InputError("With two seats, each has its own evidence. Leave evidence out, or set seats to 1.")
        if self.seats == 2 and self.decider == "ai" and (self.on_request or self.order == "advice_first"):
            option = "on_request" if self.on_request else "order"
            raise InputError(f"When the AI decides, the person answers once and sees no advice. Leave {option} out.")
        return self
