"""What the speed benchmarks share. They pin themselves to cores, so they need Linux."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hcai_envs import Batch

GAMES, STEPS, REPEATS = 1024, 400, 7
HERE = Path(__file__).parent
RELEASED = "c5a1438"  # the commit of release 0.1.0


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Confine this process, and those that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def rate(work: Callable[[], object], amount: float, repeats: int = REPEATS) -> float:
    """Amount a second in the best run, after one run to warm up."""
    seconds = []
    for _ in range(1 + repeats):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return amount / min(seconds[1:])


def random_play(batch: Batch, reset_every: int = STEPS) -> Callable[[], None]:
    """STEPS turns of `batch.step` with random actions, and the resets that they need."""
    actions = np.random.default_rng(0).integers(batch.action_counts, size=(STEPS, batch.games, batch.seats))

    def play() -> None:
        for turn, chosen in enumerate(actions):
            if turn % reset_every == 0:
                batch.reset()
            batch.step(chosen)

    return play


def peer_python(requirement: str) -> Path:
    """The Python of an environment that holds only this peer, made on first use."""
    folder = HERE / f".venv-{requirement.partition('=')[0]}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", requirement], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"


def released_python() -> Path:
    """The Python of an environment that holds the released commit, made on first use. Run it with `-I`.

    It borrows this environment's libraries, so that only our own code differs.
    """
    folder = HERE / ".venv-released"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, "released.tar.gz")
            archive = ["git", "archive", "--prefix=released/", "-o", source, RELEASED]
            subprocess.run(archive, check=True, cwd=HERE.parents[1])
            subprocess.run([folder / "bin/python", "-I", "-m", "pip", "install", "-q", "--no-deps", source], check=True)
        (released_packages() / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        (folder / "ready").touch()
    return folder / "bin/python"


def released_packages() -> Path:
    """Where `released_python` has its packages."""
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(HERE / ".venv-released")}))


def jaxmarl_rate(players: str = "random") -> float:
    command = [peer_python("jaxmarl==0.2.0"), HERE / "jaxmarl_kitchen.py", players, *map(str, (GAMES, STEPS, REPEATS))]
    printed = subprocess.run(
        command,
        check=True,
        stdout=subprocess.PIPE,
        env=os.environ | {"JAX_PLATFORMS": "cpu", "PYTHONWARNINGS": "ignore"},
    )
    return float(printed.stdout.split()[-1])


def show(name: str, per_second: float, baseline: float, note: str = "") -> None:
    print(f"| {name} | {per_second:,.0f} | {per_second / baseline:.3g}x | {note}".rstrip(), flush=True)
