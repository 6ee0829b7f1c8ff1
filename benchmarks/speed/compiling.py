"""Seconds to compile and to load kernels, beside the released commit: python benchmarks/speed/compiling.py"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import cores, released_python

TEAMS = (("kitchen", "heuristic", "heuristic"), ("cyber", "proxy", "ibl"), ("stopping", "proxy", "optimal"))

# Numba holds this lock while it compiles or loads. The clock is the thread's, so other programs matter little.
PLAY = """
import sys, time
from numba.core import event
from hcai_envs import Team, make_batch

class Clock(event.Listener):
    depth = seconds = 0
    def on_start(self, _):
        self.seconds -= 0 if self.depth else time.thread_time()
        self.depth += 1
    def on_end(self, _):
        self.depth -= 1
        self.seconds += 0 if self.depth else time.thread_time()

with event.install_listener("numba:compiler_lock", Clock()) as clock:
    Team(make_batch(sys.argv[1], 2, seed=0), sys.argv[2:]).play_episode()
print(clock.seconds)
"""


def compile_and_load(python: list[str | Path], team: tuple[str, ...]) -> list[float]:
    """One episode in a new process with an empty cache, and then in another with what the first left."""
    with tempfile.TemporaryDirectory() as cache:
        command, settings = [*python, "-c", PLAY, *team], os.environ | {"NUMBA_CACHE_DIR": cache}
        return [float(subprocess.check_output(command, env=settings, cwd=cache)) for _ in range(2)]


def main() -> None:
    print("| Task and team | Compiling | Released | Times as fast | Loading | Released | Times as fast |")
    with cores(1):
        for team in TEAMS:
            pairs = zip(
                compile_and_load([sys.executable], team), compile_and_load([released_python(), "-I"], team), strict=True
            )
            cells = [f"{ours:.2f} s | {released:.2f} s | {released / ours:.1f}" for ours, released in pairs]
            print(f"| `{team[0]}`: `{team[1]}`, `{team[2]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
