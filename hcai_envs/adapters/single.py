"""One seat of one game, as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from hcai_envs.adapters import common
from hcai_envs.adapters.learner import DEFAULT_PARTNER, Learner
from hcai_envs.batch import as_actions
from hcai_envs.registry import make_batch


class Env(gymnasium.Env):
    metadata = {"render_modes": common.RENDER_MODES}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        partner: Any = DEFAULT_PARTNER,
        seat: int = 0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.batch = make_batch(task, 1, **options)
        self.learner = Learner(self.batch, seat, partner)
        self.viewer = common.Viewer(self.batch, render_mode, seat)
        self.render_mode, self.metadata = render_mode, self.viewer.metadata
        self.observation_space = common.observation_space(self.batch)
        self.action_space = common.action_space(self.batch, seat)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.learner.reset(seed=seed)
        super().reset(seed=None if seed is None else int(seed))
        self.viewer.follow()
        return self.learner.observe()[0], common.one_info(self.learner.infos())

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward = self.learner.step(as_actions(action, ())[None])
        self.viewer.follow()
        ledger, info = self.batch.ledger, common.one_info(self.learner.infos())
        terminated, truncated = bool(ledger.terminated[0]), bool(ledger.truncated[0])
        return self.learner.observe()[0], float(reward[0]), terminated, truncated, info

    def render(self) -> Any:
        return self.viewer.render()

    def close(self) -> None:
        self.viewer.close()
