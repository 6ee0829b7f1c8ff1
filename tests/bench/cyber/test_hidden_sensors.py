"""What a seat's sensor does not show it reaches that seat by no other way."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_bench.live.controls import find_controls
from hcai_bench.web.pictures import Pictures
from hcai_envs import make_batch
from hcai_envs.adapters.common import infos
from hcai_envs.cyber import action_id
from hcai_envs.cyber.network import HOST_COUNT
from hcai_envs.cyber.team_rules import INTEND
from support.games import random_actions

PICTURES = Pictures()
DIALS = {
    "misses": {"misses": [0.3, 0.7]},
    "false_alarms": {"false_alarms": [0.6, 0.3]},
    "subnets": {"subnets": [["Enterprise"], ["User", "Operational"]]},
    "flags": {"flags": True, "misses": [0, 0.5]},
}


def started(seed=0, **options):
    batch = make_batch("cyber", 1, seed=seed, **options)
    batch.reset()
    return batch


def shown(batch, seat):
    """All that the seat is given, by channel."""
    controls = find_controls("cyber")(batch, seat)
    controls.guided = True
    view, asked = controls.view(), batch.ledger.to_act[0, seat]
    channels = {name: batch.view(name, seat) for name in (*batch.observations, "sight")} | {
        "step": batch.observe()[:, seat],
        "info": infos(batch, seat, batch.ledger.shaped[:, seat]),
        "export": {name: column.tolist() for name, column in batch.situation(seat).items()},
        "picture": batch.picture(0, seat),
        "text": batch.text(0, seat),
        "screen": [controls.goal(), view.model_dump_json(), asked and controls.prompt().model_dump_json()],
        "drawing": repr(PICTURES.encode(view.picture)),
    }
    return {name: repr(value) if name == "export" else pickle.dumps(value) for name, value in channels.items()}


def differences(batch, other, seat):
    ours, theirs = shown(batch, seat), shown(other, seat)
    return {name for name in ours if ours[name] != theirs[name]}


def scramble(records, chance, but=()):
    for name in set(records.dtype.names) - set(but):
        records[name] = chance.integers(1 << (HOST_COUNT - 1), size=records[name].shape)


@pytest.mark.parametrize("options", DIALS.values(), ids=DIALS)
@settings(max_examples=6)
@given(seed=st.integers(0, 10_000), turns=st.integers(0, 30), seat=st.integers(0, 1))
def test_nothing_shows_the_attack_the_perfect_table_or_the_other_seats_table(options, seed, turns, seat):
    batch, chance = started(seed, attacker="either", **options), np.random.default_rng(seed)
    for actions in random_actions(batch, turns, seed):
        batch.advance(actions)
    other = copy.deepcopy(batch)
    scramble(other.boards, chance, but=["ports"])  # their number is public; test_hidden_state.py changes which they are
    scramble(other.sensors.tables[1 - seat], chance)
    for hidden in (other.streams, other.sensors.streams, other.sensors.exposed):
        hidden[:] = chance.integers(2**62, size=hidden.shape)
    if batch.talk.phase[0] == INTEND:
        other.ledger.actions[0, 1 - seat] = chance.integers(batch.action_counts[seat])
    assert not differences(batch, other, seat)
    assert differences(batch, other, 1 - seat) == shown(batch, seat).keys() - {"info"}


@pytest.mark.parametrize(
    "options",
    [{"misses": [0, 1]}, {"subnets": [["User"], ["Operational"]], "false_alarms": [0, 0.5], "flags": True}],
    ids=["misses", "subnets"],
)
@settings(max_examples=3)
@given(seed=st.integers(0, 10_000))
def test_two_attacks_that_cost_the_same_look_the_same_to_a_seat_that_senses_neither(options, seed):
    """Beeline enters by User1 in one game and by User2 in the other. Only seat 0 can tell."""
    games = [started(seed, **options) for _ in range(2)]
    for batch, entry in zip(games, (9, 10), strict=True):
        batch.boards["entry"] = entry
    told_apart, lure = False, action_id("cyber", "Misinform", "Op_Host0")
    for actions in [(0, 0), (0, lure), (lure, 0), (0, 0), (0, 0), (0, 0)]:
        for batch in games:
            batch.advance(np.array([actions]))
        if games[0].ledger.score != games[1].ledger.score:
            break
        assert not differences(*games, 1)
        told_apart |= games[0].text(0, 0) != games[1].text(0, 0)
    assert told_apart


def test_two_people_at_one_keyboard_do_not_see_each_others_tables():
    private = {name: find_controls("cyber")(started(**options), 0).private for name, options in DIALS.items()}
    assert all(private.values()) and not find_controls("cyber")(started(flags=True), 0).private
