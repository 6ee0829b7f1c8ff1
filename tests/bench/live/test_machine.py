"""Replies, and what a screen may hold."""

from itertools import product

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from hcai_bench.live.controls import TurnControls, find_controls
from hcai_bench.live.game import Person
from hcai_bench.live.inputs import Choice, Prompt
from hcai_bench.live.machine import Refused
from hcai_bench.live.screens import Reply, Screen
from hcai_bench.live.views import Drawing
from hcai_envs import InputError, make_batch
from hcai_envs.records import read_record
from hcai_envs.stopping import codes
from support.bot import Bot
from support.live import playing, settled
from support.toy_task import Pile, PileOptions

PAIR = [Person("ann"), Person("bob")]
SCREEN = TypeAdapter(Screen)


def say(machine, person, value, ms=100):
    machine.answer(person, Reply(screen=machine.screen(person).number, value=value, ms=ms))


def test_a_wrong_stale_or_out_of_turn_reply_changes_nothing(tmp_path):
    path = tmp_path / "r"
    with playing(path, "stopping", {"length": 2}, PAIR) as machine:
        for person, value in (("bob", 0), ("ann", codes.PASS), ("bob", 5)):
            say(machine, person, value, ms=1234.4)
        before, stored = settled(machine), path.read_bytes()
        now = before[0].number
        refusals = [("ann", now, value) for value in (codes.PASS, 2, -1, True, "1", None)]  # the last cat is not passed
        refusals += [("ann", now - 1, 1), ("ann", now + 1, 1), ("bob", before[1].number, 1), ("cy", now, 1)]
        for person, number, value in refusals:
            with pytest.raises(Refused):
                machine.answer(person, Reply(screen=number, value=value, ms=5))
        with pytest.raises(Refused):
            machine.step({"ann": Reply(screen=now, value=1, ms=5)})
        assert settled(machine) == before and path.read_bytes() == stored
        say(machine, "ann", codes.SELECT, ms=77)
    [episode] = read_record(path)
    np.testing.assert_equal(episode.ms, [[np.nan, 1234], [1234, np.nan], [np.nan, 1234], [77, np.nan]])
    with pytest.raises(Refused, match="no more screens"):
        machine.screen("ann")


@pytest.mark.parametrize("wrong", [{"ms": -1}, {"ms": float("nan")}, {"ms": 1e300}, {"value": 1.5}, {"screen": "1"}])
def test_a_malformed_reply_is_bad_input(wrong):
    with pytest.raises(InputError):
        Reply.parse({"screen": 1, "value": 0, "ms": 5} | wrong)


def test_a_step_with_one_wrong_action_is_refused_whole(tmp_path):
    with playing(tmp_path / "r", "kitchen", {"horizon": 1}, PAIR) as machine:
        good, bad = (Reply(screen=machine.screen("ann").number, value=value, ms=9) for value in (2, 6))
        with pytest.raises(Refused):
            machine.step({"ann": good, "bob": bad})
        with pytest.raises(Refused):
            machine.answer("ann", good)
        machine.step({"bob": good})
    assert read_record(tmp_path / "r")[0].actions.tolist() == [[4, 2]]


def test_two_people_answer_in_any_order_and_neither_sees_the_others_choice(tmp_path):
    waiting = []
    for action in (1, 20):
        with playing(tmp_path / f"r{action}", "cyber", {"horizon": 2}, PAIR) as machine:
            before = machine.screen("ann")
            say(machine, "bob", action)
            assert machine.screen("ann") == before
            with pytest.raises(Refused, match="not this person's turn"):
                say(machine, "bob", action)
            waiting.append(machine.screen("bob"))
            say(machine, "ann", 0)
        assert read_record(tmp_path / f"r{action}")[0].actions[0].tolist() == [0, action]
    assert waiting[0] == waiting[1]


