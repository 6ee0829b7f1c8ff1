"""Stable-Baselines3's own kind of vector environment, over compiled batches."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env

from hcai_envs.adapters import common
from hcai_envs.adapters.learner import DEFAULT_PARTNER, Learner, LearnerInEverySeat
from hcai_envs.adapters.outputs import allowed_outputs, fit_actions
from hcai_envs.batch import as_actions
from hcai_envs.errors import InputError
from hcai_envs.registry import make_batch
from hcai_envs.validation import whole_number

SELF = "self"


class VecEnv(vec_env.VecEnv):
    """The learner plays `seat` of `games` games beside `partner`; a list of seats has that many games for each.

    With `partner="self"` it plays every seat, and each seat of each game is one of SB3's environments.
    Where its seats have unequal numbers of actions, it has the most, and `fit_actions` maps them.
    """

    def __init__(
        self,
        task: str,
        games: int = 64,
        partner: Any = DEFAULT_PARTNER,
        seat: int | Sequence[int] = 0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.groups: list[Learner | LearnerInEverySeat]
        if isinstance(partner, str) and partner == SELF:
            self.groups = [LearnerInEverySeat(make_batch(task, games, **options))]
        else:
            seats = list(seat) if isinstance(seat, Sequence) else [seat]
            if not seats:
                raise InputError("Give the learner at least one seat.")
            batches = [make_batch(task, games, first_row=k * games, **options) for k in range(len(seats))]
            self.groups = [Learner(batch, one, partner) for batch, one in zip(batches, seats, strict=True)]
        self.batch = self.groups[0].batch
        self.viewer = common.Viewer(self.batch, render_mode, int(self.groups[0].slot_seats[0]))
        self.render_mode = render_mode
        self._counts = self.batch.action_counts[np.concatenate([group.slot_seats for group in self.groups])]
        super().__init__(len(self._counts), common.observation_space(self.batch), spaces.Discrete(self._counts.max()))
        self.metadata = self.viewer.metadata
        self._seed: int | None = None
        self._actions = np.zeros(self.num_envs, np.int64)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.monotonic()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """For the next reset. The games are that seed's rows."""
        self._seed = None if seed is None else whole_number("seed", seed, 0)
        return [seed] * self.num_envs

    def reset(self) -> np.ndarray:
        for group in self.groups:
            group.reset(seed=self._seed)
        self._seed = None
        self._returns[:] = self._lengths[:] = 0
        return self._observe()

    def step_async(self, actions: np.ndarray) -> None:
        chosen, most = as_actions(actions, (self.num_envs,)), self._counts.max()
        self.batch.check_range(chosen, int(self.batch.action_counts.argmax()), np.ones(self.num_envs, bool))
        self._actions = fit_actions(chosen, most, self._counts)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        shares = np.split(self._actions, len(self.groups))
        rewards = np.concatenate([group.step(share) for group, share in zip(self.groups, shares, strict=True)])
        self.shaped = np.concatenate([group.shaped for group in self.groups])  # of the latest step
        self._returns += rewards
        self._lengths += 1
        observations, infos = self._observe(), [{} for _ in range(self.num_envs)]  # type: ignore[var-annotated]
        dones = self._by_slot("truncated") | self._by_slot("terminated")
        if dones.any():
            self._close_episodes(dones, observations, infos)
            observations = self._observe()
        self.viewer.follow()
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """(environments, actions), for maskable algorithms."""
        masks = [allowed_outputs(one.batch, self._counts.max())[one.slot_games, one.slot_seats] for one in self.groups]
        return np.concatenate(masks)

    def render(self, mode: str | None = None) -> Any:
        """The first game."""
        return self.viewer.render()

    def close(self) -> None:
        self.viewer.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise InputError("The games of a batch share frozen options. Make a new VecEnv to change them.")

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            raise InputError(f"A batch has no separate environments on which to call {method_name!r}.")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """It reports episodes as `Monitor` does."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def _observe(self) -> np.ndarray:
        return np.concatenate([group.view() for group in self.groups])

    def _by_slot(self, field: str) -> np.ndarray:
        return np.concatenate([getattr(group.batch.ledger, field)[group.slot_games] for group in self.groups])

    def _close_episodes(self, dones: np.ndarray, observations: np.ndarray, infos: list[dict[str, Any]]) -> None:
        seconds, slots = time.monotonic() - self._began, np.flatnonzero(dones)
        facts = (
            values[slots].tolist()
            for values in (self._by_slot("truncated"), self._by_slot("score"), self._returns, self._lengths)
        )
        for slot, truncated, score, total, length in zip(slots, *facts, strict=True):
            infos[slot] = {
                "terminal_observation": observations[slot],
                "TimeLimit.truncated": truncated,
                "episode": {"r": total, "l": length, "t": seconds},
                "score": score,
            }
        self._returns[dones] = self._lengths[dones] = 0
        for group in self.groups:
            group.reset(group.batch.finished)
