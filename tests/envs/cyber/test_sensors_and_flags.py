import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal
from scipy.stats import binomtest

from hcai_envs import InputError, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import FIRST_FLAG
from hcai_envs.cyber.network import CROWN, HOST_NAMES, HOSTS
from hcai_envs.cyber.observe import EXPLOITED, PRIVILEGED, USER, members
from hcai_envs.cyber.team_rules import INTEND, REVIEW, SETTLE
from support.games import random_actions

FLAG, RESTORE, REMOVE, WAIT = "Flag User1", "Restore User1", "Remove User1", "Monitor"
USER1 = HOST_NAMES.index("User1")
ATTACKERS = st.sampled_from(["beeline", "meander"])


def started(games=1, seed=0, **options):
    batch = make_batch("cyber", games, seed=seed, **options)
    batch.reset()
    return batch


def play(batch, *turns):
    for turn in turns:
        batch.step([[action_id("cyber", *name.split()) for name in turn]] * batch.games)
    return batch


def entries(batch, seat, ending):
    names = batch.observations["history"].names
    return batch.view("history", seat)[:, [name.rstrip("_0123456789").endswith(ending) for name in names]]


def fits(hits, chance):
    return binomtest(int(hits.sum()), hits.size, chance).pvalue > 1e-4


@settings(max_examples=10)
@given(ATTACKERS, st.booleans(), st.integers(0, 99))
def test_a_perfect_sensor_shows_the_usual_game_whatever_the_other_sensor_is(attacker, show_privileged, seed):
    options = {"games": 20, "seed": seed, "attacker": attacker, "show_privileged": show_privileged}
    usual = started(**options)
    dialled = started(**options, misses=[0, 0.5], false_alarms=[0, 0.5], flags=True)
    for actions in random_actions(usual, 50, seed):
        assert_equal(dialled.step(actions).score, usual.step(actions).score)
        assert dialled.boards.tobytes() == usual.boards.tobytes()
        for name, offered in usual.observations.items():
            assert_equal(dialled.view(name, 0)[:, : len(offered.names)], usual.view(name, 0))
    assert (dialled.view("sight", 1).compromised != usual.view("sight", 1).compromised).any()


def test_dials_that_are_off_leave_no_mark():
    off = started(misses=[0, 0], false_alarms=0, subnets=["User", "Operational", "Enterprise"], flags=False)
    assert off.recorded_options(0) == started().recorded_options(0)
    assert [len(one.names) for one in off.observations.values()] == [120, 176] and off.action_counts[0] == 41


def test_each_seat_misses_its_share_of_events_independently():
    usual, dialled = (play(started(2000, **more), *[(WAIT, WAIT)] * 6) for more in ({}, {"misses": [0.2, 0.6]}))
    for column, sign in (("activity", EXPLOITED), ("compromised", PRIVILEGED)):
        there = getattr(usual.view("sight", 0), column) == sign
        first, second = (getattr(dialled.view("sight", seat), column) == sign for seat in range(2))
        assert there.sum() > 1000 and not (first | second)[~there].any()
        assert fits(first[there], 0.8) and fits(second[there], 0.4) and fits((first & second)[there], 0.8 * 0.4)


def test_a_missed_escalation_stays_missed_but_the_next_one_may_be_seen():
    batch = started(1000, seats=1, misses=0.5, horizon=60)
    seen = []
    for _ in range(2):
        play(batch, *[[WAIT]] * 29)
        held = members(batch.boards["exposed"])[:, CROWN] == 1
        seen.append(batch.view("sight", 0).compromised[:, CROWN] == PRIVILEGED)
        assert held.mean() > 0.9 and fits(seen[-1][held], 0.5)
        play(batch, ["Restore Op_Server0"])
    assert (seen[1] & ~seen[0]).any() and (seen[0] & ~seen[1]).any()


def test_a_false_alarm_is_an_exploit_on_any_host_in_sight():
    batch = play(started(3000, attacker="sleep", green=False, false_alarms=[0, 0.3], subnets=["User"]), (WAIT, WAIT))
    sight, in_sight = batch.view("sight", 1), [host.subnet == "User" for host in HOSTS]
    assert_equal(sight.activity == EXPLOITED, sight.compromised == USER)
    assert fits(sight.activity.any(axis=1), 0.3) and sight.activity.any(axis=0).tolist() == in_sight
    assert not batch.view("sight", 0).activity.any() and not batch.ledger.score.any()


def test_a_subnet_out_of_sight_is_shown_as_that_and_not_as_clean():
    usual, batch = (play(started(**more), *[(WAIT, WAIT)] * 20) for more in ({}, {"subnets": [["User"], []]}))
    unseen = np.array([host.subnet != "User" for host in HOSTS])
    assert_equal(batch.view("sight", 0).compromised, usual.view("sight", 0).compromised * ~unseen)
    assert_equal(entries(batch, 0, "out_of_sight")[0], unseen)
    assert entries(batch, 1, "out_of_sight").all()
    assert [batch.text(0, seat).count("Out of sight") for seat in range(2)] == [2 * unseen.sum(), 2 * len(HOSTS)]
    assert batch.situation(0)["Enterprise2_compromised"] == ["Out of sight"] != batch.situation(0)["User1_compromised"]
    assert (started(subnets=["User"]).picture() != started().picture()).any()


