"""The actor of an SB3 .zip file, rebuilt from its readable settings and the shapes of its weights.

A file picks from the tables below. It cannot name code to import.
"""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import AliasPath, BaseModel, Field, PositiveInt, ValidationError
from torch import Tensor, nn

from hcai_agents.policy.sb3.archive import DAMAGED, NeedsPython, array_bytes, read_archive
from hcai_agents.policy.sb3.partner import Actor, Memory
from hcai_envs import InputError
from hcai_envs.errors import quote

WIDEST_LAYER = 2**16


class PolicyKind(NamedTuple):
    layers: str  # where its weights keep the actor's layers
    activation: type[nn.Module]  # its default
    greedy: bool = False
    masked: bool = False
    recurrent: bool = False
    quantiles: int = 1  # its default number of values for each action


_ACTOR_CRITIC = "mlp_extractor.policy_net"
POLICIES = {
    "stable_baselines3.common.policies.ActorCriticPolicy": PolicyKind(_ACTOR_CRITIC, nn.Tanh),
    "stable_baselines3.dqn.policies.DQNPolicy": PolicyKind("q_net.q_net", nn.ReLU, greedy=True),
    "sb3_contrib.common.maskable.policies.MaskableActorCriticPolicy": PolicyKind(_ACTOR_CRITIC, nn.Tanh, masked=True),
    "sb3_contrib.common.recurrent.policies.RecurrentActorCriticPolicy": PolicyKind(
        _ACTOR_CRITIC, nn.Tanh, recurrent=True
    ),
    "sb3_contrib.qrdqn.policies.QRDQNPolicy": PolicyKind(
        "quantile_net.quantile_net", nn.ReLU, greedy=True, quantiles=200
    ),
    "sb3_contrib.ars.policies.ARSPolicy": PolicyKind("action_net", nn.ReLU, greedy=True),
    "sb3_contrib.ars.policies.ARSLinearPolicy": PolicyKind("action_net", nn.ReLU, greedy=True),
}
ACTIVATIONS = {
    str(activation): activation
    for activation in (
        *(nn.Tanh, nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.ELU, nn.SELU, nn.CELU, nn.GELU, nn.SiLU, nn.Mish),
        *(nn.Sigmoid, nn.Softplus, nn.Softsign, nn.Hardtanh, nn.Hardswish, nn.Identity),
    )
}
_PLAIN_OPTIONS: dict[str, list[Any]] = {  # those that are understood only at these values
    "features_extractor_class": ["<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"],
    "features_extractor_kwargs": [None, {}],
    "lstm_kwargs": [None, {}],
}
_FREE_OPTIONS = {  # those that are read below, show in the weights, or do not touch a discrete actor
    *(":type:", ":serialized:", "activation_fn", "n_quantiles", "normalize_images"),
    *("net_arch", "with_bias", "lstm_hidden_size", "n_lstm_layers"),
    *("optimizer_class", "optimizer_kwargs", "ortho_init", "share_features_extractor", "shared_lstm"),
    *("enable_critic_lstm", "use_sde", "log_std_init", "full_std", "use_expln", "squash_output"),
}
_FOR_TRAINING = (
    "mlp_extractor.value_net.",
    "value_net.",
    "q_net_target.",
    "quantile_net_target.",
    "lstm_critic.",
    "critic.",
)


class Space(BaseModel):
    kind: str = Field(alias=":type:")
    shape: tuple[PositiveInt, ...] | None = Field(None, alias="_shape")
    dtype: str | None = None
    high: str = ""
    n: Any = None
    start: Any = 0

    def is_a(self, *names: str) -> bool:
        return any(re.fullmatch(rf"<class 'gym(nasium)?\.spaces\.\w+\.{name}'>", self.kind) for name in names)


class SavedSettings(BaseModel):
    """Beside each pickle, SB3 writes the object's attributes, or their text."""

    module: str = Field(validation_alias=AliasPath("policy_class", "__module__"))
    constructor: str = Field("", validation_alias=AliasPath("policy_class", "__init__"))
    policy_kwargs: dict[str, Any]
    observation_space: Space
    action_space: Space
    n_envs: PositiveInt
    last_obs: Any = Field(None, alias="_last_obs")
    last_original_obs: Any = Field(None, alias="_last_original_obs")  # kept under VecNormalize, and by DQN always
    buffer_size: Any = None  # only DQN and its kin have one
    n_delta: Any = None  # only ARS has one; it does not keep `last_obs` up to date

    def policy_kind(self) -> PolicyKind:
        name = re.match(r"<function (\w+)\.__init__ ", self.constructor)
        path = f"{self.module}.{name[1]}" if name else self.module
        if path not in POLICIES:
            raise NeedsPython(f"Its policy, from {quote(path)}, is not one of SB3's MLP or LSTM policies.")
        return POLICIES[path]

    def require_plain(self) -> None:
        seen, options = self.observation_space, self.policy_kwargs
        if not self.action_space.is_a("Discrete") or str(self.action_space.start) != "0":
            raise InputError("Its actions are not Discrete ones that start at 0. Train it on one of our tasks.")
        if not seen.is_a("Box", "MultiBinary") or not seen.shape:
            raise InputError("It does not observe one array of numbers. Train it on one of our tasks.")
        is_image = seen.dtype == "uint8" and len(seen.shape) == 3 and set(re.findall(r"\d+", seen.high)) == {"255"}
        if is_image and options.get("normalize_images", True):
            raise NeedsPython("It was trained on images.")
        for name, value in options.items():
            if name not in _FREE_OPTIONS and value not in _PLAIN_OPTIONS.get(name, []):
                raise NeedsPython(f"Its policy's option {quote(name)} cannot be read without unpickling.")

    def was_normalized(self, low: np.ndarray) -> bool:
        """Whether VecNormalize scaled what it saw. That centres each feature, so some fall below a `low` of 0."""
        if self.last_original_obs is None:
            return False
        last = array_bytes(self.last_obs)
        if not last or self.n_delta:
            return self.buffer_size is None
        if len(last) != 4 * self.n_envs * low.size:  # scaled ones are always float32
            return False
        rows = np.frombuffer(last, np.float32).reshape(self.n_envs, -1)
        return bool((rows[:, low.ravel() >= 0] < 0).any())


