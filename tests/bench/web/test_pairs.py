"""Two people who meet in the waiting room, and all the ways in which one of them can fail the other."""

import asyncio
import json
import shutil
from collections import Counter

import pytest

from hcai_bench.study.participants.notes import END
from support.remote import admin, at, pair_study, records, seat_pair, value_for
from support.studies import scored

IN_THE_WAITING_ROOM, PARTNER_FOUND = at("waiting", "Waiting room"), at("notice", "Your partner is here")
KITCHEN = {"task": "kitchen", "options": "{ horizon = 15 }"}


def in_play(screen):
    return bool(screen.get("view"))


@pytest.mark.parametrize("game", [{}, KITCHEN, {"task": "cyber", "options": "{ horizon = 3 }"}])
def test_a_pair_shares_one_record_and_neither_learns_the_others_id(run, game):
    async def scenario(server, visit):
        pair = await seat_pair(visit, at("exit"))
        return [browser.screen["code"] for browser in pair], json.dumps([browser.received for browser in pair])

    codes, sent = run(pair_study(**game), scenario)
    (record,) = records()
    names = record.notes[0]["participants"]
    assert codes == ["DONE1"] * 2 and len(scored(record)) == 2
    assert sorted(note["participant"] for note in record.notes if note["kind"] == "answer") == sorted(names)
    assert not any(name in sent for name in (*names, '"ann"', '"bob"'))


def test_people_are_drawn_to_pairs_and_to_the_ai_in_equal_numbers_of_parties(run):
    async def scenario(server, visit):
        visits = []
        for number in range(12):
            browser = visit(f"w{number}")
            await browser.play(lambda screen: screen["kind"] != "consent")
            visits.append(asyncio.create_task(browser.play()))
        await asyncio.gather(*visits)

    run(pair_study(), scenario)
    assert Counter(len(record.notes[0]["participants"]) for record in records()) == {1: 4, 2: 4}


def test_whoever_finds_no_partner_leaves_paid_and_is_never_seated_later(run, hcai):
    async def scenario(server, visit):
        ann = visit("ann")
        await ann.play(IN_THE_WAITING_ROOM)
        assert 0 < ann.message["hold"]["seconds"] <= 0.5
        assert (await admin(server, "status"))["counts"] == {"waiting for a partner": 1}
        page = await ann.play()
        await visit("bob").play()
        return page, await (await ann.connect()).play()

    assert [page["code"] for page in run(pair_study(), scenario, partner=0.5)] == ["ALONE3"] * 2
    assert [len(record.notes[0]["participants"]) for record in records()] == [1]
    shutil.rmtree("out/private")
    assert "who never met a partner 1" in hcai("export", "out", "--out", "all.csv")


def test_time_away_from_the_waiting_room_does_not_count_and_nobody_absent_is_offered(run):
    async def scenario(server, visit):
        ann = visit("ann")
        await ann.play(IN_THE_WAITING_ROOM)
        await ann.close()
        await asyncio.sleep(1.1)
        await (await ann.connect()).play(IN_THE_WAITING_ROOM)
        return ann.message["hold"]["seconds"]

    assert run(pair_study(), scenario, partner=1) > 0.5


def test_someone_who_does_not_confirm_is_passed_over_and_the_other_gets_the_next(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, PARTNER_FOUND)
        await bob.answer(None)
        await ann.until(lambda sent: sent["screen"].get("title") == "Are you still there?")
        pages = await asyncio.gather(bob.play(), visit("cat").play())
        return [page["code"] for page in pages], await admin(server, "status")

    codes, status = run(pair_study(), scenario, confirm=0.6)
    assert codes == ["DONE1"] * 2
    assert {one["recruiter_id"]: bool(one["partner"]) for one in status["people"]} == {"ann": 0, "bob": 1, "cat": 1}


@pytest.mark.parametrize("game", [{}, KITCHEN])
def test_when_a_partner_leaves_the_other_is_paid_and_the_episode_stays_unfinished(run, game):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, in_play)
        await bob.close(abruptly=True)
        return await ann.play(), await (await bob.connect()).play(), await admin(server, "status")

    stayed, left, status = run(pair_study(**game), scenario, reconnect=0.3, countdown=0.2)
    assert (stayed["code"], left["outcome"], left["code"], left["url"]) == ("LEFT4", "timed_out", "", "")
    assert [episode.score for episode in records()[0].episodes] == [None]
    assert status["arms"] == [{"name": "person + person", "assigned": 2, "playing": 0, "completed": 0, "lost": 2}]


