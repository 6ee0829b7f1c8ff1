"""The four naive patterns as partners of the advice task. Their first answers are those of `proxy`."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from hcai_agents.advice import patterns
from hcai_agents.advice.opinions import Opinions
from hcai_agents.advice.patterns import SURE
from hcai_agents.advice.player import opinions_in
from hcai_agents.advice.proxy import Person
from hcai_envs import InputError, Seat
from hcai_envs.trials import Sight

_ROUNDING = 1e-9


def sureness(opinions: Opinions, ai_accuracy: float) -> patterns.Sureness:
    """A person is as sure as their highest probability. An AI with no confidence is as sure as it is accurate."""
    own = (opinions.first if opinions.belief is None else opinions.belief).max(axis=1) + _ROUNDING
    return patterns.Sureness(own >= SURE, own < (ai_accuracy if opinions.confidence is None else opinions.confidence))


class NaivePerson(Person):
    pattern: ClassVar[patterns.Pattern]
    ai_accuracy: float | None = None

    def choose_people(self) -> None:
        super().choose_people()
        nearest = self.nearest
        name, where = type(self).pattern.__name__, "a quiz" if self.options.bank else "the card game"
        self.check = (
            f"{name} is a naive pattern, with first answers fitted to {nearest.count} people in {where}. From their "
            f"recorded first answers it predicted a rho of {nearest.predicted_rho[name]:.3f}, and the real rho was "
            f"{nearest.rho:.3f}."
        )

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        found = sureness(opinions_in(sight, self.options.confidence_shown), self.ai_accuracy or 0.0)
        return self.final(sight, type(self).pattern(found))


class IgnoreAdvice(NaivePerson):
    """A simulated person who ignores advice."""

    carries = ()
    pattern = patterns.ignore_advice


class AcceptAdvice(NaivePerson):
    """A simulated person who always accepts advice."""

    carries = ()
    pattern = patterns.accept_advice


class AcceptIfUnsure(NaivePerson):
    """A simulated person who accepts advice when their highest probability is under 0.75."""

    carries = ()
    pattern = patterns.accept_if_unsure


class AcceptIfAISurer(NaivePerson):
    """A simulated person who accepts advice when its confidence is above their own highest probability.

    Args:
        ai_accuracy: How sure they take the AI to be if they are shown no confidence, from 0 to 1.
    """

    carries = ()
    pattern = patterns.accept_if_ai_surer

    def __init__(self, ai_accuracy: Annotated[float, Field(ge=0, le=1)] | None = None) -> None:
        self.ai_accuracy = ai_accuracy

    def join(self, seat: Seat) -> None:
        self.sit(seat)
        if self.is_advised and not self.options.confidence_shown and self.ai_accuracy is None:
            raise InputError(
                "This simulated person has no model of advice without a confidence. Set show_confidence=true with an "
                "AI that states one, or say how sure they take the AI to be, as in accept_if_ai_surer:ai_accuracy=0.65."
            )
