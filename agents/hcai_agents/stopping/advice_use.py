"""Ways for a simulated person who decides to use advice. Each wraps a player, and keeps their lapses."""

from abc import abstractmethod

import numpy as np

from hcai_agents.stopping.player import SURE, Player
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.registry import make_partner
from hcai_envs.stopping import Sight
from hcai_envs.stopping.codes import DECIDER

_CHOICE_MARGINS = np.array([-25.0, -10.0, -2.5, 2.5, 10.0, 25.0])  # what each choice is taken to mean


class AdviceUse(Player):
    """A simulated person who decides with advice.

    Args:
        person: Whose opinion is combined with the advice: a partner's name, the path of a folder of fits or, from
            Python, any `Player`.
    """

    simulates_person = True

    def __init__(self, person: str = "proxy") -> None:
        wrapped = make_partner("stopping", person)
        if not isinstance(wrapped, Player):
            raise InputError(f"{person!r} has no opinion to combine with advice. Wrap proxy, ibl, optimal or fits.")
        self.person = wrapped

    @abstractmethod
    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        """One margin from the person's and the adviser's."""

    def join(self, seat: Seat) -> None:
        if seat.index != DECIDER or seat.seats != 2:
            raise InputError("It uses advice, so it needs seat 0 of two. Elsewhere, name the person: proxy.")
        super().join(seat)
        self.person.join(seat)
        self.caveat = self.person.caveat

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        own = self.person.judge(sight, rows).clip(-1000, 1000)
        if self.options.advice == "choice":
            return self.combine(own, _CHOICE_MARGINS[sight.advice])
        return self.combine(own, own + sight.advice - sight.reading)  # the estimate, against the person's own bar

    def people(self) -> np.ndarray | None:
        return self.person.people()

    def begin_participant(self, rows: np.ndarray) -> None:
        self.person.begin_participant(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        self.person.begin_episode(rows)
        self.blind_stop = self.person.blind_stop

    def commit(self, selected: np.ndarray, rows: np.ndarray) -> None:
        self.person.commit(selected, rows)

    def learn(self, feedback: Feedback) -> None:
        self.person.learn(feedback)

    def end_episode(self, rows: np.ndarray) -> None:
        self.person.end_episode(rows)


class IgnoreAdvice(AdviceUse):
    """A simulated person who ignores advice."""

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return own


class AcceptAdvice(AdviceUse):
    """A simulated person who always accepts advice."""

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return advised


class AcceptIfAISurer(AdviceUse):
    """A simulated person who accepts advice when the AI is sure and they are not."""

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return np.where((np.abs(advised) >= SURE) & (np.abs(own) < SURE), advised, own)


class AcceptIfUnsure(AdviceUse):
    """A simulated person who accepts advice when they are not sure."""

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return np.where(np.abs(own) < SURE, advised, own)


class PoolAdvice(AdviceUse):
    """A simulated person who pools the advice with their own opinion, by confidence."""

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return (own + advised) / 2
