import inspect
from importlib.metadata import EntryPoint

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal
from scipy import stats

from hcai_envs import InputError, Partner, Team, make_batch, registry
from hcai_envs.conformance import check_partner, check_task
from hcai_envs.conformance.repeatability import history
from hcai_envs.files import write_atomically
from hcai_envs.ledger import Ledger, end_rounds
from hcai_envs.registry import make_partner, partner_entries
from hcai_envs.seeding import Seeds, draw, uniform
from support.games import every_game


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
        (lambda: make_batch("kitchen", True), "number of games"),
        (lambda: make_batch("kitchen", 1, horizon=True), "horizon takes numbers"),
        (lambda: make_batch("kitchen", 1, start_cells=[[True, 1], [2, 1]]), "start_cells takes numbers"),
        (lambda: make_batch("kitchen", 1, layout={"grid": ["XPDX", "O1 S", "XXXX"], "cook_time": True}), "cook_time"),
        (lambda: make_batch("stopping", 1, reading_noise=True), "reading_noise takes numbers"),
        (lambda: make_batch("stopping", 1, sequences=[10**400]), "lists of weights"),
        (lambda: make_batch("kitchen", 1, seed=np.array(3)), "seed must be"),
        (lambda: make_batch("kitchen", 1).view("state", 0), r"call reset\(\)"),
        (lambda: Team(make_batch("kitchen", 1), None), "2 seat"),
        (lambda: Team(make_batch("kitchen", 1), ["ibl:decay=-1", "idle"]), "ibl:decay: .* 0"),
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


def test_draws_follow_their_weights_and_leave_other_rows_alone():
    rows, streams = np.arange(8000) % 2 == 0, np.zeros(8000, np.uint64)
    Seeds(8000, 0).open_streams(streams, rows, 0)
    drawn = draw(np.tile([0, 3, 0, 1], (8000, 1)), streams, rows)
    assert np.bincount(drawn[rows]) == pytest.approx([0, 3000, 0, 1000], rel=0.1)
    assert not streams[~rows].any()


def test_end_rounds_pays_and_freezes_only_the_active_games():
    ledger = Ledger.empty(3, 2)
    ledger.to_act[:], ledger.active[:2], ledger.terminated[0] = True, True, True
    end_rounds(ledger, [1, 2, 3], horizon=1)
    assert_equal(ledger.reward, [[1, 1], [2, 2], [0, 0]])
    assert_equal(ledger.truncated, [False, True, False])
    assert_equal(ledger.to_act.any(axis=1), [False, False, True])
    with pytest.raises(InputError, match="each of the 3 games"):
        end_rounds(ledger, [1, 2], horizon=1)


@pytest.mark.parametrize("task", ["kitchen", "cyber", "cage2", "stopping"])
def test_every_setting_of_every_partner_can_be_given_as_text(task):
    for name, entry in partner_entries(task).items():
        for key, parameter in inspect.signature(entry.load()).parameters.items():
            assert isinstance(make_partner(task, f"{name}:{key}={parameter.default}"), Partner)


class Plain(Partner):
    def __init__(self, bias=0.5, bold=True, table: np.ndarray = None):
        self.bias, self.bold = bias, bold

    def act(self, turn):
        return np.zeros(self.seat.games, int)


def test_a_setting_without_a_type_takes_its_defaults(monkeypatch):
    entry = EntryPoint("plain", f"{__name__}:Plain", "hcai.partners")
    monkeypatch.setitem(registry._entries("hcai.partners"), "plain", entry)
    assert vars(make_partner("pile", "plain:bias=2:bold=false")) == {"bias": 2.0, "bold": False}
    with pytest.raises(InputError, match="plain:table: It cannot be given as text"):
        make_partner("pile", "plain:table=1")


class Scribbler(Plain):
    def begin_participant(self, rows):
        rows[:] = False

    begin_episode = end_episode = begin_participant

    def learn(self, feedback):
        for array in feedback[1:]:
            array[:] = 0


def test_a_partner_that_writes_on_what_it_is_told_changes_no_game():
    plain, scribbled = (Team(make_batch("pile", 4, seed=0), [first, "random"]) for first in (Plain, Scribbler))
    assert_equal(history(scribbled), history(plain))


def test_a_file_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write .*absent.mine\.json: No such file"):
        write_atomically(tmp_path / "absent" / "mine.json", b"")
