"""A person at the server, who outlasts any one connection: what they are shown, and what they have done about it."""

import asyncio
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from statistics import median
from time import monotonic

from hcai_bench.live.keyboard import Keyboard
from hcai_bench.live.screens import RealTimeScreen, Reply
from hcai_bench.web.connection import REPLACED, Connection
from hcai_bench.web.messages import Answered, Attending, Attention, Hold, Key, Message, Page

KEPT_ROUND_TRIPS = 200


class Alarm(asyncio.Event):
    """Wakes whatever looks after some visitors, when one of them does something."""

    async def sleep(self, until: float = inf) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None if until == inf else until - monotonic()):
                await self.wait()
        self.clear()


class Visitor:
    def __init__(self, name: str) -> None:
        self.name = name
        self.connection: Connection | None = None
        self.attention: Attention = "active"
        self.alarm = Alarm()
        self.page: Page | None = None
        self.reply: Reply | None = None  # a possible answer to the page, which nobody has taken yet
        self.active_at = monotonic()  # when they last answered or played
        self.needs_countdown = False  # they have been away from a game's clock
        self.mishaps: Counter[str] = Counter()  # times hidden, blurred and dropped
        self.round_trips: deque[float] = deque(maxlen=KEPT_ROUND_TRIPS)
        self._hold: Hold | None = None
        self._instructions: Sequence[Page] = ()
        self._shown_at, self._answered = 0.0, False
        self._keyboard: Keyboard | None = None
        self._held: dict[str, float] = {}

    @property
    def watching(self) -> bool:
        return self.connection is not None and self.attention in ("active", "blurred")

    @property
    def round_trip_ms(self) -> int | None:
        return round(median(self.round_trips)) if self.round_trips else None

    def take_connection_log(self) -> tuple[int | None, Counter[str]]:
        """The median round trip and the mishaps since the last call. The latest round trip counts again next time."""
        log = self.round_trip_ms, self.mishaps
        self.round_trips, self.mishaps = deque(list(self.round_trips)[-1:], KEPT_ROUND_TRIPS), Counter()
        return log

    def attach(self, connection: Connection) -> None:
        """The newest connection wins."""
        if self.connection:
            self.connection.close(REPLACED)
            self.detach(self.connection)
        self.connection, self.attention = connection, "active"
        if self._instructions:
            connection.offer(self._instructions)
        if self.page:
            connection.show(self.page, self._hold)
        self.alarm.set()

    def detach(self, connection: Connection) -> None:
        if connection is self.connection:
            self.connection, self.needs_countdown = None, True
            self.mishaps["dropped"] += 1
            self._held.clear()
            self.alarm.set()

    def show(self, page: Page, hold: Hold | None = None) -> None:
        if page is not self.page:
            self.page, self.reply, self._answered, self._shown_at = page, None, False, monotonic()
        self.hold(hold)

    def hold(self, hold: Hold | None) -> None:
        self._hold = hold
        if self.connection and self.page:
            self.connection.show(self.page, hold)

    def offer(self, instructions: Sequence[Page]) -> None:
        """What they may read again."""
        self._instructions = instructions
        if self.connection:
            self.connection.offer(instructions)

    def forget_screen(self) -> None:
        """So that whoever comes back is not shown something that has ended."""
        self.page, self.reply, self._instructions, self._keyboard = None, None, (), None

    def receive(self, connection: Connection, message: Message) -> None:
        if connection is not self.connection:
            return
        match message:
            case Key():
                self._press(message)
                return
            case Answered():
                self._answer(message)
            case Attending() if message.state != self.attention:
                self.attention = message.state
                self.mishaps[message.state] += 1
                self.needs_countdown |= not self.watching
                self._held.clear()
        self.round_trips += connection.round_trips
        connection.round_trips.clear()
        self.alarm.set()

    async def ask(self, page: Page, hold: Hold | None = None) -> Reply | None:
        """Wait for a reply until the hold runs out or, if there is none, until the person has gone."""
        self.show(page, hold)
        until = hold.until if hold else inf
        while not self.reply and monotonic() < until and (hold or self.connection):
            await self.alarm.sleep(until)
        return self.reply

    def take_keys(self, screen: RealTimeScreen) -> None:
        """From now on. Earlier taps are forgotten."""
        self._keyboard = Keyboard(dict(screen.bindings), screen.repeating)

    def pressed(self, began: float, now: float) -> tuple[int, float] | None:
        """The action of the step that `began` then, and its response time."""
        return self._keyboard.take(self._held, began, now) if self._keyboard else None

    def _press(self, message: Key) -> None:
        if not message.down:
            self._held.pop(message.key, None)
        elif self._keyboard and message.key in self._keyboard.bindings:
            self._held[message.key] = monotonic()
            self._keyboard.press(message.key, monotonic())

    def _answer(self, message: Answered) -> None:
        """The browser times the response, which cannot have taken longer than the screen has been out."""
        screen = self.page and self.page.screen
        if screen and not (self._answered or isinstance(screen, RealTimeScreen)) and screen.accepts(message.value):
            self.active_at, self._answered = monotonic(), True
            ms = min(message.ms, 1000 * (monotonic() - self._shown_at))
            self.reply = Reply(screen=screen.number, value=message.value, ms=ms)
