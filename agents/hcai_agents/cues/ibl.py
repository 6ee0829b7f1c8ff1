"""An Instance-Based Learning player. It starts by guessing, and learns from feedback which cues to trust."""

from functools import partial
from typing import Any

import numpy as np

from hcai_agents.cues import strategies
from hcai_agents.cues.player import Decision, Learner, has_seen_all
from hcai_agents.ibl import IBL, Feature
from hcai_agents.ibl.checks import Decay, MismatchPenalty, Noise, OptimizedLearning
from hcai_envs import Seat
from hcai_envs.cues import Cases


class IBLPlayer(Learner):
    """Learns from feedback which options turn out right (Instance-Based Learning). Its choices ignore the validities.

    An instance is how the chosen option stood against the others on each cue, and whether it was right.

    Args:
        decay: How fast memories fade.
        noise: The noise in a memory's activation.
        mismatch_penalty: How much less a memory counts for each cue that was the other way round.
        optimized_learning: Whether to approximate a memory's strength, or how many of its latest times count exactly.
    """

    carries = ("minds",)
    own_check = "ibl is a theory of learning, fitted to nobody. Nobody has compared it with people in the cues task."

    def __init__(
        self,
        decay: Decay = 0.5,
        noise: Noise = 0.25,
        mismatch_penalty: MismatchPenalty = 1.0,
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
        features = [Feature(f"cue {cue + 1}", "linear", 2.0) for cue in range(self.options.cue_count)]
        self.minds = self._make_minds(
            seat.games,
            self.options.alternatives,
            features,
            match_action=False,
            default_utility=0.5,
            store_default=False,
        )
        self.minds.streams = seat.streams

    def begin_participant(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self.minds.abandon(rows)

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        count, candidates = self.options.alternatives, strategies.recognition(cases.recognised) > 0
        ready = has_seen_all(cases, rows)
        lead = (count * cases.positive - cases.positive.sum(axis=1, keepdims=True)) / (count - 1)
        self.minds.abandon(ready)  # an answer that was overruled by a look has no outcome
        return Decision(np.eye(count)[self.minds.choose(lead, candidates, ready)])

    def reinforce(self, right: np.ndarray, cost: np.ndarray, rows: np.ndarray) -> None:
        self.minds.respond(right.astype(float), rows)
