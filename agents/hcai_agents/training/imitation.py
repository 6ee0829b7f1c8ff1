"""One network that predicts people's actions from what they see, the game, and their trait."""

import math

import numpy as np
import torch
from torch import Tensor

from hcai_agents.policy.network import About, Policy
from hcai_agents.training.losses import cross_entropy, masked
from hcai_agents.training.networks import Layers
from hcai_agents.training.trajectories import Examples
from hcai_envs.progress import Progress

FEWEST_UPDATES = 150
TRAIT_SCALE = 10.0  # people's rates of key presses differ by about 0.1


class Imitator:
    """Behavioural cloning, with hidden layers of the widths in `net_arch`."""

    def __init__(self, examples: Examples, net_arch: tuple[int, ...], dropout: float, rng: np.random.Generator) -> None:
        self.examples, self.dropout, self.rng = examples, dropout, rng
        seen = examples.choices.seen
        largest = np.maximum(seen.max(axis=0), -seen.min(axis=0))
        self.scale = (largest > 0) / np.maximum(largest, 1)  # a feature that no person ever saw is ignored
        self.width, self.outputs = seen.shape[1] + len(examples.games) + 1, examples.choices.chosen.shape[1]
        self.network = Layers.drawn((self.width, *net_arch, self.outputs), rng)

    def inputs(self, seen: np.ndarray, game: np.ndarray | int, person: np.ndarray) -> np.ndarray:
        """The features, the game as a one-hot, and the trait."""
        inputs, features = np.zeros((len(seen), self.width), np.float32), seen.shape[1]
        np.multiply(seen, self.scale, out=inputs[:, :features])
        inputs[np.arange(len(seen)), features + game] = 1
        inputs[:, -1] = TRAIT_SCALE * self.examples.traits[person]
        return inputs

    def logits(self, picks: np.ndarray, dropping: bool = True) -> Tensor:
        """The network's outputs for these choices, by default with some inputs dropped."""
        choices = self.examples.choices
        inputs = self.inputs(choices.seen[picks], choices.game[picks], choices.person[picks])
        if dropping:
            kept = self.rng.random(inputs.shape, np.float32) >= self.dropout
            inputs = inputs * kept * np.float32(1 / (1 - self.dropout))
        return self.network(torch.from_numpy(inputs))

    def loss(self, picks: np.ndarray) -> Tensor:
        """Cross-entropy on these choices, with some inputs dropped."""
        return self._cross_entropy(picks, dropping=True)

    @torch.no_grad()
    def log_likelihood(self, picks: np.ndarray) -> float:
        """The mean over these choices."""
        return -float(self._cross_entropy(picks, dropping=False))

    def fit(self, epochs: int, batch_size: int, learning_rate: float, weight_decay: float, progress: Progress) -> None:
        count = len(self.examples.choices.seen)
        updates = max(epochs * count // batch_size, FEWEST_UPDATES)
        self._descend(np.arange(count), updates, min(batch_size, count), learning_rate, weight_decay, progress)

    def fit_steps(
        self,
        steps: int,
        batch_size: int,
        learning_rate: float,
        weight_decay: float,
        progress: Progress,
        among: np.ndarray | None = None,
    ) -> None:
        """Learn from this many choices, rounded up to whole minibatches, and only from those `among` some."""
        among = np.arange(len(self.examples.choices.seen)) if among is None else among
        size = min(batch_size, math.ceil(steps / FEWEST_UPDATES))
        self._descend(among, math.ceil(steps / size), size, learning_rate, weight_decay, progress)

    def _cross_entropy(self, picks: np.ndarray, dropping: bool) -> Tensor:
        choices = self.examples.choices
        allowed, chosen = torch.from_numpy(choices.allowed[picks]), torch.from_numpy(choices.chosen[picks])
        return cross_entropy(masked(self.logits(picks, dropping), allowed), chosen)

    def _descend(
        self, among: np.ndarray, updates: int, size: int, learning_rate: float, weight_decay: float, progress: Progress
    ) -> None:
        order = np.concatenate([self.rng.permutation(among) for _ in range(updates * size // len(among) + 1)])
        optimizer = torch.optim.AdamW(self.network.parameters(), weight_decay=weight_decay, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, learning_rate, total_steps=updates)
        for update in range(updates):
            optimizer.zero_grad()
            self.loss(order[update * size : (update + 1) * size]).backward()
            optimizer.step()
            schedule.step()
            progress("Imitating people", update + 1, updates)

    def policy(self, about: About, game: int | None) -> Policy:
        """For one game, so that the one-hot becomes part of the first bias, and the trait a bias for each person."""
        first, *weights = (weight.detach().numpy().copy() for weight in self.network.weights)
        biases = [bias.detach().numpy().copy() for bias in self.network.biases]
        features = len(self.scale)
        if game is not None:
            biases[0] += first[features + game]
        traits = np.outer(TRAIT_SCALE * self.examples.traits, first[-1])
        return Policy(about, (self.scale[:, None] * first[:features], *weights), tuple(biases), traits)
