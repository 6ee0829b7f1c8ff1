"""Copies of an environment: alike while they must be, and different games once they may be."""

import copy
import multiprocessing
import pickle

import cloudpickle
import gymnasium
import numpy as np
import pytest
import supersuit
from numpy.testing import assert_equal

import hcai_envs
from hcai_envs import Partner, Team, make_batch
from hcai_envs.records.episode import Episode, Holder, Start

CLONES = {
    "deepcopy": copy.deepcopy,
    "pickle": lambda env: pickle.loads(pickle.dumps(env)),
    "cloudpickle": lambda env: cloudpickle.loads(cloudpickle.dumps(env)),
}
every_clone = pytest.mark.parametrize("clone", CLONES.values(), ids=CLONES)
ENVS = {
    "single": lambda: gymnasium.make("hcai/Stopping-v0", partner="random"),
    "vector": lambda: gymnasium.make_vec("hcai/Stopping-v0", 2, partner="random"),
    "parallel": lambda: hcai_envs.parallel_env("stopping"),
    "aec": lambda: hcai_envs.env("stopping"),
    "batch": lambda: make_batch("stopping", 2),
}
every_env = pytest.mark.parametrize("make", ENVS.values(), ids=ENVS)


def next_game(env):
    env.reset()
    return (env.unwrapped.batch if hasattr(env, "unwrapped") else env).state.weight.tobytes()


def pass_to_the_end(env):
    steps = [env.step(0)]
    while not steps[-1][2]:
        steps.append(env.step(0))
    return steps


@every_env
@every_clone
@pytest.mark.parametrize("resets", [0, 1, 3])
def test_unseeded_copies_play_different_games(make, clone, resets):
    env = make()
    for _ in range(resets):
        env.reset()
    first = clone(env)
    family = [env, first, clone(env), clone(first)]
    assert len({next_game(one) for one in family for _ in range(3)}) == 12


@every_env
@every_clone
def test_seeded_copies_play_the_same_games(make, clone):
    env = make()
    env.reset(seed=5)
    twin = clone(env)
    assert [next_game(env) for _ in range(3)] == [next_game(twin) for _ in range(3)]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize(("seed", "distinct"), [(None, 3), (5, 1)])
def test_a_fork_is_a_copy(seed, distinct):
    env = ENVS["single"]()
    env.reset(seed=seed)
    forks = gymnasium.vector.AsyncVectorEnv([lambda: env] * 3, context="fork")
    forks.reset()
    assert len({batch.state.weight.tobytes() for batch in forks.get_attr("batch")}) == distinct
    forks.close()


@every_clone
def test_an_unseeded_copy_finishes_its_episode_alike(clone):
    env = ENVS["single"]()
    env.reset()
    env.step(0)
    twin = clone(env)
    assert_equal(pass_to_the_end(env), pass_to_the_end(twin))


def test_copying_leaves_the_original_on_its_seed():
    batch = make_batch("stopping", 2)
    known = make_batch("stopping", 2, seed=int(batch.seeds.seed[0]))
    for _ in range(2):
        next_game(copy.deepcopy(batch))
        assert next_game(batch) == next_game(known)


def test_only_the_unseeded_rows_of_a_copy_change_and_only_when_reset():
    batch = make_batch("stopping", 3, seed=[1, None, None])
    batch.reset()
    twin = copy.deepcopy(batch)
    for one in (batch, twin):
        one.reset([True, True, False])
    assert (batch.state.weight == twin.state.weight).all(axis=1).tolist() == [True, False, True]


class Counter(Partner):
    def begin_participant(self, rows):
        self.turns = 0

    def act(self, turn):
        self.turns += 1
        return np.zeros(self.seat.games, int)


@pytest.mark.parametrize("resets", [0, 1, 2])
def test_copies_made_before_play_meet_different_simulated_people(resets):
    env = gymnasium.make("hcai/Stopping-v0", partner="proxy", seat=1)
    for _ in range(resets):
        env.reset()
    people = set()
    for twin in [copy.deepcopy(env) for _ in range(12)]:
        twin.reset()
        people.add(twin.unwrapped.learner.team.partners[0].people().item())
    assert len(people) > 3  # of 56


def test_a_copy_made_after_play_keeps_its_participant_and_what_the_partner_learned():
    env = gymnasium.make("hcai/Stopping-v0", partner=Counter())
    env.reset()
    pass_to_the_end(env)
    twin = copy.deepcopy(env)
    before, after = (one.unwrapped.learner.team.partners[1] for one in (env, twin))
    twin.reset()
    assert after.turns == before.turns + 1
    assert_equal(after.seat.participant, before.seat.participant)


def test_a_newcomer_in_one_row_of_a_copy_leaves_the_others_their_participants():
    team = Team(make_batch("stopping", 2), ["proxy", "random"])
    team.play_episode()
    twin = copy.deepcopy(team)
    twin.play_episode()
    twin.reset([True, False], seed=0)
    assert twin.partners[0].seat.participant[1] == team.partners[0].seat.participant[1]


def test_every_episode_of_an_unseeded_copy_replays():
    batch = make_batch("cyber", 1, seats=1, attacker="meander", green=True, horizon=20)
    batch.reset()
    twin, actions = copy.deepcopy(batch), np.random.default_rng(0).integers(41, size=(20, 1))
    for _ in range(3):
        start = Start.of(twin, [Holder(kind="ai", name="random")])
        seen = [twin.observe().copy(), *(twin.step(action[None]).obs.copy() for action in actions)]
        assert_equal([game.observe().copy() for game in Episode(start, actions).replay()], seen)
        twin.reset()


@pytest.mark.parametrize("kind", ["single", "vector", "parallel", "aec"])
def test_the_generator_for_wrappers_follows_the_seed(kind):
    def draws(seed):
        env = ENVS[kind]().unwrapped
        env.reset(seed=seed)
        env.np_random.random()
        twins = [copy.deepcopy(env) for _ in range(3)]
        for twin in twins:
            twin.reset()
        return {twin.np_random.random() for twin in twins}

    assert len(draws(None)) == 3
    assert len(draws(np.int64(4)) | draws(4)) == 1


@pytest.mark.parametrize(("seed", "processes"), [(None, 0), (None, 2), (0, 0)])
@pytest.mark.parametrize("reset_first", [False, True])
def test_supersuits_rows_are_distinct(seed, processes, reset_first):
    env = supersuit.pettingzoo_env_to_vec_env_v1(hcai_envs.parallel_env("stopping", seats=1, length=8))
    if reset_first:
        env.reset()
    rows = supersuit.concat_vec_envs_v1(env, 8, num_cpus=processes)
    runs = np.hstack([rows.reset(seed=seed)[0].copy(), *(rows.step(np.zeros(8, int))[0].copy() for _ in range(12))])
    rows.close()
    assert len(np.unique(runs, axis=0)) == 8
