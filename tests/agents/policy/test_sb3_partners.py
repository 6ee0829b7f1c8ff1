"""SB3's and sb3-contrib's models as partners, from memory and from files. Their own loaders are the oracle."""

import base64
import copy
import functools
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from hcai_agents.policy.loading import load_partner
from hcai_agents.policy.sb3 import archive as sb3_archive
from hcai_agents.policy.sb3.actor import ACTIVATIONS
from hcai_agents.training.ppo import own_generators
from hcai_bench import match
from hcai_envs import InputError, Team, make_batch
from hcai_envs.adapters.sb3 import VecEnv

SOLO = {"seats": 1, "length": 4}
LSTM = {"lstm_hidden_size": 8}
MODELS = {
    "PPO": (PPO, "MlpPolicy", {}),
    "PPO, own layers": (PPO, "MlpPolicy", {"net_arch": {"pi": [7, 5, 3], "vf": [4]}, "activation_fn": nn.ELU}),
    "PPO, no layers": (PPO, "MlpPolicy", {"net_arch": [], "share_features_extractor": False}),
    "A2C": (A2C, "MlpPolicy", {"features_extractor_class": FlattenExtractor}),
    "DQN": (DQN, "MlpPolicy", {}),
    "DQN, own layers": (DQN, "MlpPolicy", {"net_arch": [9], "activation_fn": nn.Tanh}),
    "TRPO": (TRPO, "MlpPolicy", {}),
    "MaskablePPO": (MaskablePPO, "MlpPolicy", {}),
    "RecurrentPPO": (RecurrentPPO, "MlpLstmPolicy", LSTM),
    "RecurrentPPO, deep": (RecurrentPPO, "MlpLstmPolicy", LSTM | {"n_lstm_layers": 2, "enable_critic_lstm": False}),
    "QRDQN": (QRDQN, "MlpPolicy", {}),
    "QRDQN, few quantiles": (QRDQN, "MlpPolicy", {"n_quantiles": 3}),
    "ARS": (ARS, "MlpPolicy", {}),
    "ARS, linear": (ARS, "LinearPolicy", {}),
}


@pytest.fixture(autouse=True)
def one_thread():
    with own_generators():
        yield


def build(algorithm=PPO, policy="MlpPolicy", options=None, env=None):
    """A model with random weights, whose choices depend strongly on what it sees."""
    small = {"buffer_size": 10} if algorithm in (DQN, QRDQN) else {}
    env = env or VecEnv("stopping", 1, **SOLO)
    model = algorithm(policy, env, policy_kwargs=copy.copy(options), seed=0, device="cpu", **small)
    for parameter in model.policy.parameters():
        nn.init.normal_(parameter, std=0.7 if parameter.ndim > 1 else 0.1)
    return model


def saved(model, folder):
    model.save(folder / "model.zip")
    return folder / "model.zip"


