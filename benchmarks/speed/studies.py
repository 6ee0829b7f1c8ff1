"""A study of a million kitchen episodes: python benchmarks/speed/studies.py [EPISODES]

It times the bare simulation, then the whole `hcai bench` command, report included, on one worker and on two.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from hcai_envs import Team, make_batch

BATCH = 1024
STUDY = """
participants = {episodes}
episodes = 1

[[tasks]]
task = "kitchen"
crossplay = ["heuristic"]
"""


def bare(episodes: int) -> float:
    began = time.perf_counter()
    for first in range(0, episodes, BATCH):
        batch = make_batch("kitchen", min(BATCH, episodes - first), seed=0, first_row=first)
        Team(batch, ["heuristic", "heuristic"]).play_episode()
    return time.perf_counter() - began


def command(episodes: int, workers: int) -> tuple[float, float]:
    """Seconds, and the peak resident memory of all its processes together."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(STUDY.format(episodes=episodes))
        began, peak = time.perf_counter(), 0
        arguments = [sys.executable, "-m", "hcai_bench", "bench", "study.toml", "--workers", str(workers)]
        with psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
                time.sleep(0.1)
        if process.returncode:
            raise SystemExit("The study failed.")
        return time.perf_counter() - began, peak / 1e6


def main() -> None:
    episodes = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    bare(BATCH)
    print(f"| bare simulation | {(alone := bare(episodes)):.0f} s |", flush=True)
    one, memory = command(episodes, 1)
    print(f"| 1 worker | {one:.0f} s | {memory:.0f} MB | {one / alone - 1:+.1%} over the bare simulation |", flush=True)
    two, memory = command(episodes, 2)
    print(f"| 2 workers | {two:.0f} s | {memory:.0f} MB | {one / two:.2f}x as fast as 1 |")


if __name__ == "__main__":
    main()
