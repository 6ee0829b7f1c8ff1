"""How smoothly the kitchen plays live, with each shipped partner. Run it on a desktop, or under xvfb-run.

Targets: 60 frames a second, 99% of steps within 10 ms of their time, and nothing compiled after the start screen.
"""

import argparse
import random
import tempfile
import time
from math import inf
from pathlib import Path

import numpy as np
from numba.core import event as numba_events

from hcai_bench.kitchen.screens import KitchenControls
from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.machine import Script, StateMachine
from hcai_bench.window.display import Display
from hcai_bench.window.front_end import Window
from hcai_envs import InputError
from hcai_envs.drawing import pygame
from hcai_envs.records import RecordWriter, read_record
from hcai_envs.registry import partner_entries

STEP = KitchenControls.step_ms / 1000
KEYS = (pygame.K_UP, pygame.K_DOWN, pygame.K_LEFT, pygame.K_RIGHT, pygame.K_SPACE)


class TimedDisplay(Display):
    """Notes when each frame is shown, and presses keys as a busy cook would."""

    def __init__(self) -> None:
        super().__init__("hcai: timing")
        self.frames: list[tuple[str, float]] = []
        self.chance = random.Random(0)

    def frame(self, deadline: float = inf) -> list[pygame.Event]:
        self.frames.append((self.showing, time.perf_counter()))
        if self.chance.random() < 0.1:
            key = self.chance.choice(KEYS) if self.showing == "real_time" else pygame.K_RETURN
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                pygame.event.post(pygame.Event(kind, key=key))
        return super().frame(deadline)


class TimedWriter(RecordWriter):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.steps: list[float] = []

    def turn(self, *columns: np.ndarray) -> None:
        self.steps.append(time.perf_counter())
        super().turn(*columns)


def measure(partner: str, steps: int, folder: Path) -> str:
    with TimedDisplay() as display, TimedWriter(folder / f"{Path(partner).name}.jsonl") as writer:
        game, compiler = LiveGame("kitchen", {"horizon": steps}, [Person("timing"), partner], seed=0), []

        def script() -> Script[None]:
            yield from game.warm_up()
            yield from game.explain()
            display.frames = display.frames[-1:]
            # Numba takes this lock both to compile a kernel and to load one from its cache.
            with numba_events.install_recorder("numba:compiler_lock") as recorder:
                yield from game.play_episode(writer)
            compiler.extend(recorder.buffer)

        with StateMachine(game.people, script()) as machine:
            Window(display, machine).run()
    shown = np.array([when for _, when in display.frames])
    in_play = np.array([when for screen, when in display.frames if screen == "real_time"])
    errors = np.array(writer.steps) - (in_play[0] + STEP * np.arange(1, steps + 1))
    late = read_record(writer.path)[0].late.sum()
    return (
        f"{(len(in_play) - 1) / np.ptp(in_play):10.1f}{np.mean(abs(errors) <= 0.010):14.1%}"
        f"{1000 * np.diff(shown).max():15.0f} ms{'yes' if compiler else 'no':>10}{late:12}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("partners", nargs="*", default=list(partner_entries("kitchen")))
    parser.add_argument("--steps", type=int, default=30, help="of 150 ms, with each partner")
    arguments = parser.parse_args()
    print(f"{'partner':14}{'frames/s':>10}{'within 10 ms':>14}{'longest pause':>18}{'compiled':>10}{'late steps':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for partner in arguments.partners:
            try:
                print(f"{partner:14}{measure(partner, arguments.steps, Path(folder))}", flush=True)
            except InputError as error:
                print(f"{partner:14}not measured: {error}")


if __name__ == "__main__":
    main()
