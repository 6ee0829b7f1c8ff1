"""A scripted participant who speaks to the server as a browser's page does."""

import asyncio
import json
import secrets
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path

import aiohttp

from hcai_envs.records import read_whole_record
from support.studies import STUDY

PATIENCE = 60  # seconds, after which a test has hung


def value_for(screen):
    """It depends on the screen alone, so that a person who meets it again, or in another front end, does the same."""
    match screen["kind"]:
        case "consent":
            return True
        case "question":
            return screen["choices"][-1] if screen["choices"] else {"likert": 2, "text": "Fine"}[screen["style"]]
        case "turn":
            prompt = screen["prompt"]
            actions = [one["action"] for one in prompt["choices"] if one["enabled"]]
            actions += [one["action"] for one in prompt["form"]["entries"]] if prompt["form"] else []
            seen = (
                screen["heading"] + screen["view"]["title"] + (screen["view"]["picture"] or {}).get("description", "")
            )
            return actions[zlib.crc32(seen.encode()) % len(actions)]
    return None


class Remote:
    """`received` has every message but pings. `message` is the latest screen message of this connection."""

    def __init__(self, url, query="", cookie=None, touch_only=False, lag=0, headers=None, ssl=True):
        self.url, self.query, self.cookie = url, query, cookie or secrets.token_urlsafe(32)
        self.touch_only, self.lag, self.headers, self.ssl = touch_only, lag, headers or {}, ssl
        self.received, self.message, self.socket = [], None, None

    @property
    def screen(self):
        return self.message["screen"]

    async def connect(self):
        await self.close()
        self._http = aiohttp.ClientSession(headers={"Cookie": f"hcai={self.cookie}"} | self.headers)
        try:
            self.socket = await self._http.ws_connect(f"{self.url}socket{self.query}", ssl=self.ssl)
        except BaseException:
            await self._http.close()
            raise
        self.message, self._answered, self._seq, self._news = None, None, count(1), asyncio.Event()
        await self.send("hello", touch_only=self.touch_only)
        self._reader = asyncio.create_task(self._read())
        return self

    async def close(self, abruptly=False):
        if self.socket:
            self._reader.cancel()
            if not abruptly:
                await self.socket.close()
            await self._http.close()
            self.socket = None

    async def send(self, kind, **content):
        await self.socket.send_json({"type": kind, "seq": next(self._seq), **content})

    async def until(self, wanted):
        """Wait for a screen message that is wanted. Raises ConnectionError if the socket closes first."""
        async with asyncio.timeout(PATIENCE):
            while not (self.message and wanted(self.message)):
                if self._reader.done():
                    raise ConnectionError(self.socket.close_code)
                self._news.clear()
                await self._news.wait()
        return self.screen

    async def closed(self):
        await asyncio.wait_for(self._reader, PATIENCE)
        return self.socket.close_code

    async def next_screen(self, waiting=False):
        """One that has not been answered. Waiting screens are passed over unless they are asked for."""
        return await self.until(
            lambda sent: sent["number"] != self._answered and (waiting or sent["screen"]["kind"] != "waiting")
        )

    async def answer(self, value, ms=300):
        self._answered = self.message["number"]
        await self.send("reply", screen=self._answered, value=value, ms=ms)

    async def play(self, stop=lambda screen: False, choose=value_for):
        """To the exit, or to the first screen at which to stop. It returns that screen."""
        if not self.socket:
            await self.connect()
        while (screen := await self.next_screen(waiting=True))["kind"] != "exit" and not stop(screen):
            if screen["kind"] in ("waiting", "real_time"):
                self._answered = self.message["number"]
                for down in (True, False) if screen["kind"] == "real_time" else ():
                    await self.send("key", key="space", down=down)
            else:
                await self.answer(choose(screen))
        return screen

    async def _read(self):
        with suppress(ConnectionError):
            async for frame in self.socket:
                if frame.type != aiohttp.WSMsgType.TEXT:
                    break
                message = json.loads(frame.data)
                if message["type"] == "ping":
                    await asyncio.sleep(self.lag)
                    await self.send("pong", number=message["number"])
                    continue
                self.received.append(message)
                if message["type"] == "screen":
                    self.message = message
                    self._news.set()
        self._news.set()


def at(kind, title=None):
    return lambda screen: screen["kind"] == kind and title in (None, screen.get("title"), screen["heading"])


async def admin(server, path, **content):
    """The answer's JSON, or else its text. With content, it is a POST."""
    headers = {"Authorization": f"Bearer {server.token}"}
    async with aiohttp.ClientSession(headers=headers) as http:
        request = (
            http.post(f"{server.url}admin/{path}", json=content) if content else http.get(f"{server.url}admin/{path}")
        )
        async with request as response:
            return await (response.json() if response.content_type == "application/json" else response.text())


CODES = """
[recruitment]
platform = "prolific"

[recruitment.codes]
completed = "DONE1"
no_consent = "NO2"
no_partner = "ALONE3"
partner_left = "LEFT4"
failed_quiz = "QUIZ5"
incompatible_device = "SLOW6"
"""


def solo_study(task="stopping", options="{ length = 4 }", episodes=2, more=""):
    return STUDY.format(task=task, options=options, episodes=episodes, partner="heuristic") + more


def pair_study(task="stopping", options="{ length = 4 }", session="", more=CODES):
    """With its seed, the first two who consent are drawn to play together, and the third to play with the AI."""
    return f"""
seed = 0
episodes = 2

[[tasks]]
task = "{task}"
options = {options}

[[arms]]
role = "human"
team = ["person", "person"]

[[arms]]
role = "ai"
team = ["heuristic", "heuristic"]

[[arms]]
role = "team"
team = ["person", "heuristic"]

[session]
consent = "Placeholder"
instructions = "Work together."
practice = 0
step_ms = 20
{session}

[[session.questions]]
name = "age"
text = "Old?"
after = "consent"
{more}"""


def records(folder="out"):
    return [read_whole_record(path) for path in sorted(Path(folder).glob("*.jsonl"))]


async def seat_pair(visit, stop):
    """Two people who have been matched, at the first screen of each at which to stop."""
    first, second = visit("ann"), visit("bob")
    await first.play(at("waiting", "Waiting room"))
    await asyncio.gather(first.play(stop), second.play(stop))
    return first, second
