"""What the experimenter's page asks of the server, and withdrawals."""

import asyncio
import io
from pathlib import Path

import aiohttp
import pandas as pd
import pytest

from support.remote import CODES, admin, at, pair_study, records, seat_pair, solo_study
from support.stored import everything_in

BONUS = "[session.bonus]\nper_point = 0\nfloor = 1.5\nceiling = 2\n"


async def name_of(server, recruiter_id):
    return next(one["id"] for one in (await admin(server, "status"))["people"] if one["recruiter_id"] == recruiter_id)


def test_every_request_needs_the_token_in_its_header(run):
    async def scenario(server, visit):
        await visit("worker").play()
        async with aiohttp.ClientSession() as http:
            requests = [(http.get, path) for path in ("status", "export.csv", "bonus.csv")]
            for send, path in requests + [(http.post, path) for path in ("pause", "link", "withdraw")]:
                for headers in ({}, {"Authorization": "Bearer "}, {"Authorization": f"Bearer {server.token[:-1]}é"}):
                    assert (await send(f"{server.url}admin/{path}?token={server.token}", headers=headers)).status == 401
            assert "worker" not in await (await http.get(f"{server.url}admin")).text()
        for path, content in (("pause", {"paused": "yes"}), ("withdraw", {"id": "../x"}), ("link", {"who": 1})):
            assert "error" in await admin(server, path, **content)

    run(solo_study(), scenario)


def test_pausing_stops_newcomers_only_and_lasts_over_a_restart(run):
    async def pause(server, visit):
        ann = visit("ann")
        await ann.play(at("turn"))
        await admin(server, "pause", paused=True)
        return (await visit("bob").play())["outcome"], (await ann.play())["outcome"], server.token

    async def go_on(server, visit):
        refused = await visit("bob").play()
        await admin(server, "pause", paused=False)
        return refused["outcome"], (await visit("bob").play())["outcome"], server.token

    first = run(solo_study(), pause)
    assert first[:2] == ("closed", "completed") and run(solo_study(), go_on) == first


def test_withdrawing_someone_in_mid_game_erases_them_and_the_export_and_pays_their_partner(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("outcome"))
        table = pd.read_csv(io.StringIO(await admin(server, "export.csv")))
        name = await name_of(server, "ann")
        assert table.participant.str.contains(name).any()
        assert "Deleted the record" in " ".join((await admin(server, "withdraw", id=name))["lines"])
        pages = [await browser.until(lambda sent: sent["screen"]["kind"] == "exit") for browser in (ann, bob)]
        return name, pages, await admin(server, "bonus.csv"), await admin(server, "status")

    name, (gone, partner), bonuses, status = run(pair_study(session=BONUS), scenario)
    assert (gone["outcome"], gone["code"], partner["code"], bonuses) == ("withdrawn", "", "LEFT4", "bob,1.50\n")
    assert [person["recruiter_id"] for person in status["people"]] == ["bob"]
    stored = everything_in("out") + " ".join(map(str, Path("out").rglob("*")))
    assert not records() and name not in stored and '"ann"' not in stored


def test_someone_can_be_withdrawn_from_the_waiting_room_even_during_an_offer(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("notice", "Your partner is here"))
        await ann.answer(None)
        await admin(server, "withdraw", id=await name_of(server, "ann"))
        await bob.answer(None)
        pages = await asyncio.gather(ann.play(), bob.play(), visit("cat").play())
        return [page["outcome"] for page in pages]

    assert run(pair_study(), scenario) == ["withdrawn", "completed", "completed"]
    assert '"ann"' not in everything_in("out")


def test_the_command_withdraws_by_a_recruiters_id_while_the_server_runs(run, hcai):
    async def scenario(server, visit):
        ann, bob = visit("Ann"), visit("bob")
        await ann.play()
        await bob.play(at("turn"))
        with pytest.raises(SystemExit, match="experimenter's page"):
            hcai("session", "study.toml", "--out", "out", "--withdraw", "bob")
        assert "Deleted the record" in hcai("session", "study.toml", "--out", "out", "--withdraw", "ann")
        return await bob.play(), await admin(server, "status")

    page, status = run(solo_study(more=CODES), scenario)
    assert (page["code"], status["places_taken"], len(records())) == ("DONE1", 1, 1)
    assert "Ann" not in everything_in("out")


def test_the_bonus_file_of_window_sessions_and_its_refusals(hcai, sit, write):
    with pytest.raises(SystemExit, match="no participants"):
        hcai("bonus", "nowhere")
    sit("ann")
    with pytest.raises(SystemExit, match="no rule for a bonus"):
        hcai("bonus", "out")
    Path("study.toml").write_text(solo_study(more=BONUS))
    sit("ann", out="paid")
    sit("inattentive", out="paid", answer=lambda question: {"likert": 1, "choice": "red", "text": ""}[question.style])
    sit("unfinished", out="paid", watch=lambda screen: screen.kind == "question")
    assert hcai("bonus", "paid") == "ann,1.50\ninattentive,1.50\n"
