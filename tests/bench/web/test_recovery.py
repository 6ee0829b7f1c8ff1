"""Reloads, lost connections, second tabs and a killed server lose and double nothing."""

import asyncio
import os
import signal
from collections import Counter
from itertools import count, cycle
from pathlib import Path

import pytest

from hcai_bench.study.participants.notes import END
from hcai_envs.records import require_true_scores
from support.remote import CODES, Remote, at, pair_study, records, seat_pair, solo_study, value_for
from support.server import server_process
from support.studies import scored

AFTER_EPISODES = '[[session.questions]]\nname = "effort"\ntext = "Hard?"\nafter = "episode"\n'


def require_whole(record, episodes, answers):
    require_true_scores(record.episodes)
    given = Counter(
        (note["participant"], note["question"], note["block"], note.get("episode"))
        for note in record.notes
        if note["kind"] == "answer"
    )
    assert (len(scored(record)), len(given), set(given.values())) == (episodes, answers, {1})
    assert record.notes.count(END) == 1


async def reload(browser, visit):
    await browser.connect()
    return browser


async def drop(browser, visit):
    await browser.close(abruptly=True)
    return await browser.connect()


async def open_second_tab(browser, visit):
    tab = await visit(query=browser.query, cookie=browser.cookie).connect()
    assert await browser.closed() == 4000
    await browser.close()
    return tab


async def with_a_mishap_at_every_screen(browser, visit, mishaps, with_a_partner=False):
    """Each answer is also sent twice, and every other one is followed at once by a lost connection."""
    await browser.connect()
    may_move_on = False  # an answer is on its way
    for number in count():
        before = await browser.next_screen()
        if before["kind"] == "real_time" and number % 5:
            await browser.answer(0)  # not how keys are sent, so it is dropped
            continue
        browser = await next(mishaps)(browser, visit)
        screen = await browser.next_screen()
        assert screen == before or before["kind"] == "real_time" or may_move_on or with_a_partner
        if screen["kind"] == "exit":
            return screen
        for _ in range(2):
            await browser.answer(value_for(screen))
        if may_move_on := number % 2 and screen["kind"] != "real_time":
            await drop(browser, visit)
    return None


@pytest.mark.parametrize(("task", "options"), [("stopping", "{ length = 3 }"), ("kitchen", "{ horizon = 6 }")])
def test_a_mishap_at_every_screen_loses_and_doubles_nothing(run, task, options):
    async def scenario(server, visit):
        ways = [[reload], [drop], [open_second_tab]]
        visits = (with_a_mishap_at_every_screen(visit(f"w{n}"), visit, cycle(way)) for n, way in enumerate(ways))
        return await asyncio.gather(*visits)

    study = solo_study(task, options, more=AFTER_EPISODES + CODES).replace("step_ms = 1", "step_ms = 10")
    assert [page["code"] for page in run(study, scenario)] == ["DONE1"] * 3
    for record in records():
        require_whole(record, episodes=4, answers=7)
        assert len(record.episodes) == 6  # with practice. No game was broken off


def test_a_pair_survives_a_mishap_at_every_screen(run):
    async def scenario(server, visit):
        mishaps = cycle([reload, drop, open_second_tab])
        pair = visit("ann"), visit("bob")
        for browser in pair:
            await browser.play(at("question"))
        return await asyncio.gather(*(with_a_mishap_at_every_screen(one, visit, mishaps, True) for one in pair))

    assert [page["code"] for page in run(pair_study(session=AFTER_EPISODES), scenario)] == ["DONE1"] * 2
    require_whole(records()[0], episodes=2, answers=6)


def test_a_restart_keeps_the_waiting_rooms_answers_and_pays_whoever_is_left_alone(run):
    async def before(server, visit):
        ann, bob = await seat_pair(visit, at("explain"))
        await visit("solo").play()
        await visit("solo2").play()
        cat = visit("cat")
        await cat.play(at("waiting", "Waiting room"))
        return {name: browser.cookie for name, browser in zip(["ann", "bob", "cat"], [ann, bob, cat], strict=True)}

    async def after(server, visit):
        ann, bob, cat = (visit(name, cookie=cookie) for name, cookie in cookies.items())
        pages = [await browser.play() for browser in (ann, bob, cat)]
        assert not any(sent.get("screen", {}).get("kind") in ("question", "consent") for sent in cat.received)
        return [page["outcome"] for page in pages]

    cookies = run(pair_study(), before)
    assert run(pair_study(), after, reconnect=0.3, partner=0.2) == ["partner_left", "timed_out", "no_partner"]


