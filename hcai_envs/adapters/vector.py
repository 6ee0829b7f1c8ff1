"""One seat of a whole batch, as a Gymnasium vector environment."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from hcai_envs.adapters import common
from hcai_envs.adapters.learner import Learner
from hcai_envs.adapters.partners import DEFAULT_PARTNER, warn_of_test_people
from hcai_envs.adapters.shares import share_out
from hcai_envs.adapters.variants import Variants
from hcai_envs.adapters.viewer import Viewer, same_size
from hcai_envs.errors import unknown
from hcai_envs.seeding import Seed
from hcai_envs.validation import whole_number

NO_TIME_LIMIT = (None, -1)  # as `gymnasium.make` takes them


class VectorEnv(gymnasium.vector.VectorEnv):
    """Many games through Gymnasium's vector API. `gymnasium.make_vec("hcai/Kitchen-v0", ...)` makes one.

    Args:
        task: The task's name, which the id supplies.
        num_envs: How many games.
        partner: Who plays the other seats: anything that `make_partner` takes, or a list from which one is drawn for
            each episode. Beside several seats, a list has an entry for each, and a nested list is drawn from.
        seat: The seat that you play.
        render_mode: `"rgb_array"`, `"human"`, `"ansi"`, or None for no rendering.
        autoreset_mode: `"NextStep"`, `"SameStep"` or `"Disabled"`.
        max_episode_steps: Truncate an episode after this many of your steps.
        disable_env_checker: Ignored, because a batch has no checker. `make_vec` passes it on.
        **options: The task's options. A list of layouts, or the like, is dealt out to the games in turn.
    """

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        partner: Any = DEFAULT_PARTNER,
        seat: int = 0,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        variants = Variants(task, **options)
        self.learner = share_out(variants, num_envs, partial(Learner, seat=seat, partner=partner))
        self.batch = self.learner.batch
        self.viewer = Viewer(self.batch, render_mode, seat)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode]) from None
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = self.viewer.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = variants.observation_space(self.batch)
        self.single_action_space = common.action_space(self.batch, seat)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.max_episode_steps = (
            None if max_episode_steps in NO_TIME_LIMIT else whole_number("max_episode_steps", max_episode_steps, 1)
        )
        self._steps = np.zeros(num_envs, np.int64)  # the learner's, in each game's episode
        warn_of_test_people(self.learner.teams())

    def reset(self, *, seed: Seed = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        rows = self.learner.rows((options or {}).get("reset_mask"))
        batch, row = self.learner.locate(int(rows.argmax()))
        inherited = batch.seeds.inherited().any()
        self._restart(rows, seed)
        if seed is not None or inherited:  # wrappers draw from this generator
            super().reset(seed=int(batch.seeds.seed[row]))
        self.viewer.follow()
        return self.learner.observe(), _marked(self.learner.infos(), rows)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        learner = self.learner
        ended_before = learner.ledger("terminated") | self._truncated()
        reward = learner.step(actions, ~ended_before if self.max_episode_steps else None)
        self._steps += ~ended_before
        if self.autoreset_mode is AutoresetMode.NEXT_STEP and ended_before.any():
            self._restart(ended_before)
        terminated, truncated = learner.ledger("terminated").copy(), self._truncated()
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            final = self._final_infos(ended)
            self._restart(ended)
        self.viewer.follow()
        return (
            learner.observe(),
            reward,
            terminated,
            truncated,
            _marked(learner.infos(), learner.rows(None)) | final,
        )

    def action_masks(self) -> np.ndarray:
        """(games, actions) bool, for maskable algorithms."""
        return self.learner.allowed_actions(self.learner.seats[0])

    def render(self) -> Any:
        """A frame for each game. The `human` mode shows the first."""
        if self.render_mode in (None, "human"):
            return self.viewer.render()
        games = map(self.learner.locate, range(self.num_envs))
        frames = [Viewer(batch, self.render_mode, self.viewer.seat).render(row) for batch, row in games]
        return tuple(same_size(frames) if self.render_mode == "rgb_array" else frames)

    def close_extras(self, **kwargs: Any) -> None:
        self.viewer.close()

    def _restart(self, rows: np.ndarray, seed: Seed = None) -> None:
        self.learner.reset(rows, seed)
        self._steps[rows] = 0

    def _truncated(self) -> np.ndarray:
        """By the task's horizon or, as in Gymnasium's `TimeLimit`, by the number of steps."""
        by_horizon = self.learner.ledger("truncated")
        return by_horizon | (self._steps >= self.max_episode_steps) if self.max_episode_steps else by_horizon.copy()

    def _final_infos(self, ended: np.ndarray) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        observations[ended] = np.fromiter(self.learner.observe()[ended], object)
        return _marked({"final_obs": observations, "final_info": _marked(self.learner.infos(), ended)}, ended)


def _marked(info: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Gymnasium's form: beside each key, a mask of the games that have it."""
    return info | {f"_{key}": rows.copy() for key in info}
