"""The render modes, as every adapter offers them."""

from typing import Any

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.errors import unknown

RENDER_MODES = ("human", "rgb_array", "ansi")


class Viewer:
    """Shows a seat's game in one render mode."""

    def __init__(self, batch: Batch, mode: str | None, seat: int = 0) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown("render_mode", mode, RENDER_MODES)
        self.batch, self.mode, self.seat = batch, mode, seat
        self.metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": batch.frames_per_second}
        self._window: Any = None

    def render(self, row: int = 0, mode: str | None = None) -> Any:
        mode = mode or self.mode
        if mode is None:
            return None
        if mode not in RENDER_MODES:
            raise unknown("render mode", mode, RENDER_MODES)
        self.batch.require_reset()
        if mode == "ansi":
            return self.batch.text(row, self.seat)
        picture = self.batch.picture(row, self.seat)
        if mode == "rgb_array":
            return picture
        if self._window is None:
            from hcai_envs.window import RenderWindow

            self._window = RenderWindow(self.batch.name, (picture.shape[1], picture.shape[0]))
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


def same_size(pictures: list[np.ndarray]) -> list[np.ndarray]:
    """Pictures of unlike games, each centred on its own background, so that they can be tiled."""
    shape = np.max([picture.shape for picture in pictures], axis=0)
    framed = []
    for picture in pictures:
        if (picture.shape != shape).any():
            top, left, _ = (shape - picture.shape) // 2
            frame = np.full(shape, picture[0, 0])
            frame[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
            picture = frame
        framed.append(picture)
    return framed
