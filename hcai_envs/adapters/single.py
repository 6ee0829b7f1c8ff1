"""One seat of one game, as a Gymnasium environment."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np

from hcai_envs.adapters import common
from hcai_envs.adapters.learner import Learner
from hcai_envs.adapters.partners import DEFAULT_PARTNER, warn_of_test_people
from hcai_envs.adapters.rotation import Rotation
from hcai_envs.adapters.variants import Variants
from hcai_envs.adapters.viewer import RENDER_MODES, Viewer
from hcai_envs.batch import as_actions


class Env(gymnasium.Env):
    """One game through Gymnasium's API. `gymnasium.make("hcai/Kitchen-v0", ...)` makes one.

    Args:
        task: The task's name, which the id supplies.
        partner: Who plays the other seats: anything that `make_partner` takes, or a list from which one is drawn for
            each episode. Beside several seats, a list has an entry for each, and a nested list is drawn from.
        seat: The seat that you play.
        render_mode: `"rgb_array"`, `"human"`, `"ansi"`, or None for no rendering.
        **options: The task's options. Of a list of layouts, or the like, one is drawn for each episode.
    """

    metadata = {"render_modes": list(RENDER_MODES)}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        partner: Any = DEFAULT_PARTNER,
        seat: int = 0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        variants = Variants(task, **options)
        self._rotation = Rotation(variants, partial(Learner, seat=seat, partner=partner))
        self.learner = self._rotation.game
        self.batch = self.learner.batch
        self.viewer = Viewer(self.batch, render_mode, seat)
        self.render_mode, self.metadata = render_mode, self.viewer.metadata
        self.observation_space = variants.observation_space(self.batch)
        self.action_space = common.action_space(self.batch, seat)
        warn_of_test_people(self.learner.teams())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if self.batch.seeds.inherited()[0]:
            self._np_random = self._np_random_seed = None  # wrappers draw from it
        own_seed = self._rotation.draw(seed)
        self.learner = self._rotation.game
        self.batch = self.viewer.batch = self.learner.batch
        self.learner.reset(seed=own_seed)
        super().reset(seed=None if seed is None else int(seed))
        self.viewer.follow()
        return self.learner.observe()[0], self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward = self.learner.step(as_actions(action, ())[None])
        self.viewer.follow()
        ledger, info = self.batch.ledger, self._info()
        terminated, truncated = bool(ledger.terminated[0]), bool(ledger.truncated[0])
        return self.learner.observe()[0], float(reward[0]), terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """(actions,) bool, for maskable algorithms."""
        return common.allowed_actions(self.batch, self.learner.seat)[0]

    def render(self) -> Any:
        return self.viewer.render()

    def close(self) -> None:
        self.viewer.close()

    def _info(self) -> dict[str, Any]:
        return common.one_info(self.learner.infos()) | self._rotation.info()
