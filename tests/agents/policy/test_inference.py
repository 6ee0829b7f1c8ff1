"""Networks of any shape against a plain sum in the same order."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_agents.policy.network import About, Policy
from hcai_envs import InputError

SIZES = st.sampled_from([1, 6, 8, 9, 63, 64, 65, 130])


def network(sizes, people, chance):
    about = About(
        method="clone",
        task="kitchen",
        rules_version=1,
        options={},
        observation="features",
        features=tuple(map(str, range(sizes[0]))),
        actions=tuple(range(sizes[-1])),
        people=tuple(map(str, range(people))),
        seed=0,
        command="",
    )
    weights = tuple(chance.standard_normal(shape, np.float32) for shape in pairwise(sizes))
    biases = tuple(chance.standard_normal(size, np.float32) for size in sizes[1:])
    return Policy(about, weights, biases, chance.standard_normal((people, sizes[1]), np.float32) if people else None)


def plain_logits(policy, values, person):
    for layer, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        sums = np.tile(bias, (len(values), 1)) + (policy.traits[person] if person is not None and not layer else 0)
        for index, row in enumerate(weight):
            sums += (np.maximum(values[:, index], 0) if layer else values[:, index])[:, None] * row
        values = sums
    return values


@given(st.lists(SIZES, min_size=2, max_size=5), st.sampled_from([1, 64, 70]), st.integers(0, 3), st.integers(0, 70))
def test_each_game_gets_exactly_the_plain_sums_whatever_is_beside_it(sizes, games, people, unused_features):
    chance = np.random.default_rng(games)
    policy, rows = network(sizes, people, chance), chance.random(games) < 0.8
    seen = chance.standard_normal((games, sizes[0] + unused_features), np.float32)
    seen[chance.random(seen.shape) < 0.6] = 0
    for person in (None, chance.integers(people, size=games) if people else None):
        assert np.array_equal(policy.logits(seen, rows, person)[rows], plain_logits(policy, seen, person)[rows])


def test_wrong_shapes_and_people_never_reach_the_kernel():
    policy = network([5, 4, 3], 2, np.random.default_rng(0))
    for seen, rows in ((np.zeros((2, 4)), None), (np.zeros(5), None), (np.zeros((2, 5)), np.ones(3, bool))):
        with pytest.raises(InputError, match="Give observations"):
            policy.logits(seen, rows)
    with pytest.raises(IndexError):
        policy.logits(np.zeros((2, 5)), person=np.array([0, 2]))


def test_no_games_give_no_logits_and_weights_cannot_change_unnoticed():
    policy = network([5, 4, 3], 0, np.random.default_rng(0))
    assert policy.logits(np.zeros((0, 5))).shape == (0, 3)
    with pytest.raises(ValueError, match="read-only"):
        policy.weights[0][:] = 0
