"""Starting and stopping the server of a study."""

import gc
import os
import re
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from hcai_bench.live.passages import FeedbackModel
from hcai_bench.session.site import Site
from hcai_bench.study.participants.roster import PRIVATE, Roster, kept_secret
from hcai_bench.study.participants.withdrawals import require_no_unfinished_withdrawal
from hcai_bench.study.planning.plan import Plan
from hcai_bench.web.address import Address
from hcai_bench.web.admin import Admin
from hcai_bench.web.app import MOST_CONNECTIONS, Server
from hcai_bench.web.host import StudyHost
from hcai_bench.web.intake import Intake
from hcai_bench.web.patience import Patience
from hcai_bench.web.pictures import Pictures
from hcai_bench.web.rehearsal import rehearse
from hcai_envs import InputError

FILES_A_CONNECTION = 3  # its socket, its record and that record's lock
_PLACEHOLDER = re.compile(r"placeholder|lorem ipsum|not a valid consent", re.IGNORECASE)


class Running(NamedTuple):
    host: StudyHost
    port: int
    url: str  # of the front page
    token: str  # of the experimenter's page


@asynccontextmanager
async def serving(
    plan: Plan, folder: Path, address: Address, model: FeedbackModel | None = None, **patience: float
) -> AsyncIterator[Running]:
    """`patience` replaces some of the usual waits."""
    site, recruitment = Site(plan, folder, "browser", model), plan.study.recruitment
    recruitment.require_credit()
    if address.public_url and _PLACEHOLDER.search(site.protocol.consent):
        raise InputError("The consent text is a placeholder. Put your approved text in [session] before going public.")
    require_no_unfinished_withdrawal(folder)
    waits, pictures = Patience(**{"partner": 60 * recruitment.wait_minutes} | patience), Pictures()
    intake = Intake(site, waits.idle)
    rehearse(plan, pictures)
    with _only_server_of(folder):
        host = StudyHost(site, intake, pictures, waits)
        server, token = Server(host, address), kept_secret(folder / PRIVATE / "token")
        admin = Admin(host, server, token)
        async with server.listening() as port:
            admin.url = address.url(port)
            yield Running(host, port, admin.url, token)


def tune_process() -> None:
    """For a process that does nothing but serve."""
    gc.collect()
    gc.freeze()  # a collection that went through every library's objects would hold all clocks up
    sys.setswitchinterval(0.001)
    if sys.platform == "linux":
        with suppress(OSError):  # a woken thread then lets the running one finish, whose interpreter lock it needs
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):
            wanted = max(soft, FILES_A_CONNECTION * MOST_CONNECTIONS)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


@contextmanager
def _only_server_of(folder: Path) -> Iterator[None]:
    roster = Roster(folder)
    roster.create()
    lock = roster.lock()
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another server is using {folder}. Stop it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()
