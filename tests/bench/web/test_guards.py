"""Bad messages, other sites, and settings that would be unsafe."""

import asyncio
import json
import socket
from pathlib import Path

import aiohttp
import pytest

from hcai_bench.study.recruitment import Recruitment
from hcai_bench.web.address import Address
from hcai_envs import InputError
from support.remote import CODES, at, records, solo_study, value_for
from support.server import serving
from support.studies import scored

PUBLIC = "https://lab.example.org/cats/"
MALFORMED = [
    "",
    "not json",
    "[]",
    "[" * 5000,
    '{"type": "reply", "seq": 99}',
    '{"type": "reply", "seq": 99, "screen": 1, "value": [1], "ms": 1}',
    '{"type": "reply", "seq": 99, "screen": 1, "value": 1, "ms": NaN}',
    '{"type": "reply", "seq": 99, "screen": 1, "value": "\\ud800", "ms": 1}',
    '{"type": "unheard of", "seq": 99}',
    json.dumps({"type": "key", "seq": 99, "key": "w" * 20_000, "down": True}),
    b"\x00\xff",
]


def test_a_malformed_or_oversized_message_ends_only_its_connection(run, caplog):
    async def scenario(server, visit):
        ann, bob = visit("ann"), visit("bob")
        screen, _ = await ann.play(at("turn")), await bob.play(at("turn"))
        for message in MALFORMED:
            await (ann.socket.send_str if isinstance(message, str) else ann.socket.send_bytes)(message)
            assert await ann.closed() in (4001, 1009, 1006)
            assert await (await ann.connect()).next_screen() == screen
        return await asyncio.gather(ann.play(), bob.play())

    assert [page["code"] for page in run(solo_study(more=CODES), scenario)] == ["DONE1"] * 2
    assert [len(record.episodes) for record in records()] == [6, 6] and not caplog.text


def test_a_repeated_stale_or_impossible_reply_changes_nothing(run):
    async def scenario(server, visit):
        ann = visit()
        screen, number = await ann.play(at("turn")), ann.message["number"]
        await ann.socket.send_json({"type": "reply", "seq": 1, "screen": number, "value": 1, "ms": 1})
        for wrong_screen in (number - 1, number + 1):
            await ann.send("reply", screen=wrong_screen, value=1, ms=1)
        for value in (2, -1, 10**30, True, None, "1"):
            await ann.send("reply", screen=number, value=value, ms=1)
        await ann.send("key", key="space", down=True)
        await ann.send("hello")
        await asyncio.sleep(0.1)
        assert ann.message["number"] == number and not len(records()[0].episodes[0].actions.nonzero()[0])
        await ann.answer(value_for(screen))
        await ann.play()

    run(solo_study(), scenario)
    assert len(scored(records()[0])) == 4


def test_a_flood_of_messages_slows_only_its_sender(run, monkeypatch):
    monkeypatch.setattr("hcai_bench.web.connection.BURST", 120)

    async def scenario(server, visit):
        ann = visit("ann")
        await ann.play(at("consent"))
        for _ in range(2000):
            await ann.send("attention", state="active")
        await ann.answer(True)
        await visit("bob").play()
        return ann.screen["kind"]

    assert run(solo_study(), scenario) == "consent"


def test_pages_are_kept_from_other_sites_and_the_cookie_from_scripts(run, caplog):
    async def scenario(server, visit):
        async with aiohttp.ClientSession() as http:
            page = await http.get(server.url)
            assert "default-src 'self'" in page.headers["Content-Security-Policy"]
            assert page.headers["Referrer-Policy"] == "no-referrer"
            assert "HttpOnly" in page.headers["Set-Cookie"] and "SameSite=Lax" in page.headers["Set-Cookie"]
            assert (await http.get(server.url, headers={"Host": "other.example.org"})).status == 403
            for path in ("static/..%2fapp.py", "static/nothing.js", "assets/nothing.png", "private/token"):
                assert (await http.get(server.url + path)).status == 404
            assert (await (await http.ws_connect(f"{server.url}socket")).receive()).data == 4002
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await visit(headers={"Origin": "https://other.example.org"}).connect()
        with socket.create_connection(("127.0.0.1", int(server.url.split(":")[2][:-1]))) as raw:
            raw.sendall(b"GET /?id=worker7 \x00 nonsense\r\n\r\n" * 2)
            assert b" 400 " in raw.recv(100)

    run(solo_study(), scenario)
    assert "worker7" not in caplog.text and "127.0.0.1" not in caplog.text


