"""One WebSocket. It sends only the newest screen, so a slow reader holds nobody up and fills no queue."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import suppress
from math import inf
from time import monotonic

from aiohttp import WSMsgType, web
from pydantic import ValidationError
from pydantic_core import to_json

from hcai_bench.web.messages import MESSAGE, Answered, Hold, Message, Page, Pong

LARGEST_MESSAGE = 16 * 1024  # bytes
MESSAGES_A_SECOND, BURST = 60, 120
PING_SECONDS, SILENT_SECONDS = 5, 30
REPLACED, REFUSED, NO_COOKIE, RESTARTING = 4000, 4001, 4002, 1012  # codes with which a socket is closed


class Connection:
    def __init__(self, socket: web.WebSocketResponse, title: str) -> None:
        self.touch_only = False
        self.round_trips: list[float] = []  # in ms, until somebody takes them
        self._socket, self._title = socket, title
        self._page: Page | None = None
        self._hold: Hold | None = None
        self._number = 0  # of the page
        self._unsent: dict[str, bytes | None] = {}  # by type of message. A screen is written as it is sent
        self._news = asyncio.Event()
        self._closing: int | None = None
        self._pings, self._pinged_at = 0, 0.0

    def show(self, page: Page, hold: Hold | None) -> None:
        if page is not self._page or hold != self._hold:
            self._number += page is not self._page
            self._page, self._hold = page, hold
            self._post("screen")

    def offer(self, instructions: Sequence[Page]) -> None:
        pages = b",".join(page.json for page in instructions)
        self._post("instructions", b'{"type":"instructions","pages":[%b]}' % pages)

    def ping(self) -> None:
        self._pings, self._pinged_at = self._pings + 1, monotonic()
        self._post("ping", to_json({"type": "ping", "number": self._pings}))

    def close(self, code: int) -> None:
        """Once all that is waiting has been sent."""
        self._closing = self._closing or code
        self._news.set()

    async def messages(self) -> AsyncGenerator[Message]:
        """Until the socket closes or falls silent. Repeated messages and replies to earlier screens are dropped."""
        self._post("welcome", to_json({"type": "welcome", "title": self._title}))
        sender, latest = asyncio.create_task(self._send()), 0
        try:
            async for message in self._receive():
                if message.seq > latest and not (isinstance(message, Answered) and message.screen != self._number):
                    latest = message.seq
                    self._time(message)
                    yield message
        finally:
            sender.cancel()

    async def _receive(self) -> AsyncIterator[Message]:
        """A sender that is too fast is slowed down."""
        caught_up_at = monotonic()
        with suppress(TimeoutError, ValidationError):
            while (frame := await self._socket.receive(SILENT_SECONDS)).type == WSMsgType.TEXT:
                if self._closing is None:
                    yield MESSAGE.validate_json(frame.data)
                caught_up_at = max(caught_up_at, monotonic()) + 1 / MESSAGES_A_SECOND
                if (too_early := caught_up_at - monotonic() - BURST / MESSAGES_A_SECOND) > 0:
                    await asyncio.sleep(too_early)
        self._closing = self._closing or REFUSED

    async def finish(self) -> None:
        """Close the socket now."""
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                await self._socket.close(code=self._closing or REFUSED)

    def _time(self, message: Message) -> None:
        if isinstance(message, Pong) and message.number == self._pings and self._pinged_at:
            self.round_trips.append(1000 * (monotonic() - self._pinged_at))
            self._pinged_at = 0.0

    def _post(self, kind: str, message: bytes | None = None) -> None:
        self._unsent[kind] = message
        self._news.set()

    async def _send(self) -> None:
        pinger = asyncio.create_task(self._keep_pinging())
        try:
            with suppress(ConnectionError):
                while self._unsent or self._closing is None:
                    if self._unsent:
                        message = self._unsent.pop(next(iter(self._unsent))) or self._screen_message()
                        await self._socket.send_frame(message, WSMsgType.TEXT)
                    else:
                        self._news.clear()
                        await self._news.wait()
                await self.finish()
        finally:
            pinger.cancel()

    async def _keep_pinging(self) -> None:
        while True:
            self.ping()
            await asyncio.sleep(PING_SECONDS)

    def _screen_message(self) -> bytes:
        assert self._page
        hold = None
        if self._hold:
            seconds = None if self._hold.until == inf else round(max(self._hold.until - monotonic(), 0), 1)
            hold = {"text": self._hold.text, "seconds": seconds, "blocking": self._hold.blocking}
        return b'{"type":"screen","number":%d,"hold":%b,"screen":%b}' % (self._number, to_json(hold), self._page.json)