@settings(max_examples=10)
@given(ATTACKERS, st.integers(0, 99))
def test_a_blind_seat_reads_from_the_loss_how_many_hosts_are_held(attacker, seed):
    batch = started(20, seed, attacker=attacker, misses=1)
    for actions in random_actions(batch, 50, seed):
        batch.step(actions)
        held = members(batch.boards["privileged"])
        for kind, value in (("computers", 0.1), ("servers", 1)):
            assert_equal(entries(batch, 1, kind).sum(axis=1), held @ [host.value == value for host in HOSTS])
        assert_equal(entries(batch, 1, "impact")[:, 0], batch.boards["stopped"])
        assert not batch.view("history", 1)[:, :91].any()  # the table, and what it has shown


def test_history_remembers_decoys_and_which_restores_lowered_the_loss():
    batch = started(seats=1, misses=1)
    batch.boards["entry"] = USER1
    play(batch, ["Restore User2"], ["Misinform Op_Host0"], [WAIT], [WAIT], [RESTORE])
    assert entries(batch, 0, "fell").all() and not entries(batch, 0, "rose").any()
    for ending, host, value in (
        ("restore_helped", "User1", 1),
        ("restore_trace", "User1", 0.5),
        ("decoys", "Op_Host0", 0.2),
    ):
        assert entries(batch, 0, ending)[0] == pytest.approx([value * (name == host) for name in HOST_NAMES])


@pytest.mark.parametrize(
    ("rounds", "left"),
    [
        ([(FLAG, WAIT)], 3),
        ([(FLAG, WAIT), (WAIT, "Misinform User1"), (WAIT, "Restore User2")], 1),
        ([(FLAG, WAIT), *[(WAIT, WAIT)] * 3], 0),
        ([(FLAG, WAIT), (WAIT, WAIT), (FLAG, WAIT)], 3),
        ([(FLAG, WAIT), (WAIT, REMOVE)], 0),
        ([(FLAG, WAIT), (RESTORE, WAIT)], 0),
        ([(FLAG, REMOVE)], 3),
        ([(FLAG, RESTORE)], 0),
    ],
)
@pytest.mark.parametrize("seat", [0, 1])
def test_a_flag_stands_for_three_rounds_or_until_its_host_is_dealt_with(rounds, left, seat):
    batch = play(started(flags=True, approval=False), *(np.roll(turn, seat) for turn in rounds))
    flags = batch.view("sight", 1 - seat).flags[0]
    assert flags[seat, USER1] == flags.sum() == left == batch.situation(1 - seat)["User1_partner_flag"][0]
    assert entries(batch, 1 - seat, "partner_flag")[0, USER1] == entries(batch, seat, "self_flag").sum()
    assert entries(batch, 1 - seat, "partner_flag").sum() == pytest.approx(left / 3)
    row = next(line for line in batch.text(0, 1 - seat).splitlines() if "User1" in line)
    assert row.endswith("Partner") == bool(left)


def test_a_flag_is_free_takes_effort_and_causes_no_review():
    batch = play(started(flags=True), (FLAG, REMOVE), (REMOVE, FLAG), (FLAG, FLAG))
    assert batch.ledger.round[0] == batch.measures()["effort"][0] == 3
    assert batch.ledger.score == play(started(), (WAIT, REMOVE), (REMOVE, WAIT), (WAIT, WAIT)).ledger.score


def test_a_person_may_settle_on_a_flag_but_not_flag_in_the_ais_name():
    batch = play(started(flags=True), (RESTORE, RESTORE))
    assert batch.talk.phase[0] == REVIEW and not batch.action_mask(0)[0, FIRST_FLAG:].any()
    play(batch, ("Flag User2", WAIT))
    assert batch.talk.done[0, 1] == 0 and not batch.view("sight", 0).flags.any()
    play(batch, (RESTORE, RESTORE), ("Approve", WAIT))
    assert batch.talk.phase[0] == SETTLE and batch.action_mask(0).all()
    play(batch, ("Flag User2", WAIT))
    assert batch.talk.phase[0] == INTEND and batch.view("sight", 1).flags[0, 0].any()
    assert not started(flags=True, seats=1).action_mask(0)[0, FIRST_FLAG:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"misses": 1.5}, "misses.*less than or equal to 1"),
        ({"false_alarms": True}, "false_alarms takes numbers"),
        ({"misses": [0, 0.5], "seats": 1}, "misses has 2 values for 1 seat"),
        ({"subnets": [["User"], ["Operations"]]}, "subnets.*Operational"),
    ],
)
def test_bad_dials_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_batch("cyber", 1, **options)
