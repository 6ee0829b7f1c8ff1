"""The one PPO (Schulman et al. 2017). It is SB3's, with room for more loss terms and for other advantages."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import MlpExtractor
from torch import Tensor, nn

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import About, Policy
from hcai_agents.training.losses import LossTerm, masked
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rollouts import JoinedEnvs, TrainingEnv


class PPO(stable_baselines3.PPO):
    """Make it and use it inside `own_generators`.

    Args:
        env: Where it plays.
        settings: The method, for PPO's settings.
        seed: Of the first weights, the games and the draws; below 2**32.
        actor: A network from observations to logits, to be trained in place of a new one.
        loss_terms: Each is added to PPO's loss in every minibatch.
        advantages: Gives a finished rollout's (n_steps, slots) advantages, which are then used as they are. By
            default they are GAE's, standardised in each minibatch.
        forbidden: Outputs that get no probability.
    """

    def __init__(
        self,
        env: TrainingEnv | JoinedEnvs,
        settings: PPOMethod,
        seed: int,
        actor: nn.Module | None = None,
        loss_terms: Sequence[LossTerm] = (),
        advantages: Callable[[RolloutBuffer], np.ndarray] | None = None,
        forbidden: Forbidden | None = None,
    ) -> None:
        self.training_env, self.settings, self.advantages = env, settings, advantages
        self.rollout_steps = env.num_envs * settings.n_steps
        minibatches = max(1, round(self.rollout_steps / settings.batch_size))
        network = {"net_arch": list(settings.net_arch), "activation_fn": nn.ReLU, "shared": settings.shared_layers}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You have specified a mini-batch size")  # a few steps may be left over
            super().__init__(
                _ActorCritic,
                env,
                n_steps=settings.n_steps,
                batch_size=max(2, self.rollout_steps // minibatches),
                n_epochs=settings.n_epochs,
                gamma=settings.gamma,
                gae_lambda=settings.gae_lambda,
                clip_range=settings.clip_range,
                normalize_advantage=advantages is None,
                vf_coef=settings.vf_coef,
                max_grad_norm=settings.max_grad_norm,
                rollout_buffer_class=_RolloutBuffer,
                policy_kwargs=network | {"actor": actor, "loss_terms": loss_terms, "forbidden": forbidden},
                seed=seed,
                device="cpu",
            )
        self.set_logger(Logger(None, []))

    def learn_rollout(self, share_done: float, new_games: bool) -> None:
        """Play one rollout, and learn from it.

        Args:
            share_done: How much of the training lies behind, from 0 to 1. It sets the learning rate, the entropy
                bonus and the shaping.
            new_games: Whether to begin new episodes first.
        """
        settings = self.settings
        self.lr_schedule = lambda _: settings.learning_rate * (1 - share_done)
        self.ent_coef = settings.ent_coef + (settings.final_ent_coef - settings.ent_coef) * share_done
        self.training_env.anneal(share_done)
        self.learn(self.rollout_steps, reset_num_timesteps=new_games, log_interval=None)  # type: ignore[arg-type]

    def start_from(self, policy: Policy) -> None:
        """Give the actor a trained network's weights. The critic starts at 0, so that it does not disturb them.

        Args:
            policy: A network with the same layers.
        """
        with torch.no_grad():
            for layer, weight, bias in zip(_actor_layers(self), policy.weights, policy.biases, strict=True):
                layer.weight.copy_(torch.tensor(weight.T))
                layer.bias.copy_(torch.tensor(bias))
            self.policy.value_net.weight.zero_()

    def train(self) -> None:
        if self.advantages:
            self.rollout_buffer.advantages[:] = self.advantages(self.rollout_buffer)
        super().train()

    def _update_info_buffer(self, *_: Any) -> None:
        """SB3 would read every slot's info at every step, for a log that is not kept."""


class _RolloutBuffer(RolloutBuffer):
    def to_torch(self, array: np.ndarray, copy: bool = True) -> Tensor:
        """A minibatch is a copy already."""
        return torch.from_numpy(array)


class _ActorCritic(ActorCriticPolicy):
    def __init__(
        self,
        *args: Any,
        shared: bool,
        actor: nn.Module | None,
        loss_terms: Sequence[LossTerm],
        forbidden: Forbidden | None,
        **kwargs: Any,
    ) -> None:
        self.shared, self.forbidden = shared, forbidden
        super().__init__(*args, **kwargs)
        self.loss_terms = loss_terms
        if actor is not None:
            self.mlp_extractor.policy_net, self.action_net = nn.Sequential(actor), nn.Identity()
            self.optimizer = self.optimizer_class(self.parameters(), **self.optimizer_kwargs)

    def _build_mlp_extractor(self) -> None:
        layers = _SharedLayers if self.shared else MlpExtractor
        self.mlp_extractor = layers(self.features_dim, self.net_arch, self.activation_fn, self.device)

    def extract_features(self, obs: Any, *more: Any) -> Any:
        """SB3 calls it before it makes a distribution, which is not given the observations."""
        self._seen = obs
        return super().extract_features(obs, *more)

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Any:
        logits = self.action_net(latent_pi)
        if self.forbidden:
            logits = masked(logits, torch.from_numpy(~self.forbidden.at(self._seen)))
        return self.action_dist.proba_distribution(logits)

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        values, log_prob, entropy = super().evaluate_actions(obs, actions)
        for term in self.loss_terms:
            values = _AddLoss.apply(values, term(obs, self.action_dist.distribution.logits))  # type: ignore[union-attr]
        return values, log_prob, entropy


class _SharedLayers(MlpExtractor):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.value_net = self.policy_net

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.policy_net(features)
        return hidden, hidden


class _AddLoss(torch.autograd.Function):
    """SB3 has no hook for more losses. This passes `values` on, and any loss made from them gains `term`'s gradient."""

    @staticmethod
    def forward(context: Any, values: Tensor, term: Tensor) -> Tensor:
        return values.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        return gradient, torch.ones(())


def export(model: stable_baselines3.PPO, about: About, temperature: float = 1.0) -> Policy:
    """The actor that SB3 built, as a network that plays without torch.

    Args:
        model: A PPO whose hidden layers use ReLU.
        about: What to say of the partner.
        temperature: Its logits are divided by this.
    """
    *weights, last_weight = (layer.weight.detach().numpy().T.copy() for layer in _actor_layers(model))
    *biases, last_bias = (layer.bias.detach().numpy().copy() for layer in _actor_layers(model))
    return Policy(about, (*weights, last_weight / temperature), (*biases, last_bias / temperature))


def _actor_layers(model: stable_baselines3.PPO) -> list[Any]:
    hidden = [layer for layer in model.policy.mlp_extractor.policy_net if isinstance(layer, nn.Linear)]
    return [*hidden, model.policy.action_net]


@contextmanager
def own_generators() -> Iterator[None]:
    """SB3 seeds the global generators, so put them back afterwards. One thread makes the result repeatable."""
    states, threads = (random.getstate(), np.random.get_state()), torch.get_num_threads()  # noqa: NPY002
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
