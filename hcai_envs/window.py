"""The window of the `human` render mode."""

import os
from weakref import WeakSet

import numpy as np

from hcai_envs.drawing import pygame
from hcai_envs.errors import InputError

_open_windows: "WeakSet[Window]" = WeakSet()  # they share one queue of events


class Window:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL turns SIGTERM into an event, and we run on
        try:
            pygame.display.init()
            self._window: pygame.Window | None = pygame.Window(title, size, resizable=True)
        except pygame.error as error:
            raise InputError(f'Cannot open a window ({error}). Use render_mode="rgb_array".') from None
        self._clock = pygame.time.Clock()
        _open_windows.add(self)

    def show(self, picture: np.ndarray) -> None:
        """Once the viewer has closed the window, the game goes on unseen."""
        if not pygame.display.get_init():  # another library called pygame.quit(), which closed every window
            self.close()
            return
        self._drain_events()
        if self._window is None:
            return
        screen = self._window.get_surface()
        frame = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        place = frame.get_rect().fit(screen.get_rect())
        screen.fill(frame.get_at((0, 0)))
        screen.blit(pygame.transform.smoothscale(frame, place.size), place)
        self._window.flip()

    def wait(self, frames_per_second: int) -> None:
        self._clock.tick(frames_per_second)

    def close(self) -> None:
        if self._window is not None and pygame.display.get_init():
            self._window.destroy()
        self._window = None
        _open_windows.discard(self)

    @staticmethod
    def _drain_events() -> None:
        """A full queue would drop every later event, a click on the close button included."""
        for event in pygame.event.get():
            for window in list(_open_windows):
                if event.type == pygame.QUIT or (event.type == pygame.WINDOWCLOSE and event.window is window._window):
                    window.close()
