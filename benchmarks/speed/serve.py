"""How many people one `hcai serve` holds on one core, with scripted browsers on another core, over loopback.

    python benchmarks/speed/serve.py kitchen 100 --minutes 10
    python benchmarks/speed/serve.py kitchen 150 200 250
    python benchmarks/speed/serve.py turns 500 --minutes 10

Cooks press four keys a second beside `human_aware`, for two episodes of three minutes, and then a newcomer takes their
place. In turns, each person plays stopping, cyber defence or the advice task, half of them beside an AI, and answers
after one to three seconds. People arrive over the first half minute, which counts too.
"""

import argparse
import asyncio
import json
import os
import random
import secrets
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path
from time import monotonic

import aiohttp
import numpy as np
import psutil

STEP, TOLERANCE, ARRIVALS = 0.150, 0.030, 30  # seconds
SESSION = """
[session]
consent = "A load test, with no people in it."
practice = 0
tasks = "between"
arms = "within"

[recruitment]
most_participants = 2000
most_at_once = 2000
"""
KITCHEN = """
episodes = 2
[[tasks]]
task = "kitchen"
per_rounds = 400
options = { horizon = 1200 }
arms = [
    { role = "human", records = ["people-2019"] },
    { role = "ai", team = ["selfplay", "selfplay"] },
    { role = "team", team = ["person", "human_aware"] },
]
"""
TURNS = """
[[tasks]]
task = "{0}"
episodes = 1000
arms = [
    {{ role = "human", team = ["person"], options = {{ seats = 1 }} }},
    {{ role = "ai", team = ["heuristic"], options = {{ seats = 1 }} }},
    {{ role = "team", team = ["person", "heuristic"] }},
]
"""


class Browser:
    """`delays` has when each step came and how late, or when each answer got its next turn and after how long."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse, delays: list[tuple[float, float]]) -> None:
        self.socket, self.delays, self._seq = socket, delays, count(1)
        self._steps: list[float] = []  # when each step of this episode arrived
        self._number, self._answered_at = 0, 0.0
        self.outcome = ""

    async def run(self) -> None:
        await self._send("hello")
        try:
            async with asyncio.TaskGroup() as self._tasks:
                async for frame in self.socket:
                    await self._take(json.loads(frame.data), monotonic())
        finally:
            self._end_episode()

    async def _take(self, message: dict, now: float) -> None:
        if message["type"] == "ping":
            await self._send("pong", number=message["number"])
        elif message["type"] == "screen":
            screen, is_new, self._number = message["screen"], message["number"] != self._number, message["number"]
            if screen["kind"] == "exit":
                self.outcome = screen["outcome"]
                await self.socket.close()
            elif screen["kind"] == "real_time" and not message["hold"]:
                self._steps.append(now)
                for down in (True, False) if random.random() < 4 * STEP else ():
                    await self._send("key", key=screen["bindings"][len(self._steps) * 7 % 10][0], down=down)
            elif is_new and screen["kind"] not in ("waiting", "real_time"):
                self._end_episode()
                if self._answered_at:
                    self.delays.append((now, now - self._answered_at))
                self._tasks.create_task(self._answer(message["number"], screen))

    async def _answer(self, number: int, screen: dict) -> None:
        await asyncio.sleep(random.uniform(1, 3))
        value = True if screen["kind"] == "consent" else None
        if prompt := screen.get("prompt"):
            options = prompt["form"]["entries"] if prompt["form"] else prompt["choices"]
            value = random.choice([option["action"] for option in options if option.get("enabled", True)])
        self._answered_at = monotonic() if prompt else 0.0
        await self._send("reply", screen=number, value=value, ms=1000)

    def _end_episode(self) -> None:
        """Steps are due on a fixed grid, which the quickest of the first twenty places.

        After a hitch of over half a step the server moves its grid, so as not to rush. So does this, and the step that
        moved it counts as late. A frame that was skipped counts as a step that came a whole step late.
        """
        if self._steps:
            due = min(arrived - STEP * number for number, arrived in enumerate(self._steps[:20]))
            for arrived in self._steps:
                self.delays.append((arrived, max(arrived - due, 0)))
                due = max(due + STEP, arrived + STEP / 2)
            self._steps = []

    async def _send(self, kind: str, **content: object) -> None:
        await self.socket.send_json({"type": kind, "seq": next(self._seq), **content})


async def load(url: str, people: int, seconds: float, server: psutil.Process) -> None:
    delays: list[tuple[float, float]] = []
    began = monotonic()

    async def visit(number: int) -> None:
        await asyncio.sleep(ARRIVALS * number / people)
        outcome = "completed"
        while outcome == "completed":
            cookie = {"Cookie": f"hcai={secrets.token_urlsafe(32)}"}
            async with http.ws_connect(f"{url}socket", headers=cookie) as socket:
                await (browser := Browser(socket, delays)).run()
            outcome = browser.outcome

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        at_rest = server.memory_info().rss
        visits = [asyncio.create_task(visit(number)) for number in range(people)]
        await asyncio.sleep(ARRIVALS + 10)
        server.cpu_percent()
        when_full = server.memory_info().rss
        await asyncio.sleep(seconds - ARRIVALS - 10)
        busy, at_end, lost = server.cpu_percent(), server.memory_info().rss, sum(visit.done() for visit in visits)
        for task in visits:
            task.cancel()
        await asyncio.gather(*visits, return_exceptions=True)
    when, late = np.transpose(delays)
    median, slowest_percent, slowest = 1000 * np.quantile(late, [0.5, 0.99, 1])
    minute = ((when - began) // 60).astype(int)
    by_minute = np.bincount(minute, late <= TOLERANCE) / np.bincount(minute)
    print(
        f"{people} people, {lost} lost, {len(delays):,} steps or turns: {np.mean(late <= TOLERANCE):.2%} "
        f"within 30 ms; median {median:.1f}, 99% {slowest_percent:.1f}, slowest {slowest:.0f} ms. "
        f"Core {busy:.0f}% busy. Memory {at_rest / 1e6:.0f} MB empty, "
        f"{when_full / 1e6:.0f} once full, {at_end / 1e6:.0f} at the end. By minute:",
        *(f"{share:.1%}" for share in by_minute),
        flush=True,
    )


def measure(study: str, people: int, seconds: float, core: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "load.toml").write_text(study + SESSION)
        command = [sys.executable, "-m", "hcai_bench", "serve", "load.toml", "--out", "out", "--port", "0"]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: os.sched_setaffinity(0, [core])
        ) as server:
            try:
                url = next(line for line in server.stdout if line.startswith("Participants")).split()[1]
                asyncio.run(load(url, people, seconds, psutil.Process(server.pid)))
            finally:
                server.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", choices=["kitchen", "turns"])
    parser.add_argument("people", type=int, nargs="+")
    parser.add_argument("--minutes", type=float, default=2)
    arguments = parser.parse_args()
    *_, own_core, server_core = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [own_core])
    text = KITCHEN if arguments.game == "kitchen" else "".join(map(TURNS.format, ["stopping", "cyber", "advice"]))
    for size in arguments.people:
        measure(text, size, 60 * arguments.minutes, server_core)
