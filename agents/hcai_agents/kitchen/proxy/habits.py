"""The fitted habits of a set of people, and the file that ships them."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from hcai_agents.kitchen.proxy.pressing import Tempo
from hcai_envs.validation import Settings

SHIPPED_HABITS = Path(__file__).parents[1] / "data" / "proxy.json"
DIGITS = 3


class Person(Settings):
    """How one person differs from the rest, in log-odds."""

    name: str
    tempo: float  # of pressing a key
    kinds: list[float]  # of its being of each kind
    care: float  # of running the best errand
    thrift: float  # against an errand, for each step to its target
    skill: float = 0.0  # what practice adds to `care`, and takes from stray moves


class Habits(Settings):
    """Log-odds, the same in every kitchen. The two people of a pair are at 2k and 2k + 1."""

    press: list[list[float]]  # (situations, pauses)
    press_cues: list[float]
    kind: list[list[float]]  # (situations, kinds)
    per_extra_step: float
    kind_cues: list[list[float]]  # (cues, kinds)
    appeal: list[list[float]]  # (errands, standings)
    people: list[Person]

    def tempo(self) -> Tempo:
        return Tempo(
            press=np.array(self.press),
            press_cues=np.array(self.press_cues),
            press_people=np.array([person.tempo for person in self.people]),
            kind=np.array(self.kind),
            per_extra_step=self.per_extra_step,
            kind_cues=np.array(self.kind_cues),
            kind_people=np.array([person.kinds for person in self.people]),
        )


class ShippedHabits(Settings):
    format: Literal["hcai-proxy-cook"] = "hcai-proxy-cook"
    version: Literal[1] = 1
    odd_pairs: Habits
    even_pairs: Habits


@cache
def shipped_habits() -> ShippedHabits:
    return ShippedHabits.model_validate_json(SHIPPED_HABITS.read_bytes())
