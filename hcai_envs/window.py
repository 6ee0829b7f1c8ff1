"""The window of the `human` render mode."""

import numpy as np

from hcai_envs.drawing import pygame
from hcai_envs.errors import InputError


class Window:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        try:
            pygame.display.init()
            self._window: pygame.Window | None = pygame.Window(title, size, resizable=True)
        except pygame.error as error:
            raise InputError(f'Cannot open a window ({error}). Use render_mode="rgb_array".') from None
        self._clock = pygame.time.Clock()

    def show(self, picture: np.ndarray) -> None:
        """Once the viewer has closed the window, the game goes on unseen."""
        if self._window is None:
            return
        screen = self._window.get_surface()
        frame = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        place = frame.get_rect().fit(screen.get_rect())
        screen.fill(frame.get_at((0, 0)))
        screen.blit(pygame.transform.smoothscale(frame, place.size), place)
        self._window.flip()
        for event in pygame.event.get(pygame.WINDOWCLOSE):
            if event.window is self._window:
                self.close()

    def wait(self, frames_per_second: int) -> None:
        self._clock.tick(frames_per_second)

    def close(self) -> None:
        if self._window is not None and pygame.display.get_init():
            self._window.destroy()
        self._window = None
