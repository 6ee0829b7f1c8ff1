"""The window of the `human` render mode."""

import os
from weakref import WeakSet

import numpy as np

from hcai_envs.drawing import pygame
from hcai_envs.errors import InputError

_open_windows: "WeakSet[RenderWindow]" = WeakSet()  # they share one queue of events


class RenderWindow:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        self._title, self._size = title, size
        self._window = self._open()
        self._clock = pygame.time.Clock()
        _open_windows.add(self)

    @property
    def closed(self) -> bool:
        return self not in _open_windows

    def show(self, picture: np.ndarray) -> None:
        """Once the viewer has closed the window, the game goes on unseen."""
        if not self.closed:
            self._draw(picture)
        if pygame.display.get_init():
            self._drain_events()

    def wait(self, frames_per_second: int) -> None:
        self._clock.tick(frames_per_second)

    def close(self) -> None:
        if not self.closed and pygame.display.get_init():
            self._window.destroy()
        _open_windows.discard(self)

    def _open(self) -> pygame.Window:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL turns SIGTERM into an event, and we run on
        try:
            pygame.display.init()
            return pygame.Window(self._title, self._size, resizable=True)
        except pygame.error as error:
            raise InputError(f'Cannot open a window ({error}). Use render_mode="rgb_array".') from None

    def _draw(self, picture: np.ndarray) -> None:
        try:
            screen = self._window.get_surface()
        except pygame.error:  # closing one of Gymnasium's own environments calls pygame.quit()
            self._window = self._open()
            screen = self._window.get_surface()
        frame = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        place = frame.get_rect().fit(screen.get_rect())
        screen.fill(frame.get_at((0, 0)))
        screen.blit(pygame.transform.smoothscale(frame, place.size), place)
        self._window.flip()

    @staticmethod
    def _drain_events() -> None:
        """A full queue would drop every later event, a click on the close button included."""
        for event in pygame.event.get():
            for window in list(_open_windows):
                if event.type == pygame.QUIT or (event.type == pygame.WINDOWCLOSE and event.window is window._window):
                    window.close()
