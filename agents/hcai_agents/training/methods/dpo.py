"""The method `dpo`."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from pydantic import Field

from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import MOST_STEPS
from hcai_agents.training.ppo_method import LearningRate
from hcai_agents.training.rated import Rated
from hcai_envs.progress import Progress


class DPO(Rated):
    """Makes the preferred clips' actions likelier, with no reward and no more play (Rafailov et al. 2023)."""

    steps: int = Field(
        1_000_000, ge=1, le=MOST_STEPS, description="The most steps of clips to learn from, in all passes"
    )
    kl_coef: float = Field(0.1, gt=0, le=1000, description="Beta: the larger, the nearer it stays to the reference")
    n_epochs: int = Field(10, ge=1, le=100_000, description="Passes over the ratings")
    batch_size: int = Field(32, ge=1, le=65_536, description="Pairs in a minibatch")
    learning_rate: LearningRate = 3e-4
    bias: float = Field(1.0, gt=0, le=1, description="Lambda: below 1 the worse clip counts less, as in CPL")

    def check(self, job: Job) -> None:
        super().check(job)
        if job.ratings is not None:
            self.require_own_clips(job, job.ratings)

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.descent import descend
        from hcai_agents.training.preference_loss import PreferenceLoss

        progress("Replaying the rated clips", 0, 1)
        ratings, rng = self.ratings(job), np.random.default_rng(job.seed)
        loss_on, penalty = PreferenceLoss(ratings, self.reference(job), self.kl_coef, self.bias), self.penalty(job)
        size = min(self.batch_size, len(ratings))
        passes = min(self.n_epochs, self.steps / len(loss_on.steps))
        order = np.concatenate([rng.permutation(len(ratings)) for _ in range(math.ceil(passes) + 1)])

        def play_round(number: int, learner: Any) -> Iterator[tuple[Any, int]]:
            loss, steps = loss_on(learner, order[number * size : (number + 1) * size])
            yield loss + penalty(number, learner), steps

        about, rounds = self.about(job, taught=self.taught(job)), math.ceil(passes * len(ratings) / size)
        curve = descend(self, job, progress, about, play_round, rounds, self.learning_rate)
        self.report_play(job)
        return curve

    def penalty(self, job: Job) -> Callable[[int, Any], Any]:
        """What is added to the loss, from an update's number and the learner.

        Args:
            job: What is being trained.
        """
        return lambda number, learner: 0.0
