"""Scripted AIs: one for any seat, and the tutor that goes by the crowd."""

from typing import Any

import numpy as np

from hcai_agents.phishing.crowd import predicted_rates_check, require_predictable
from hcai_agents.phishing.player import Player
from hcai_agents.phishing.tutoring import HardestForTheCrowd, LeastCovered, Tutoring
from hcai_envs import InputError, Seat
from hcai_envs.phishing import GENUINE
from hcai_envs.trials import NO_ANSWER, Sight, encode_answer


class Heuristic(Player):
    """Says what its evidence says. As a tutor, it picks the email that is least like those already taught.

    Alone or as an adviser, its evidence is a classifier that was trained on `ai_emails` emails, none of them from a
    test's family. In the learner's seat of a team, it is the vote of the training emails so far.
    """

    carries = ()

    def tutoring(self) -> Tutoring:
        return LeastCovered()

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        sight: Sight = views[0]
        blank = sight.opinion == NO_ANSWER
        return encode_answer(np.where(blank, GENUINE, sight.opinion), np.where(blank, 0.5, sight.opinion_confidence))


class Hardest(Heuristic):
    """A tutor who picks the email that the most people get wrong. If nobody has judged the bank, that is predicted."""

    carries = ()

    def tutoring(self) -> Tutoring:
        return HardestForTheCrowd()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        if not self.is_tutor:
            raise InputError("It is a tutor, so it needs seat 1 and ai_role=tutor.")
        about = seat.options.emails.about
        if not about.has_crowd:
            require_predictable(about.model, about.dimensions)
            self.caveat = f"For the tutor hardest: {predicted_rates_check()}"
