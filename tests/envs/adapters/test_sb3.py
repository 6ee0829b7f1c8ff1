import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_equal
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.preprocessing import is_image_space

from hcai_agents.training.ppo import own_generators
from hcai_bench import match
from hcai_envs import InputError, make_batch
from hcai_envs.adapters.sb3 import VecEnv
from support.games import every_game, gym_id

pytestmark = pytest.mark.filterwarnings("ignore:.*kept for testing")


@pytest.fixture(autouse=True)
def one_thread():
    with own_generators():
        yield


@every_game
def test_one_seat_equals_the_gymnasium_vector_env(task, options, partner):
    ours = VecEnv(task, 3, partner, **options)
    theirs = gymnasium.make_vec(gym_id(task), 3, partner=partner, autoreset_mode="SameStep", **options)
    ours.seed(4)
    assert_equal(ours.reset(), theirs.reset(seed=4)[0])
    returns, lengths = np.zeros(3), np.zeros(3)
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(40, 3)):
        observations, rewards, dones, infos = ours.step(actions)
        expected, paid, terminated, truncated, info = theirs.step(actions)
        assert_equal((observations, rewards, dones), (expected, paid.astype(np.float32), terminated | truncated))
        returns, lengths = returns + paid, lengths + 1
        for slot in np.flatnonzero(dones):
            assert_equal(infos[slot]["terminal_observation"], info["final_obs"][slot])
            assert infos[slot]["TimeLimit.truncated"] == truncated[slot]
            assert (infos[slot]["episode"]["r"], infos[slot]["episode"]["l"]) == (returns[slot], lengths[slot])
        returns[dones] = lengths[dones] = 0


@every_game
@pytest.mark.parametrize("shared", [True, False])
def test_every_seat_can_learn_and_arrays_are_fresh(task, options, partner, shared):
    seats = make_batch(task, 1, **options).seats
    env = VecEnv(task, 3, "self" if shared else partner, range(seats), **options)
    arrays = [env.reset()]
    assert env.num_envs == 3 * seats and not is_image_space(env.observation_space)
    for actions in np.random.default_rng(0).integers(env.action_space.n, size=(20, env.num_envs)):
        arrays += env.step(actions)[:3]
        assert env.observation_space.contains(arrays[-3][-1]) and env.action_masks().any(axis=1).all()
    assert not any(np.shares_memory(a, b) for index, a in enumerate(arrays) for b in arrays[:index])


def test_a_wrong_action_is_named():
    env = VecEnv("kitchen", 2, "self")
    env.reset()
    with pytest.raises(InputError, match="Action 6"):
        env.step(np.full(4, 6))


LEARNERS = {
    PPO: ({"n_steps": 16, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3}, 40_000),
    A2C: ({"learning_rate": 3e-3}, 80_000),
    DQN: ({"learning_rate": 2e-3, "train_freq": 1, "batch_size": 128, "target_update_interval": 2000}, 60_000),
}


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_plain_sb3_learns_and_its_model_is_a_partner(algorithm, tmp_path):
    options, (settings, steps) = {"length": 4, "seats": 1}, LEARNERS[algorithm]
    model = algorithm("MlpPolicy", VecEnv("stopping", 64, **options), seed=0, **settings).learn(steps)
    assert evaluate_policy(model, model.get_env(), 1000)[0] > 0.45  # a blind stop wins 0.25
    model.save(tmp_path / "model.zip")
    scores = [match("stopping", [partner], 1000, **options).score for partner in (model, tmp_path / "model.zip")]
    assert scores[0].equals(scores[1]) and scores[0].mean() > 0.45
    with pytest.raises(InputError, match=r"observes \(8,\)"):
        match("kitchen", [model, "idle"], 1)
