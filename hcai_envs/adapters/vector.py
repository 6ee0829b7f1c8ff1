"""One seat of a whole batch, as a Gymnasium vector environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from hcai_envs.adapters import common
from hcai_envs.adapters.learner import DEFAULT_PARTNER, Learner
from hcai_envs.errors import unknown
from hcai_envs.registry import make_batch
from hcai_envs.seeding import Seed


class VectorEnv(gymnasium.vector.VectorEnv):
    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        partner: Any = DEFAULT_PARTNER,
        seat: int = 0,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.batch = make_batch(task, num_envs, **options)
        self.learner = Learner(self.batch, seat, partner)
        self.viewer = common.Viewer(self.batch, render_mode, seat)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode]) from None
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = self.viewer.metadata | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = common.observation_space(self.batch)
        self.single_action_space = common.action_space(self.batch, seat)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: Seed = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict[str, Any]]:
        rows = self.batch.rows((options or {}).get("reset_mask"))
        self.learner.reset(rows, seed)
        super().reset(seed=seed if isinstance(seed, int) else None)
        self.viewer.follow()
        return self.learner.observe(), _marked(self.learner.infos(), rows)

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        batch, learner = self.batch, self.learner
        ended_before = batch.finished
        reward = learner.step(actions)
        if self.autoreset_mode is AutoresetMode.NEXT_STEP and ended_before.any():
            learner.reset(ended_before)
        terminated, truncated = batch.ledger.terminated.copy(), batch.ledger.truncated.copy()
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := batch.finished).any():
            final = self._final_infos(ended)
            learner.reset(ended)
        self.viewer.follow()
        return (
            learner.observe(),
            reward,
            terminated,
            truncated,
            _marked(learner.infos(), batch.rows(None)) | final,
        )

    def render(self) -> Any:
        """A frame for each game. The `human` mode shows the first."""
        if self.render_mode in (None, "human"):
            return self.viewer.render()
        return tuple(self.viewer.render(row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self.viewer.close()

    def _final_infos(self, ended: np.ndarray) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        observations[ended] = np.fromiter(self.learner.observe()[ended], object)
        return _marked({"final_obs": observations, "final_info": _marked(self.learner.infos(), ended)}, ended)


def _marked(info: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Gymnasium's form: beside each key, a mask of the games that have it."""
    return info | {f"_{key}": rows.copy() for key in info}
