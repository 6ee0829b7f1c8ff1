import copy
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal
from scipy import stats

from games import every_game, random_actions
from hcai_envs import InputError, Partner, Team, make_batch
from hcai_envs.seeding import Seeds, uniform


def history(task, options, partner, games, episodes=2, **seeding):
    """(games, turns, ...): all that happened, padded to one length."""
    team = Team(batch := make_batch(task, games, **seeding, **options), [partner] * batch.seats)
    seen = []
    for _ in range(episodes):
        team.reset()
        for _ in range(30):
            team.play_turn()
            seen.append(np.hstack([batch.observe().reshape(games, -1), batch.ledger.actions, batch.ledger.reward]))
    return np.stack(seen, axis=1)


@every_game
def test_a_game_does_not_depend_on_the_batch_around_it(task, options, partner):
    whole = history(task, options, partner, 7, seed=3)
    assert_equal(history(task, options, partner, 3, seed=3, first_row=4), whole[4:])


@every_game
@pytest.mark.parametrize("seeds", [(0, 1), (None, None)])
def test_rows_and_seeds_share_no_games(task, options, partner, seeds):
    games = np.concatenate([history(task, options, "random", 4, episodes=12, seed=seed) for seed in seeds])
    assert len(np.unique(games, axis=0)) == 8


@every_game
def test_global_generators_are_left_alone(task, options, partner):
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    history(task, options, partner, 2)
    assert_equal((random.getstate(), np.random.get_state()), before)  # noqa: NPY002


@every_game
def test_finished_rows_freeze_until_their_reset(task, options, partner):
    batch = make_batch(task, 4, seed=0, **options)
    batch.reset()
    for actions in random_actions(batch, 60):
        last = copy.deepcopy(batch.step(actions))
    assert (last.terminated ^ last.truncated).all()
    step = batch.step(np.full((4, batch.seats), 999))
    assert_equal(tuple(step), tuple(last))
    assert not step.reward.any() and not step.to_act.any()
    mask = np.array([True, False, False, True])
    step = batch.reset(mask)
    assert_equal(step.to_act.any(axis=1), mask)
    assert_equal(step.obs[~mask], last.obs[~mask])
    assert not step.score[mask].any()


@every_game
def test_a_seats_view_is_its_part_of_the_observation(task, options, partner):
    batch = make_batch(task, 3, seed=0, **options)
    batch.reset()
    for actions in random_actions(batch, 8):
        observations = batch.step(actions).obs
        for seat in range(batch.seats):
            assert_equal(batch.view(batch.observation, seat), observations[:, seat])


@every_game
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda team: pickle.loads(pickle.dumps(team))])
def test_a_copy_goes_on_alike_and_independently(task, options, partner, clone):
    def go_on(team):
        for _ in range(5):
            team.play_turn()
        return team.batch.observe().copy(), team.play_episode(), team.batch.observe().copy()

    team = Team(batch := make_batch(task, 3, **options), [partner] * batch.seats)
    team.reset()
    team.play_turn()
    twin = clone(team)
    assert_equal(go_on(team), go_on(twin))


@every_game
def test_the_same_actions_score_the_same_whoever_plays_them(task, options, partner):
    team = Team(batch := make_batch(task, 4, seed=5, **options), [partner] * batch.seats)
    bare = make_batch(task, 4, seed=5, **options)
    team.reset()
    bare.reset()
    while not batch.finished.all():
        team.play_turn()
        assert_equal(bare.step(batch.ledger.actions).reward, batch.ledger.reward)
    assert_equal(bare.observe(), batch.observe())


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
