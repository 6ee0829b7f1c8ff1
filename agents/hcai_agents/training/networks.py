"""Networks in torch, for methods that write their own loss."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.steps import Steps
from hcai_agents.training.losses import masked


class Layers(nn.Module):
    """Linear layers with ReLU between them.

    Args:
        weights: An (inputs, outputs) array for each layer.
        biases: An (outputs,) array for each.
    """

    def __init__(self, weights: Sequence[np.ndarray], biases: Sequence[np.ndarray]) -> None:
        super().__init__()
        self.weights = nn.ParameterList(torch.tensor(weight, dtype=torch.float32) for weight in weights)
        self.biases = nn.ParameterList(torch.tensor(bias, dtype=torch.float32) for bias in biases)

    @classmethod
    def drawn(cls, sizes: Sequence[int], rng: np.random.Generator) -> Self:
        """New layers, from the given generator rather than torch's global one."""
        weights = [rng.uniform(-1, 1, shape) / np.sqrt(shape[0]) for shape in pairwise(sizes)]
        return cls(weights, [np.zeros(size) for size in sizes[1:]])

    @classmethod
    def of(cls, policy: Policy) -> Self:
        return cls(policy.weights, policy.biases)

    def forward(self, values: Tensor) -> Tensor:
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = torch.addmm(bias, values.relu() if layer else values, weight)
        return values

    def log_probs(self, steps: Steps) -> Tensor:
        """(steps, outputs), with no probability for the outputs that are not allowed."""
        return masked(self(torch.from_numpy(steps.seen)), torch.from_numpy(steps.allowed)).log_softmax(-1)

    def policy(self, about: About) -> Policy:
        """The same network, to play without torch."""
        weights, biases = (tuple(one.detach().numpy() for one in part) for part in (self.weights, self.biases))
        return Policy(about, weights, biases)


def log_chance_of_chosen(log_probs: Tensor, steps: Steps) -> Tensor:
    """(steps,), from (steps, outputs) log-probabilities."""
    return masked(log_probs, torch.from_numpy(steps.chosen)).logsumexp(1)


def sum_by_episode(values: Tensor, steps: Steps) -> Tensor:
    """(episodes,), from (steps,)."""
    return torch.zeros(steps.episodes).index_add(0, torch.from_numpy(steps.episode), values)
