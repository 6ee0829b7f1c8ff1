"""Defenders that learn from experience, and keep what they learn from one episode to the next."""

from abc import abstractmethod
from pathlib import Path
from typing import Literal

import numpy as np

from hcai_agents.cyber.defender import Defender, most_important
from hcai_agents.ibl import IBL, Discounted, Feature
from hcai_agents.ibl.checks import OptimizedLearning
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.cyber import Sight
from hcai_envs.cyber.actions import APPROVE, NO_HOST, TEAM_HOST, TEAM_KIND
from hcai_envs.cyber.network import FOOTHOLD, HOST_COUNT, HOSTS, SUBNETS
from hcai_envs.cyber.observe import USER
from hcai_envs.cyber.rules import COSTS
from hcai_envs.cyber.team_rules import INTEND

_DATA = Path(__file__).with_name("data")
MEMORIES = {"shown": _DATA / "ibl.safetensors", "hidden": _DATA / "ibl-hidden.safetensors"}  # by Privileged in training
INTENTIONS = APPROVE  # how many there are: every action before Approve
FEATURES = ("activity", "compromised", "threatened_class", "threatened_compromised")
CREDIT = Discounted(steps=5, discount=0.8, round_to=0.1)

_ROUNDS_CREDITED = sum(CREDIT.discount**step for step in range(CREDIT.steps))
_TARGET = TEAM_HOST[:INTENTIONS]
_PRICE = COSTS[TEAM_KIND] / 10
# Hosts of one value in one subnet are a class. Classes are numbered from 1.
_CLASS = 1 + np.unique([(host.value, SUBNETS.index(host.subnet)) for host in HOSTS], axis=0, return_inverse=True)[1]


class LearningDefender(Defender):
    """Weighs its options when it states an intention, and learns from the action that ran in its name."""

    @abstractmethod
    def new_minds(self, games: int) -> IBL:
        """An agent for each game, with the memory that a participant first meets."""

    @abstractmethod
    def describe(self, sight: Sight) -> np.ndarray:
        """The features that `minds` take."""

    @abstractmethod
    def remember(self, feedback: Feedback, played: np.ndarray) -> None:
        """Commit what was done in the games whose round has just been played, and take in its outcome."""

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.minds = self.new_minds(seat.games)
        self.minds.streams = seat.streams

    def begin_participant(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        self.minds.abandon(rows)

    def intend(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        return self.minds.pick(self.minds.evaluate(self.describe(sight), rows=rows), rows)

    def learn(self, feedback: Feedback) -> None:
        played = feedback.rows & (feedback.obs.phase == INTEND)
        if played.any():
            self.remember(feedback, played)


class IBLDefender(LearningDefender):
    """Judges an action by its target and the gravest threat, and by how the loss changed in the next rounds.

    `memory` says whether Privileged was shown in the games that it remembers. With "same", it was as in this game.
    """

    carries = ("minds",)

    def __init__(
        self,
        pretrained: bool = True,
        optimized_learning: OptimizedLearning = False,
        memory: Literal["same", "shown", "hidden"] = "same",
    ) -> None:
        if memory != "same" and not pretrained:
            raise InputError("With pretrained=false it starts with no memory. Leave memory out.")
        self.pretrained, self.optimized_learning, self.memory = pretrained, optimized_learning, memory

    def new_minds(self, games: int) -> IBL:
        if self.pretrained:
            same = "shown" if dict(self.seat.options)["show_privileged"] else "hidden"
            memory = same if self.memory == "same" else self.memory
            return IBL.load(MEMORIES[memory], games, optimized_learning=self.optimized_learning)
        return IBL(
            games, INTENTIONS, FEATURES, default_utility=0, credit=CREDIT, optimized_learning=self.optimized_learning
        )

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._running = np.zeros(seat.games)  # the latest round's reward, without the price of its actions

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._running[rows] = 0

    def describe(self, sight: Sight) -> np.ndarray:
        """(games, intentions, FEATURES). The action itself tells the kind and the host."""
        flagged = (sight.compromised >= USER) & (np.arange(HOST_COUNT) != FOOTHOLD)
        gravest, threatened = most_important(flagged)[:, None], flagged.any(axis=1, keepdims=True)
        target = [np.where(_TARGET != NO_HOST, column[:, _TARGET], 0) for column in (sight.activity, sight.compromised)]
        gravest_host = _CLASS[gravest], np.take_along_axis(sight.compromised, gravest, axis=1)
        threat = [np.where(threatened, column, 0) for column in gravest_host]
        return np.stack(np.broadcast_arrays(*target, *threat), axis=-1)

    def remember(self, feedback: Feedback, played: np.ndarray) -> None:
        done = feedback.obs.done
        self.minds.commit(done[:, self.seat.index], played, baseline=self._running * _ROUNDS_CREDITED)
        self.minds.respond(feedback.reward, played)
        self._running[played] = (feedback.reward + _PRICE[done].sum(axis=1))[played]

    def end_episode(self, rows: np.ndarray) -> None:
        self.minds.end_episode(rows=rows)


class WholeTableDefender(LearningDefender):
    """The published form: the situation is the whole table, and every decision gets the episode's score."""

    carries = ("minds",)

    def new_minds(self, games: int) -> IBL:
        table = [Feature("activity", size=HOST_COUNT), Feature("compromised", size=HOST_COUNT)]
        return IBL(games, INTENTIONS, table, default_utility=0, store_default=False, credit="equal")

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._score = np.zeros(seat.games)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._score[rows] = 0

    def describe(self, sight: Sight) -> np.ndarray:
        return np.hstack([sight.activity, sight.compromised])

    def remember(self, feedback: Feedback, played: np.ndarray) -> None:
        self.minds.commit(feedback.obs.done[:, self.seat.index], played)
        self.minds.respond(feedback.reward, played)
        self._score[played] += feedback.reward[played]

    def end_episode(self, rows: np.ndarray) -> None:
        self.minds.end_episode(self._score, rows)
