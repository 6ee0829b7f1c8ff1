"""The standard wrappers and conversions of Gymnasium, PettingZoo and SuperSuit, over our environments."""

from functools import partial
from types import SimpleNamespace

import gymnasium
import numpy as np
import pettingzoo
import pytest
import supersuit
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_equal
from pettingzoo.test import max_cycles_test
from pettingzoo.utils import conversions
from pettingzoo.utils import wrappers as zoo_wrappers

import hcai_envs
from hcai_envs import InputError
from support.games import every_game, gym_id, random_actions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def each(**named):
    return pytest.mark.parametrize("wrap", named.values(), ids=named)


def episode(env, seed=0):
    """Every step of one episode of a parallel environment."""
    generator, steps = np.random.default_rng(seed), [env.reset(seed=seed)]
    while env.agents:
        steps.append(env.step({agent: generator.integers(env.action_space(agent).n) for agent in env.agents}))
    return steps


@each(
    delay=partial(wrappers.DelayObservation, delay=2),
    dtype=partial(wrappers.DtypeObservation, dtype=np.float64),
    flatten=wrappers.FlattenObservation,
    stack=partial(wrappers.FrameStackObservation, stack_size=3),
    skip=wrappers.MaxAndSkipObservation,
    normalize=lambda env: wrappers.NormalizeReward(wrappers.NormalizeObservation(env)),
    rescale=partial(wrappers.RescaleObservation, min_obs=np.float32(-1), max_obs=np.float32(1)),
    time=lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 20)),
    sticky=partial(wrappers.StickyAction, repeat_action_probability=0.5),
    pixels=wrappers.AddRenderObservation,
    frames=wrappers.RenderCollection,
    autoreset=wrappers.Autoreset,
)
def test_gymnasium_wrappers_keep_spaces_and_seeds(wrap):
    def run():
        env = wrap(gymnasium.make("hcai/Cyber-v0", horizon=3, partner="random", render_mode="rgb_array"))
        steps = [env.reset(seed=0), env.step(1)]
        while not steps[-1][3]:
            steps.append(env.step(len(steps)))
        assert all(env.observation_space.contains(step[0]) for step in steps)
        return steps

    assert_equal(run(), run())


@each(
    flatten=wrappers.vector.FlattenObservation,
    dtype=partial(wrappers.vector.DtypeObservation, dtype=np.float64),
    normalize=lambda env: wrappers.vector.NormalizeReward(wrappers.vector.NormalizeObservation(env)),
    clip=partial(wrappers.vector.ClipReward, min_reward=-1, max_reward=0),
    statistics=wrappers.vector.RecordEpisodeStatistics,
    lists=wrappers.vector.DictInfoToList,
)
def test_vector_wrappers_treat_ours_as_sync_vector_env(wrap):
    def run(mode):
        env = wrap(gymnasium.make_vec("hcai/Cyber-v0", 3, mode, horizon=3, partner="random"))
        env.reset(seed=[4, 5, 6])
        steps = [env.step(np.full(3, action)) for action in range(20)]
        for *_, info in steps:
            if "episode" in info:
                del info["episode"]["t"]
        return steps

    assert_equal(run("vector_entry_point"), run("sync"))


@every_game
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [1, 3])
def test_a_time_limit_equals_gymnasiums_own(task, options, partner, mode, limit):
    given = {"num_envs": 3, "partner": partner, "max_episode_steps": limit, **options}
    ours = gymnasium.make_vec(gym_id(task), autoreset_mode=mode, **given)
    sync = gymnasium.make_vec(gym_id(task), vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **given)
    assert_equal(ours.reset(seed=[7, 1, 0]), sync.reset(seed=[7, 1, 0]))
    truncations = 0
    for actions in random_actions(ours.batch, 12)[..., 0]:
        step, expected = ours.step(actions), sync.step(actions)
        assert_equal((*step[:4], step[4]["score"]), (*expected[:4], expected[4]["score"]))
        assert_equal(list(step[4].get("final_obs", [])), list(expected[4].get("final_obs", [])))
        truncations += step[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
            assert_equal(*(env.reset(options={"reset_mask": ended})[0] for env in (ours, sync)))
    assert truncations or limit > 1


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "async"])
def test_make_vec_takes_makes_keywords_and_its_own_spec_in_every_mode(mode):
    made = gymnasium.make_vec("hcai/Kitchen-v0", 2, mode, max_episode_steps=2, disable_env_checker=True, partner="idle")
    for env in (made, gymnasium.make_vec(made.spec)):
        env.reset(seed=0)
        assert [env.step(np.zeros(2, int))[3].tolist() for _ in range(2)] == [[False, False], [True, True]]
        env.close()


