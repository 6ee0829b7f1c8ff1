"""The experimenter's page, and the requests that it makes with its token."""

import asyncio
import secrets
import sys
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from aiohttp import web

from hcai_bench.session.withdrawal import withdraw
from hcai_bench.study.participants.pay import bonus_file
from hcai_bench.study.participants.roster import PRIVATE
from hcai_bench.web.app import Server
from hcai_bench.web.host import StudyHost
from hcai_bench.web.participant import Participant, key_of
from hcai_bench.web.progress import progress_of
from hcai_envs import InputError
from hcai_envs.errors import quote

Answering = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Admin:
    def __init__(self, host: StudyHost, server: Server, token: str) -> None:
        self._host, self._server, self._token = host, server, token
        self._folder = host.site.records.folder
        self._one_at_a_time = asyncio.Lock()  # no export may read a record that is being withdrawn
        self.url = ""  # of the study's front page
        server.app.add_routes(
            [
                web.get("/admin", self._page),
                web.get("/admin/status", self._guarded(self._status)),
                web.get("/admin/export.csv", self._guarded(self._export)),
                web.get("/admin/bonus.csv", self._guarded(self._bonus)),
                web.post("/admin/pause", self._guarded(self._pause)),
                web.post("/admin/link", self._guarded(self._link)),
                web.post("/admin/withdraw", self._guarded(self._withdraw)),
            ]
        )

    def _guarded(self, answer: Answering) -> Answering:
        @wraps(answer)
        async def guarded(request: web.Request) -> web.StreamResponse:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not secrets.compare_digest(given, f"Bearer {self._token}".encode()):
                error = "The token is wrong. Open the experimenter's link that `hcai serve` printed."
                return web.json_response({"error": error}, status=401)
            try:
                return await answer(request)
            except (InputError, OSError) as error:
                return web.json_response({"error": str(error)}, status=400)

        return guarded

    async def _page(self, _: web.Request) -> web.Response:
        return self._server.file("admin.html")

    async def _status(self, _: web.Request) -> web.Response:
        self._host.enrolled.drop_withdrawn()
        return web.json_response(progress_of(self._host) | {"link": self.url + self._host.recruitment.query})

    async def _pause(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._host.intake.pause, await _field(request, "paused", bool))
        return web.json_response({"paused": self._host.intake.paused})

    async def _link(self, request: web.Request) -> web.Response:
        """It works until the next one is made."""
        person, secret = await self._person(request), secrets.token_urlsafe(32)
        person.amend(keys=(person.key, key_of(secret)))
        await self._host.enrolled.store([person])
        return web.json_response({"link": f"{self.url}?resume={secret}"})

    async def _withdraw(self, request: web.Request) -> web.Response:
        async with self._one_at_a_time:
            person, lines = await self._person(request), list[str]()
            async with self._host.holding(person.party or [person]) as people:
                try:
                    await asyncio.to_thread(withdraw, self._folder, person.name, lines.append)
                finally:
                    for one in people:
                        self._host.enrolled.refresh(one)
        return web.json_response({"lines": lines})

    async def _export(self, _: web.Request) -> web.Response:
        """Replaying the records takes a process of its own, so that games go on smoothly."""
        async with self._one_at_a_time:
            table = self._folder.absolute() / PRIVATE / "export.csv"
            table.unlink(missing_ok=True)
            command = "-P", "-m", "hcai_bench", "export", str(self._folder.absolute()), "--out", str(table)
            quiet, kept = asyncio.subprocess.DEVNULL, asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=quiet, stderr=kept)
            _, errors = await process.communicate()
            if process.returncode:
                raise InputError(errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: "))
            return _download(await asyncio.to_thread(table.read_bytes), "export.csv")

    async def _bonus(self, _: web.Request) -> web.Response:
        async with self._one_at_a_time:
            return _download((await asyncio.to_thread(bonus_file, self._folder)).encode(), "bonus.csv")

    async def _person(self, request: web.Request) -> Participant:
        name = await _field(request, "id", str)
        if name not in self._host.enrolled.by_name:
            raise InputError(f"Nobody here has the id {quote(name)}. Reload the page.")
        return self._host.enrolled.by_name[name]


async def _field(request: web.Request, name: str, kind: type) -> Any:
    try:
        value = (await request.json())[name]
    except (ValueError, TypeError, LookupError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise InputError(f'Send a JSON object with "{name}".')
    return value


def _download(content: bytes, name: str) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=content, content_type="text/csv", charset="utf-8", headers=headers)
