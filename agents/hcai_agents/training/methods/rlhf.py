"""The method `rlhf`."""

from hcai_agents.training.job import Curve, Job
from hcai_agents.training.kl_ppo import KLPPO
from hcai_agents.training.rated_rewards import OneReward
from hcai_envs.progress import Progress


class RLHF(OneReward, KLPPO):
    """Fits a reward to ratings, and gains it by PPO while staying near a reference (Christiano et al. 2017)."""

    def train(self, job: Job, progress: Progress) -> Curve:
        progress("Fitting a reward to the ratings", 0, 1)
        return self.optimise(job, progress, *self.learned_reward(job))
