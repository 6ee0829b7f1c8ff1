"""Stable-Baselines3's own kind of vector environment, over compiled batches."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common import vec_env

from hcai_envs.adapters.learner import Group, Learner, LearnerInEverySeat
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.adapters.partners import DEFAULT_PARTNER, SELF, warn_of_test_people
from hcai_envs.adapters.shares import share_out
from hcai_envs.adapters.variants import Variants
from hcai_envs.adapters.viewer import Viewer, same_size
from hcai_envs.batch import MOST_GAMES, Batch, as_actions
from hcai_envs.errors import InputError, quote
from hcai_envs.validation import whole_number


class MissingAttributeError(InputError, AttributeError):
    """SB3 asks whether an environment has an attribute by catching `AttributeError`."""


class VecEnv(vec_env.VecEnv):
    """Many games through Stable-Baselines3's API. Each seat that the learner plays in a game is one of SB3's
    environments.

    Where the learner's seats have unequal numbers of actions, it has the most, spread evenly over a smaller seat's.

    Args:
        task: The task's name, such as `"kitchen"`.
        games: How many games, for each seat in `seat`.
        partner: Who plays the other seats, or a list to draw them from, as in Gymnasium's environment. `"self"` puts
            the learner in every seat.
        seat: The learner's seat, or a list of seats.
        render_mode: `"rgb_array"`, `"human"`, `"ansi"`, or None for no rendering.
        step_infos: If false, an info is empty until its episode ends, which saves a trainer some time.
        **options: The task's options. A list of layouts, or the like, is dealt out to the games in turn.
    """

    spec = None

    def __init__(
        self,
        task: str,
        games: int = 64,
        partner: Any = DEFAULT_PARTNER,
        seat: int | Sequence[int] = 0,
        render_mode: str | None = None,
        step_infos: bool = True,
        **options: Any,
    ) -> None:
        variants, games = Variants(task, **options), whole_number("The number of games", games, 1, MOST_GAMES)
        self._in_every_seat = isinstance(partner, str) and partner == SELF
        self.groups: list[Group]
        if self._in_every_seat:
            self.groups = [share_out(variants, games, LearnerInEverySeat)]
        else:
            seats = list(seat) if isinstance(seat, Sequence) else [seat]
            if not seats:
                raise InputError("Give the learner at least one seat.")
            self.groups = [
                share_out(variants, games, partial(Learner, seat=one, partner=partner), first_row=k * games)
                for k, one in enumerate(seats)
            ]
        self.batch = self.groups[0].batch
        self.viewer = Viewer(self.batch, render_mode, int(self.groups[0].slot_seats[0]))
        self.render_mode, self.step_infos = render_mode, step_infos
        self._counts = self.batch.action_counts[np.concatenate([group.slot_seats for group in self.groups])]
        self._assigned: dict[str, dict[int, Any]] = {}  # by `set_attr`: for each name, the slots' values
        super().__init__(len(self._counts), variants.observation_space(self.batch), spaces.Discrete(self._counts.max()))
        self.metadata = self.viewer.metadata
        self.shaped = np.zeros(self.num_envs)  # the latest step's shaped rewards
        self._seed: int | None = None
        self._actions = np.zeros(self.num_envs, np.int64)
        self._returns, self._lengths = np.zeros(self.num_envs), np.zeros(self.num_envs, np.int64)
        self._began = time.monotonic()
        warn_of_test_people(team for group in self.groups for team in group.teams())

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """For the next reset. The games are that seed's rows. Given None, SB3 draws a seed."""
        self._seed = super().seed()[0] if seed is None else whole_number("seed", seed, 0)
        return [self._seed] * self.num_envs

    def reset(self) -> np.ndarray:
        self._restart(np.ones(self.num_envs, bool), self._seed)
        self._seed = None
        self._reset_options()  # no task takes any
        self.viewer.follow()
        return self._observe()

    def step_async(self, actions: np.ndarray) -> None:
        chosen, most = as_actions(actions, (self.num_envs,)), self._counts.max()
        self.batch.check_range(chosen, int(self.batch.action_counts.argmax()), np.ones(self.num_envs, bool))
        self._actions = fit_actions(chosen, most, self._counts)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        shares = self._actions.reshape(len(self.groups), -1)
        rewards = np.concatenate([group.step(share) for group, share in zip(self.groups, shares, strict=True)])
        self.shaped = np.concatenate([group.shaped for group in self.groups])
        self._returns += rewards
        self._lengths += 1
        observations = self._observe()
        infos = self._infos(slice(None)) if self.step_infos else [{} for _ in range(self.num_envs)]
        dones = self._by_slot("truncated") | self._by_slot("terminated")
        if dones.any():
            self._report_episodes(dones, observations, infos)
            self._restart(dones)
            observations = self._observe()
        self.viewer.follow()
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """(environments, actions), for maskable algorithms."""
        most = self._counts.max()
        masks = []
        for group in self.groups:
            by_seat = [group.allowed_actions(seat) for seat in group.seats]
            outputs = [mask.take(fit_actions(np.arange(most), most, mask.shape[1]), axis=1) for mask in by_seat]
            masks.append(np.stack(outputs, axis=1).reshape(-1, most))
        return np.concatenate(masks)

    def render(self, mode: str | None = None) -> Any:
        """The first game: tiles of all would make a video of gigabytes. `get_images` has the others."""
        return self.viewer.render(mode=mode)

    def get_images(self) -> list[np.ndarray]:
        return same_size([self._render_slot(slot, "rgb_array") for slot in range(self.num_envs)])

    def close(self) -> None:
        self.viewer.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [self._attribute(attr_name, slot) for slot in self._slots(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Keeps a value of the caller's own for `get_attr`. It refuses one that would seem to change the games."""
        if hasattr(self, attr_name) or attr_name in (*type(self.batch.options).model_fields, "partner", "seat"):
            raise InputError(f"The games of a batch share a fixed {quote(attr_name)}. Make a new VecEnv to change it.")
        self._assigned.setdefault(attr_name, {}).update(dict.fromkeys(self._slots(indices), value))

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        slots = self._slots(indices)
        match method_name:
            case "action_masks":
                return list(self.action_masks()[slots])
            case "reset":
                return self._reset_slots(slots, *args, **kwargs)
            case "render" | "close" | "get_wrapper_attr":
                return [self._attribute(method_name, slot)(*args, **kwargs) for slot in slots]
        raise MissingAttributeError(
            f"The games of a batch have no method {quote(method_name)}. "
            "Choose from: action_masks, reset, render, close, get_wrapper_attr."
        )

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """It reports episodes as `Monitor` does."""
        return [wrapper_class.__name__ == "Monitor"] * len(self._slots(indices))

    def _slots(self, indices: Any) -> list[int]:
        if indices is None:
            return list(range(self.num_envs))
        given = [indices] if np.isscalar(indices) else indices
        return [whole_number("An index", one, -self.num_envs, self.num_envs - 1) % self.num_envs for one in given]

    def _attribute(self, name: str, slot: int) -> Any:
        """What was assigned to a slot, or its own method, or an option of the task, or what all slots share."""
        if slot in self._assigned.get(name, {}):
            return self._assigned[name][slot]
        match name:
            case "action_masks":
                return lambda: self.action_masks()[slot]
            case "render":
                return partial(self._render_slot, slot, self.render_mode)
            case "get_wrapper_attr":
                return partial(self._attribute, slot=slot)
        if name in type(self.batch.options).model_fields:
            return getattr(self._locate(slot)[0].options, name)
        if not hasattr(self, name):
            raise MissingAttributeError(f"Environment {slot} has no attribute {quote(name)}.")
        return getattr(self, name)

    def _render_slot(self, slot: int, mode: str | None) -> Any:
        if mode == "human":  # the one window shows the first game
            return None if slot else self.viewer.render()
        batch, row, seat = self._locate(slot)
        return Viewer(batch, mode, seat).render(row)

    def _locate(self, slot: int) -> tuple[Batch, int, int]:
        """A slot's batch, row and seat."""
        number, place = divmod(slot, self.num_envs // len(self.groups))
        group = self.groups[number]
        return *group.locate(int(group.slot_games[place])), int(group.slot_seats[place])

    def _reset_slots(
        self, slots: list[int], seed: int | None = None, options: Any = None
    ) -> list[tuple[np.ndarray, dict[str, Any]]]:
        self._restart(np.isin(np.arange(self.num_envs), slots), seed)
        observations = self._observe()
        return [(observations[slot], dict(self.reset_infos[slot])) for slot in slots]

    def _restart(self, chosen: np.ndarray, seed: int | None = None) -> None:
        """Begin the next episode in the games of the chosen slots, for every slot of those games."""
        games = np.asarray(chosen.reshape(len(self.groups), self.groups[0].games, -1).any(axis=2))
        for group, rows in zip(self.groups, games, strict=True):
            group.reset(rows, seed)
        slots = np.flatnonzero(games.repeat(self.num_envs // games.size))
        self._returns[slots] = self._lengths[slots] = 0
        if self.step_infos:
            for slot, info in zip(slots.tolist(), self._infos(slots), strict=True):
                del info["TimeLimit.truncated"]
                self.reset_infos[slot] = info

    def _observe(self) -> np.ndarray:
        return np.concatenate([group.view() for group in self.groups])

    def _by_slot(self, field: str) -> np.ndarray:
        return np.concatenate([group.ledger(field)[group.slot_games] for group in self.groups])

    def _infos(self, slots: np.ndarray | slice) -> list[dict[str, Any]]:
        """SB3 wants a dictionary for each slot."""
        shaped = np.concatenate([group.shaped for group in self.groups])
        infos: list[dict[str, Any]] = [
            {"score": score, "shaped_reward": hint, "TimeLimit.truncated": False}
            for score, hint in zip(self._by_slot("score")[slots].tolist(), shaped[slots].tolist(), strict=True)
        ]
        if any(self.batch.action_mask(seat) is not None for seat in range(self.batch.seats)):
            for info, mask in zip(infos, self.action_masks()[slots].astype(np.int8), strict=True):
                info["action_mask"] = mask
        if self._in_every_seat:
            for info, to_act in zip(infos, self.groups[0].ledger("to_act").ravel()[slots].tolist(), strict=True):
                info["to_act"] = to_act
        self._add_drawn(infos, slots)
        return infos

    def _add_drawn(self, infos: list[dict[str, Any]], slots: np.ndarray | slice) -> None:
        """Say which entry of each list is in play. `infos` are those of the slots."""
        drawn = [group.drawn() for group in self.groups]
        for key in drawn[0]:
            places = np.concatenate([own[key][group.slot_games] for own, group in zip(drawn, self.groups, strict=True)])
            for info, place in zip(infos, places[slots].tolist(), strict=True):
                info[key] = place

    def _report_episodes(self, dones: np.ndarray, observations: np.ndarray, infos: list[dict[str, Any]]) -> None:
        seconds, slots = time.monotonic() - self._began, np.flatnonzero(dones)
        facts = (
            values[slots].tolist()
            for values in (self._by_slot("truncated"), self._by_slot("score"), self._returns, self._lengths)
        )
        for slot, truncated, score, total, length in zip(slots.tolist(), *facts, strict=True):
            infos[slot] |= {
                "terminal_observation": observations[slot],
                "TimeLimit.truncated": truncated,
                "episode": {"r": total, "l": length, "t": seconds},
                "score": score,
            }
        if not self.step_infos:
            self._add_drawn([infos[slot] for slot in slots.tolist()], slots)
