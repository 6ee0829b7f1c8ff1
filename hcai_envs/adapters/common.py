"""Spaces, infos and render modes, as every adapter presents them."""

from typing import Any

import numpy as np
from gymnasium import spaces

from hcai_envs.batch import Batch
from hcai_envs.errors import unknown

RENDER_MODES = ["human", "rgb_array", "ansi"]


def observation_space(batch: Batch) -> spaces.Box:
    observation = batch.observations[batch.observation]
    return spaces.Box(observation.low, observation.high, dtype=observation.low.dtype.type)


def action_space(batch: Batch, seat: int) -> spaces.Discrete:
    return spaces.Discrete(len(batch.action_names[seat]))


def infos(batch: Batch, seat: int, shaped: np.ndarray) -> dict[str, np.ndarray]:
    """A seat's info in every game."""
    info = {"score": batch.ledger.score.copy(), "shaped_reward": shaped.copy()}
    if (mask := batch.action_mask(seat)) is not None:
        info["action_mask"] = mask.astype(np.int8)
    return info


def one_info(info: dict[str, np.ndarray], row: int = 0) -> dict[str, Any]:
    return {key: values[row].item() if values.ndim == 1 else values[row] for key, values in info.items()}


class Viewer:
    """Shows a seat's game in one render mode."""

    def __init__(self, batch: Batch, mode: str | None, seat: int = 0) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.batch, self.mode, self.seat = batch, mode, seat
        self.metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": batch.frames_per_second}
        self._window: Any = None

    def render(self, row: int = 0) -> Any:
        if self.mode is None:
            return None
        self.batch.require_reset()
        if self.mode == "ansi":
            return self.batch.text(row, self.seat)
        picture = self.batch.picture(row, self.seat)
        if self.mode == "rgb_array":
            return picture
        if self._window is None:
            from hcai_envs.window import Window

            self._window = Window(self.batch.name, (picture.shape[1], picture.shape[0]))
        self._window.show(picture)
        self._window.wait(self.batch.frames_per_second)
        return None

    def follow(self) -> None:
        """Keep the window up to date, in the mode that has one."""
        if self.mode == "human":
            self.render()

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}
