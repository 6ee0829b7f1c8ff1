"""Who plays the chunks: this process, a pool of this machine's cores, or a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.connection import Connection
from typing import Any, Protocol

from hcai_bench.study.running.warm_up import warm_up
from hcai_envs import InputError

MOST_WORKERS = 1024
MOST_AT_ONCE = 1024  # chunks handed out, but not yet stored
MOST_IN_ADVANCE = 8  # workers that start before it is known how many have work
MOST_ON_WINDOWS = 61  # processes that it can wait for
PATIENCE = 20  # seconds that a cluster may be without a usable worker
_KEPT = "Finished work is kept: run the same command again."

Watch = Callable[[], None]  # raises if no chunk can be played


class Job(Protocol):
    """Games of one task, which can travel to a worker."""

    @property
    def task(self) -> str: ...
    @property
    def partners(self) -> set[str]: ...
    def play(self) -> Any: ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ExitStack):
    """They start when there first is work for them, and leave with the block."""

    def __init__(self, count: int, scheduler: str | None) -> None:
        super().__init__()
        self.count = min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count
        self.scheduler = scheduler
        self._started: tuple[Executor, Watch] | None = None
        self._compiled: set[tuple[str, str]] = set()  # each task and partner that has played

    def get_ready(self, study: str) -> None:
        """While the caller plans this study, let this machine's workers start, and one of them compile."""
        if self.count > 1 and not self.scheduler:
            executor, _ = self.start()
            executor.submit(warm_up, study)
            for _ in range(1, min(self.count, MOST_IN_ADVANCE)):
                executor.submit(_import_chunks)

    def start(self) -> tuple[Executor, Watch]:
        if self._started is None:
            self._started = self.enter_context(_cluster(self.scheduler) if self.scheduler else _pool(self.count))
        return self._started

    def play(self, queue: deque[Job]) -> Iterator[tuple[Job, Any]]:
        """Each job with what came of it, as it is finished. The caller may add to the queue in between."""
        while queue and min(self.count, len(queue)) == 1 and not self.scheduler:
            job = queue.popleft()
            yield job, job.play()
        running: dict[Future, Job] = {}
        while queue or running:
            executor, watch = self.start()
            running |= {executor.submit(job.play): job for job in self._next(queue, running.values())}
            while not (done := wait(running, timeout=2, return_when=FIRST_COMPLETED).done):
                watch()
            for future in sorted((one for one in running if one in done), key=_failed):
                job = running.pop(future)
                self._compiled |= _code_of(job)
                yield job, future.result()

    def _next(self, queue: deque[Job], running: Collection[Job]) -> list[Job]:
        """A job waits while another may be compiling its code, unless that would leave a worker idle."""
        chosen, waiting = list[Job](), deque[Job]()
        compiling = set().union(*map(_code_of, running)) - self._compiled
        while queue and len(running) + len(chosen) < MOST_AT_ONCE:
            job = queue.popleft()
            if self.scheduler or compiling.isdisjoint(_code_of(job)):
                chosen.append(job)
                compiling |= _code_of(job) - self._compiled
            else:
                waiting.append(job)
        while waiting and len(running) + len(chosen) < self.count:
            chosen.append(waiting.popleft())
        queue.extendleft(reversed(waiting))
        return chosen


def _code_of(job: Job) -> set[tuple[str, str]]:
    return {(job.task, partner) for partner in job.partners}


def _import_chunks() -> None:
    import_module("hcai_bench.study.running.chunks")


def _failed(future: Future) -> bool:
    return future.cancelled() or future.exception() is not None


@contextmanager
def _pool(workers: int) -> Iterator[tuple[Executor, Watch]]:
    context = multiprocessing.get_context("spawn")
    stop, stop_now = context.Pipe(duplex=False)
    with ProcessPoolExecutor(workers, context, _leave_when_closed, (stop,)) as pool:
        try:
            yield pool, lambda: None
        except BrokenExecutor:
            raise InputError(f"A worker process died, perhaps for lack of memory. {_KEPT}") from None
        finally:
            stop_now.close()


def _leave_when_closed(stop: Connection) -> None:
    """A worker leaves at once when the study ends, fails or is killed. Ctrl-C is the parent's business."""

    def watch() -> None:
        stop.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Watch]]:
    if not find_spec("distributed"):
        raise InputError('Dask needs the extra `cluster`. In the repository, run pip install ".[cluster]".')
    from distributed import Client, KilledWorker

    def watch() -> None:
        deadline = time.monotonic() + PATIENCE
        while not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.running)):
            if time.monotonic() > deadline:
                raise InputError(
                    f"The Dask scheduler at {address} has had no usable worker for {PATIENCE} seconds. "
                    f"Start one with `dask worker {address}`, or give the paused ones more memory. {_KEPT}"
                )
            time.sleep(0.2)

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from None
    with client:
        try:
            watch()
            installed = client.run(find_spec, "hcai_bench") | {
                address: client.run_on_scheduler(find_spec, "hcai_bench")
            }
            if lacking := [name for name, found in installed.items() if not found]:
                raise InputError(f"hcai-envs is not installed at {lacking[0]}. Install it there, and start that again.")
            yield client.get_executor(pure=False), watch
        except (KilledWorker, CancelledError, ConnectionError):
            raise InputError(f"The cluster lost a chunk of the study. {_KEPT}") from None