def test_a_partner_who_comes_back_in_time_goes_on_with_the_same_game(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("real_time"))
        await bob.close(abruptly=True)
        await ann.until(lambda sent: sent["hold"] and "away" in sent["hold"]["text"])
        return await asyncio.gather(ann.play(), bob.play())

    assert [page["code"] for page in run(pair_study(**KITCHEN), scenario)] == ["DONE1"] * 2
    assert [episode.rounds for episode in records()[0].episodes] == [15, 15]


def test_a_partner_who_stays_connected_but_never_answers_is_warned_and_then_leaves(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("explain"))
        page = await ann.play()
        return page, await bob.until(lambda sent: sent["screen"]["kind"] == "exit"), json.dumps(bob.received)

    stayed, idle, sent = run(pair_study(), scenario, turn=0.6)
    assert (stayed["outcome"], idle["outcome"]) == ("partner_left", "timed_out") and "Answer in time" in sent


def test_pausing_again_and_again_cannot_keep_a_partner_for_ever(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("real_time"))
        for _ in range(100):
            await bob.send("attention", state="paused")
            await asyncio.sleep(0.08)
            if ann.screen["kind"] == "exit":
                return ann.screen, await bob.play()
            await bob.send("attention", state="active")
            await asyncio.sleep(0.01)
        return None

    stayed, paused = run(pair_study(**KITCHEN), scenario, reconnect=0.2, countdown=0.1)
    assert (stayed["outcome"], paused["outcome"]) == ("partner_left", "timed_out")


def test_when_both_drop_at_once_neither_is_blamed(run):
    async def scenario(server, visit):
        pair = await seat_pair(visit, in_play)
        for browser in pair:
            await browser.close(abruptly=True)
        await asyncio.sleep(0.9)
        return await asyncio.gather(*(browser.play() for browser in pair))

    assert [page["code"] for page in run(pair_study(), scenario, reconnect=0.6)] == ["DONE1"] * 2
    assert [episode.score is None for episode in records()[0].episodes] == [True, False, False]


LAST_QUESTION = '[[session.questions]]\nname = "why"\ntext = "Why?"\nkind = "text"'


def test_after_the_last_episode_each_finishes_alone_however_long_the_other_takes(run):
    def at_last_question(screen):
        return screen.get("text") == "Why?"

    async def first_visit(server, visit):
        ann, bob = await seat_pair(visit, at_last_question)
        assert (await ann.play())["code"] == "DONE1"
        await asyncio.sleep(0.8)
        assert at_last_question(bob.screen) and END not in records()[0].notes
        return bob.cookie

    cookie = run(pair_study(session=LAST_QUESTION), first_visit, turn=0.6, reconnect=0.3)
    assert (
        run(pair_study(session=LAST_QUESTION), lambda _, visit: visit("bob", cookie=cookie).play())["code"] == "DONE1"
    )
    assert [note["kind"] for note in records()[0].notes[-3:]] == ["answer", "answer", "end"]


def test_leaving_at_the_very_last_outcome_costs_nobody_anything(run):
    async def scenario(server, visit):
        ann, bob = await seat_pair(visit, at("outcome", "Episode 2 of 2"))
        await bob.close(abruptly=True)
        return await ann.play(), await bob.play()

    assert [page["code"] for page in run(pair_study(), scenario, reconnect=0.2)] == ["DONE1"] * 2
    assert records()[0].notes.count(END) == 1


def test_the_last_place_never_splits_a_pair(run):
    async def scenario(server, visit):
        await seat_pair(visit, at("exit"))
        return await visit("cat").play()

    assert run(pair_study(more="[recruitment]\nmost_participants = 1"), scenario)["outcome"] == "full"
    assert END in records()[0].notes


def test_the_quiz_comes_before_the_waiting_room_and_its_tries_reach_the_record(run):
    quiz = '[[session.quiz]]\nname = "goal"\ntext = "Which?"\nchoices = ["lightest", "heaviest"]\nanswer = "heaviest"'

    async def scenario(server, visit):
        ann = visit("ann")
        await ann.play(lambda screen: screen.get("text") == "Which?")
        await ann.answer("lightest")
        await ann.play(IN_THE_WAITING_ROOM)
        failed = await visit("bob").play(choose=lambda one: "lightest" if one.get("choices") else value_for(one))
        return failed, *await asyncio.gather(ann.play(), visit("cat").play())

    assert [page["code"] for page in run(pair_study(session=quiz), scenario)] == ["QUIZ5", "DONE1", "DONE1"]
    assert [note["right"] for note in records()[0].notes if note["kind"] == "quiz"] == [False, True, True]
