import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hcai_envs import Team, make_batch
from hcai_envs.compiled import kernel
from hcai_envs.repeater import Repeater
from hcai_envs.seeding import draw, uniform


@kernel
def first(values):
    return values[0]


def test_a_repeated_call_sees_new_content_and_never_takes_another_type_for_the_same():
    repeat, values = Repeater(), np.zeros(1)
    for number in range(30):
        values[0] = number / 2
        assert repeat(first, values) == number / 2
    for _ in range(30):  # each of these may take the place in memory of the last
        assert repeat(first, np.array([7], np.int8)) == 7
        assert repeat(first, np.array([0.5])) == 0.5


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda team: pickle.loads(pickle.dumps(team))])
def test_a_team_that_is_copied_in_mid_game_plays_on_alike(duplicate):
    team = Team(make_batch("kitchen", 3, seed=0), ["heuristic", "selfplay"])
    team.reset()
    for _ in range(30):
        team.play_turn()
    teams = team, duplicate(team)
    for one in teams:
        for _ in range(100):
            one.play_turn()
    assert team.batch.ledger.score.all()
    assert np.array_equal(*(one.batch.observe() for one in teams))


@given(arrays(st.sampled_from(["f4", "f8", "i8"]), (20, 5), elements=st.sampled_from([0, 0, 1, 3, 1000])))
def test_a_draw_is_where_the_running_sum_passes_a_uniform_share(weights):
    streams, rows = np.arange(20, dtype=np.uint64), np.arange(20) % 4 > 0
    running = weights.cumsum(axis=1)
    expected = (running > uniform(streams.copy(), rows)[:, None] * running[:, -1:]).argmax(axis=1)
    assert np.array_equal(draw(weights, streams, rows), expected)
