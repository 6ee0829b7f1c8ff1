"""One study gives one result, whoever plays its chunks. Every process here is started and stopped by the test."""

import json
import socket
import subprocess
import sys
import time
from collections import deque
from contextlib import ExitStack
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

from hcai_bench import run_study
from hcai_bench.study.running.workers import Workers
from hcai_envs import InputError, Partner, registry

STUDY = """
participants = 8000
episodes = 12

[[tasks]]
task = "stopping"
options = { reading_noise = 10, length = 4 }

[[arms]]
role = "human"
team = ["proxy"]
options = { seats = 1 }

[[arms]]
role = "ai"
team = ["optimal"]
options = { seats = 1 }

[[arms]]
role = "team"
team = ["ibl", "optimal"]
person = 0
"""
CHUNKS = 26  # eight for each arm, and one for each control


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale")
    (folder / "study.toml").write_text(STUDY)
    return folder


@pytest.fixture
def start(folder):
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", *map(str, arguments)]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        yield start


def bench(out, *options):
    return "hcai_bench", "bench", "study.toml", "--out", out, *options


def outcome(out):
    return json.loads((out / "results.json").read_text()), (out / "scores.csv").read_bytes()


@pytest.fixture(scope="module")
def expected(folder):
    subprocess.run([sys.executable, "-m", *bench("one", "--workers", "1")], cwd=folder, check=True)
    return outcome(folder / "one")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def stored(out):
    return list(out.glob("chunks/*.parquet"))


def test_two_workers(folder, start, expected):
    assert start(*bench("two", "--workers", 2)).wait(120) == 0
    assert outcome(folder / "two") == expected


def test_a_killed_command_leaves_no_worker_and_resumes(folder, start, expected):
    command = start(*bench("killed", "--workers", 2))
    wait_for(lambda: len(stored(folder / "killed")) >= CHUNKS // 2)
    workers = psutil.Process(command.pid).children()
    command.kill()
    command.wait()
    wait_for(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
    kept = len(stored(folder / "killed"))
    assert kept < CHUNKS
    again = subprocess.run([sys.executable, "-m", *bench("killed")], cwd=folder, capture_output=True, text=True)
    assert f"{kept / CHUNKS:.0%} Resuming" in again.stderr
    assert outcome(folder / "killed") == expected


def test_a_dask_cluster_also_when_its_workers_are_killed(folder, start, expected, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
    )
    start("dask", "scheduler", "--port", port, *local)
    workers = [start("dask", "worker", address, "--nthreads", 1, "--no-nanny", *local) for _ in range(2)]
    wait_for(
        lambda: all(
            any(c.raddr and c.raddr.port == port for c in psutil.Process(w.pid).net_connections()) for w in workers
        )
    )
    assert start(*bench("cluster", "--scheduler", address)).wait(120) == 0
    assert outcome(folder / "cluster") == expected

    command = start(*bench("wounded", "--scheduler", address))
    wait_for(lambda: len(stored(folder / "wounded")) >= CHUNKS // 2)
    workers[0].kill()
    assert len(stored(folder / "wounded")) < CHUNKS
    assert command.wait(120) == 0
    assert outcome(folder / "wounded") == expected

    monkeypatch.setattr("hcai_bench.study.running.workers.PATIENCE", 0.5)
    for _ in ("during a study", "before one"):
        with pytest.raises(InputError, match="no usable worker"):
            run_study(folder / "study.toml", lambda _, done, total: done and workers[1].kill(), scheduler=address)


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert Workers(128, None).count == 61


def test_workers_begin_with_different_code_and_none_is_left_idle():
    teams = ["ab", "a", "bc", "d", "d"]
    jobs = [SimpleNamespace(task="task", partners=set(team), number=number) for number, team in enumerate(teams)]
    for count, first, later in ((2, [0, 3], [1, 2, 4]), (3, [0, 3, 1], [2, 4])):
        queue = deque(jobs)
        assert [job.number for job in Workers(count, None)._next(queue, [])] == first
        assert [job.number for job in queue] == later


class Faulty(Partner):
    fault = None

    def act(self, turn):
        return self.fault() if self.fault else np.zeros(self.seat.games, int)


@pytest.mark.parametrize(
    ("fault", "message"),
    [(lambda _: 1 / 0, "raised ZeroDivisionError.* in act"), (lambda self: np.full(self.seat.games, 9), "Action 9")],
)
def test_a_faulty_partner_is_named_and_finished_work_is_kept(hcai, tmp_path, monkeypatch, fault, message):
    entry = EntryPoint("stopping.mine", f"{__name__}:Faulty", "hcai.partners")
    monkeypatch.setitem(registry._entries("hcai.partners"), entry.name, entry)
    (tmp_path / "study.toml").write_text(STUDY.replace('"ibl"', '"mine"').replace("8000", "8"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=f"Partner 'mine'.*{message}"):
        patch.setattr(Faulty, "fault", fault)
        hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    assert len(stored(tmp_path / "out")) == 2
    hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    assert (pd.read_parquet(tmp_path / "out/scores.parquet").role == "team").sum() == 8 * 12
