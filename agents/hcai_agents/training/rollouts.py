"""The environments in which a learner plays its rollouts, and the episodes that evaluate it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper

from hcai_agents.policy.network import Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs import Batch, Partner, Team
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.adapters.sb3 import SELF, VecEnv
from hcai_envs.objectives import beside

Bonus = Callable[[np.ndarray, np.ndarray], np.ndarray]


class TrainingEnv(VecEnvWrapper):
    """A game with the rewards that a method's settings ask for. The learner takes each seat in equal numbers.

    Args:
        game: A batch of the game to play.
        settings: The method, for its observation, rewards, `training_options` and `n_envs`.
        actions: The action that each of the learner's outputs stands for.
        partner: Who fills the other seats. By default the learner does.
        bonus: A further reward for each slot, from what it saw and the output that it chose.
        seat: The learner's only seat beside the partner, if it is not to take each.
        weights: What each objective is worth, with the score first. The caller may change them as play goes on. By
            default only the score counts.
    """

    def __init__(
        self,
        game: Batch,
        settings: PPOMethod,
        actions: Sequence[int],
        partner: Partner | None = None,
        bonus: Bonus | None = None,
        seat: int | None = None,
        weights: np.ndarray | None = None,
    ) -> None:
        options = dict(settings.options_in_training(game.options))
        if settings.observation not in (None, game.observation):
            options["observation"] = settings.observation
        seats = range(game.seats) if seat is None or partner is None else [seat]
        games = max(1, settings.n_envs // len(seats))
        self.games = VecEnv(game.name, games, partner or SELF, seats, step_infos=False, **options)
        super().__init__(self.games, action_space=spaces.Discrete(len(actions)))
        self.settings, self.shaping = settings, settings.shaping
        self.actions = fit_actions(np.array(actions), game.action_counts.max(), game.action_counts[seats].max())
        self.observation, self.bonus = game.observations[settings.observation or game.observation], bonus
        self._event_rewards = np.array([settings.event_rewards.get(name, 0.0) for name in game.event_names])
        counting = self.games.groups if settings.event_rewards else []
        self._events = [(group.batch.count_events(), (group.slot_games, group.slot_seats)) for group in counting]
        self.weights = weights
        for group in () if weights is None else self.games.groups:
            group.batch.count_objectives()

    def anneal(self, share_done: float) -> None:
        """Fade the shaped reward out.

        Args:
            share_done: How much of the training lies behind, from 0 to 1.
        """
        if until := self.settings.shaping_until:
            self.shaping = self.settings.shaping * max(1 - share_done / until, 0.0)

    def reset(self) -> Any:
        self._seen, self._totals = self.games.reset(), np.zeros(1)
        return self._seen

    def step_async(self, actions: np.ndarray) -> None:
        self._bonuses = self.bonus(self._seen, actions) if self.bonus else 0.0
        self.games.step_async(self.observation.turned(self._seen, self.actions[actions]))

    def step_wait(self) -> Any:
        self._seen, rewards, dones, infos = self.games.step_wait()
        settings, hints = self.settings, self.games.shaped
        if settings.team_shaping:
            hints = np.concatenate([one.batch.ledger.shaped.sum(axis=1)[one.slot_games] for one in self.games.groups])
        if self.weights is not None:
            rewards = self.weights[0] * rewards + self._new_counts(dones)[:, 1:] @ self.weights[1:]
        shaped = rewards + self.shaping * hints + self._bonuses
        if self._events:
            shaped += np.concatenate([(events @ self._event_rewards)[slots] for events, slots in self._events])
        if settings.min_reward is not None:
            shaped = np.maximum(shaped, settings.min_reward)
        if not settings.bootstrap_at_horizon:
            for slot in np.flatnonzero(dones):
                infos[slot]["TimeLimit.truncated"] = False
        return self._seen, (settings.reward_scale * shaped).astype(np.float32), dones, infos

    def _new_counts(self, dones: np.ndarray) -> np.ndarray:
        """(slots, objectives): what the latest step added. A game that it ended has already begun again."""
        now, last = [], []
        for group in self.games.groups:
            assert group.batch.last_objectives is not None
            now.append(beside(group.batch.objectives())[group.slot_games, group.slot_seats])
            last.append(beside(group.batch.last_objectives)[group.slot_games, group.slot_seats])
        totals = np.where(dones[:, None], np.concatenate(last), np.concatenate(now))
        counts, self._totals = totals - self._totals, totals * ~dones[:, None]
        return counts


class JoinedEnvs(VecEnvWrapper):
    """Several environments with the same spaces, side by side, so that one learner plays them all.

    Args:
        parts: The environments.
    """

    def __init__(self, parts: Sequence[TrainingEnv]) -> None:
        super().__init__(parts[0])
        self.parts, self.num_envs = list(parts), sum(part.num_envs for part in parts)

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


class ChangingEnvs(JoinedEnvs):
    """Environments side by side, each of which gives way to a new one when its episodes end together.

    Args:
        draw: Makes a random environment. All have the same spaces and number of slots.
        count: How many there are at a time.
    """

    def __init__(self, draw: Callable[[np.random.Generator], TrainingEnv], count: int) -> None:
        self.draw, self.rng, self.share_done = draw, np.random.default_rng(0), 0.0
        super().__init__([draw(self.rng)] * count)

    def anneal(self, share_done: float) -> None:
        self.share_done = share_done
        super().anneal(share_done)

    def seed(self, seed: Any = None) -> list[int | None]:
        self.rng = np.random.default_rng(seed)
        return [seed] * self.num_envs

    def reset(self) -> np.ndarray:
        return np.concatenate([self._replace(number) for number in range(len(self.parts))])

    def step_wait(self) -> Any:
        seen, rewards, dones, infos = super().step_wait()
        for number in np.flatnonzero(dones.reshape(len(self.parts), -1).all(axis=1)).tolist():
            self.split(seen.T)[number][:] = self._replace(number).T
        return seen, rewards, dones, infos

    def _replace(self, number: int) -> np.ndarray:
        part = self.parts[number] = self.draw(self.rng)
        part.seed(int(self.rng.integers(2**32)))
        part.anneal(self.share_done)
        return part.reset()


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
