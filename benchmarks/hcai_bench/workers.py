"""Who plays the pieces: this process, a pool of this machine's cores, or a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from multiprocessing.connection import Connection

import pandas as pd

from hcai_bench.pieces import Piece
from hcai_envs import InputError

MOST_AT_ONCE = 1024  # pieces handed out, but not yet stored
_KEPT = "Finished work is kept: run the same command again."


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_pieces(pieces: Mapping[int, Piece], workers: int, scheduler: str | None) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each piece's number and scores, as it is finished."""
    workers = min(workers, len(pieces))
    if not pieces or (workers == 1 and not scheduler):
        yield from ((number, piece.play()) for number, piece in pieces.items())
        return
    with _cluster(scheduler) if scheduler else _pool(workers) as executor:
        waiting, running = iter(pieces.items()), dict[Future, int]()
        while True:
            for number, piece in islice(waiting, MOST_AT_ONCE - len(running)):
                running[executor.submit(piece.play)] = number
            if not running:
                return
            for future in sorted(wait(running, return_when=FIRST_COMPLETED).done, key=_failed):
                yield running.pop(future), future.result()


def _failed(future: Future) -> bool:
    return future.cancelled() or future.exception() is not None


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    stop, stop_now = context.Pipe(duplex=False)
    with ProcessPoolExecutor(workers, context, _leave_when_closed, (stop,)) as pool:
        try:
            yield pool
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
def _cluster(address: str) -> Iterator[Executor]:
    if not find_spec("distributed"):
        raise InputError('This needs Dask. In a clone of hcai-envs, run: pip install ".[cluster]"')
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from None
    with client:
        try:
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError):
            raise InputError(f"The cluster lost a piece of the study. {_KEPT}") from None
