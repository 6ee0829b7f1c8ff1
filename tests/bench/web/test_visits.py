"""One person's way through a served study, and what is stored of it."""

import asyncio
import json
import shutil
import stat
from pathlib import Path

import pandas as pd
import pytest

from hcai_bench.live.screens import Reply
from hcai_bench.session.session import Session
from hcai_bench.study.planning.from_file import plan_study
from support.remote import CODES, admin, at, records, solo_study, value_for
from support.stored import everything_in
from support.studies import scored

BONUS = "[session.bonus]\nper_point = 0.25\nzero = -1\nceiling = 5\n"
QUIZ = '[[session.quiz]]\nname = "goal"\ntext = "Which?"\nchoices = ["heaviest", "lightest"]\nanswer = "heaviest"\n'


def episodes_of(record):
    return [
        (one.start.model_dump(exclude={"holders"}), one.actions.tolist(), one.score, one.rounds)
        for one in record.episodes
    ]


@pytest.mark.parametrize(
    ("task", "options"),
    [("stopping", "{ length = 4, reading_noise = 5 }"), ("cyber", "{ horizon = 4 }"), ("advice", "{ horizon = 2 }")],
)
def test_browser_and_window_record_the_same_episodes_with_the_same_secret(run, task, options):
    run(solo_study(task, options), lambda _, visit: visit().play())

    def sit(folder):
        with Session(plan_study("study.toml", live=True), ["a"], folder) as session:
            while not session.finished:
                if (screen := session.screen("a")).takes_reply:
                    session.answer("a", Reply(screen=screen.number, value=value_for(screen.model_dump()), ms=1))
                session.update(0.1)
        return records(folder)[0]

    Path("same").mkdir()
    shutil.copy("out/.secret", "same")
    (online,) = records()
    assert len(scored(online)) == 4
    assert episodes_of(sit("same")) == episodes_of(online)
    assert sit("other").episodes[0].start.seed != online.episodes[0].start.seed


