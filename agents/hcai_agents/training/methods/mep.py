"""The method `mep`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Curve, Job, kept_at
from hcai_agents.training.method import MOST_STEPS
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.partners import require_other_seats
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.selfplay_members import SKILL_LEVELS, member_jobs, members_in, shortened
from hcai_envs.population import Population
from hcai_envs.progress import Progress

# After each of these shares of a training, members see each other's networks, and priorities are set anew.
STAGES = (0.2, 0.4, 0.6, 0.8, 1.0)


class MEP(PPOMethod):
    """PPO beside self-play agents that are rewarded for differing (Maximum Entropy Population, Zhao et al. 2023)."""

    beside_partners = True

    selfplay_seeds: int = Field(4, ge=1, le=100, description="Members of the population, each kept at three levels")
    selfplay_steps: int = Field(
        500_000, ge=1, le=MOST_STEPS, description="Steps of each of those; the default shrinks if steps does"
    )
    alpha: float = Field(0.01, ge=0, le=1000, description="Weight of the population's entropy in a member's reward")
    beta: float = Field(3.0, ge=0, le=100, description="How much more often the hardest partners are met; 0 is equally")

    @classmethod
    def for_job(cls, job: Job) -> Self:
        asked = super().for_job(job)
        usual = cls.parse(cls.task_defaults(job.recipe, asked.general))
        return super().for_job(shortened(job, asked.steps / usual.steps, usual.selfplay_steps))

    def check(self, job: Job) -> None:
        super().check(job)
        require_other_seats(job)

    def train(self, job: Job, progress: Progress) -> Curve:
        """Each stage's priorities are stored with the network that they came from, so a resumed run has the same."""
        from hcai_agents.training.loop import evaluate, train_ppo

        members = self._population(job, progress)
        shares = np.ones(len(members))
        for stage in STAGES:
            population = Population(job.task, list(members.values()), shares.tolist())
            curve = train_ppo(self, job, progress, population, list(members), keep=STAGES, until=stage)
            learner = Policy.load(kept_at(job, stage))
            shares = priorities([evaluate(learner, self, job, member) for member in members.values()], self.beta)
        return curve

    def _population(self, job: Job, progress: Progress) -> dict[str, TrainedPartner]:
        """The members take turns to learn. Each sees its own network as it changes, and the others' last stage."""
        from hcai_agents.training.loop import train_ppo

        jobs = member_jobs(job, self.selfplay_seeds, self.selfplay_steps, self.general)
        for last_stage, stage in pairwise((0, *STAGES)):
            for own in jobs:
                method = SelfPlay.for_job(own)
                others = [Policy.load(kept_at(one, last_stage)) for one in jobs if one is not own and last_stage]
                reward = PopulationEntropy(Policy.uniform(method.about(own)), others, self.alpha)
                keep = *SKILL_LEVELS, *STAGES
                train_ppo(method, own, progress, keep=keep, until=stage, bonus=reward, watch=reward.watch)
        return members_in(jobs)


class PopulationEntropy:
    """Minus alpha times the log of an action's mean probability in the population. Its expectation is the entropy."""

    def __init__(self, own: Policy, others: Sequence[Policy], alpha: float) -> None:
        self.own, self.others, self.alpha = own, others, alpha

    def watch(self, own: Policy) -> None:
        self.own = own

    def __call__(self, seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
        from scipy.special import softmax

        chances = softmax([policy.logits(seen) for policy in (self.own, *self.others)], axis=-1).mean(axis=0)
        return -self.alpha * np.log(np.maximum(chances[np.arange(len(seen)), choices], 1e-12))


def priorities(scores: Sequence[float], beta: float) -> np.ndarray:
    """In proportion to rank ** beta, where the partner with whom the learner scores least ranks highest."""
    from scipy.stats import rankdata

    weights = (rankdata(np.negative(scores)) / len(scores)) ** beta
    return weights / weights.sum()
