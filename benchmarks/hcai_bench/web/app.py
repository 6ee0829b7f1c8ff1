"""The web application: pages, pictures and participants' sockets, behind checks of host and origin."""

import asyncio
import logging
import re
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Protocol

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from hcai_bench.web.address import Address
from hcai_bench.web.connection import LARGEST_MESSAGE, NO_COOKIE, RESTARTING, Connection
from hcai_bench.web.messages import Hello
from hcai_bench.web.pictures import Pictures
from hcai_bench.web.visitor import Visitor
from hcai_envs import InputError

STATIC = Path(__file__).with_name("static")
MOST_CONNECTIONS = 3000
HELLO_SECONDS = 10
COOKIE, COOKIE_DAYS = "hcai", 60
_COOKIE_VALUE = re.compile(r"[\w-]{43}", re.ASCII)
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_log = logging.getLogger(__name__)


def _without_addresses(record: logging.LogRecord) -> bool:
    """aiohttp would log a malformed request with its text, and any failure with the visitor's IP address."""
    record.msg, record.args = "A request failed.", ()
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | ConnectionError))


_log.addFilter(_without_addresses)


class Host(Protocol):
    """What looks after visitors: a study, or a single game."""

    title: str
    pictures: Pictures

    def arrive(self, connection: Connection, cookie: str, query: Mapping[str, str]) -> Visitor: ...

    async def close(self) -> None: ...


class Server:
    def __init__(self, host: Host, address: Address) -> None:
        self._host, self._address = host, address
        self._connections: set[Connection] = set()
        self._files = {path.name: path.read_bytes() for path in STATIC.iterdir() if path.suffix in _TYPES}
        self.app = web.Application(middlewares=[self._guard], client_max_size=LARGEST_MESSAGE)
        self.app.on_response_prepare.append(_add_headers)
        self.app.add_routes(
            [
                web.get("/", self._front_page),
                web.get("/socket", self._socket),
                web.get("/static/{name}", self._static),
                web.get("/assets/{name}", self._asset),
            ]
        )

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[int]:
        """Gives the port. There is no access log, which would hold addresses and ids."""
        runner = web.AppRunner(self.app, access_log=None, logger=_log, shutdown_timeout=2)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, self._address.host, self._address.port, backlog=1024).start()
            except OSError as error:
                raise InputError(f"Cannot listen: {error.strerror}. Choose another --port, or check --host.") from None
            yield runner.addresses[0][1]
        finally:
            await self._host.close()
            for connection in self._connections:
                connection.close(RESTARTING)
            await runner.cleanup()

    def file(self, name: str) -> web.Response:
        if name not in self._files:
            raise web.HTTPNotFound
        return web.Response(body=self._files[name], content_type=_TYPES[Path(name).suffix], charset="utf-8")

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._address.trusts(request.headers.get("Host", ""), request.headers.get("Origin")):
            raise web.HTTPForbidden(text="This study is not served at this address. The researcher sets --public-url.")
        return await handler(request)

    async def _front_page(self, request: web.Request) -> web.Response:
        """The cookie is only a random name for the browser. Nothing is stored about it before consent."""
        response = self.file("index.html")
        response.set_cookie(
            COOKIE,
            _cookie_of(request) or secrets.token_urlsafe(32),
            max_age=COOKIE_DAYS * 86_400,
            secure=self._address.public_url is not None,
            httponly=True,
            samesite="Lax",  # a stricter cookie would not come along from the recruiter's page
        )
        return response

    async def _static(self, request: web.Request) -> web.Response:
        return self.file(request.match_info["name"])

    async def _asset(self, request: web.Request) -> web.Response:
        if (png := self._host.pictures.asset(request.match_info["name"])) is None:
            raise web.HTTPNotFound
        return web.Response(body=png, content_type="image/png", headers={"Cache-Control": "private, max-age=86400"})

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._connections) >= MOST_CONNECTIONS:
            raise web.HTTPServiceUnavailable(text="The study is busy. Please try again in a few minutes.")
        socket = web.WebSocketResponse(max_msg_size=LARGEST_MESSAGE, compress=False)
        await socket.prepare(request)
        connection = Connection(socket, self._host.title)
        self._connections.add(connection)
        try:
            if cookie := _cookie_of(request):
                await self._converse(connection, cookie, {key.lower(): text for key, text in request.query.items()})
            else:
                connection.close(NO_COOKIE)
        finally:
            self._connections.discard(connection)
        await connection.finish()
        return socket

    async def _converse(self, connection: Connection, cookie: str, query: Mapping[str, str]) -> None:
        async with aclosing(connection.messages()) as messages:
            hello = None
            with suppress(TimeoutError):
                async with asyncio.timeout(HELLO_SECONDS):
                    hello = await anext(messages, None)
            if not isinstance(hello, Hello):
                return
            connection.touch_only = hello.touch_only
            visitor = self._host.arrive(connection, cookie, query)
            try:
                async for message in messages:
                    visitor.receive(connection, message)
            finally:
                visitor.detach(connection)


def _cookie_of(request: web.Request) -> str:
    cookie = request.cookies.get(COOKIE, "")
    return cookie if _COOKIE_VALUE.fullmatch(cookie) else ""


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
