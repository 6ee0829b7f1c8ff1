"""The method `e3t`."""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.simple import random_moves
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.partners import require_other_seats
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs import Turn
from hcai_envs.progress import Progress


class E3T(PPOMethod):
    """PPO beside its own latest network, which acts partly at random (Yan et al. 2023). It needs no population."""

    beside_partners = True

    epsilon: float = Field(0.5, ge=0, le=1, description="Share of the partner's actions that are random")

    def check(self, job: Job) -> None:
        super().check(job)
        require_other_seats(job)

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.loop import train_ppo

        networks = [Policy.uniform(self.about(job))]

        def watch(policy: Policy) -> None:
            networks[0] = policy

        partner = NoisyCopy(lambda: networks[0], self.epsilon)
        return train_ppo(self, job, progress, partner, [f"itself, {self.epsilon:.0%} random"], watch=watch)


class NoisyCopy(TrainedPartner):
    """Plays a network that keeps changing, and takes a random action with the chance `epsilon`."""

    def __init__(self, latest: Callable[[], Policy], epsilon: float) -> None:
        super().__init__(latest())
        self.latest, self.epsilon = latest, epsilon

    def act(self, turn: Turn) -> np.ndarray:
        self.policy = self.latest()
        return np.where(*random_moves(self.seat, turn, self.epsilon), super().act(turn))
