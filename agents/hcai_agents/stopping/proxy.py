"""The simulated person: BFO players fitted to the people of Guan et al. (2020)."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from hcai_agents.stopping import bfo
from hcai_agents.stopping.player import Player, margin_over
from hcai_envs import Seat
from hcai_envs.stopping import Sight
from hcai_envs.validation import Settings

POPULATION = Path(__file__).parent / "data" / "proxy.json"


class Condition(Settings):
    """Each parameter has a value for each person, in the same order in every condition."""

    length: int
    distribution: str
    beta: list[float]
    gamma: list[float]
    alpha: list[float]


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
    """A simulated person, with the thresholds and lapses of one of 56 real people."""

    simulates_person = True

    def join(self, seat: Seat) -> None:
        super().join(seat)
        length, distribution = self.options.length, self.options.distribution
        fitted = population().nearest(length, distribution)
        self.thresholds = bfo.thresholds(fitted.beta, fitted.gamma, length, distribution)  # (people, length)
        # A blind stop may land on the right cat, so lapses are commoner than the misses that alpha counts.
        self._lapse_rates = np.minimum((1 - np.array(fitted.alpha)) * length / max(length - 1, 1), 1)

    def people(self) -> np.ndarray:
        return self.seat.participant % len(self.thresholds)

    def lapse_rates(self) -> np.ndarray:
        return self._lapse_rates[self.people()]

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        return margin_over(self.thresholds[self.people(), sight.position], sight)
