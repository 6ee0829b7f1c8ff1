"""A user's SB3 or sb3-contrib model as a partner."""

from abc import ABC, abstractmethod
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from hcai_envs import InputError, Partner, Seat, Turn
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.seeding import draw

Memory = tuple[Tensor, ...]  # an LSTM's hidden and cell states, each (layers, games, width); or empty


class Actor(ABC):
    """The part of a model that chooses actions."""

    shape: tuple[int, ...] | None  # of one observation
    outputs: int
    greedy: bool  # it takes its best action, as DQN does; otherwise it draws one
    masked: bool  # it was trained with action masks
    lstm: torch.nn.LSTM | None

    def check_view(self, low: np.ndarray) -> None:  # noqa: B027
        """Raise `InputError` if it was not trained on observations with these lower bounds."""

    @abstractmethod
    def logits(self, obs: np.ndarray, memory: Memory) -> tuple[Tensor, Memory]:
        """(games, outputs) log-probabilities or, if greedy, values; and the next memory."""


class ModelActor(Actor):
    """A model or policy that the user's program has in memory, whatever its network."""

    def __init__(self, model: Any) -> None:
        policy = self.policy = getattr(model, "policy", model)
        actions = getattr(policy, "action_space", None)
        if not isinstance(actions, spaces.Discrete) or actions.start:
            raise InputError(
                "This is not an SB3 model with Discrete actions that start at 0. "
                "Pass a function from a batch of observations to a batch of actions instead."
            )
        self.shape, self.outputs = policy.observation_space.shape, int(actions.n)
        self.greedy = not hasattr(policy, "get_distribution")
        self.masked = not self.greedy and "action_masks" in signature(policy.get_distribution).parameters
        self.lstm = getattr(policy, "lstm_actor", None)
        scaler = getattr(model, "_vec_normalize_env", None)
        self._scale = (
            (deepcopy(scaler.obs_rms), scaler.epsilon, scaler.clip_obs) if scaler and scaler.norm_obs else None
        )

    def logits(self, obs: np.ndarray, memory: Memory) -> tuple[Tensor, Memory]:
        if self._scale:
            moments, epsilon, limit = self._scale
            obs = np.clip((obs - moments.mean) / np.sqrt(moments.var + epsilon), -limit, limit).astype(np.float32)
        if self.greedy:
            best = torch.as_tensor(self.policy.predict(obs, deterministic=True)[0], dtype=torch.int64)
            return torch.nn.functional.one_hot(best, self.outputs).float(), memory
        self.policy.set_training_mode(False)
        seen, device = self.policy.obs_to_tensor(obs)[0], self.policy.device
        if self.lstm is None:
            distribution = self.policy.get_distribution(seen)
        else:
            no_starts = torch.zeros(len(obs), device=device)
            distribution, memory = self.policy.get_distribution(seen, tuple(m.to(device) for m in memory), no_starts)
        return distribution.distribution.logits.cpu(), tuple(part.cpu() for part in memory)


class SB3Partner(Partner):
    """It gets the observation that has the shape it was trained on."""

    def __init__(self, actor: Actor) -> None:
        self.actor = actor

    def join(self, seat: Seat) -> None:
        super().join(seat)
        shape, outputs, lstm = self.actor.shape, self.actor.outputs, self.actor.lstm
        views = [name for name, observation in seat.observations.items() if observation.low.shape == shape]
        if not views or outputs not in (len(seat.action_names), seat.most_actions):
            offered = ", ".join(f"{name} {one.low.shape}" for name, one in seat.observations.items())
            raise InputError(
                f"It observes {shape} and has {outputs} actions; this seat offers {offered} and has "
                f"{len(seat.action_names)}. Use the task and layout that it was trained on."
            )
        self.view = views[0]
        self.actor.check_view(seat.observations[views[0]].low)
        self._actions = fit_actions(np.arange(outputs), outputs, len(seat.action_names))
        self._memory: Memory = ()
        if lstm is not None:
            self._memory = tuple(torch.zeros(lstm.num_layers, seat.games, lstm.hidden_size) for _ in range(2))

    def begin_episode(self, rows: np.ndarray) -> None:
        for part in self._memory:
            part[:, torch.tensor(rows)] = 0

    def act(self, turn: Turn) -> np.ndarray:
        with torch.no_grad():
            logits, memory = self.actor.logits(turn.obs, self._memory)
        acting = torch.tensor(turn.rows)[:, None]
        self._memory = tuple(torch.where(acting, new, old) for new, old in zip(memory, self._memory, strict=True))
        if self.actor.masked and turn.mask is not None:
            logits = torch.where(torch.from_numpy(turn.mask[:, self._actions]), logits, -1e30)
        if self.actor.greedy:
            return self._actions[logits.argmax(dim=1).numpy()]
        # From the seat's own streams, not from torch's.
        return self._actions[draw(logits.softmax(dim=1).numpy(), self.seat.streams, turn.rows)]
