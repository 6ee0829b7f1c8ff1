"""The method `hypo`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.steps import log_probs
from hcai_agents.training.job import Job
from hcai_agents.training.methods.dpo import DPO


class HyPO(DPO):
    """DPO plus the KL in fresh play, which holds it near the reference where no clip went (Song et al. 2024)."""

    eta: float = Field(0.1, ge=0, le=1000, description="Weight of an episode's KL in the loss; 0 is dpo")
    fresh_episodes: int = Field(32, ge=1, le=100_000, description="Episodes in which that KL is measured")
    refresh_every: int = Field(4, ge=1, le=1000, description="Updates after which they are played anew")

    def penalty(self, job: Job) -> Callable[[int, Any], Any]:
        import torch

        from hcai_agents.training.losses import exact_kl
        from hcai_agents.training.networks import log_chance_of_chosen
        from hcai_agents.training.on_policy_kl import later_kl

        reference, arena, rng = self.reference(job), self.arena(job), np.random.default_rng([job.seed, 2])
        fresh: list[Any] = []

        def kl(number: int, learner: Any) -> torch.Tensor:
            if number % self.refresh_every == 0:
                played = arena.experience(
                    learner.policy(reference.about), self.fresh_episodes, int(rng.integers(2**63))
                )
                later = later_kl(played.kl_from(reference), played.steps)
                fresh[:] = played.steps, torch.tensor(log_probs(reference, played.steps)), torch.tensor(later)
            steps, held_to, later = fresh
            own = learner.log_probs(steps)
            return self.eta * (exact_kl(own, held_to) + later * log_chance_of_chosen(own, steps)).sum() / steps.episodes

        return kl
