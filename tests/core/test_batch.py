import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal
from scipy import stats

from games import every_game
from hcai_envs import InputError, Partner, Team, make_batch
from hcai_envs.conformance import check_partner, check_task
from hcai_envs.conformance.repeatability import history
from hcai_envs.seeding import Seeds, uniform


@every_game
def test_the_task_keeps_the_contracts(task, options, partner):
    assert check_task(task, **options)


@every_game
def test_the_partner_keeps_the_contracts(task, options, partner):
    assert check_partner(task, partner, **options)


@every_game
@pytest.mark.parametrize("seeds", [(0, 1), (None, None)])
def test_rows_and_seeds_share_no_games(task, options, partner, seeds):
    def games(seed):
        team = Team(batch := make_batch(task, 4, seed=seed, **options), ["random"] * batch.seats)
        return np.hstack([history(team) for _ in range(6)])

    assert len(np.unique(np.concatenate([games(seed) for seed in seeds]), axis=0)) == 8


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([[0, 6], [0, 0]], "Action 6 is out of range for seat 1.*5 interact"),
        ([[0, 0], [-1, 0]], "Action -1 is out of range for seat 0"),
        (np.full((2, 2), 2**63, np.uint64), "out of range"),
        ([0, 0], r"shape \(2, 2\); got shape \(2,\)"),
        ([[0, 0], [0]], "unequal"),
        ([[0.5, 0], [0, 0]], "whole numbers"),
        ([["north", "south"]] * 2, "whole numbers"),
    ],
)
def test_wrong_actions_are_refused_and_change_nothing(actions, message):
    batch = make_batch("kitchen", 2)
    before = batch.reset().obs.copy()
    with pytest.raises(InputError, match=message):
        batch.step(actions)
    assert_equal(batch.observe(), before)
    assert not batch.ledger.round.any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_batch("kitchen", 1).step([[0, 0]]), r"call reset\(\)"),
        (lambda: make_batch("kitchen", 2).reset([True, False]), "first reset"),
        (lambda: make_batch("kitchen", 2).reset([0, 1]), "2 booleans"),
        (lambda: make_batch("kichen", 1), "Did you mean 'kitchen'"),
        (lambda: make_batch("kitchen", 0), "number of games"),
        (lambda: make_batch("kitchen", 1, seed=-1), "seed must be"),
        (lambda: make_batch("kitchen", 2, seed=[1]), "each of the 2 games"),
        (lambda: make_batch("kitchen", 1, horizn=3), "Did you mean 'horizon'"),
        (lambda: make_batch("kitchen", 1, horizon=0), "horizon: .* 1"),
        (lambda: make_batch("kitchen", 1, cooking="manaul"), "Did you mean 'manual'"),
        (lambda: Team(make_batch("kitchen", 1), ["heuristc", "idle"]), "Did you mean 'heuristic'"),
        (lambda: Team(make_batch("kitchen", 1), ["idle:speed=2", "idle"]), "Unknown setting of idle 'speed'"),
        (lambda: Team(make_batch("kitchen", 1), ["idle"]), "2 seat"),
        (lambda: Team(make_batch("kitchen", 1), ["idle", 3]), "A partner is"),
        (lambda: Team(make_batch("kitchen", 1), ["idle", lambda obs: [9]]).play_episode(), "<lambda>.*Action 9"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


class Diary(Partner):
    def __init__(self):
        self.entries = []

    def begin_participant(self, rows):
        self.entries.append(("participant", rows.tolist()))

    def begin_episode(self, rows):
        self.entries.append(("episode", rows.tolist()))

    def act(self, turn):
        return np.array([0, 2])

    def learn(self, feedback):
        self.paid = getattr(self, "paid", 0) + feedback.reward

    def end_episode(self, rows):
        self.entries.append(("end", rows.tolist()))


def test_partners_hear_of_participants_and_episodes_row_by_row():
    team = Team(make_batch("pile", 2, seed=0, seats=1, horizon=99), [diary := Diary()])
    assert_equal(team.play_episode(), diary.paid)
    team.reset([True, False])
    team.reset([False, True], seed=4)
    both, first, second = [True, True], [True, False], [False, True]
    assert diary.entries == [
        *[("participant", both), ("episode", both), ("end", second), ("end", first)],
        *[("episode", first), ("participant", second), ("episode", second)],
    ]


def test_one_object_in_two_seats_keeps_two_memories():
    team = Team(make_batch("pile", 2), [diary := Diary(), diary])
    assert [partner.seat.index for partner in team.partners.values()] == [0, 1]


def test_random_picks_uniformly_among_allowed_actions():
    team = Team(batch := make_batch("pile", 3000, seed=0, seats=1), ["random"])
    team.reset()
    batch.stones[:] = 2
    team.play_turn()
    assert np.bincount(batch.ledger.actions[:, 0]) == pytest.approx([1500, 1500], abs=100)


@given(st.integers(0, 2**64 - 1))
def test_streams_are_uniform_and_unrelated_across_rows_and_seats(seed):
    seeds, rows, draws = Seeds(4000, seed), np.ones(4000, bool), []
    for seat in (0, 1):
        seeds.open_streams(streams := np.zeros(4000, np.uint64), rows, seat)
        draws += [uniform(streams, rows), uniform(streams, rows)]
    assert stats.kstest(np.ravel(draws), "uniform").pvalue > 1e-5
    assert np.abs(np.corrcoef([*draws, np.roll(draws[0], 1)]) - np.eye(5)).max() < 0.08
