"""The share of PPO's training time that is spent in our environment: python benchmarks/speed/training.py"""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from timing import cores

from hcai_agents.training.job import Job
from hcai_agents.training.train import train
from hcai_envs.adapters.sb3 import VecEnv
from hcai_envs.registry import find_task, task_names

STEPS = 400_000


def measure(task: str, steps: int) -> tuple[float, float]:
    """Seconds in all, and seconds in the environment."""
    inside = 0.0

    def timed(method):
        def call(*arguments):
            nonlocal inside
            began = time.perf_counter()
            result = method(*arguments)
            inside += time.perf_counter() - began
            return result

        return call

    methods = {name: timed(getattr(VecEnv, name)) for name in ("reset", "step_async", "step_wait")}
    with tempfile.TemporaryDirectory() as folder, patch.multiple(VecEnv, **methods):
        began = time.perf_counter()
        train(Job(task, "selfplay", find_task(task).options_type(), Path(folder), settings={"steps": steps}))
        return time.perf_counter() - began, inside


def main() -> None:
    with cores(1):
        for task in task_names():
            measure(task, 1)
            total, inside = measure(task, STEPS)
            print(f"| `{task}` | {STEPS / total:,.0f} | {inside / total:.1%} |", flush=True)


if __name__ == "__main__":
    main()
