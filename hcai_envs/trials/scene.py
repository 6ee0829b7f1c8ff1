"""What the scenes of every task of trials share: answers in plain values, and in words."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any, NamedTuple, Self

from hcai_envs.trials.codes import NO_ANSWER
from hcai_envs.trials.observe import Sight

Notes = tuple[tuple[str, str], ...]  # each is a heading and its words


class Said(NamedTuple):
    """An answer that a seat may see.

    Attributes:
        option: Which one.
        percent: Its confidence, if that is shown.
    """

    option: int
    percent: int | None

    @classmethod
    def of(cls, option: Any, confidence: Any) -> Self | None:
        """From one game's `Sight`.

        Args:
            option: Its number. For `NO_ANSWER` the result is None.
            confidence: From 0 to 1, or NaN.
        """
        if option == NO_ANSWER:
            return None
        return cls(int(option), None if isnan(confidence) else round(100 * float(confidence)))


def answers_in(sight: Sight) -> tuple[Said | None, Said | None]:
    """The first answer and the advice of one game, as far as the seat may see them."""
    return Said.of(sight.first, sight.first_confidence), Said.of(sight.advice, sight.advice_confidence)


def as_notes(answers: Mapping[str, Said | None], labels: Sequence[str], can_ask: bool = False) -> Notes:
    """Each answer that was given, under its heading."""
    notes = tuple(
        (heading, labels[said.option] + ("" if said.percent is None else f", {said.percent}% sure"))
        for heading, said in answers.items()
        if said
    )
    return (*notes, ("Advice", "on request")) if can_ask else notes


def answers_in_words(sight: Sight, labels: Sequence[str]) -> Notes:
    """The first answer and the advice of one game, as notes."""
    first, advice = answers_in(sight)
    return as_notes({"First answer": first, "Advice": advice}, labels, bool(sight.can_ask))
