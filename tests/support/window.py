"""A real window, played by posting key and mouse events."""

from math import inf

from hcai_bench.window.display import Display
from hcai_envs.drawing import pygame


def post(kind, **attributes):
    pygame.event.post(pygame.Event(kind, **attributes))


def tap(*names):
    for name in names:
        post(pygame.KEYDOWN, key=pygame.key.key_code(name))
        post(pygame.KEYUP, key=pygame.key.key_code(name))


def click(position):
    post(pygame.MOUSEBUTTONDOWN, pos=position, button=pygame.BUTTON_LEFT)


def close_window():
    post(pygame.QUIT)


class WatchedDisplay(Display):
    """Calls `watch(display)` before each frame is shown, and waits for nothing."""

    def __init__(self, watch, size=(320, 180)):
        super().__init__("test", size, pace=0)
        self.watch = watch

    def frame(self, deadline=inf):
        self.watch(self)
        return super().frame(deadline)
