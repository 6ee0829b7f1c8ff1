"""PPO on a reward, less beta times the log of how much likelier each action has become than under the reference."""

from collections.abc import Callable, Sequence

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import Policy
from hcai_agents.training import ppo_method as ppo
from hcai_agents.training.findings import amend_partner
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.kl_penalty import KLPenalty
from hcai_agents.training.rated_rewards import KeepingScore
from hcai_envs import InputError
from hcai_envs.progress import Progress


class KLPPO(KeepingScore, ppo.PPOMethod):
    """The base of methods that maximise E[reward] - beta KL(partner || reference) by PPO."""

    # Declared again, because each would move the optimum.
    ent_coef: ppo.EntCoef = 0.0
    shaping: ppo.Shaping = 0.0
    min_reward: ppo.MinReward = None
    reward_scale: float = Field(1.0, gt=0, le=1000, description="The returns are scaled to have this spread at first")

    def check(self, job: Job) -> None:
        super().check(job)
        if self.general:
            raise InputError(f"{job.method} teaches a partner one game. Leave general out.")

    def optimise(
        self,
        job: Job,
        progress: Progress,
        weights: np.ndarray,
        network: Policy | None = None,
        watch: Callable[[Policy], None] = lambda _: None,
        state: Sequence[np.ndarray] = (),
    ) -> Curve:
        """Train the partner, save it, and add how it plays to the findings.

        Args:
            job: What to train.
            progress: To be told how far the training has come.
            weights: What each objective is worth.
            network: A further reward for each output.
            watch: Is given the learner before each rollout, and may change the weights.
            state: The arrays that `watch` changes.
        """
        from hcai_agents.training.loop import train_ppo

        reference = self.reference(job)
        penalty = KLPenalty(reference, job.batch(), self.kl_coef)

        def follow(policy: Policy) -> None:
            penalty.watch(policy)
            watch(policy)

        def bonus(seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
            return penalty(seen, choices) + (network.logits(seen)[np.arange(len(seen)), choices] if network else 0)

        arena = self.arena(job)
        spread = (arena.totals(reference, arena.sample_size, job.seed) @ weights).std() or 1.0
        settings = self.with_score_floor(job).model_copy(update={"reward_scale": self.reward_scale / spread})
        hooks = {"bonus": bonus, "watch": follow, "weights": weights, "state": state, "start": reference}
        curve = train_ppo(settings, job, progress, self.partner(job), list(self.others(job)), **hooks)  # type: ignore[arg-type]
        is_linear = network is None and not state
        amend_partner(job, command=self.about(job).command, taught=self.taught(job, weights if is_linear else None))
        self.report_play(job)
        return curve
