import gymnasium
import pytest
import torch
from numpy.testing import assert_equal
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs
from torchrl.envs.utils import MarlGroupMapType

import hcai_envs

pytestmark = pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")


@pytest.mark.parametrize("frame_skip", [1, 2])
def test_gym_env_plays_the_same_game_and_reads_its_infos(frame_skip):
    options = {"horizon": 6, "seats": 1}
    env = GymEnv("hcai/Cyber-v0", frame_skip=frame_skip, categorical_action_encoding=True, **options)
    env = env.auto_register_info_dict()
    check_env_specs(env)
    steps = env.rollout(10, tensordict=env.reset(seed=3), auto_reset=False)
    plain = gymnasium.make("hcai/Cyber-v0", **options)
    plain.reset(seed=3)
    expected = [plain.step(action) for action in steps["action"].repeat_interleave(frame_skip).tolist()]
    assert len(expected) == 6
    assert_equal(steps["next", "observation"][-1].numpy(), expected[-1][0])
    assert steps["next", "score"][-1].item() == pytest.approx(expected[-1][-1]["score"])


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
def test_gym_wrapper_takes_the_vector_env(mode):
    env = GymWrapper(gymnasium.make_vec("hcai/Kitchen-v0", 3, horizon=4, partner="idle", autoreset_mode=mode))
    ends = env.rollout(8, break_when_any_done=False)["next", "truncated"].squeeze(-1)
    assert torch.equal(ends, (torch.arange(8) % 4 == 3).expand(3, 8))


@pytest.mark.parametrize("make", [hcai_envs.parallel_env, hcai_envs.env])
@pytest.mark.parametrize(
    ("task", "options"), [("kitchen", {"horizon": 3}), ("cyber", {"horizon": 3}), ("stopping", {})]
)
def test_pettingzoo_wrapper_plays_an_episode_with_its_state(make, task, options):
    game = make(task, **options)
    groups = MarlGroupMapType.ONE_GROUP_PER_AGENT if task == "stopping" else None  # its seats have unequal actions
    env = PettingZooWrapper(game, return_state=True, use_mask=True, group_map=groups, seed=0)
    check_env_specs(env)
    steps = env.rollout(100)
    assert steps["next", "done"][-1]
    assert_equal(steps["next", "state"][-1].numpy(), game.state())
