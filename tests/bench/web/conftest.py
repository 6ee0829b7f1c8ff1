import asyncio

import pytest

from support.remote import Remote
from support.server import serving


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run(study, scenario)` serves the study from `out`, and runs `scenario(server, visit)`.

    `visit(ID)` gives a new browser with that recruiter's id in its link.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hcai_bench.web.connection.BURST", 10_000)  # scripts answer faster than people

    def run(study, scenario, **patience):
        (tmp_path / "study.toml").write_text(study)
        browsers = []

        async def go(server):
            def visit(recruiter_id="", query=None, **more):
                own = f"?PROLIFIC_PID={recruiter_id}&id={recruiter_id}" if recruiter_id else ""
                browsers.append(Remote(server.url, query or own, **more))
                return browsers[-1]

            try:
                return await scenario(server, visit)
            finally:
                for browser in browsers:
                    await browser.close(abruptly=True)

        with serving("study.toml", "out", **{"countdown": 0.01} | patience) as server:
            return asyncio.run(go(server))

    return run
