"""The method `morlhf`."""

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import Policy
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.kl_ppo import KLPPO
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.welfare import Power, Shares, marginal_weights, shares_of
from hcai_envs.progress import Progress

STEP_SIZE = 0.5  # of the way to the latest gradient


class MORLHF(SeveralRewards, KLPPO):
    """Like rlhf, for the weighted sum or the p-norm of several rewards."""

    weights: Shares = Field((), description="Each reward's weight, with a sum of 1; by default they are equal")
    p: Power = Field(1.0, description="The power of the mean: 1 is the sum, and lower favours the worst-off reward")

    def check(self, job: Job) -> None:
        super().check(job)
        shares_of(self.weights, self.reward_count(), "rewards")

    def train(self, job: Job, progress: Progress) -> Curve:
        progress("Fitting rewards to the ratings", 0, 1)
        rewards = self.learned_rewards(job)
        shares = shares_of(self.weights, len(rewards), "rewards")
        weights = shares @ rewards
        if self.p == 1:
            return self.optimise(job, progress, weights)
        arena, reference, rollouts = self.arena(job), self.reference(job), np.zeros(1, np.int64)

        def follow_gradient(policy: Policy) -> None:
            """Near the learner, the p-norm is the weighted sum whose weights are its gradient.

            The first learner is the reference, so rewards that are not positive are refused before any is saved.
            """
            rollouts[:] += 1
            played = arena.experience(policy, arena.sample_size, job.seed + int(rollouts[0]))
            kl = played.mean_kl_from(reference)
            gradient = marginal_weights(rewards @ played.totals.mean(axis=0) - self.kl_coef * kl, shares, self.p)
            weights[:] += (gradient / gradient.sum() @ rewards - weights) * STEP_SIZE

        return self.optimise(job, progress, weights, watch=follow_gradient, state=[weights, rollouts])
