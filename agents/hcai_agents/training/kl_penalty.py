"""A reward whose expectation is minus beta times KL(learner || reference)."""

import numpy as np

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import Policy
from hcai_agents.policy.steps import masked_log_softmax
from hcai_envs import Batch


class KLPenalty:
    """A `bonus` for PPO. It must `watch` the learner as that changes."""

    def __init__(self, reference: Policy, game: Batch, beta: float) -> None:
        self.reference = self.learner = reference
        self.forbidden, self.beta = Forbidden.in_seat(reference.about, game, reference.about.seat or 0), beta

    def watch(self, learner: Policy) -> None:
        self.learner = learner

    def __call__(self, seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
        allowed = ~self.forbidden.at(seen)
        own, held_to = (masked_log_softmax(one.logits(seen), allowed) for one in (self.learner, self.reference))
        return self.beta * (held_to - own)[np.arange(len(seen)), choices]
