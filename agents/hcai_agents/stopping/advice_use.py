"""Ways for a simulated person who decides to use advice. Each wraps a player, and keeps their lapses."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from hcai_agents.advice import patterns
from hcai_agents.advice.fitted import shipped_fits
from hcai_agents.advice.switch import switch_chance, traits
from hcai_agents.stopping.player import SURE, Player
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.registry import make_partner
from hcai_envs.seeding import uniform
from hcai_envs.stopping import Sight
from hcai_envs.stopping.codes import DECIDER

_CHOICE_MARGINS = np.array([-25.0, -10.0, -2.5, 2.5, 10.0, 25.0])  # what each choice is taken to mean
_TRAITS = 1009  # so many values of z, whatever the size of the population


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
        self.check = f"{self.person.check} {self.advice_check()}".lstrip()

    def advice_check(self) -> str:
        """How its way of using advice compares with real people's."""
        return "Its way of using advice is an assumption, which nobody has checked on this task."

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        own = self.person.judge(sight, rows).clip(-1000, 1000)
        if self.options.advice == "choice":
            return self.combine(own, _CHOICE_MARGINS[sight.advice])
        return self.combine(own, own + sight.advice - sight.reading)  # the estimate, against the person's own bar

    def people(self) -> np.ndarray | None:
        return self.person.people()

    def begin_participant(self, rows: np.ndarray) -> None:
        self.person.begin_participant(rows)

    def skip_episodes(self, counts: np.ndarray) -> None:
        self.person.skip_episodes(counts)

    def begin_episode(self, rows: np.ndarray) -> None:
        self.person.begin_episode(rows)
        self.blind_stop = self.person.blind_stop

    def commit(self, selected: np.ndarray, rows: np.ndarray) -> None:
        self.person.commit(selected, rows)

    def learn(self, feedback: Feedback) -> None:
        self.person.learn(feedback)

    def end_episode(self, rows: np.ndarray) -> None:
        self.person.end_episode(rows)


class NaiveUse(AdviceUse):
    """A naive pattern. Here a side is sure if its margin is large, and the AI is surer if it alone is sure."""

    pattern: ClassVar[patterns.Pattern]

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        sure = np.abs(own) >= SURE
        accepted = type(self).pattern(patterns.Sureness(sure, (np.abs(advised) >= SURE) & ~sure))
        return np.where(accepted, advised, own)


class IgnoreAdvice(NaiveUse):
    """A simulated person who ignores advice."""

    carries = ("person",)
    pattern = patterns.ignore_advice


class AcceptAdvice(NaiveUse):
    """A simulated person who always accepts advice."""

    carries = ("person",)
    pattern = patterns.accept_advice


class AcceptIfAISurer(NaiveUse):
    """A simulated person who accepts advice when the AI is sure and they are not."""

    carries = ("person",)
    pattern = patterns.accept_if_ai_surer


class AcceptIfUnsure(NaiveUse):
    """A simulated person who accepts advice when they are not sure."""

    carries = ("person",)
    pattern = patterns.accept_if_unsure


class PoolAdvice(AdviceUse):
    """A simulated person who pools the advice with their own opinion, by confidence."""

    carries = ("person",)

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        return (own + advised) / 2


class AdviceTaker(AdviceUse):
    """A simulated person who takes advice as people did in the advice task's card game, and is otherwise `proxy`.

    Args:
        person: Who they are apart from the advice: a partner's name, or the path of a folder of fits.
    """

    carries = ("person",)

    def join(self, seat: Seat) -> None:
        self.is_advised = seat.index == DECIDER and seat.seats == 2
        if self.is_advised:
            super().join(seat)
            self._z = traits(_TRAITS)[0]
        else:
            Player.join(self, seat)
            self.person.join(seat)
            self.caveat, self.check = self.person.caveat, self.person.check

    def advice_check(self) -> str:
        return (
            f"Its way of taking advice is borrowed from another task, a card game that {shipped_fits().cards.count} "
            "people played, and is unchecked here: nobody has recorded people who stop with advice."
        )

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        if not self.is_advised:
            return self.person.judge(sight, rows)
        self._draws = uniform(self.seat.streams, rows)
        return super().judge(sight, rows)

    def combine(self, own: np.ndarray, advised: np.ndarray) -> np.ndarray:
        """The switch model's lapse is left out, because the person has lapses of their own."""
        person = self.seat.participant if (copied := self.people()) is None else copied
        chance = switch_chance(shipped_fits().cards.switch, self._z[person % _TRAITS], _lead(own), _lead(advised))
        return np.where(self._draws < chance, advised, own)


def _lead(margin: np.ndarray) -> np.ndarray:
    """2p - 1, where the probability p is logistic in the margin's size, and is 0.75 where a player becomes sure."""
    return np.tanh(np.abs(margin) / SURE * np.log(3) / 2)
