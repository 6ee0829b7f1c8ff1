"""An Instance-Based Learning player, after Bugbee and Gonzalez. It has no thresholds, only memories.

An instance is (weight, cats to come, action, whether the sequence was won). The defaults other than decay and noise
are our own, and `scripts/replicate_stopping.py` chooses them.
"""

from functools import partial
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from hcai_agents.ibl import IBL, Feature
from hcai_agents.ibl.checks import Decay, MismatchPenalty, Noise, OptimizedLearning
from hcai_agents.stopping.player import Player, margin_over
from hcai_envs import Feedback, Seat
from hcai_envs.stopping import Sight
from hcai_envs.stopping.codes import HEAVIEST, PASS, SELECT

DECAY, NOISE = 0.5, 0.25
MISMATCH_PENALTY, TO_COME_WEIGHT, FIRST_UTILITY = 20.0, 0.1, 1.0
_TO_COME_SCALE = 7


def make_minds(
    agents: int,
    *,
    decay: ArrayLike = DECAY,
    noise: ArrayLike = NOISE,
    mismatch_penalty: ArrayLike = MISMATCH_PENALTY,
    to_come_weight: float = TO_COME_WEIGHT,
    first_utility: ArrayLike = FIRST_UTILITY,
    optimized_learning: bool | int = False,
    seed: int = 0,
) -> IBL:
    """Each begins with one instance of each action, on a middling cat, worth `first_utility`."""
    features = Feature("weight", "linear", HEAVIEST), Feature("to_come", "linear", _TO_COME_SCALE, to_come_weight)
    minds = IBL(
        agents,
        2,
        features,
        decay=decay,
        noise=noise,
        mismatch_penalty=mismatch_penalty,
        credit="equal",
        optimized_learning=optimized_learning,
        seed=seed,
    )
    for action in (PASS, SELECT):
        minds.populate((HEAVIEST / 2, _TO_COME_SCALE / 2), action, first_utility)
    return minds


def worth_a_thought(reading: np.ndarray, best_before: np.ndarray, to_come: np.ndarray) -> np.ndarray:
    """The last cat is no choice, and one that is lighter than an earlier one is passed unremembered."""
    return (reading >= best_before) & (to_come > 0)


class IBLPlayer(Player):
    """Learns when to stop from the sequences that it has won and lost (Instance-Based Learning).

    Args:
        decay: How fast memories fade.
        noise: The noise in a memory's activation.
        mismatch_penalty: How much less a memory of an unlike situation counts.
        to_come_weight: The importance of the number of cats to come, where that of the cat's weight is 1.
        first_utility: The worth of the two instances that it starts with, one for each action.
        optimized_learning: Whether to approximate a memory's strength, or how many of its latest times count exactly.
        round_to: It notices a weight only to the nearest multiple of this, so that instances recur. 0 does not round.
    """

    carries = ("minds",)
    check = (
        "As a model of people on the stopping task, ibl has settings chosen on 28 people. For 28 others, its shares of "
        "right, early and late stops are off by about 0.03. Nobody has checked it in a team."
    )

    def __init__(
        self,
        decay: Decay = DECAY,
        noise: Noise = NOISE,
        mismatch_penalty: MismatchPenalty = MISMATCH_PENALTY,
        to_come_weight: Annotated[float, Field(ge=0, le=100)] = TO_COME_WEIGHT,
        first_utility: Annotated[float, Field(ge=-100, le=100)] = FIRST_UTILITY,
        optimized_learning: OptimizedLearning = False,
        round_to: Annotated[int, Field(ge=0, le=100)] = 0,
    ) -> None:
        self._round_to = round_to
        self._make_minds = partial(
            make_minds,
            decay=decay,
            noise=noise,
            mismatch_penalty=mismatch_penalty,
            to_come_weight=to_come_weight,
            first_utility=first_utility,
            optimized_learning=optimized_learning,
        )

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.minds = self._make_minds(seat.games)
        self.minds.streams = seat.streams
        self._thinking = np.zeros(seat.games, bool)

    def begin_participant(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self.minds.abandon(rows)

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        to_come = self.options.length - 1 - sight.position
        thinking = self._thinking = rows & worth_a_thought(sight.reading, sight.best_before, to_come)
        noticed = np.round(sight.reading / self._round_to) * self._round_to if self._round_to else sight.reading
        values = self.minds.evaluate(np.column_stack([noticed, to_come]), rows=thinking)
        tie_break = np.where(self.minds.pick(values, thinking) == SELECT, 1e-9, -1e-9)
        gain = np.ones(len(rows))  # of selecting, in chance of a win: a hundredth counts as a point of weight
        gain[thinking] = values[thinking, SELECT] - values[thinking, PASS] + tie_break[thinking]
        return margin_over(sight.reading - HEAVIEST * gain, sight)

    def commit(self, selected: np.ndarray, rows: np.ndarray) -> None:
        self.minds.commit(selected, rows & self._thinking)

    def learn(self, feedback: Feedback) -> None:
        if feedback.finished.any():
            self.minds.end_episode(feedback.reward, feedback.finished)
