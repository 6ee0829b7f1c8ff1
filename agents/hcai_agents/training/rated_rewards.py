"""What the methods share that first turn ratings into rewards, and then learn from those in play."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field

from hcai_agents.policy.network import Policy, Taught
from hcai_agents.preferences.bradley_terry import LinearReward, agreement, group_raters, held_out_log_odds
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.preferences.raters import Weights
from hcai_agents.training.findings import add_findings
from hcai_agents.training.job import Job
from hcai_agents.training.rated import Rated
from hcai_agents.training.reward_method import RewardMethod
from hcai_envs import InputError
from hcai_envs.objectives import as_vector
from hcai_envs.validation import error_context


class KeepingScore(Rated, RewardMethod):
    """A floor on the score, since a partner who hides in a corner is never in the way."""

    keep_score: float | None = Field(
        0.8, gt=0, le=1, description="A floor on the score, as a share of the reference's; null is none"
    )

    def taught(self, job: Job, reward: np.ndarray | None = None) -> Taught:
        """With a limit, what it gained was not the reward alone."""
        limited = tuple(self.budget | self.floor)
        return super().taught(job, None if limited else reward).model_copy(update={"limited": limited})

    def with_score_floor(self, job: Job) -> Self:
        """The same settings, with `keep_score` as an entry of `floor`.

        Args:
            job: What is being trained.
        """
        if self.keep_score is None or "score" in self.floor | self.budget:
            return self
        zero, arena = job.batch().zero_score(), self.arena(job)
        score = float(arena.totals(self.reference(job), arena.test_size, job.seed)[:, 0].mean())
        floor = score - (1 - self.keep_score) * abs(score - zero)
        return self.model_copy(update={"floor": {"score": floor} | self.floor})


class OneReward(KeepingScore):
    """The base of methods that fit one reward to all the ratings."""

    reward: Weights = Field({}, description="What each objective is worth, to be used in place of ratings")
    reward_network: bool = Field(
        False, description="Add a network to the reward, if it predicts held-out ratings better"
    )

    def learns_from_ratings(self) -> bool:
        return not self.reward

    def check(self, job: Job) -> None:
        super().check(job)
        if self.reward:
            with error_context("reward"):
                _vector_of(self.reward, job)
            if self.reward_network:
                raise InputError("A reward network is fitted to ratings. Leave reward or reward_network out.")
        if self.reward_network and job.ratings is not None:
            self.require_own_clips(job, job.ratings)

    def learned_reward(self, job: Job) -> tuple[np.ndarray, Policy | None]:
        """Each objective's weight and, if one is kept, a network with a further reward for each output.

        Args:
            job: What is being trained.
        """
        if self.reward:
            return _vector_of(self.reward, job), None
        ratings, network = self.ratings(job), None
        weights = _fit(job, "reward", ratings)
        if self.reward_network:
            from hcai_agents.training.reward_network import fit_if_better

            network, remark = fit_if_better(ratings, self.about(job), job.seed)
            add_findings(job, "reward_network", [remark], network is not None)
        return weights, network


def _as_rewards(given: Any) -> Any:
    """So that a command may give score,-blocked."""
    if not isinstance(given, str | list | tuple):
        return given
    parts = [part.strip() for part in given.split(",")] if isinstance(given, str) else given
    return [{one.lstrip("+-"): -1 if one.startswith("-") else 1} if isinstance(one, str) else one for one in parts]


class SeveralRewards(Rated):
    """The base of methods that balance several rewards: those that settings name, or one for each group of raters."""

    rewards: Annotated[tuple[Weights, ...], BeforeValidator(_as_rewards)] = Field(
        (),
        max_length=16,
        description="In place of ratings, objectives as in score,-blocked, or a list of their weights",
    )
    groups: int = Field(2, ge=1, le=16, description="Groups of like-minded raters, each of which gets a reward")

    def learns_from_ratings(self) -> bool:
        return not self.rewards

    def reward_count(self) -> int:
        return len(self.rewards) or self.groups

    def check(self, job: Job) -> None:
        super().check(job)
        with error_context("rewards"):
            for reward in self.rewards:
                _vector_of(reward, job)
        if job.ratings is not None:
            group_raters(job.ratings, self.groups)
        elif self.learns_from_ratings() and len(self.raters) < self.groups:
            raise InputError(f"{self.groups} groups need as many raters. Add some to raters, or lower groups.")

    def learned_rewards(self, job: Job) -> np.ndarray:
        """(rewards, objectives) weights.

        Args:
            job: What is being trained.
        """
        if self.rewards:
            return np.array([_vector_of(reward, job) for reward in self.rewards])
        groups = group_raters(self.ratings(job), self.groups)
        return np.array([_fit(job, f"reward {number}", group) for number, group in enumerate(groups, 1)])


def _vector_of(reward: Weights, job: Job) -> np.ndarray:
    if not (vector := as_vector(reward, job.batch().objective_names)).any():
        raise InputError("Every weight is 0, so there is nothing to learn. Give some objective another.")
    return vector


def _fit(job: Job, topic: str, ratings: Comparisons) -> np.ndarray:
    """It adds what it fitted to the findings."""
    reward, predicted = LinearReward.fit(ratings), agreement(held_out_log_odds(ratings), ratings.preference)
    remarks = [
        f"{topic.capitalize()}, in log-odds, from {ratings.describe()}: {reward.describe()}. "
        f"It foresees {predicted:.0%} of held-out choices."
    ]
    if (reward.intervals().prod(axis=1) < 0).all():
        remarks.append("No weight clearly differs from 0, so the partner may have learned noise. Rate more pairs.")
    weights = dict(zip(reward.objectives, reward.weights.tolist(), strict=True))
    add_findings(job, topic, remarks, {"weights": weights, "held_out_agreement": predicted})
    return reward.weights
