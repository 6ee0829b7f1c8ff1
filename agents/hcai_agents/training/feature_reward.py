"""A reward on the learner's own features, whose weights move until it does as much of each as people did."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

from hcai_agents.training.feature_counts import FeatureCounter, PeoplesCounts
from hcai_agents.training.rollouts import TrainingEnv

DAMPING = 3.0  # the latest step counts this many times more for now, or the learner's lag would make the weights swing
SMOOTHING = 0.1


class RewardSearch:
    """Gradient ascent on the weights, from 0.

    Attributes:
        weights: (features,): what the learner is paid now.
        smoothed: Their running mean.
        state: What a checkpoint must keep.
        finished: The (episodes, features) counts of the learner's episodes that have ended since the last move.
    """

    def __init__(self, people: PeoplesCounts, learning_rate: float) -> None:
        self.people, self.learning_rate, self.share_done = people, learning_rate, 0.0
        self.weights, self.smoothed, self._integral = self.state = list(np.zeros((3, len(people.mean))))
        self.finished: list[np.ndarray] = []

    def move_weights(self) -> None:
        """By people's counts less the learner's, over the variance that each would have as a Poisson count."""
        if not self.finished:
            return
        people, counts, self.finished = self.people, np.concatenate(self.finished), []
        variance = people.unit * ((people.size + abs(counts).mean(axis=0)) / 2 + people.unit / len(counts))
        step = self.learning_rate * (1 - self.share_done) * (people.mean - counts.mean(axis=0)) / variance
        self._integral += step
        self.weights[:] = self._integral + DAMPING * step
        self.smoothed += SMOOTHING * (self.weights - self.smoothed)


class FeatureReward(VecEnvWrapper):
    """Adds the search's reward to an environment's, and tells the search of each episode that ends."""

    def __init__(self, env: TrainingEnv, search: RewardSearch) -> None:
        super().__init__(env)
        self.env, self.search, self.groups = env, search, env.games.groups
        self._begin_counting()

    def anneal(self, share_done: float) -> None:
        self.env.anneal(share_done)
        self.search.share_done = share_done

    def reset(self) -> Any:
        seen = self.venv.reset()
        self._begin_counting()
        return seen

    def step_wait(self) -> Any:
        seen, rewards, dones, infos = self.venv.step_wait()
        parts = zip(self.groups, self._counters, np.split(dones, len(self.groups)), strict=True)
        added = np.concatenate([one.added(ended)[group.slot_games, group.slot_seats] for group, one, ended in parts])
        self._totals += added
        if dones.any():
            self.search.finished.append(self._totals[dones])
            self._totals[dones] = 0
        paid = self.env.settings.reward_scale * added @ self.search.weights
        return seen, rewards + paid.astype(np.float32), dones, infos

    def _begin_counting(self) -> None:
        self._counters = [FeatureCounter(group.batch) for group in self.groups]
        self._totals = np.zeros((self.num_envs, len(self.search.weights)))
