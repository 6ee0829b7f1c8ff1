"""The method `grpo`."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.steps import log_chance_of_chosen, log_probs
from hcai_agents.training import ppo_method as ppo
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.limits import Limits, report_limits
from hcai_agents.training.rated_rewards import OneReward
from hcai_envs.progress import Progress


class GRPO(OneReward):
    """Like rlhf with no critic: it compares a group of episodes from one start (Shao et al. 2024)."""

    group_size: int = Field(8, ge=2, le=256, description="Episodes from each start")
    starts: int = Field(64, ge=1, le=4096, description="Starts in a rollout")
    standardise: bool = Field(True, description="Divide by a group's sd, so that kl_coef counts in sds of reward")
    batch_size: ppo.BatchSize = 4096
    n_epochs: ppo.NEpochs = 2
    learning_rate: ppo.LearningRate = 1e-3
    clip_range: ppo.ClipRange = 0.2

    def train(self, job: Job, progress: Progress) -> Curve:
        import torch

        from hcai_agents.training import networks
        from hcai_agents.training.descent import descend
        from hcai_agents.training.losses import exact_kl
        from hcai_agents.training.on_policy_kl import later_kl

        weights, network = self.learned_reward(job)
        floor = self.with_score_floor(job).floor
        limits = Limits(job.batch().objective_names, weights, self.budget, floor)
        about = self.about(job, taught=self.taught(job, None if network else weights))
        reference, arena, rng = self.reference(job), self.arena(job), np.random.default_rng(job.seed)
        training = arena.with_options(self.options_in_training(job.options))
        roll_out = partial(training.experience, episodes=self.starts * self.group_size, group_size=self.group_size)

        def play_round(number: int, learner: networks.Layers) -> Iterator[tuple[Any, int]]:
            policy, seed = learner.policy(about), int(rng.integers(2**63))
            limits.update(arena, policy, seed)
            totals, steps, sampled = played = roll_out(policy, seed=seed)
            returns = totals @ limits.weights
            if network:
                returns += steps.sum_by_episode(network.logits(steps.seen)[steps.chosen])
            later = later_kl(played.kl_from(reference), steps)
            advantages = torch.tensor(self.advantages(returns)[steps.episode] - self.kl_coef * later)
            before, held_to = map(torch.tensor, (log_chance_of_chosen(sampled, steps), log_probs(reference, steps)))
            for epoch in range(self.n_epochs):
                for picks in np.array_split(rng.permutation(len(steps)), math.ceil(len(steps) / self.batch_size)):
                    own = learner.log_probs(minibatch := steps.at(picks))
                    ratio = (networks.log_chance_of_chosen(own, minibatch) - before[picks]).exp()
                    clipped = ratio.clamp(1 - self.clip_range, 1 + self.clip_range)
                    gain = torch.minimum(ratio * advantages[picks], clipped * advantages[picks])
                    yield (self.kl_coef * exact_kl(own, held_to[picks]) - gain).mean(), 0 if epoch else len(picks)

        rounds = math.ceil(self.steps / len(roll_out(reference, seed=job.seed).steps))
        curve = descend(self, job, progress, about, play_round, rounds, self.learning_rate)
        report_limits(job, arena, limits)
        self.report_play(job)
        return curve

    def advantages(self, returns: np.ndarray) -> np.ndarray:
        """How much each episode beat the others of its group.

        Args:
            returns: (episodes,), a group at a time.
        """
        groups = returns.reshape(-1, self.group_size)
        above_mean = groups - groups.mean(axis=1, keepdims=True)
        if not self.standardise:  # above the mean of the others, which has no bias
            return above_mean.ravel() * self.group_size / (self.group_size - 1)
        sd = groups.std(axis=1, ddof=1, keepdims=True)
        return np.divide(above_mean, sd, out=np.zeros_like(groups), where=np.ptp(groups, axis=1)[:, None] > 0).ravel()
