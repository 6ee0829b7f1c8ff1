"""Players of any task of trials: a mind of their own, and a way to take advice that is borrowed from the card game."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from hcai_agents.advice import patterns
from hcai_agents.advice.fitted import shipped_fits
from hcai_agents.advice.patterns import SURE
from hcai_agents.advice.switch import switch_chance, traits
from hcai_agents.advice.ways import require_plain_advice
from hcai_envs import InputError, Partner, Seat, Turn
from hcai_envs.registry import make_partner
from hcai_envs.seeding import uniform
from hcai_envs.trials import AI, ASK, NO_ANSWER, PERSON, Sight, decode_answer, encode_answer

_TRAITS = 1009  # so many degrees of trust, whatever the size of the population


class Chooser(Partner):
    """A subclass writes `choose`, and names its task and its views. The first view must be "sight".

    When it gives the final answer, an AI goes with whoever is surer. A simulated person switches to the advice as
    people did in the card game. Either may be given one of the naive patterns instead.
    """

    view: tuple[str, ...] = ("sight",)
    pattern: patterns.Pattern | None = None
    own_check: ClassVar[str] = ""  # of a simulated person's own choices
    given_check: str | None = None  # the one that it had before it first joined, as from a folder of fits

    @abstractmethod
    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        """(games,) actions: a look or, once in each trial, its own answer with a confidence.

        Args:
            views: Those that it named.
            rows: (games,) booleans: where to choose. Elsewhere, change no memory and draw no random number.
        """

    def describe_check(self) -> str:
        """How its own choices compare with real people's. Override it if that depends on the game."""
        return self.own_check or self.given_check or ""

    @property
    def is_advised(self) -> bool:
        return self.seat.options.is_advised(self.seat.index)

    def join(self, seat: Seat) -> None:
        super().join(seat)
        if self.given_check is None:
            self.given_check = self.check
        self.check = self.describe_check()
        if self.pattern and not self.is_advised and seat.options.answerers == 2:
            raise InputError("It is a way of taking advice, so it needs seat 0 and decider=person.")
        decides = seat.options.answerers == 2 and seat.index == (AI if seat.options.decider == "ai" else PERSON)
        if decides and (self.pattern or self.simulates_person):
            self.check = f"{self.check} {self._advice_check()}".lstrip()
        if self.is_advised and self.simulates_person and not self.pattern:
            require_plain_advice(seat.options)

    def act(self, turn: Turn) -> np.ndarray:
        """Under `advice_first` it still makes up its own mind, and then weighs the advice."""
        sight: Sight = turn.obs[0]
        own, sure = self._own_answer(sight)
        open_minded = turn.rows & (~sight.deciding | (own == NO_ANSWER)) & ~self._asks_blind(sight)
        actions = self.choose(turn.obs, open_minded) if open_minded.any() else np.zeros(len(own), np.int64)
        if not (deciding := turn.rows & sight.deciding).any():
            return np.asarray(actions)
        chosen, confidence = decode_answer(actions)
        own, sure = np.where(open_minded, chosen, own), np.where(open_minded, confidence, sure)
        deciding &= own < sight.option_count  # the others are looking
        final = self._final(sight, np.where(deciding, own, NO_ANSWER), sure, deciding)
        return np.where(deciding, final, actions)

    def _own_answer(self, sight: Sight) -> tuple[np.ndarray, np.ndarray]:
        return (
            (sight.advice, sight.advice_confidence) if self.seat.index == AI else (sight.first, sight.first_confidence)
        )

    def _asks_blind(self, sight: Sight) -> np.ndarray:
        """With no first answer to keep, it asks before it chooses, or it would have to choose twice."""
        return sight.can_ask & (sight.first == NO_ANSWER)

    def _final(self, sight: Sight, own: np.ndarray, sure: np.ndarray, rows: np.ndarray) -> np.ndarray:
        is_ai = self.seat.index == AI
        other, theirs = (sight.first, sight.first_confidence) if is_ai else (sight.advice, sight.advice_confidence)
        sure, theirs = np.nan_to_num(sure), np.where(np.isnan(theirs), SURE, theirs)
        if self.simulates_person and not self.pattern:
            switch, count = shipped_fits().cards.switch, sight.option_count
            people = self.people()
            trust = traits(_TRAITS)[0, (self.seat.participant if people is None else people) % _TRAITS]
            chance = switch_chance(switch, trust, np.abs(sure - (1 - sure) / (count - 1)), 2 * theirs - 1)
            takes = uniform(self.seat.streams, rows) < chance
        else:
            takes = (self.pattern or patterns.accept_if_ai_surer)(patterns.Sureness(sure >= SURE, theirs > sure))
        asks = sight.can_ask & (takes | self._asks_blind(sight))
        takes = takes & (other != NO_ANSWER)
        return np.where(asks, ASK, encode_answer(np.where(takes, other, own), np.where(takes, theirs, sure)))

    def _advice_check(self) -> str:
        if self.pattern:
            return f"Its way of taking advice, {self.pattern.__name__}, is a naive pattern that is fitted to nobody."
        return (
            f"Its way of taking advice is borrowed from another task, a card game that {shipped_fits().cards.count} "
            "people played, and is unchecked here. So is its confidence, which is its model's chance of its answer."
        )


def naive_people(task: str) -> list[Callable[..., Chooser]]:
    """For a task's entry points: `ignore_advice`, `accept_advice`, `accept_if_ai_surer` and `accept_if_unsure`."""

    def with_pattern(pattern: patterns.Pattern) -> Callable[..., Chooser]:
        def make(person: str = "proxy") -> Chooser:
            if not isinstance(chooser := make_partner(task, person), Chooser):
                raise InputError(f"{person!r} has no answer of its own to weigh against advice. Name proxy, or fits.")
            chooser.pattern, chooser.simulates_person = pattern, True
            return chooser

        make.__doc__, make.__module__ = (
            (pattern.__doc__ or "").replace("The person", "A simulated person who"),
            __name__,
        )
        return make

    every = patterns.ignore_advice, patterns.accept_advice, patterns.accept_if_ai_surer, patterns.accept_if_unsure
    return [with_pattern(pattern) for pattern in every]
