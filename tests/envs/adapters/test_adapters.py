import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from numpy.testing import assert_equal

import hcai_envs
from hcai_envs import InputError
from support.games import every_game, gym_id, random_actions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo", "ignore:.*kept for testing")


@pytest.fixture(autouse=True)
def no_waiting_for_frames(monkeypatch):
    monkeypatch.setattr("hcai_envs.window.RenderWindow.wait", lambda *_: None)


def seats_of(task, options):
    return range(hcai_envs.make_batch(task, 1, **options).seats)


@every_game
def test_gymnasium_checker(task, options, partner):
    for seat in seats_of(task, options):
        check_env(gymnasium.make(gym_id(task), partner=partner, seat=seat, **options).unwrapped)


@every_game
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_env_equals_sync_vector_env(task, options, partner, mode):
    for seat in seats_of(task, options):
        given = {"num_envs": 4, "partner": partner, "seat": seat, **options}
        ours = gymnasium.make_vec(gym_id(task), autoreset_mode=mode, **given)
        sync = gymnasium.make_vec(
            gym_id(task), vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **given
        )
        assert ours.metadata["autoreset_mode"] is mode
        assert_equal(ours.reset(seed=[7, 1, 1, 0]), sync.reset(seed=[7, 1, 1, 0]))
        endings = 0
        for actions in random_actions(ours.batch, 60)[..., seat]:
            (*step, info), (*expected, expected_info) = ours.step(actions), sync.step(actions)
            assert_equal(step, expected)
            assert ours.observation_space.contains(step[0])
            assert info.keys() == expected_info.keys()
            if (ended := info.pop("_final_obs", None)) is not None:
                assert_equal(list(info.pop("final_obs")), list(expected_info["final_obs"]))
                for key, values in info.pop("final_info").items():
                    assert_equal(values[ended], expected_info["final_info"][key][ended])
            assert_equal(info, {key: expected_info[key] for key in info})
            endings += (step[2] | step[3]).sum()
        assert endings >= 8


def test_vector_env_without_autoreset_resets_by_mask():
    env = gymnasium.make_vec("hcai/Kitchen-v0", 2, horizon=1, partner="idle", autoreset_mode="Disabled")
    env.reset()
    env.step([0, 0])
    env.reset(options={"reset_mask": np.array([True, False])})
    assert env.batch.finished.tolist() == [False, True]


def play(env, turns=40, **reset):
    steps = [env.reset(**reset)]
    for action in np.random.default_rng(0).integers(env.action_space.n, size=turns):
        steps.append(env.step(action))
        if any(steps[-1][2:4]):
            steps.append(env.reset())
    return steps


@every_game
def test_a_reseeded_env_equals_a_fresh_one(task, options, partner):
    used, fresh = (gymnasium.make(gym_id(task), partner=partner, **options) for _ in range(2))
    play(used, seed=9)
    assert_equal(play(used, seed=1), play(fresh, seed=1))


@every_game
def test_steps_share_no_memory_and_have_plain_flags(task, options, partner):
    steps = play(gymnasium.make(gym_id(task), partner=partner, **options), turns=6, seed=0)
    arrays = [part for step in steps for part in (step[0], *step[-1].values()) if isinstance(part, np.ndarray)]
    assert not any(np.shares_memory(a, b) for index, a in enumerate(arrays) for b in arrays[:index])
    assert [type(part) for part in steps[1][1:4]] == [float, bool, bool]


@every_game
def test_a_seats_rewards_add_up_to_the_score(task, options, partner):
    for seat in seats_of(task, options):
        env, total = gymnasium.make(gym_id(task), partner=partner, seat=seat, **options), 0
        for step in play(env, seed=0):
            total = total + step[1] if len(step) == 5 else 0
            if len(step) == 5:
                assert total == pytest.approx(step[-1]["score"])


@every_game
def test_both_pettingzoo_apis_play_the_batchs_game(task, options, partner):
    batch = hcai_envs.make_batch(task, 1, seed=2, **options)
    parallel, aec = hcai_envs.parallel_env(task, **options), hcai_envs.env(task, **options)
    step = batch.reset()
    parallel.reset(seed=2)
    aec.reset(seed=2)
    agents = parallel.possible_agents
    for actions in random_actions(batch, 60):
        acting = {agents[seat]: actions[0, seat] for seat in np.flatnonzero(step.to_act[0])}
        if not acting:
            break
        for agent, action in acting.items():
            assert aec.agent_selection == agent
            aec.step(action)
        step = batch.step(actions)
        observations, rewards, *_ = parallel.step(acting)
        assert_equal([observations[agent] for agent in agents], step.obs[0])
        assert_equal([aec.observe(agent) for agent in agents], step.obs[0])
        assert rewards == aec.rewards == dict(zip(agents, step.reward[0], strict=True))
    assert parallel.agents == []


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("make", "action"),
    [
        (lambda: gymnasium.make("hcai/Kitchen-v0", partner="random", render_mode="human"), 0),
        (lambda: gymnasium.make_vec("hcai/Kitchen-v0", 2, partner="random"), [0, 2]),
        (lambda: hcai_envs.parallel_env("kitchen"), {"player_0": 0, "player_1": 3}),
        (lambda: hcai_envs.env("kitchen"), 0),
    ],
)
def test_a_copied_env_goes_on_alike(make, action, clone):
    def go_on(env):
        return [env.step(action) or env.last() for _ in range(4)]

    env = make()
    env.reset()
    env.step(action)
    twin = clone(env)
    assert_equal(go_on(env), go_on(twin))


@every_game
def test_every_render_mode_works_and_close_may_be_repeated(task, options, partner):
    frames = {}
    for mode in ("human", "rgb_array", "ansi"):
        env = hcai_envs.parallel_env(task, render_mode=mode, **options)
        env.reset()
        frames[mode] = env.render()
        env.close()
        env.close()
    assert frames["human"] is None
    assert frames["ansi"].strip()
    assert frames["rgb_array"].dtype == np.uint8 and frames["rgb_array"].std() > 0


def started(env):
    env.reset()
    return env


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gymnasium.make("hcai/Kitchen-v0", seat=2), "seat must be"),
        (lambda: gymnasium.make("hcai/Kitchen-v0", partner=None), "Give a partner"),
        (lambda: gymnasium.make("hcai/Kitchen-v0", partner="proxi", seats=1), "Did you mean 'proxy'"),
        (lambda: gymnasium.make("hcai/Kitchen-v0").unwrapped.step(0), r"reset\(\)"),
        (lambda: started(gymnasium.make("hcai/Kitchen-v0").unwrapped).step([0, 1]), "one whole number"),
        (lambda: started(gymnasium.make("hcai/Kitchen-v0").unwrapped).step(6), "out of range"),
        (lambda: gymnasium.make_vec("hcai/Kitchen-v0", 2).step([0, 0]), r"reset\(\)"),
        (lambda: started(gymnasium.make_vec("hcai/Kitchen-v0", 2)).step([0]), r"shape \(2,\)"),
        (lambda: hcai_envs.parallel_env("kitchen").step({}), r"reset\(\)"),
        (lambda: hcai_envs.parallel_env("kitchen", render_mode="rgb"), "rgb_array"),
        (lambda: started(hcai_envs.parallel_env("kitchen")).step({"player_0": 0}), "player_1's turn"),
        (lambda: started(hcai_envs.parallel_env("kitchen")).step({"player0": 0}), "Did you mean 'player_0'"),
        (lambda: hcai_envs.env("kitchen").step(0), r"reset\(\)"),
        (lambda: started(hcai_envs.env("kitchen")).step(7), "out of range"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