@pytest.mark.parametrize(
    ("public_url", "host", "origin", "trusted"),
    [
        (None, "127.0.0.1:8000", "http://127.0.0.1:8000", True),
        (None, "localhost:9000", None, True),
        (None, "[::1]:8000", "http://[::1]:8000", True),
        (None, "127.0.0.1:8000", "http://127.0.0.1:9000", False),
        (None, "127.0.0.1:8000", "https://lab.example.org", False),
        (None, "127.0.0.1:8000", "null", False),
        (None, "lab.example.org", None, False),
        (None, "", None, False),
        (None, "localhost:port", None, False),
        (PUBLIC, "lab.example.org", "https://lab.example.org", True),
        (PUBLIC, "127.0.0.1:8000", "https://LAB.example.org:443", True),
        (PUBLIC, "lab.example.org", "http://lab.example.org", False),
        (PUBLIC, "lab.example.org", "https://lab.example.org.other.test", False),
        (PUBLIC, "other.test", "https://lab.example.org", False),
    ],
)
def test_which_requests_are_trusted(public_url, host, origin, trusted):
    assert Address(public_url=public_url).trusts(host, origin) is trusted


@pytest.mark.parametrize(
    ("study", "arguments", "message"),
    [
        (solo_study(), ["--public-url", PUBLIC], "consent text is a placeholder"),
        (solo_study(), ["--host", "0.0.0.0"], "--public-url"),
        (solo_study(), ["--public-url", "http://lab.example.org"], "must look like https"),
        (solo_study(), ["--port", "70000"], "--port must be"),
        (solo_study("cyber", "{ spectator = true }"), [], "spectator"),
        (solo_study().partition("[session]")[0], [], r"no \[session\]"),
        (solo_study(more='[recruitment]\nplatform = "prolific"'), [], "needs a completion code"),
        (solo_study(more='[recruitment]\nplatform = "sona"'), [], "urls.completed"),
        (solo_study(more='[recruitment]\nurls.completed = "javascript:alert(1)"'), [], "https://"),
        (solo_study(more='[recruitment]\ncodes.complete = "A"'), [], r"codes.complete: .*completed"),
    ],
)
def test_an_unsafe_or_wrong_study_is_refused_before_anything_listens(hcai, monkeypatch, study, arguments, message):
    monkeypatch.setattr("aiohttp.web.TCPSite.start", None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    Path("study.toml").write_text(study)
    with pytest.raises(SystemExit, match=message):
        hcai("serve", "study.toml", "--out", "out", *arguments)
    assert not Path("out").exists()


def test_a_folder_has_one_server_and_one_study_but_its_recruitment_may_change(run):
    run(solo_study(), lambda _, visit: visit().play())
    with serving("study.toml", "out"), pytest.raises(InputError, match="Another server"), serving("study.toml", "out"):
        pass
    with pytest.raises(InputError, match="another study"):
        run(solo_study(episodes=3), None)
    assert run(solo_study(more=CODES), lambda _, visit: visit("ann").play())["code"] == "DONE1"


def test_each_recruiter_gets_its_own_link_and_exits():
    credit = "https://school.example.org/webstudy_credit.aspx?experiment_id=1&credit_token=T&survey_code="
    sona = Recruitment.parse({"platform": "sona", "urls": {"completed": credit + "XXXX"}})
    assert sona.query == "?id=%SURVEY_CODE%"
    for paid in ("completed", "no_partner", "partner_left", "interrupted"):
        assert sona.exit_for(paid, "1234") == ("", credit + "1234")
    for unpaid in ("no_consent", "failed_quiz", "timed_out", "incompatible_device", "full", "bad_link"):
        assert sona.exit_for(unpaid, "1234") == ("", "")
    link = Recruitment.parse({"id_parameter": "pid", "urls": {"completed": "https://example.org/?who={id}"}})
    assert link.exit_for("completed", "a+b@c").url == "https://example.org/?who=a%2Bb%40c"
    assert (Recruitment().query, Recruitment().exit_for("completed", "")) == ("", ("", ""))
