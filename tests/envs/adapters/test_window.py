import signal
import subprocess
import sys

import numpy as np
import pytest

from hcai_envs.drawing import pygame
from hcai_envs.window import RenderWindow

PICTURE = np.zeros((8, 8, 3), np.uint8)


@pytest.fixture
def windows():
    pair = [RenderWindow("test", (8, 8)) for _ in range(2)]
    yield pair
    for window in pair:
        window.close()


def test_showing_drains_every_kind_of_event(windows):
    for kind in (pygame.MOUSEMOTION, pygame.KEYDOWN, pygame.USEREVENT):
        pygame.event.post(pygame.event.Event(kind))
    windows[0].show(PICTURE)
    assert not pygame.event.get([pygame.MOUSEMOTION, pygame.KEYDOWN, pygame.USEREVENT])


def test_a_window_closes_whichever_one_reads_the_click(windows):
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=windows[1]._window))
    for window in windows:
        window.show(PICTURE)
    assert [window.closed for window in windows] == [False, True]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_program_with_a_window_outlives_pygame_quit_but_not_sigterm():
    program = """
import signal, hcai_envs, pygame
env = hcai_envs.env("stopping", render_mode="human")
env.reset()
pygame.quit()
env.render()
env.close()
env.render()
pygame.quit()
pygame.init()
env.render()
env.close()
env.render()
signal.raise_signal(signal.SIGTERM)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == -signal.SIGTERM
