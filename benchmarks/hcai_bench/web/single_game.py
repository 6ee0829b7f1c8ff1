"""One game in a browser, with no study around it."""

import secrets
import webbrowser
from collections.abc import Mapping, Sequence
from math import inf
from threading import Thread

from hcai_bench.live.machine import Script
from hcai_bench.web.address import Address
from hcai_bench.web.app import Server
from hcai_bench.web.connection import Connection
from hcai_bench.web.exits import exit_screen
from hcai_bench.web.messages import Page
from hcai_bench.web.patience import Patience
from hcai_bench.web.pictures import Pictures
from hcai_bench.web.room import Room, start_workers
from hcai_bench.web.visitor import Visitor

_ENDLESS = Patience(reconnect=inf, turn=inf, idle=inf)


class GameHost:
    """Each player has a secret link, so that nobody else who uses this computer can take their seat."""

    def __init__(self, title: str, people: Sequence[str]) -> None:
        self.title, self.pictures, self._workers = title, Pictures(), start_workers()
        self.players = {secrets.token_urlsafe(16): Visitor(name) for name in people}

    def arrive(self, connection: Connection, cookie: str, query: Mapping[str, str]) -> Visitor:
        visitor = self.players.get(query.get("resume", ""))
        if visitor is None:
            visitor = Visitor("")
            text = "Open the whole address that the command printed."
            visitor.show(Page.of(exit_screen("bad_link", text=text), self.pictures))
        visitor.attach(connection)
        return visitor

    async def play(self, script: Script[None], farewell: str) -> None:
        await Room(list(self.players.values()), self.pictures, self._workers, _ENDLESS).run(script)
        last = Page.of(exit_screen("completed", text=farewell), self.pictures)
        for visitor in self.players.values():
            visitor.show(last)

    async def close(self) -> None:
        self._workers.shutdown(wait=False)


async def play_in_browser(people: Sequence[str], script: Script[None], title: str, farewell: str) -> None:
    host = GameHost(title, people)
    async with Server(host, Address()).listening() as port:
        for secret, visitor in host.players.items():
            link = f"{Address().url(port)}?resume={secret}"
            print(f"The link for {visitor.name}: {link}", flush=True)
            Thread(target=webbrowser.open_new, args=(link,), daemon=True).start()  # it may wait for the browser to end
        print("Press Ctrl-C to stop early.", flush=True)
        await host.play(script, farewell)
