import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.browser import HURRY, LAPTOP, PHONE, Player
from support.server import serving

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
STUDY = """
title = {title}
participants = 4
episodes = {episodes}

[[tasks]]
task = "{task}"
options = {options}

[[arms]]
role = "human"
team = {human}
options = {alone}

[[arms]]
role = "ai"
team = {ai}
options = {alone}

[[arms]]
role = "team"
name = {arm}
team = {team}

[recruitment]
codes.completed = "DONE42"
{recruitment}

[session]
consent = "May we **store** your moves?"
practice = 0
arms = "{arms}"
step_ms = 40
{session}
"""
USUAL = {
    "title": '"A small study"',
    "episodes": 1,
    "task": "stopping",
    "options": "{ length = 4 }",
    "human": '["person"]',
    "ai": '["random"]',
    "alone": "{ seats = 1 }",
    "arm": '"together"',
    "team": '["person", "random"]',
    "arms": "within",
    "recruitment": "",
    "session": "",
}


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture(scope="package")
def audited():
    return set()


@pytest.fixture
def serve(browser, tmp_path):
    """Serves a study's text, or the usual study with some changes. Its records are in `tmp_path / "out"`."""
    with ExitStack() as servers:

        def serve(text=None, countdown=0.1, **changes):
            (tmp_path / "study.toml").write_text(text or STUDY.format(**USUAL | changes), encoding="utf-8")
            return servers.enter_context(serving(tmp_path / "study.toml", tmp_path / "out", countdown=countdown))

        yield serve


@pytest.fixture
def complaints():
    """Errors in any page, and requests to any other origin. A test that causes one on purpose takes it out."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, serve, audited, complaints):
    """Opens an address in a new browser profile, or in a new tab `beside` a player."""
    contexts = []

    def visit(url, by="mouse", hurry=True, beside=None, prepare=None):
        if not beside:
            contexts.append(browser.new_context(**PHONE if by == "touch" else LAPTOP))
        page = (beside.page.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(60_000)  # a first game may have to be compiled
        origin = "http://" + urlsplit(url).netloc + "/"
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: origin in request.url or complaints.append(request.url))
        if hurry:
            page.add_init_script(HURRY)
        if prepare:
            prepare(page)
        player = Player(page, by, audited)
        page.goto(url)
        return player

    yield visit
    for context in contexts:
        context.close()