@pytest.mark.parametrize(
    ("task", "options"), [("kitchen", {"horizon": 5}), ("cyber", {"horizon": 5}), ("stopping", {"advice": "estimate"})]
)
def test_screens_are_frozen_survive_json_and_name_nobody_else(tmp_path, task, options):
    bot = Bot()
    with playing(tmp_path / "r", task, options, [Person("first-id"), Person("second-id")]) as machine:
        bot.drive(machine)
    assert len(bot.seen) > 3
    for _, screen in bot.seen:
        text = screen.model_dump_json()
        assert SCREEN.validate_json(text) == screen and hash(SCREEN.validate_json(text)) == hash(screen)
        assert "-id" not in text
        with pytest.raises(ValidationError):
            screen.heading = "Changed"


def described(batch, seat, row=0):
    controls = find_controls(batch.name)(batch, seat, row=row)
    return controls.goal(), controls.keys(), controls.view(), controls.prompt()


@pytest.mark.parametrize(("seat", "advice"), list(product((0, 1), ("choice", "estimate"))))
def test_cats_that_differ_only_in_hidden_state_give_equal_screens(seat, advice):
    batch = make_batch("stopping", 2, seed=0, reading_noise=5, advice=advice)
    batch.restart()
    for turn in range(6):
        seen = slice(turn // 2 + 1)
        assert turn % 2 or described(batch, seat, 0) != described(batch, seat, 1)
        batch.state.reading[1, seat, seen] = batch.state.reading[0, seat, seen]
        assert described(batch, seat, 0) == described(batch, seat, 1)
        batch.advance(np.zeros((2, 2), int))
    assert (batch.state.weight[0] != batch.state.weight[1]).all()


@pytest.mark.parametrize("task", ["cyber", "cage2"])
def test_networks_that_differ_only_in_hidden_state_give_equal_screens(task):
    batch = make_batch(task, 40, seed=0, attacker="either")
    batch.restart()
    for _ in range(4):
        batch.advance(np.zeros((batch.games, batch.seats), int))
    screens, boards = {}, {}
    for row in range(batch.games):
        observed = batch.observe()[row, 0].tobytes(), batch.ledger.score[row], batch.ledger.reward[row, 0]
        screens.setdefault(observed, set()).add(described(batch, 0, row))
        boards.setdefault(observed, set()).add(batch.boards[row].tobytes())
    assert len(screens) > 1 and max(map(len, boards.values())) > 1
    assert all(len(alike) == 1 for alike in screens.values())


@pytest.mark.parametrize("task", ["cyber", "cage2"])
def test_an_action_and_a_host_reach_every_action_by_its_name(task):
    batch = make_batch(task, 1, seed=0)
    batch.restart()
    form = described(batch, 0)[-1].form
    kinds, hosts = (field.options for field in form.fields)
    reached = set()
    for kind, host in product(range(len(kinds)), range(len(hosts))):
        entry = form.entry_for([kind, host])
        name, _, target = batch.action_names[0][entry.action].partition(" ")
        assert kinds[kind].label.split()[0] in name and target in ("", hosts[host].label)
        reached.add(batch.action_names[0][entry.action])
    assert reached == set(batch.action_names[0]) - {"Approve"}


def test_default_controls_follow_the_names_the_mask_and_the_text():
    batch = Pile.create(PileOptions(), 1, seed=0)
    batch.restart()
    batch.stones[0] = 2
    assert find_controls("pile") is TurnControls
    *_, view, prompt = described(batch, 1)
    assert view.board == "oo" and prompt.actions == {0, 1}
    assert [(choice.label, *choice.keys) for choice in prompt.choices] == [("one", "1"), ("two", "2"), ("three", "3")]


def test_a_task_that_describes_the_impossible_is_told_so():
    with pytest.raises(ValueError, match="must allow an action"):
        Prompt(text="?", choices=[Choice(label="No", action=0, enabled=False)])
    with pytest.raises(ValueError, match="only Python's numbers"):
        Drawing(painter="mine", scene=(np.zeros(2),))
