"""The environments in which a learner plays its rollouts, and the episodes that evaluate it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs import Batch, Partner, Team
from hcai_envs.adapters.sb3 import SELF, VecEnv


class TrainingEnv(VecEnvWrapper):
    """A game with the rewards that a method's settings ask for. The learner takes each seat in equal numbers.

    Args:
        game: A batch of the game to play.
        settings: The method, for its observation, rewards, `training_options` and `n_envs`.
        actions: The action that each of the learner's outputs stands for.
        partner: Who fills the other seats. By default the learner does.
    """

    def __init__(
        self, game: Batch, settings: PPOMethod, actions: Sequence[int], partner: Partner | None = None
    ) -> None:
        options = dict(settings.options_in_training(game.options))
        if settings.observation not in (None, game.observation):
            options["observation"] = settings.observation
        games = max(1, settings.n_envs // game.seats)
        self.games = VecEnv(game.name, games, partner or SELF, range(game.seats), step_infos=False, **options)
        super().__init__(self.games, action_space=spaces.Discrete(len(actions)))
        self.settings, self.actions, self.shaping = settings, np.array(actions), settings.shaping

    def anneal(self, share_done: float) -> None:
        """Fade the shaped reward out.

        Args:
            share_done: How much of the training lies behind, from 0 to 1.
        """
        if until := self.settings.shaping_until:
            self.shaping = self.settings.shaping * max(1 - share_done / until, 0.0)

    def reset(self) -> Any:
        return self.games.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self.games.step_async(self.actions[actions])

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.games.step_wait()
        settings, shaped = self.settings, rewards + self.shaping * self.games.shaped
        if settings.min_reward is not None:
            shaped = np.maximum(shaped, settings.min_reward)
        if not settings.bootstrap_at_horizon:
            for slot in np.flatnonzero(dones):
                infos[slot]["TimeLimit.truncated"] = False
        return observations, (settings.reward_scale * shaped).astype(np.float32), dones, infos


class JoinedEnvs(VecEnvWrapper):
    """Several environments with the same spaces, side by side, so that one learner plays them all.

    Args:
        parts: The environments.
    """

    def __init__(self, parts: Sequence[TrainingEnv]) -> None:
        super().__init__(parts[0])
        self.parts, self.num_envs = parts, sum(part.num_envs for part in parts)

    def anneal(self, share_done: float) -> None:
        for part in self.parts:
            part.anneal(share_done)

    def seed(self, seed: Any = None) -> list[int | None]:
        seeds = np.random.SeedSequence(seed).generate_state(len(self.parts)).tolist()
        return [one for part, own in zip(self.parts, seeds, strict=True) for one in part.seed(own)]

    def reset(self) -> np.ndarray:
        return np.concatenate([part.reset() for part in self.parts])

    def step_async(self, actions: np.ndarray) -> None:
        for part, share in zip(self.parts, self.split(actions), strict=True):
            part.step_async(share)

    def step_wait(self) -> Any:
        *arrays, infos = zip(*(part.step_wait() for part in self.parts), strict=True)
        return *map(np.concatenate, arrays), [info for share in infos for info in share]

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """Each part's share of an array.

        Args:
            values: An array whose last axis has an entry for each slot.
        """
        return np.split(values, np.cumsum([part.num_envs for part in self.parts[:-1]], dtype=int), axis=-1)


def mean_score(policy: Policy, games: Batch, partner: Partner | None = None, seat: int = 0) -> float:
    """The mean score of one episode in each game.

    Args:
        policy: The network to evaluate.
        games: A batch that has not been played.
        partner: Who fills the other seats. By default the network does.
        seat: The network's seat, beside a partner.
    """
    team = [partner if partner and other != seat else TrainedPartner(policy) for other in range(games.seats)]
    return float(Team(games, team).play_episode().mean())
