"""Two games that differ only in what a seat may not see give that seat the same screens, and the same bytes."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_bench.live.controls import TurnControls, find_controls
from hcai_bench.live.game import Person
from hcai_bench.live.screens import Reply
from hcai_bench.web.pictures import Pictures
from hcai_envs import InputError, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.network import HOST_COUNT, MISINFORM_DECOYS, MISINFORM_INERT, OPEN_PORTS, PORTS
from hcai_envs.cyber.team_rules import INTEND
from hcai_envs.trials import AI, ASK, PERSON, encode_answer
from hcai_envs.trials.codes import ANSWERING
from support.banks import bank
from support.live import playing, settled

PICTURES = Pictures()
BANK = bank(6, options=["Ant", "Bee", "Cat", "Dog"])


def shown(batch, seat):
    """All that the seat's controls can say just now."""
    controls = find_controls(batch.name)(batch, seat)
    controls.guided = True
    views, said = [controls.view()], [controls.goal(), controls.keys()]
    if batch.finished[0]:
        said.append(controls.outcome())
    else:
        if isinstance(controls, TurnControls) and batch.ledger.to_act[0, seat]:
            said.append(controls.prompt())
        if outcome := controls.round_outcome():
            views.append(outcome.view)
            said.append(outcome.text)
    return said, views, [json.dumps(PICTURES.encode(view.picture)) for view in views if view.picture]


def moments(task, options, seed):
    """A game at its start, and after each turn of random play."""
    batch, chance = make_batch(task, 1, seed=seed, **options), np.random.default_rng(seed)
    batch.reset()
    yield batch
    while not batch.finished[0]:
        batch.advance(np.array([[any_action(batch, seat, chance) for seat in range(batch.seats)]]))
        yield batch


def any_action(batch, seat, chance):
    if batch.name == "advice":
        return ASK if chance.random() < 0.25 else int(any_answers(chance, ()))
    if batch.name == "stopping" and seat == 0:
        return int(chance.random() < 0.2)
    return chance.integers(batch.action_counts[seat])


def any_answers(chance, shape):
    return encode_answer(chance.integers(2, size=shape), chance.uniform(0.5, 1, shape))


def change_the_cats(batch, seat, chance):
    state, weights = batch.state, chance.uniform(0, 100, batch.state.reading.shape)
    if not batch.finished[0]:
        seen = np.s_[0, seat, : state.position[0] + 1]
        weights[seen] = state.reading[seen]
        state.weight[:] = chance.uniform(0, 100, state.weight.shape)
    state.reading[:] = weights


def change_the_attack(batch, seat, chance):
    boards = batch.boards
    for name in set(boards.dtype.names) - {"active", "attacked", "doubtful", "flagged", "ports"}:
        boards[name] = chance.integers(1 << (HOST_COUNT - 1), size=boards[name].shape)
    boards["meanders"] = chance.integers(2)
    if batch.name == "cyber":  # which port a Misinform opened
        for host, count in enumerate(np.bitwise_count(boards["ports"][0] & ~OPEN_PORTS)):
            free = (MISINFORM_DECOYS | MISINFORM_INERT) & ~OPEN_PORTS[host]
            bits = [1 << port for port in range(len(PORTS)) if free >> port & 1]
            boards["ports"][0, host] = OPEN_PORTS[host] + sum(chance.permutation(bits)[:count])
    if batch.seats == 2 and batch.talk.phase[0] == INTEND:
        batch.talk.intended[0, 1 - seat] = chance.integers(1, 40)


def change_the_trials(batch, seat, chance):
    state, options = batch.state, batch.options
    trial, role = state.trial[0], options.role_of(seat)
    unrevealed = np.s_[0, batch.ledger.round[0] if options.feedback else 0 :]
    state.outcome[unrevealed] = chance.integers(2, size=state.outcome[unrevealed].shape)
    piles = np.s_[0, trial + 1 if options.bank else 0 :]  # a pile holds the unseen cards
    state.item[piles] = chance.integers(6, size=state.item[piles].shape)
    for unseen in (np.s_[0, trial + 1 :], np.s_[0, :, 1 - role]):
        state.strength[unseen] = chance.uniform(0.5, 1, state.strength[unseen].shape)
        state.opinion[unseen] = chance.integers(2, size=state.opinion[unseen].shape)
    if seat == PERSON and options.decider == "person":
        state.advice[:] = any_answers(chance, state.advice.shape)  # before it is realigned
        state.shown[~state.seen] = any_answers(chance, (~state.seen).sum())
    if seat == AI and state.phase[0] == ANSWERING:
        state.first[0, trial] = any_answers(chance, ())


def change_nothing_else(batch, seat, chance):
    """Cooks see the whole kitchen."""


NOISY = {"reading_noise": (8, 12), "length": 4}
GAMES = [
    ("stopping", NOISY, change_the_cats),
    ("stopping", NOISY | {"advice": "estimate"}, change_the_cats),
    ("stopping", {"seats": 1, "length": 4}, change_the_cats),
    ("cyber", {"horizon": 5, "attacker": "either"}, change_the_attack),
    ("cage2", {"horizon": 6, "attacker": "either"}, change_the_attack),
    ("advice", {"horizon": 2, "on_request": True}, change_the_trials),
    ("advice", {"horizon": 2, "feedback": False, "condition": "realigned"}, change_the_trials),
    ("advice", {"horizon": 2, "decider": "ai"}, change_the_trials),
    ("advice", {"horizon": 2, "order": "advice_first"}, change_the_trials),
    ("advice", {"horizon": 2, "items": BANK, "on_request": True, "feedback": False}, change_the_trials),
    ("kitchen", {"horizon": 4}, change_nothing_else),
]


def differences(task, options, change, seed):
    chance = np.random.default_rng(seed)
    for batch in moments(task, options, seed):
        for seat in range(batch.seats):
            other = copy.deepcopy(batch)
            other.streams[:] = chance.integers(2**62, size=other.streams.shape)
            other.ledger.actions[0, 1 - seat :: 2] = chance.integers(2)
            change(other, seat, chance)
            if shown(batch, seat) != shown(other, seat):
                yield seat, int(batch.ledger.round[0])


@pytest.mark.parametrize(("task", "options", "change"), GAMES)
@settings(max_examples=4)
@given(seed=st.integers(0, 10_000))
def test_screens_do_not_depend_on_hidden_state(task, options, change, seed):
    assert not list(differences(task, options, change, seed))


@pytest.mark.parametrize("task", ["cyber", "cage2"])
def test_a_spectator_sees_hidden_state_and_so_is_not_fair(task):
    options = {"horizon": 1, "spectator": True}
    assert list(differences(task, options, change_the_attack, 0))
    with pytest.raises(InputError, match=r"spectator.*false"):
        find_controls(task)(make_batch(task, 1, **options), 0).require_fair()
    find_controls(task)(make_batch(task, 1), 0).require_fair()


@pytest.mark.parametrize(
    ("task", "actions"),
    [
        ("cyber", [0, action_id("cyber", "Restore", "User1")]),
        ("advice", encode_answer([0, 1], [0.6, 0.9]).tolist()),
    ],
)
@pytest.mark.parametrize("early", [0, 1])
def test_a_partners_early_answer_does_not_show(tmp_path, task, actions, early):
    screens, people = [], "pq"
    for action in actions:
        with playing(tmp_path / str(action), task, {}, list(map(Person, people))) as machine:
            number = settled(machine)[early].number
            machine.answer(people[early], Reply(screen=number, value=action, ms=500))
            screens.append(machine.screen(people[1 - early]))
    assert screens[0].kind == "turn"
    assert screens[0] == screens[1]
