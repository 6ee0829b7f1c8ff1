"""A simulated person: the heuristic cook, with the hesitation and slips of one of the recorded people."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from hcai_agents.kitchen.heuristic import HeuristicCook
from hcai_envs import Seat, Turn
from hcai_envs.kitchen.codes import INTERACT, STAY
from hcai_envs.seeding import uniform
from hcai_envs.validation import Settings

POPULATION = Path(__file__).with_name("data") / "proxy.json"
SITUATIONS = tuple(f"{advice} after {last}" for advice in ("move", "stay", "interact") for last in ("a key", "a pause"))

Rate = Annotated[float, Field(ge=0, le=1)]


class Person(Settings):
    name: str
    pause: dict[str, Rate]  # in each situation, the chance of pressing nothing
    slip: Rate  # the chance that a key, once pressed, is a stray one


class Population(Settings):
    format: Literal["hcai-proxy-cook"] = "hcai-proxy-cook"
    version: Literal[1] = 1
    pairs: tuple[tuple[Person, Person], ...]


def situation_of(advice: np.ndarray, last_action: np.ndarray) -> np.ndarray:
    """Indices into SITUATIONS, from what the heuristic would do and what the cook did last."""
    return 2 * ((advice == STAY) + 2 * (advice == INTERACT)) + (last_action == STAY)


class ProxyCook(HeuristicCook):
    """A simulated person: the heuristic, with pauses and slips fitted to recorded people."""

    simulates_person = True

    def join(self, seat: Seat) -> None:
        super().join(seat)
        pairs = Population.model_validate_json(POPULATION.read_bytes()).pairs
        people = [person for pair in pairs for person in pair]
        self._pause = np.array([[person.pause[name] for name in SITUATIONS] for person in people])
        self._slip = np.array([person.slip for person in people])

    def people(self) -> np.ndarray:
        """People 2k and 2k + 1 played together, so neighbouring seats get the two cooks of a pair."""
        return (self.seat.participant ^ self.seat.index) % len(self._slip)

    def act(self, turn: Turn) -> np.ndarray:
        last_action, person = self.gait.action.copy(), self.people()
        advice = super().act(turn)
        pausing, slipping, key = (uniform(self.seat.streams, turn.rows) for _ in range(3))
        stray = (key * STAY).astype(np.int64)
        actions = np.where(slipping < self._slip[person], stray, advice)
        actions[pausing < self._pause[person, situation_of(advice, last_action)]] = STAY
        np.copyto(self.gait.action, actions, where=turn.rows)
        return actions
