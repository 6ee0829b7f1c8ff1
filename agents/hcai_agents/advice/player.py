"""What the advice task's partners share: an answer in a trial's first turn, and a decision in its second."""

from abc import abstractmethod

import numpy as np

from hcai_agents.advice.opinions import Opinions, with_confidence
from hcai_envs import InputError, Partner, Seat, Turn
from hcai_envs.advice import AdviceOptions
from hcai_envs.trials import AI, NO_ANSWER, PERSON, Sight, encode_answer


class Player(Partner):
    view = "sight"
    task = "advice"
    options: AdviceOptions

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.options = seat.options
        if self.options.role_of(seat.index) == PERSON and not self.options.person_has_evidence:
            raise InputError(
                "It cannot read the items, so it needs to know how often people get them right. "
                "Set people_accuracy, such as people_accuracy=0.6, or give the bank a column of that name."
            )

    @property
    def is_advised(self) -> bool:
        return self.options.is_advised(self.seat.index)

    def answer(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) actions: a first answer, or advice. By default it is what the seat's evidence says."""
        return encode_answer(sight.opinion, sight.opinion_confidence)

    @abstractmethod
    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) actions: the final answer."""

    def act(self, turn: Turn) -> np.ndarray:
        sight = turn.obs
        answering, deciding = turn.rows & ~sight.deciding, turn.rows & sight.deciding
        if not deciding.any():
            return self.answer(sight, answering)
        final = self.decide(sight, deciding)
        return np.where(deciding, final, self.answer(sight, answering)) if answering.any() else final

    def other_side(self, sight: Sight) -> tuple[np.ndarray, np.ndarray]:
        """(games,) the other seat's answer, and its confidence, which is NaN where none can be seen."""
        if self.seat.index == AI:
            return sight.first, sight.first_confidence
        return sight.advice, np.where(self.options.confidence_shown, sight.advice_confidence, np.nan)


def opinions_in(sight: Sight, with_ai_confidence: bool) -> Opinions:
    """A side that gave no answer is split evenly."""
    places, count = np.arange(sight.evidence.shape[1]), sight.option_count
    offered = places < count[:, None]

    def side(answer: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.where(answer[:, None] == NO_ANSWER, offered / count[:, None], answer[:, None] == places)
        return shares, np.where(np.isnan(confidence), 1 / count, confidence)

    first, own = side(sight.first, sight.first_confidence)
    advice, confidence = side(sight.advice, sight.advice_confidence)
    return Opinions(
        first, with_confidence(first, own, offered), advice, confidence if with_ai_confidence else None, offered
    )
