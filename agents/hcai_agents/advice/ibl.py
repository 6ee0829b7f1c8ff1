"""An Instance-Based Learning player. It starts with no idea of whom to trust, and learns from feedback."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hcai_agents.advice.player import Player
from hcai_agents.advice.ways import require_feedback, require_plain_way
from hcai_agents.ibl import IBL, Feature
from hcai_agents.ibl.checks import Decay, MismatchPenalty, Noise, OptimizedLearning
from hcai_envs import Feedback, Seat
from hcai_envs.seeding import uniform
from hcai_envs.trials import NO_ANSWER, Sight, encode_answer

OWN, OTHER = 0, 1
_HOPE = 1.0  # the worth of the instance that each action starts with, which makes it try both


class IBLPlayer(Player):
    """Learns from feedback whether to follow its evidence, and when to follow the other seat (Instance-Based Learning).

    It has a memory for each question. An instance is the confidences in play, what it did, and whether that was right.
    In the person's seat, it refuses what it has no model of: explanations, asking, and seeing the advice first.

    Args:
        decay: How fast memories fade.
        noise: The noise in a memory's activation.
        mismatch_penalty: How much less a memory of other confidences counts.
        optimized_learning: Whether to approximate a memory's strength, or how many of its latest times count exactly.
    """

    carries = ("_answering", "_deciding")
    check = "ibl is a theory of learning, fitted to nobody. Nobody has compared it with people in the advice task."

    def __init__(
        self,
        decay: Decay = 0.5,
        noise: Noise = 0.25,
        mismatch_penalty: MismatchPenalty = 2.0,
        optimized_learning: OptimizedLearning = False,
    ) -> None:
        self._make_minds = partial(
            IBL,
            decay=decay,
            noise=noise,
            mismatch_penalty=mismatch_penalty,
            optimized_learning=optimized_learning,
            seed=0,
        )

    def join(self, seat: Seat) -> None:
        super().join(seat)
        require_feedback(self.options)
        require_plain_way(self.options, self.is_advised)
        self._answering = _Memory(seat, ["own"], self._make_minds)
        self._deciding = _Memory(seat, ["own", "other"], self._make_minds)

    def begin_participant(self, rows: np.ndarray) -> None:
        for memory in (self._answering, self._deciding):
            memory.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        for memory in (self._answering, self._deciding):
            memory.abandon(rows)

    def answer(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        count, sure = sight.option_count, sight.opinion_confidence
        another = (sight.opinion + 1 + (uniform(self.seat.streams, rows) * (count - 1)).astype(np.int64)) % count
        answer = self._answering.choose([sure], sight.opinion, another, rows)
        return encode_answer(answer, np.where(answer == sight.opinion, sure, (1 - sure) / (count - 1)))

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        sure, (other, theirs) = sight.opinion_confidence, self.other_side(sight)
        theirs = np.where(np.isnan(theirs), 1 / sight.option_count, theirs)
        conflict = rows & (other != NO_ANSWER) & (other != sight.opinion)
        final = self._deciding.choose([sure, theirs], sight.opinion, other, conflict)
        return encode_answer(final, np.where(final == sight.opinion, sure, theirs))

    def learn(self, feedback: Feedback) -> None:
        for memory in (self._answering, self._deciding):
            memory.learn(feedback.obs.last_outcome, feedback.rows & ~feedback.obs.deciding)


class _Memory:
    """Of choices between the answer that its evidence names and another."""

    carries = ("minds",)

    def __init__(self, seat: Seat, confidences: list[str], make_minds: Callable[..., IBL]) -> None:
        features = [Feature(name, "linear", 1.0) for name in confidences]
        self.minds = make_minds(seat.games, 2, features)
        self.minds.streams = seat.streams
        for action in (OWN, OTHER):
            self.minds.populate(np.full(len(features), 0.75), action, _HOPE)
        self._given = np.full(seat.games, NO_ANSWER)  # the answer that awaits its outcome

    def choose(self, confidences: list[np.ndarray], own: np.ndarray, other: np.ndarray, rows: np.ndarray) -> np.ndarray:
        chosen = self.minds.choose(np.column_stack(confidences).round(1), rows=rows)
        answer = np.where(rows & (chosen == OTHER), other, own)
        self._given[rows] = answer[rows]
        return answer

    def learn(self, outcome: np.ndarray, ended: np.ndarray) -> None:
        if (rows := ended & (self._given != NO_ANSWER)).any():
            self.minds.respond((self._given == outcome).astype(float), rows)
            self._given[rows] = NO_ANSWER

    def abandon(self, rows: np.ndarray) -> None:
        self.minds.abandon(rows)
        self._given[rows] = NO_ANSWER
