"""The experimenter's page, and the requests that it makes with its token."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from functools import wraps
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from aiohttp import web

from hcai_bench.data.export import tidy_parts
from hcai_bench.data.safe_csv import csv_text
from hcai_bench.session.withdrawal import withdraw
from hcai_bench.study.participants.pay import bonus_file
from hcai_bench.study.participants.reader import RecordReader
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
                    await asyncio.to_thread(self._erase, person, lines.append)
                finally:
                    for one in people:
                        self._host.enrolled.refresh(one)
        return web.json_response({"lines": lines})

    def _erase(self, person: Participant, say: Callable[[str], None]) -> None:
        with person.writing:  # or a write that is under way could bring their entry back
            withdraw(self._folder, person.name, say)

    async def _export(self, _: web.Request) -> web.Response:
        return await self._download(export_file, "export.csv")

    async def _bonus(self, _: web.Request) -> web.Response:
        return await self._download(bonus_file, "bonus.csv")

    async def _download(self, write: Callable[[Path], str], name: str) -> web.Response:
        """Reading every record takes a process of its own, so that games go on smoothly. No copy stays here."""
        async with self._one_at_a_time:
            pool = ProcessPoolExecutor(1, get_context("spawn"))
            try:
                text = await asyncio.get_running_loop().run_in_executor(pool, write, self._folder.absolute())
            finally:
                pool.shutdown(wait=False)
        return web.Response(
            text=text, content_type="text/csv", headers={"Content-Disposition": f"attachment; filename={name}"}
        )

    async def _person(self, request: web.Request) -> Participant:
        name = await _field(request, "id", str)
        if name not in self._host.enrolled.by_name:
            raise InputError(f"Nobody here has the id {quote(name)}. Reload the page.")
        return self._host.enrolled.by_name[name]


def export_file(folder: Path) -> str:
    """What `hcai export` writes."""
    parts = tidy_parts(RecordReader(folder).records([str(folder)]).values(), None)
    if not (text := "".join(csv_text(part, header=not number) for number, part in enumerate(parts))):
        raise InputError("Nobody has played yet, so there is nothing to export.")
    return text


async def _field(request: web.Request, name: str, kind: type) -> Any:
    try:
        value = (await request.json())[name]
    except (ValueError, TypeError, LookupError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise InputError(f'Send a JSON object with "{name}".')
    return value
