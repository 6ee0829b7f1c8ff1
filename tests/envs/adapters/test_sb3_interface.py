"""The whole of SB3's `VecEnv` interface, with SB3's own `DummyVecEnv` as the oracle."""

import copy

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_equal
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecFrameStack, VecMonitor, VecNormalize

from hcai_envs import InputError
from hcai_envs.adapters.sb3 import VecEnv
from support.games import every_game, gym_id

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def twins(task, partner, **options):
    """Ours and SB3's, on the same games."""
    ours = VecEnv(task, 3, partner, **options)
    theirs = make_vec_env(gym_id(task), 3, env_kwargs={"partner": partner, **options})
    for row, batch in enumerate(theirs.get_attr("batch")):
        batch.seeds.first_row = row
    theirs.reset()
    for env in (ours, theirs):
        env.env_method("reset", seed=4)
    return ours, theirs


def comparable(infos):
    """Without the clock, and with returns as `Monitor` rounds them."""
    return [
        info | ({"episode": (round(float(info["episode"]["r"]), 3), info["episode"]["l"])} if "episode" in info else {})
        for info in infos
    ]


@every_game
@pytest.mark.parametrize(
    "wrap",
    [lambda env: env, lambda env: VecNormalize(VecFrameStack(VecMonitor(env, info_keywords=("score",)), 2))],
    ids=["bare", "wrapped"],
)
def test_steps_and_infos_equal_dummy_vec_envs(task, options, partner, wrap):
    ours, theirs = map(wrap, twins(task, partner, **options))
    assert_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(20, 3)):
        (*step, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        assert_equal((step, comparable(infos)), (expected, comparable(expected_infos)))
        assert_equal(ours.unwrapped.reset_infos, theirs.unwrapped.reset_infos)
        assert_equal(get_action_masks(ours), get_action_masks(theirs))


@every_game
def test_sb3s_checker_passes(task, options, partner):
    check_env(gymnasium.make(gym_id(task), partner=partner, **options))


def test_every_seats_info_says_whose_action_counts():
    env = VecEnv("stopping", 2, "self")
    env.reset()
    assert [info["to_act"] for info in env.reset_infos] == [False, True] * 2
    infos = env.step(np.zeros(4, int))[-1]
    assert [info["to_act"] for info in infos] == [True, False] * 2
    assert_equal([info["action_mask"] for info in infos], env.action_masks())


def test_leaving_out_step_infos_changes_nothing_else():
    full, lean = (VecEnv("cyber", 2, "self", horizon=2, seed=0, step_infos=wanted) for wanted in (True, False))
    assert_equal(full.reset(), lean.reset())
    for action in range(12):
        (*step, infos), (*same, few) = (env.step(np.full(4, action)) for env in (full, lean))
        assert_equal(step, same)
        assert [info.get("score") for info in few] == [info["score"] if "episode" in info else None for info in infos]


def test_pictures_are_each_slots_own():
    ours, theirs = twins("stopping", "random", render_mode="rgb_array")
    assert_equal(ours.get_images(), theirs.get_images())
    assert_equal(ours.env_method("render", indices=[2]), theirs.env_method("render", indices=[2]))
    assert_equal(ours.render(), theirs.get_images()[0])
    assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]
    both = VecEnv("stopping", 1, "self", reading_noise=10, seed=0)
    both.reset()
    assert_equal(both.get_images(), [both.batch.picture(0, seat) for seat in (0, 1)])


def test_attributes_are_kept_for_each_slot():
    env = VecEnv("kitchen", 3, "idle", horizon=7)
    assert not env.has_attr("level")
    env.set_attr("level", 1)
    env.set_attr("level", 2, indices=np.array([0, -1]))
    assert env.get_attr("level") == env.env_method("get_wrapper_attr", "level") == [2, 1, 2]
    assert env.get_attr("horizon", np.int64(1)) == [7]
    assert env.get_attr("action_space", [0, 1]) == [env.action_space] * 2


def test_resetting_one_seat_resets_its_game_alone():
    env = VecEnv("kitchen", 2, "self", horizon=2)
    env.reset()
    env.step(np.zeros(4, int))
    env.env_method("reset", indices=3)
    assert env.step(np.zeros(4, int))[2].tolist() == [True, True, False, False]
    assert [info["episode"]["l"] for info in env.step(np.zeros(4, int))[3][2:]] == [2, 2]


def test_the_seed_that_sb3_draws_repeats_the_games():
    env = VecEnv("stopping", 8, seats=1)
    seed = env.seed()[0]
    first = env.reset()
    env.seed(seed)
    assert_equal(env.reset(), first)


def test_unseeded_copies_play_different_games():
    env = VecEnv("stopping", 8, "self")
    env.reset()
    assert len({copy.deepcopy(env).reset().tobytes() for _ in range(4)}) == 4


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda env: env.set_attr("horizon", 5), InputError, "Make a new VecEnv"),
        (lambda env: env.set_attr("render_mode", "human"), InputError, "Make a new VecEnv"),
        (lambda env: env.get_attr("level"), AttributeError, "no attribute 'level'"),
        (lambda env: env.get_attr("horizon", 2), InputError, "An index must be"),
        (lambda env: env.env_method("fly"), AttributeError, "Choose from: action_masks"),
        (lambda env: env.action_masks(), InputError, r"reset\(\)"),
        (lambda env: env.render("film"), InputError, "Unknown render mode"),
        (lambda env: VecEnv("kitchen", horizn=3), TypeError, "Did you mean 'horizon'"),
    ],
)
def test_mistakes_are_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call(VecEnv("kitchen", 2, "idle"))


class MaskWatcher(BaseCallback):
    forbidden = broken = 0

    def _on_step(self):
        masks, actions = self.locals["action_masks"], self.locals["actions"]
        self.forbidden += (~masks).sum()
        self.broken += (~masks[np.arange(len(masks)), actions]).sum()
        return True


@pytest.mark.parametrize(
    "make",
    [
        lambda: VecEnv("stopping", 4, length=2),
        lambda: VecNormalize(VecEnv("stopping", 2, "self", length=2)),
        lambda: make_vec_env("hcai/Stopping-v0", 4, env_kwargs={"length": 2}),
    ],
)
def test_maskable_ppo_trains_within_the_masks(make):
    watcher, evaluation = MaskWatcher(), MaskableEvalCallback(make(), eval_freq=16, n_eval_episodes=4, verbose=0)
    MaskablePPO("MlpPolicy", make(), n_steps=32, n_epochs=1, seed=0).learn(128, [watcher, evaluation])
    assert watcher.forbidden > 10 and watcher.broken == 0
    assert 0 <= evaluation.last_mean_reward <= 1


class Monitors:
    def predict(self, observations, **_):
        return np.zeros(len(observations), int), None


def test_evaluate_policy_reports_scores_even_when_rewards_are_normalized():
    envs = twins("cage2", "heuristic", horizon=9)
    ours, theirs = (evaluate_policy(Monitors(), VecNormalize(env), 6, return_episode_rewards=True) for env in envs)
    assert ours[0] == pytest.approx(theirs[0]) and min(ours[0]) < 0
    assert ours[1] == [9] * 6
