"""The simulated person: BFO players fitted to the people of Guan et al. (2020)."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import special

from hcai_agents.stopping import bfo
from hcai_agents.stopping.player import Player, margin_over
from hcai_envs import Seat
from hcai_envs.seeding import uniform
from hcai_envs.stopping import Sight
from hcai_envs.validation import Settings

POPULATION = Path(__file__).parent / "data" / "proxy.json"


class Condition(Settings):
    """Each list has the same people in the same order."""

    length: int
    distribution: str
    plain: list[bfo.BFO]
    wobbly: list[bfo.Wobbly]


class Population(Settings):
    format: Literal["hcai-proxy-player"] = "hcai-proxy-player"
    version: Literal[1] = 1
    fitted_to: str
    conditions: list[Condition]

    def nearest(self, length: int, distribution: str) -> Condition:
        """Lengths are compared by ratio, so 6 is nearer to 8 than to 4."""
        alike = (condition for condition in self.conditions if condition.distribution == distribution)
        return min(alike, key=lambda condition: abs(np.log(condition.length / length)))


@cache
def population() -> Population:
    return Population.model_validate_json(POPULATION.read_bytes())


class ProxyPlayer(Player):
    """A simulated person, with the thresholds and lapses of one of 56 real people.

    With `wobble` false it is the published BFO model, which has steady thresholds and more lapses.
    """

    simulates_person = True

    def __init__(self, wobble: bool = True) -> None:
        self.wobble = wobble

    def join(self, seat: Seat) -> None:
        super().join(seat)
        length, distribution = self.options.length, self.options.distribution
        fitted = population().nearest(length, distribution)
        if self.wobble:
            beta, gamma, self._wobbles, self._lapse_rates = np.array(fitted.wobbly).T
        else:
            beta, gamma, alpha = np.array(fitted.plain).T
            self._lapse_rates = bfo.lapse_rate(alpha, fitted.length)
        self.thresholds = bfo.thresholds(beta, gamma, length, distribution)  # (people, length)

    def people(self) -> np.ndarray:
        return self.seat.participant % len(self.thresholds)

    def lapse_rates(self) -> np.ndarray:
        return self._lapse_rates[self.people()]

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        people = self.people()
        bars = self.thresholds[people, sight.position]
        if self.wobble:
            bars[rows] += self._wobbles[people[rows]] * special.ndtri(uniform(self.seat.streams, rows)[rows])
        return margin_over(bars, sight)