def test_a_crash_between_the_records_end_and_the_exit_page_still_pays(run):
    async def finish(server, visit):
        browser = visit("ann", cookie="a" * 43)
        return await browser.play(), len(browser.received)

    run(solo_study(more=CODES), finish)
    (entry,) = Path("out/private/roster").iterdir()
    entry.write_text(entry.read_text().replace('"completed"', "null"))
    page, messages = run(solo_study(more=CODES), finish)
    assert (page["code"], messages) == ("DONE1", 2)
    require_whole(records()[0], episodes=4, answers=3)


def test_someone_who_dropped_out_long_ago_holds_no_place_after_a_restart(run):
    study = solo_study(more="[recruitment]\nmost_participants = 1")
    run(study, lambda _, visit: visit("ann").play(at("turn")))
    assert run(study, lambda _, visit: visit("bob").play())["outcome"] == "full"
    os.utime(next(Path("out").glob("*.jsonl")), (0, 0))
    assert run(study, lambda _, visit: visit("bob").play())["outcome"] == "completed"


def test_losing_the_consent_page_is_never_taken_for_declining(run):
    async def scenario(server, visit):
        ann = visit("ann")
        for _ in range(40):
            assert (await ann.play(at("consent")))["kind"] == "consent"
            ann, earlier = await visit("ann", cookie=ann.cookie).connect(), ann
            await earlier.close(abruptly=True)
            await drop(ann, visit)

    run(solo_study(more=CODES), scenario)


def test_a_server_that_was_started_as_a_background_job_stops_on_request(tmp_path):
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as a shell leaves it for such a job
    try:
        with server_process("stopping-session", tmp_path / "out") as server:
            server.process.terminate()
            assert server.process.wait(20) == 0
    finally:
        signal.signal(signal.SIGINT, usual)


def test_a_server_that_is_killed_in_mid_study_loses_and_doubles_nothing(tmp_path):
    """Three pairs and three single people play. Whatever a browser saw acknowledged must be in its record."""
    study, out = tmp_path / "study.toml", tmp_path / "out"
    study.write_text(pair_study(session=AFTER_EPISODES).replace("episodes = 2", "episodes = 6"))
    browsers = [Remote("", f"?PROLIFIC_PID=w{number}") for number in range(9)]

    def seen(kind):
        return sum(sent.get("screen", {}).get("kind") == kind for browser in browsers for sent in browser.received)

    async def play(server, kill_after):
        for browser in browsers:
            browser.url = server.url
            await (await browser.connect()).play(lambda screen: screen["kind"] != "consent")
        visits = asyncio.gather(*(browser.play() for browser in browsers), return_exceptions=True)
        while kill_after and seen("outcome") < kill_after:
            await asyncio.sleep(0.002)
        if kill_after:
            server.process.kill()
        ends = await visits
        for browser in browsers:
            await browser.close(abruptly=True)
        return ends

    for kill_after in (10, 30):
        with server_process(study, out) as server:
            assert any(isinstance(end, ConnectionError) for end in asyncio.run(play(server, kill_after)))
        assert sum(len(scored(record)) * len(record.notes[0]["participants"]) for record in records(out)) >= kill_after
    with server_process(study, out) as server:
        assert [page["code"] for page in asyncio.run(play(server, None))] == ["DONE1"] * 9
    assert sorted(len(record.notes[0]["participants"]) for record in records(out)) == [1, 1, 1, 2, 2, 2]
    assert any(episode.score is None for record in records(out) for episode in record.episodes)
    for record in records(out):
        require_whole(record, episodes=6, answers=7 * len(record.notes[0]["participants"]))
