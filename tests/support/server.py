"""A study's server on a thread of the test's process, or in a process of its own."""

import asyncio
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.web import serving as web
from hcai_bench.web.address import Address


@contextmanager
def serving(study, folder, public_url=None, model=None, **patience):
    """Gives the `url` at which it listens, the experimenter's `token`, and the `host`."""
    plan, started = plan_study(study, live=True), Future()

    async def run():
        try:
            async with web.serving(plan, Path(folder), Address(public_url=public_url), model, **patience) as running:
                stop = Future()
                started.set_result((running, stop))
                await asyncio.wrap_future(stop)
        except Exception as error:
            started.set_exception(error)

    thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
    thread.start()
    running, stop = started.result()
    try:
        yield SimpleNamespace(url=f"http://127.0.0.1:{running.port}/", token=running.token, host=running.host)
    finally:
        stop.set_result(None)
        thread.join(20)


@contextmanager
def server_process(study, folder, port=0):
    """`hcai serve`. Gives its `url`, `port`, `token` and `process`, which is killed at the end."""
    command = [sys.executable, "-m", "hcai_bench", "serve", str(study), "--out", str(folder), "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = next(line for line in process.stdout if line.startswith("Experimenter"))
            url, port, token = re.search(r"(http.*:(\d+)/)admin#(\w+)", printed).groups()
            yield SimpleNamespace(url=url, port=int(port), token=token, process=process)
        finally:
            process.kill()