def rewrite(path, change):
    """Apply `change` to the archive's parts, a dict from name to bytes."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def torch_bytes(value):
    torch.save(value, buffer := io.BytesIO())
    return buffer.getvalue()


def seated(source, games, task="stopping", **options):
    team = Team(make_batch(task, games, seed=0, **(options or SOLO)), [source])
    team.reset()
    return team, team.partners[0]


@pytest.mark.parametrize("name", MODELS)
def test_a_file_plays_as_the_model_that_sb3_loads_from_it(name, tmp_path):
    path = saved(build(*MODELS[name], env=VecEnv("kitchen", 1, "idle")), tmp_path)
    state = torch.get_rng_state()
    ours = load_partner(path)
    assert torch.equal(torch.get_rng_state(), state)

    def actions(partner):
        team = Team(make_batch("kitchen", 20, seed=0, horizon=10, random_starts=1), [partner, "random"])
        team.reset()
        chosen = []
        for _ in range(10):
            chosen.append(team.ask(0, team.turn(0, np.ones(20, bool))))
            team.play_turn()
        return np.array(chosen)

    expected = actions(MODELS[name][0].load(path, device="cpu"))
    assert len(np.unique(expected)) > 1 and (actions(ours) == expected).all()


@pytest.mark.parametrize("activation", ACTIVATIONS.values())
def test_each_activation_gives_sb3s_probabilities(activation, tmp_path):
    model = build(options={"activation_fn": activation, "net_arch": [6, 6]})
    seen = torch.rand(30, *model.observation_space.shape)
    ours, _ = load_partner(saved(model, tmp_path)).actor.logits(seen.numpy(), ())
    assert torch.equal(ours, model.policy.get_distribution(seen).distribution.logits)


@pytest.mark.parametrize("from_file", [False, True])
def test_maskable_ppo_keeps_to_the_mask(from_file, tmp_path):
    model = build(MaskablePPO)
    model.policy.action_net.bias.data[:] = torch.tensor([100.0, 0])
    team, partner = seated(saved(model, tmp_path) if from_file else model, 50)
    mask = np.stack([np.arange(50) % 2 == 0, np.ones(50, bool)], axis=1)
    turn = team.turn(0, np.ones(50, bool))._replace(mask=mask)
    expected, _ = model.predict(turn.obs, action_masks=mask, deterministic=True)
    assert partner.act(turn).tolist() == expected.tolist() == [0, 1] * 25


@pytest.mark.parametrize("from_file", [False, True])
def test_recurrent_ppo_remembers_each_rows_own_episode(from_file, tmp_path):
    model = build(*MODELS["RecurrentPPO, deep"], env=VecEnv("cage2", 1))
    model.policy.action_net.weight.data *= 1e5  # so that a draw is the likeliest action
    team, partner = seated(saved(model, tmp_path) if from_file else model, 4, "cage2", horizon=30)
    chance, states, memory_mattered = np.random.default_rng(0), [None] * 4, False
    for step in range(25):
        restarted, rows = chance.random(4) < 0.15, chance.random(4) < 0.6
        seen = chance.integers(2, size=(4, 52)).astype(model.observation_space.dtype)
        partner.begin_episode(restarted)
        states = [None if fresh else state for fresh, state in zip(restarted, states, strict=True)]
        if step == 12:
            partner = pickle.loads(pickle.dumps(partner))
        ours = partner.act(team.turn(0, rows)._replace(obs=seen))
        for row in np.flatnonzero(rows):
            expected, states[row] = model.predict(seen[row], states[row], deterministic=True)
            assert ours[row] == expected
            memory_mattered |= expected != model.predict(seen[row], deterministic=True)[0]
    assert memory_mattered


def test_a_model_trained_under_vec_normalize_sees_scaled_observations():
    env = VecNormalize(VecEnv("stopping", 8, **SOLO))
    model = PPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0, device="cpu").learn(64)
    seen = env.get_original_obs()
    expected = model.policy.get_distribution(torch.tensor(env.normalize_obs(seen))).distribution.logits
    assert torch.equal(load_partner(model).actor.logits(seen, ())[0], expected)


@pytest.mark.parametrize(("task", "options"), [("stopping", SOLO), ("cage2", {"horizon": 9})])
@pytest.mark.parametrize("scaled", ["observations", "rewards", None])
@pytest.mark.parametrize(("algorithm", "small"), [(A2C, {}), (DQN, {"buffer_size": 100})])
def test_a_file_is_refused_if_it_needs_vec_normalizes_statistics(algorithm, small, scaled, task, options, tmp_path):
    env = VecEnv(task, 4, **options)
    env = VecNormalize(env, norm_obs=scaled == "observations") if scaled else env
    model = algorithm("MlpPolicy", env, seed=0, device="cpu", **small).learn(60)
    path = saved(model, tmp_path)
    if scaled == "observations":
        with pytest.raises(InputError, match=r"VecNormalize\.load"):
            match(task, [path], 9, **options)
    else:
        assert match(task, [path], 9, **options).score.equals(match(task, [model], 9, **options).score)


class LeavesMarker:
    """Unpickling it makes an empty file."""

    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return Path.touch, (self.marker,)


def test_a_file_runs_no_code(tmp_path):
    model, marker = build(options={"activation_fn": nn.ReLU}), tmp_path / "marker"

    def in_settings(parts):
        written = json.loads(parts["data"])
        for value in written.values():
            if isinstance(value, dict) and ":serialized:" in value:
                value[":serialized:"] = base64.b64encode(pickle.dumps(LeavesMarker(marker))).decode()
        parts["data"] = json.dumps(written)
        parts["policy.optimizer.pth"] = parts["pytorch_variables.pth"] = torch_bytes(LeavesMarker(marker))

    path = rewrite(saved(model, tmp_path), in_settings)
    assert match("stopping", [path], 50, **SOLO).score.equals(match("stopping", [model], 50, **SOLO).score)
    assert not marker.exists()
    with pytest.raises(Exception):  # noqa: B017 (only the marker matters: SB3's own loader does leave it)
        PPO.load(path)
    marker.unlink()

    rewrite(path, lambda parts: parts.update({"policy.pth": torch_bytes({"weight": LeavesMarker(marker)})}))
    with pytest.raises(InputError, match="other than float32 tensors"):
        load_partner(path)
    assert not marker.exists()


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * super().forward(observations)


class OwnPolicy(ActorCriticPolicy):
    pass


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        ((PPO, OwnPolicy), "not one of SB3's"),
        ((PPO, "MlpPolicy", {"features_extractor_class": Doubling}), "features_extractor_class"),
        ((PPO, "MlpPolicy", {"activation_fn": functools.partial(nn.LeakyReLU, 0.5)}), "none of Tanh, ReLU"),
        ((DQN, "MlpPolicy", {"activation_fn": nn.PReLU}), "none of Tanh, ReLU"),
        ((RecurrentPPO, "MlpLstmPolicy", LSTM | {"lstm_kwargs": {"bias": False}}), "lstm_kwargs"),
    ],
)
def test_a_custom_network_is_refused_as_a_file_and_plays_as_a_model(recipe, reason, tmp_path):
    model = build(*recipe)
    with pytest.raises(InputError, match=rf"model\.zip: .*{reason}.*load it yourself in Python.*PPO\.load"):
        load_partner(saved(model, tmp_path))
    assert len(match("stopping", [model], 3, **SOLO)) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"action_net.bias": torch.tensor([0, torch.nan])}, "diverged"),
        ({"action_net.bias": torch.zeros(3)}, "damaged"),
        ({"action_net.weight": torch.zeros(2, 63)}, "damaged"),
        ({"action_net.weight": 5}, "damaged"),
        ({"mlp_extractor.shared_net.0.weight": torch.zeros(8, 8)}, "custom part"),
        ({"action_net.weight": torch.zeros(1).expand(60_000, 60_000)}, "limit of 256 MiB"),
        ({"action_net.bias": torch.zeros(70_000)}, "wider than"),
        ({"action_net.bias": bytearray(8)}, "other than float32"),
    ],
)
def test_unfit_weights_are_refused(change, message, tmp_path):
    model = build()
    weights = torch_bytes(model.policy.state_dict() | change)
    with pytest.raises(InputError, match=message):
        load_partner(rewrite(saved(model, tmp_path), lambda parts: parts.update({"policy.pth": weights})))


@pytest.mark.parametrize("where", ["data", "policy.pth", "inside policy.pth"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(where, tmp_path, monkeypatch):
    for limit in ("LARGEST_SETTINGS", "LARGEST_WEIGHTS"):
        monkeypatch.setattr(sb3_archive, limit, 2**20)
    change = {where: bytes(2**21)}
    if where == "inside policy.pth":
        torch.save({}, inner := tmp_path / "inner.pth")
        change = {"policy.pth": rewrite(inner, lambda parts: parts.update(change)).read_bytes()}
    path = rewrite(saved(build(), tmp_path), lambda parts: parts.update(change))
    assert path.stat().st_size < 100_000
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        load_partner(path)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    with own_generators():
        return saved(build(*MODELS["RecurrentPPO"]), tmp_path_factory.mktemp("sound"))


@settings(max_examples=150)
@given(
    st.sampled_from(
        [
            *(("policy_class", key) for key in ("__module__", "__init__")),
            *(("policy_kwargs", key) for key in ("activation_fn", "n_quantiles", "lstm_kwargs", "net_arch")),
            *(("observation_space", key) for key in (":type:", "_shape", "high", "dtype")),
            *(("action_space", key) for key in (":type:", "n", "start")),
        ]
    ),
    st.sampled_from([None, True, -1, 0, 2, 1.5, 10**30, float("inf"), "", "x", [], [0], [10**30], [[1]], {}, {"a": 1}]),
    st.booleans(),
)
def test_any_edited_setting_plays_or_is_refused_by_the_loader(sound, place, value, whole):
    def edit(parts):
        written = json.loads(parts["data"])
        written[place[0]] = value if whole else written[place[0]] | {place[1]: value}
        parts["data"] = json.dumps(written)

    (path := sound.with_name("edited.zip")).write_bytes(sound.read_bytes())
    try:
        partner = load_partner(rewrite(path, edit))
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert match("stopping", [partner], 9, **SOLO).score.equals(match("stopping", [sound], 9, **SOLO).score)


@given(st.floats(0, 0.999))
def test_a_file_cut_short_is_refused(sound, share):
    content = sound.read_bytes()
    (path := sound.with_name("cut.zip")).write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="cut short"):
        load_partner(path)


def test_a_model_with_continuous_actions_is_refused(tmp_path):
    model = PPO("MlpPolicy", "Pendulum-v1", device="cpu")
    for source in (model, saved(model, tmp_path)):
        with pytest.raises(InputError, match="Discrete"):
            load_partner(source)