def test_remote_records_are_scored_exported_fitted_and_paid_without_recruiters_ids(run, hcai):
    async def scenario(server, visit):
        return await asyncio.gather(*(visit(f"worker{number}").play() for number in range(3)))

    for page in run(solo_study(episodes=6, more=BONUS + CODES), scenario):
        assert (page["code"], page["url"]) == ("DONE1", "https://app.prolific.com/submissions/complete?cc=DONE1")
        assert page["tally"].startswith("Your bonus is $")
    assert "scored 3" in hcai("score", "out", "--out", "report", "--study", "study.toml")
    hcai("export", "out", "--out", "all.csv")
    hcai("fit", "stopping", "out", "--out", "fit")
    assert pd.read_csv("all.csv").participant.nunique() == 3
    paid = dict(line.split(",") for line in hcai("bonus", "out").splitlines())
    assert sorted(paid) == ["worker0", "worker1", "worker2"]
    earned = [min(0.25 * sum(episode.score + 1 for episode in scored(record)), 5) for record in records()]
    assert sorted(map(float, paid.values())) == sorted(earned)
    for path in (Path("out/private"), *Path("out/private/roster").iterdir(), Path("out/.secret")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077
    shutil.rmtree("out/private")
    assert "worker" not in everything_in(".").replace("workers", "")
    Path("study.toml").unlink()
    assert "DONE1" not in everything_in(".")


def test_nothing_that_must_stay_on_the_server_is_sent(run):
    async def scenario(server, visit):
        browser = visit("ann")
        await browser.play()
        return json.dumps(browser.received[:-1]), server.token

    sent, token = run(solo_study(more=CODES), scenario)
    (record,) = records()
    secrets = token, Path("out/.secret").read_text(), str(record.episodes[0].start.seed)
    for word in (*secrets, *record.notes[0]["participants"], "heuristic", "expect", "check", "scene", "DONE1", "LEFT4"):
        assert word not in sent


def test_declining_stores_nothing_and_earns_only_its_own_code(run):
    page = run(solo_study(more=CODES), lambda _, visit: visit("ann").play(choose=lambda _: False))
    assert (page["outcome"], page["code"]) == ("no_consent", "NO2")
    assert "ann" not in everything_in("out") and not records()


def test_a_failed_quiz_ends_the_visit_for_good(run):
    async def scenario(server, visit):
        browser = visit("ann")
        return await browser.play(), await (await browser.connect()).play()

    assert [page["code"] for page in run(solo_study(more=QUIZ + CODES), scenario)] == ["QUIZ5"] * 2


def test_a_full_study_says_so_and_a_link_that_was_only_opened_holds_no_place(run):
    async def scenario(server, visit):
        looker, ann = visit("looker"), visit("ann")
        await looker.play(at("consent"))
        await ann.play(at("turn"))
        return [(await browser.play())["outcome"] for browser in (visit("late"), looker, ann)]

    study = solo_study(more="[recruitment]\nmost_participants = 1")
    assert run(study, scenario) == ["full", "full", "completed"]
    assert len(records()) == 1


def test_an_idle_person_frees_their_place_and_can_still_finish(run):
    async def scenario(server, visit):
        ann = visit("ann")
        await ann.play(at("turn"))
        await ann.until(lambda sent: sent["screen"].get("title") == "Are you still there?")
        assert (await admin(server, "status"))["counts"] == {"dropped out": 1}
        await visit("bob").play(at("turn"))
        return await ann.play()

    page = run(solo_study(more="[recruitment]\nmost_participants = 1"), scenario, idle=0.7)
    assert page["outcome"] == "completed"


def test_too_many_at_once_are_asked_to_come_back(run):
    async def scenario(server, visit):
        ann, bob = visit("ann"), visit("bob")
        await ann.play(at("turn"))
        return [(await browser.play())["outcome"] for browser in (bob, ann)] + [(await visit("bob").play())["outcome"]]

    assert run(solo_study(more="[recruitment]\nmost_at_once = 1"), scenario) == ["busy", "completed", "completed"]


def test_a_recruiters_id_lets_nobody_in_but_the_experimenters_link_does(run):
    async def scenario(server, visit):
        ann = visit("ann")
        screen = await ann.play(at("turn"))
        assert (await visit("ANN").play())["outcome"] == "elsewhere"
        for query in ("?x=1", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID==cmd", "?resume=guess", "?resume="):
            assert (await visit(query=query).play())["outcome"] == "bad_link"
        (person,) = (await admin(server, "status"))["people"]
        link = (await admin(server, "link", id=person["id"]))["link"]
        for _ in range(2):  # one click does not use it up
            elsewhere = await visit(query=link.removeprefix(server.url)).connect()
            assert await elsewhere.next_screen() == screen
        assert await ann.closed() == 4000
        assert (await elsewhere.play())["code"] == "DONE1"
        assert (await visit("bob", cookie=ann.cookie).play(at("consent")))["kind"] == "consent"  # a shared computer

    run(solo_study(more=CODES), scenario)


def test_a_kitchen_refuses_a_slow_connection_or_a_phone_before_consent(run):
    async def scenario(server, visit):
        browsers = visit("slow", lag=0.17), visit("phone", touch_only=True), visit("fine", lag=0.01)
        return await asyncio.gather(*(browser.play(at("consent")) for browser in browsers))

    pages = run(solo_study("kitchen", "{ horizon = 10 }", more=CODES), scenario)
    assert [page.get("code") for page in pages] == ["SLOW6", "SLOW6", None]


def test_a_kitchen_takes_keys_stops_while_hidden_and_records_the_connection(run):
    async def scenario(server, visit):
        ann = visit()
        await ann.play(at("real_time"))
        await ann.until(lambda sent: sent["hold"] is None)
        for key in ("left", "unbound", "up"):
            await ann.send("key", key=key, down=True)
            await ann.send("key", key=key, down=False)
        await ann.send("key", key="right", down=True)
        await ann.until(lambda sent, first=ann.message["number"]: sent["number"] > first + 12)
        await ann.send("attention", state="hidden")
        await ann.until(lambda sent: sent["hold"])
        stopped_at = ann.message["number"]
        await asyncio.sleep(0.15)
        assert ann.message["number"] == stopped_at
        await ann.send("attention", state="active")
        await ann.until(lambda sent: sent["screen"]["kind"] == "outcome")

    run(solo_study("kitchen", "{ horizon = 25 }").replace("step_ms = 1", "step_ms = 30"), scenario)
    (record,) = records()
    episode = record.episodes[0]
    seat = [holder.kind for holder in episode.start.holders].index("live")
    names = [episode.start.batch().action_names[seat][action] for action in episode.actions[:, seat]]
    moves = [name for name in names if name != "stay"]
    assert moves[:2] == ["west", "north"] and set(moves[2:]) == {"east"} and len(moves) > 4
    assert names[-3:] == ["stay"] * 3  # looking away let go of the held key
    (note,) = [note for note in record.notes if note["kind"] == "connection"]
    assert (note["episode"], note["hidden"], note["dropped"]) == (0, 1, 0) and 0 <= note["round_trip_ms"] < 150


def test_a_response_time_is_the_browsers_but_no_longer_than_the_server_waited(run):
    async def scenario(server, visit):
        ann = visit()
        for ms in (40, 10**9):
            screen = await ann.play(at("question"))
            await asyncio.sleep(0.1)
            await ann.answer(value_for(screen), ms)
        await ann.play()

    run(solo_study(), scenario)
    first, second, _ = (note["ms"] for note in records()[0].notes if note["kind"] == "answer")
    assert first == 40 and 100 <= second < 10_000


def test_a_failing_ai_pays_the_person_pauses_enrolment_and_shows_them_no_traceback(run, monkeypatch, caplog):
    async def scenario(server, visit):
        ann = visit("ann")
        monkeypatch.setattr("hcai_agents.stopping.heuristic.SkipThenTake.act", lambda *_: 1 / 0)
        return await ann.play(), json.dumps(ann.received), await visit("bob").play()

    page, sent, next_page = run(solo_study(more=CODES), scenario)
    assert (page["outcome"], page["code"], next_page["outcome"]) == ("interrupted", "DONE1", "closed")
    assert "division" not in sent and "division" in caplog.text


def test_remote_participants_keep_their_values_in_either_seat(run, lookout):
    async def scenario(server, visit):
        return await asyncio.gather(*(visit(f"worker{number}").play() for number in range(4)))

    alone = ('team = ["person", "person"]', 'team = ["person"]\noptions = { seats = 1, horizon = 1 }')
    session = 'options.horizon = 1\n[session]\nconsent = "Placeholder"\narms = "within"\npractice = 0\n'
    run(lookout(alone, more=session).read_text(), scenario)
    starts = [episode.start for record in records() for episode in record.episodes]
    met = {(tuple(one.kind for one in start.holders), start.batch().options.misses) for start in starts}
    assert met == {(("live",), (0,)), (("live", "ai"), (0, 0.8)), (("ai", "live"), (0.8, 0))}
