"""Simulated people: the proxy, the two classic models, and people whom a user has fitted."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from hcai_agents.gambles.fitted import Described, Repeated, Sampled, deviation_in_words, shipped_fits
from hcai_agents.gambles.minds import Mind, untried
from hcai_agents.gambles.player import Player, draws_like_people, lead_in_means
from hcai_agents.gambles.prospect import LEAST_GAMMA
from hcai_envs import InputError, Seat
from hcai_envs.gambles import A, Knowledge
from hcai_envs.gambles.options import PARADIGMS
from hcai_envs.gambles.rules import MOST_AT_ONCE
from hcai_envs.seeding import uniform
from hcai_envs.trials import Sight, encode_answer

_RECALLS_FOR_CONFIDENCE = 16
_MODELS = {
    "description": "cumulative prospect theory. How people differ comes from 44 other people's choices",
    "sampling": "the natural mean of a small sample, with errors. How people differ was fitted too",
    "repeated": "Instance-Based Learning with inertia. How people differ in inertia is assumed",
}


class Crowd(NamedTuple):
    """The people who play one paradigm."""

    mind: Mind
    numbers: np.ndarray  # of each person, for statistics

    @classmethod
    def of(cls, population: Described | Sampled | Repeated) -> "Crowd":
        return cls(population.mind(), np.arange(population.people))


class People(Player):
    """Each participant is one of a crowd, who takes nothing from one problem to the next."""

    carries = ()
    simulates_person = True

    def __init__(self, crowds: Mapping[str, Crowd]) -> None:
        self.crowds = crowds

    def join(self, seat: Seat) -> None:
        if seat.options.paradigm not in self.crowds:
            raise InputError(
                f"These people were not fitted to the paradigm {seat.options.paradigm}. "
                f"Set paradigm={' or '.join(self.crowds)}, or use proxy."
            )
        if seat.options.given_draws(seat.index):
            raise InputError("A simulated person has no model of draws that are handed over. Leave ai_samples out.")
        super().join(seat)
        self.crowd = self.crowds[self.options.paradigm]

    def begin_participant(self, rows: np.ndarray) -> None:
        self.mind = self.crowd.mind.of_people(self.seat.participant % len(self.crowd.numbers))

    def people(self) -> np.ndarray | None:
        return self.crowd.numbers[self.seat.participant % len(self.crowd.numbers)]

    def draws_wanted(self, rows: np.ndarray) -> np.ndarray:
        return draws_like_people(self.mind, self.seat.streams, rows)

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        mind, streams, repeated = self.mind, self.seat.streams, self.is_repeated
        if mind.rule == "prospect" or self.seat.seats == 2:
            return self.by_chance(mind.chance_of_a(known, repeated, _RECALLS_FOR_CONFIDENCE, streams, rows), rows)
        # Alone it needs no confidence, so it recalls once, and only if habit has not settled the choice.
        stays = uniform(streams, rows) < (mind.habit(known) if repeated else 0.0)
        chance = mind.with_habit(mind.considered(known, repeated, 1, streams, rows & ~stays), known, repeated=False)
        return encode_answer(np.where(stays, known.last_choice != A, uniform(streams, rows) >= chance), 0.5)


class Proxy(People):
    """A simulated person, by the model that was nearest to real people in this paradigm. People differ."""

    carries = ()

    def __init__(self) -> None:
        super().__init__({paradigm: Crowd.of(shipped_fits().population(paradigm)) for paradigm in PARADIGMS})

    def describe_check(self) -> str:
        paradigm = self.options.paradigm
        real = shipped_fits().real[paradigm]
        check = (
            f"proxy follows {_MODELS[paradigm]}. {deviation_in_words('proxy', paradigm)}, and "
            f"{real.cross_validated:.3f} on problems that were held out of its fit. Each had one risky and one sure "
            "option, with nearly equal expected values."
        )
        if real.alternation is None:
            return check
        return f"{check} It switched in {real.proxy_alternation:.0%} of trials, and people in {real.alternation:.0%}."


class CPT(People):
    """A simulated person who follows cumulative prospect theory. All are alike, with parameters fitted to a group.

    Args:
        alpha: The power that turns an amount into its value.
        gamma: The bend of the weighting of chances. Below 1, rare outcomes get too much weight.
        loss_aversion: How many times more a loss counts than a gain.
        sensitivity: How surely it takes the option with the higher value.
    """

    carries = ()

    def __init__(
        self,
        alpha: Annotated[float, Field(ge=0.1, le=3)] | None = None,
        gamma: Annotated[float, Field(ge=LEAST_GAMMA, le=3)] | None = None,
        loss_aversion: Annotated[float, Field(ge=0.1, le=10)] | None = None,
        sensitivity: Annotated[float, Field(ge=0, le=1e6)] | None = None,
    ) -> None:
        given = {"alpha": alpha, "gamma": gamma, "loss_aversion": loss_aversion, "sensitivity": sensitivity}
        traits = {name: shipped_fits().cpt[name] if own is None else own for name, own in given.items()}
        super().__init__({"description": Crowd(Mind("prospect", traits), np.arange(1))})
        self._is_shipped = all(own is None for own in given.values())

    def describe_check(self) -> str:
        if not self._is_shipped:
            return "cpt plays with parameters that you chose. Nobody has compared those with people."
        return f"cpt's people are all alike. {deviation_in_words('cpt', 'description')}. It was fitted to those."

    def people(self) -> None:
        return None


class NaturalMean(People):
    """A simulated person who takes the option whose outcomes so far have the higher mean (Hertwig and Pleskac 2008).

    Args:
        draws: In sampling, how often it draws from each option. By default, as often as real people did.
    """

    carries = ()

    def __init__(self, draws: Annotated[int, Field(ge=1, le=MOST_AT_ONCE)] | None = None) -> None:
        self.draws = draws
        super().__init__(dict.fromkeys(PARADIGMS, Crowd.of(shipped_fits().sampling)))

    def describe_check(self) -> str:
        if self.is_described:
            return "natural_mean is a model of experience. From a description it takes the higher expected value."
        if self.draws and self.may_draw:
            return "natural_mean draws as often as you chose. Nobody has compared that with people."
        return f"natural_mean makes no errors. {deviation_in_words('natural_mean', self.options.paradigm)}."

    def draws_wanted(self, rows: np.ndarray) -> np.ndarray:
        return np.full(len(rows), self.draws) if self.draws else super().draws_wanted(rows)

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        both = known.kinds.all(axis=1)
        return self.by_lead(np.where(both, lead_in_means(*known.moments()), untried(known)), 0.5 + both / 2, rows)
