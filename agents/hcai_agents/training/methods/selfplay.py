"""The method `selfplay`."""

from hcai_agents.training.job import Curve, Job
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs.progress import Progress


class SelfPlay(PPOMethod):
    """PPO with the learner in every seat."""

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.loop import train_ppo

        return train_ppo(self, job, progress)