class FileActor(Actor):
    def __init__(self, path: Path) -> None:
        written, weights = read_archive(path)
        try:
            settings = self._settings = SavedSettings.model_validate(written)
        except ValidationError:
            raise InputError(DAMAGED) from None
        kind = settings.policy_kind()
        settings.require_plain()
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise InputError("Some of its weights are NaN or infinite, so its training diverged. Train it again.")
        if any(size > WIDEST_LAYER for tensor in weights.values() for size in tensor.shape):
            raise NeedsPython(f"One of its layers is wider than the limit of {WIDEST_LAYER:,}.")
        self.shape, self.greedy, self.masked = settings.observation_space.shape, kind.greedy, kind.masked
        self._activation = _activation(settings.policy_kwargs.get("activation_fn", str(kind.activation)))
        try:
            self.outputs = int(settings.action_space.n)
            self._quantiles = int(settings.policy_kwargs.get("n_quantiles", kind.quantiles))
            self.lstm = _take_lstm(weights) if kind.recurrent else None
            self._layers = _take_layers(weights, kind)
            self._require_sizes_to_fit()
        except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError):
            raise InputError(DAMAGED) from None
        if unused := [name for name in weights if not name.startswith(_FOR_TRAINING)]:
            raise NeedsPython(f"Its network has a custom part, {quote(unused[0])}.")

    def check_view(self, low: np.ndarray) -> None:
        if self._settings.was_normalized(low):
            raise NeedsPython(
                "It was trained under VecNormalize, whose statistics are not in the file: "
                "`load` needs them too, as env=VecNormalize.load(...)."
            )

    def logits(self, obs: np.ndarray, memory: Memory) -> tuple[Tensor, Memory]:
        values = torch.tensor(obs, dtype=torch.float32).flatten(1)
        if self.lstm is not None:
            sequence, memory = self.lstm(values[None], memory)
            values = sequence[0]
        for layer in self._layers[:-1]:
            values = self._activation(nn.functional.linear(values, *layer))
        values = nn.functional.linear(values, *self._layers[-1]).unflatten(1, (self._quantiles, -1)).mean(dim=1)
        return values if self.greedy else values - values.logsumexp(dim=1, keepdim=True), memory

    def _require_sizes_to_fit(self) -> None:
        width = math.prod(self.shape or ())
        if self.lstm is not None:
            width = self.lstm.hidden_size if self.lstm.input_size == width else -1
        for weight, bias in self._layers:
            if weight.shape[1:] != (width,) or (bias is not None and bias.shape != weight.shape[:1]):
                raise ValueError("a layer does not fit the one before it")
            width = len(weight)
        if self.outputs < 1 or width < 1 or width != self.outputs * self._quantiles:
            raise ValueError("the last layer does not fit the actions")


def _activation(text: Any) -> nn.Module:
    if str(text) not in ACTIVATIONS:
        names = ", ".join(activation.__name__ for activation in ACTIVATIONS.values())
        raise NeedsPython(f"Its activation_fn, {quote(text)}, is none of {names}.")
    return ACTIVATIONS[text]()


def _take_layers(weights: dict[str, Tensor], kind: PolicyKind) -> list[tuple[Tensor, Tensor | None]]:
    """Remove each layer's weight and bias from `weights`. The odd positions between them are the activations."""
    names: list[str] = []
    while f"{kind.layers}.{2 * len(names)}.weight" in weights:
        names.append(f"{kind.layers}.{2 * len(names)}")
    if kind.layers == _ACTOR_CRITIC:
        names.append("action_net")
    if not names:
        raise KeyError(kind.layers)
    return [(weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias", None)) for name in names]


def _take_lstm(weights: dict[str, Tensor]) -> nn.LSTM:
    prefix = "lstm_actor."
    own = {name.removeprefix(prefix): weights.pop(name) for name in list(weights) if name.startswith(prefix)}
    # On the meta device it takes no memory and draws no random numbers.
    lstm = nn.LSTM(own["weight_ih_l0"].shape[1], own["weight_hh_l0"].shape[1], len(own) // 4, device="meta")
    lstm.load_state_dict(own, assign=True)
    return lstm.eval()
