"""Studies of several shapes, through the whole `hcai bench` command: python benchmarks/speed/studies.py [PART ...]

The parts are `few`, `sweep` and `memory`, each beside the released commit, and `million`, which runs only if named.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from timing import cores, released_python

from hcai_envs import Team, make_batch

BATCH, MILLION = 1024, 1_000_000
COOKS = """
participants = {participants}
episodes = 1

[[tasks]]
task = "kitchen"
crossplay = ["heuristic"]
"""
STOPPING = """
participants = {participants}
episodes = {episodes}
arms = [
    {{ role = "human", team = ["proxy"], options = {{ seats = 1 }} }},
    {{ role = "ai", team = ["optimal"], options = {{ seats = 1 }} }},
    {{ role = "team", team = ["pool_advice", "optimal"] }},
]

[[tasks]]
task = "stopping"
{more}
"""
ARMS = 3


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of all its processes together


def command(study: str, workers: int = 1, released: bool = False) -> Run:
    python = [released_python(), "-I"] if released else [sys.executable]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(study)
        began, peak = time.perf_counter(), 0
        arguments = [*python, "-m", "hcai_bench", "bench", "study.toml", "--workers", str(workers)]
        with psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    running = [process, *process.children()] if workers > 1 else [process]
                    peak = max(peak, sum(one.memory_info().rss for one in running))
                time.sleep(0.1 if workers > 1 else 0.01)
        if process.returncode:
            raise SystemExit("The study failed.")
        return Run(time.perf_counter() - began, peak / 1e6)


def stopping(participants: int, episodes: int, more: str = "") -> str:
    return STOPPING.format(participants=participants, episodes=episodes, more=more)


def compare(name: str, participants: int, episodes: int, more: str = "") -> None:
    """The release never adds runs of an AI, so today's study is told not to."""
    study = stopping(participants, episodes, more)
    then, now = (command(study, released=True).seconds, command(f"ai_runs = {participants}" + study).seconds)
    print(f"| {name} | released: {then:.1f} s | today: {now:.1f} s | {then / now:.1f}x |", flush=True)


def few() -> None:
    compare("8 participants with 4,000 episodes", 8, 4000)
    compare("4,000 participants with 8 episodes", 4000, 8)


def sweep() -> None:
    compare("A sweep of 100 games", 16, 4, f"sweep = {{ reading_noise = {list(range(100))} }}")


def memory() -> None:
    """What each further episode adds to the peak."""
    sizes, episodes, each = (10_000, 40_000), 10, []
    for released in (True, False):
        low, high = (command(stopping(size, episodes), released=released).megabytes for size in sizes)
        each.append((high - low) * 1e6 / (ARMS * episodes * (sizes[1] - sizes[0])))
    then, now = each
    print(f"| Bytes for each episode | released: {then:.0f} | today: {now:.0f} | {then / now:.1f}x |", flush=True)


def bare(episodes: int) -> float:
    began = time.perf_counter()
    for first in range(0, episodes, BATCH):
        batch = make_batch("kitchen", min(BATCH, episodes - first), seed=0, first_row=first)
        Team(batch, ["heuristic", "heuristic"]).play_episode()
    return time.perf_counter() - began


def million() -> None:
    """Kitchen episodes: the bare simulation, then the command on one worker and on two."""
    bare(BATCH)
    print(f"| bare simulation | {(alone := bare(MILLION)):.0f} s |", flush=True)
    one, memory = command(COOKS.format(participants=MILLION), 1)
    print(f"| 1 worker | {one:.0f} s | {memory:.0f} MB | {one / alone - 1:+.1%} over the bare simulation |", flush=True)
    two, memory = command(COOKS.format(participants=MILLION), 2)
    print(f"| 2 workers | {two:.0f} s | {memory:.0f} MB | {one / two:.2f}x as fast as 1 |")


def main() -> None:
    wanted = sys.argv[1:] or ["few", "sweep", "memory"]
    with cores(1):
        if parts := [part for part in (few, sweep, memory) if part.__name__ in wanted]:
            for released in (True, False):  # compile
                command(stopping(16, 4, "options = { reading_noise = 1 }"), released=released)
        for part in parts:
            part()
    if "million" in wanted:
        million()


if __name__ == "__main__":
    main()
