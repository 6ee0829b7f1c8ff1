"""A room drives one state machine for the people in it, and keeps the clock of a real-time game.

The machine syncs the disk and waits for AIs, so it runs on worker threads, one call at a time. A real-time step does
neither, unless it is the last. It runs on the event loop, since handing it to a thread would cost more than it does.
It waits only for a network that is forbidden to stay put, which answers in microseconds.
"""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from threading import Lock
from time import monotonic

from hcai_bench.live.machine import Script, StateMachine
from hcai_bench.live.screens import NoticeScreen, RealTimeScreen, Reply
from hcai_bench.web.messages import Hold, Page
from hcai_bench.web.patience import Patience, Watch
from hcai_bench.web.pictures import Pictures
from hcai_bench.web.visitor import Alarm, Visitor
from hcai_envs import InputError

AI_POLL = 0.02  # seconds


def start_workers() -> Executor:
    return ThreadPoolExecutor(8)


class Room:
    def __init__(self, visitors: Sequence[Visitor], pictures: Pictures, workers: Executor, patience: Patience) -> None:
        self.visitors, self._pictures, self._workers, self._patience = visitors, pictures, workers, patience
        self._watch, self._alarm = Watch(visitors, patience), Alarm()
        self._machine: StateMachine | None = None
        self._pages: dict[str, Page] = {}
        self._instructions: dict[str, tuple[NoticeScreen, ...]] = {}
        self._offers: dict[str, list[Page]] = {}  # instructions that have yet to be sent
        self._lock, self._closed = Lock(), False

    async def run(self, script: Script[None]) -> None:
        """Until the script ends. Raises `Stopped` if people were waited for in vain."""
        for visitor in self.visitors:
            visitor.alarm = self._alarm
        try:
            await self._work(self._open, script)
            while self._pages:
                await self._go_on()
        finally:
            await asyncio.get_running_loop().run_in_executor(self._workers, self._close)
            for visitor in self.visitors:
                visitor.alarm = Alarm()
                visitor.forget_screen()

    async def _go_on(self) -> None:
        assert self._machine
        asked = [visitor for visitor in self.visitors if self._pages[visitor.name].screen.takes_reply]
        if self._real_time_screen():
            await self._play_in_real_time()
        elif answered := next((visitor for visitor in asked if visitor.reply), None):
            reply, answered.reply = answered.reply, None
            await self._work(self._machine.answer, answered.name, reply)
        elif asked:
            absent = [visitor for visitor in self.visitors if not visitor.connection]
            missed = any(visitor in absent for visitor in asked)  # whoever has nothing to answer holds nobody up
            await self._alarm.sleep(self._watch.check(absent if missed else (), asked))
        elif not await self._work(self._machine.update, AI_POLL):
            if monotonic() > self._watch.moved_at + self._patience.turn:
                raise InputError(f"An AI has been thinking for over {self._patience.turn:g} seconds.")
            await asyncio.sleep(2 * AI_POLL)

    async def _play_in_real_time(self) -> None:
        """Until the episode ends, or somebody looks away."""
        assert self._machine
        if not await self._count_down():
            return
        due = monotonic()
        while screen := self._real_time_screen():
            began, step = monotonic(), screen.step_ms / 1000
            due = max(due + step, began + step / 2)  # after a hitch, steps do not rush to catch up
            await asyncio.sleep(due - began)
            if any(visitor.needs_countdown for visitor in self.visitors):
                return
            replies = {}
            for visitor in self.visitors:
                visitor.active_at = due
                own = self._pages[visitor.name].screen
                assert isinstance(own, RealTimeScreen)
                if own.takes_keys and (pressed := visitor.pressed(began, monotonic())):
                    replies[visitor.name] = Reply(screen=own.number, value=pressed[0], ms=pressed[1])
            if screen.is_last:
                await self._work(self._machine.step, replies)
            else:
                self._call(self._machine.step, (replies,))
                self._watch.moved_at = monotonic()
                self._show_news()

    async def _count_down(self) -> bool:
        """Returns whether everybody watched all of it."""
        while absent := [visitor for visitor in self.visitors if not visitor.watching]:
            await self._alarm.sleep(self._watch.check(absent))
        self._watch.check(absent=())
        hold = Hold("Get ready", monotonic() + self._patience.countdown, blocking=True)
        for visitor in self.visitors:
            visitor.needs_countdown = False
            visitor.hold(hold)
        while monotonic() < hold.until:
            await self._alarm.sleep(hold.until)
            if leavers := [visitor for visitor in self.visitors if visitor.needs_countdown]:
                self._watch.charge(leavers, self._patience.countdown)
                return False
        for visitor in self.visitors:
            screen = self._pages[visitor.name].screen
            assert isinstance(screen, RealTimeScreen)
            visitor.take_keys(screen)
            visitor.hold(None)
        return True

    def _real_time_screen(self) -> RealTimeScreen | None:
        page = self._pages.get(self.visitors[0].name)
        return page.screen if page and isinstance(page.screen, RealTimeScreen) else None

    async def _work(self, call: Callable[..., None], *arguments: object) -> bool:
        """Make a call to the machine, and show what follows. Returns whether any screen changed."""
        before = self._pages
        await asyncio.get_running_loop().run_in_executor(self._workers, self._call, call, arguments)
        if moved := self._pages != before:
            self._watch.moved_at = monotonic()
        self._show_news()
        return moved

    def _show_news(self) -> None:
        for visitor in self.visitors:
            if visitor.name in self._offers:
                visitor.offer(self._offers.pop(visitor.name))
            if (page := self._pages.get(visitor.name)) and page is not visitor.page:
                visitor.show(page)

    def _call(self, call: Callable[..., None], arguments: tuple[object, ...]) -> None:
        with self._lock:
            if not self._closed:
                call(*arguments)
                assert self._machine
                people = () if self._machine.finished else self._machine.people
                self._pages = {name: self._page_of(self._machine, name) for name in people}

    def _page_of(self, machine: StateMachine, name: str) -> Page:
        if (instructions := machine.instructions(name)) is not self._instructions.get(name, ()):
            self._instructions[name] = instructions
            self._offers[name] = [Page.of(screen, self._pictures) for screen in instructions]
        screen, page = machine.screen(name), self._pages.get(name)
        return page if page and page.screen is screen else Page.of(screen, self._pictures)

    def _open(self, script: Script[None]) -> None:
        self._machine = StateMachine([visitor.name for visitor in self.visitors], script)

    def _close(self) -> None:
        with self._lock:
            self._closed = True
            if self._machine:
                self._machine.close()