@pytest.mark.parametrize(
    "make",
    [
        partial(gymnasium.make, "hcai/Kitchen-v0"),
        partial(gymnasium.make_vec, "hcai/Kitchen-v0", 2),
        partial(hcai_envs.parallel_env, "kitchen"),
        partial(hcai_envs.env, "kitchen"),
    ],
)
def test_an_unknown_keyword_is_a_type_error_and_an_input_error(make):
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'horizn'.*Did you mean 'horizon'") as caught:
        make(horizn=3)
    assert isinstance(caught.value, InputError)


def test_a_wrong_time_limit_is_named():
    with pytest.raises(InputError, match="max_episode_steps must be"):
        gymnasium.make_vec("hcai/Kitchen-v0", 2, max_episode_steps=0)
    with pytest.raises(InputError, match="max_cycles must be"):
        hcai_envs.env("kitchen", max_cycles=0)


@every_game
def test_the_state_is_every_seats_observation(task, options, partner):
    env, turns = hcai_envs.parallel_env(task, **options), hcai_envs.env(task, **options)
    observations, _ = env.reset(seed=1)
    turns.reset(seed=1)
    assert_equal(np.split(env.state(), env.num_agents, axis=-1), list(observations.values()))
    assert_equal(turns.state(), env.state())
    assert env.state_space.contains(env.state()) and not np.shares_memory(env.state(), env.state())


@every_game
def test_conversions_play_the_same_game(task, options, partner):
    expected = episode(hcai_envs.parallel_env(task, **options))
    cycled = supersuit.reward_lambda_v0(conversions.parallel_to_aec(hcai_envs.parallel_env(task, **options)), float)
    for env in (hcai_envs.env(task, **options), cycled):
        assert_equal(episode(conversions.aec_to_parallel(env)), expected)


@pytest.mark.parametrize(
    ("task", "options", "together"),
    [
        ("kitchen", {"horizon": 9}, True),
        ("cyber", {"approval": False}, True),
        ("cyber", {}, False),
        ("pile", {}, False),
    ],
)
def test_a_wrapped_aec_env_converts_only_if_its_seats_act_together(task, options, together):
    wrapped = zoo_wrappers.AssertOutOfBoundsWrapper(hcai_envs.env(task, **options))
    if together:
        assert_equal(episode(conversions.aec_to_parallel(wrapped)), episode(hcai_envs.parallel_env(task, **options)))
    else:
        with pytest.raises(AssertionError, match="is_parallelizable"):
            conversions.aec_to_parallel(wrapped)


def test_max_cycles_truncates():
    max_cycles_test(
        SimpleNamespace(env=partial(hcai_envs.env, "kitchen"), parallel_env=partial(hcai_envs.parallel_env, "kitchen"))
    )
    env = hcai_envs.parallel_env("kitchen")
    env.max_cycles = 3
    _, *steps = episode(env)
    assert [(step[2]["player_0"], step[3]["player_0"]) for step in steps] == [(False, False)] * 2 + [(False, True)]


def test_an_illegal_move_can_end_the_episode():
    env = zoo_wrappers.TerminateIllegalWrapper(hcai_envs.env("cyber"), illegal_reward=-9)
    env.reset(seed=0)
    env.step(env.last()[-1]["action_mask"].argmin())
    rewards = {}
    for agent in env.agent_iter(5):
        rewards[agent] = env.last()[1]
        env.step(None)
    assert rewards == {"player_0": -9, "player_1": 0}


@pytest.mark.parametrize("task", ["kitchen", "cyber"])
@pytest.mark.parametrize("make", [hcai_envs.env, hcai_envs.parallel_env])
@each(
    clip=supersuit.clip_reward_v0,
    delay=partial(supersuit.delay_observations_v0, delay=2),
    flatten=supersuit.flatten_v0,
    skip=partial(supersuit.frame_skip_v0, num_frames=2),
    stack=supersuit.frame_stack_v1,
    most=partial(supersuit.max_observation_v0, memory=2),
    normalize=supersuit.normalize_obs_v0,
    sticky=partial(supersuit.sticky_actions_v0, repeat_action_probability=0.5),
    death=supersuit.black_death_v3,
    indicator=supersuit.agent_indicator_v0,
    pad=lambda env: supersuit.pad_action_space_v0(supersuit.pad_observations_v0(env)),
)
def test_supersuit_wrappers_play_an_episode(task, make, wrap):
    env = wrap(make(task, horizon=4))
    if isinstance(env, pettingzoo.ParallelEnv):
        env = conversions.parallel_to_aec(env)
    env.reset(seed=0)
    for agent in env.agent_iter(100):
        observation, _, terminated, truncated, _ = env.last()
        assert env.observation_space(agent).contains(observation)
        env.step(None if terminated or truncated else 1)
    assert env.unwrapped.batch.ledger.round[0] == 4 and not env.agents
    assert env.state_space.contains(env.state())
