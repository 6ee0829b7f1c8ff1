"""Losses that methods share, and the terms that they add to PPO's."""

from collections.abc import Callable
from copy import deepcopy

import torch
from torch import Tensor, nn

from hcai_agents.policy.steps import RULED_OUT

# From a minibatch's observations and the learner's (steps, actions) log-probabilities, to one number.
LossTerm = Callable[[Tensor, Tensor], Tensor]


def masked(logits: Tensor, allowed: Tensor) -> Tensor:
    """Logits that give no probability to the actions that are not allowed.

    Args:
        logits: (steps, actions).
        allowed: (steps, actions) bool.
    """
    return logits.masked_fill(~allowed, RULED_OUT)


def cross_entropy(logits: Tensor, chosen: Tensor) -> Tensor:
    """The mean negative log-likelihood of demonstrations.

    Args:
        logits: (steps, actions).
        chosen: (steps, actions) bool: the outputs that stand for the action that was taken.
    """
    return -masked(logits.log_softmax(-1), chosen).logsumexp(1).mean()


def exact_kl(log_p: Tensor, log_q: Tensor) -> Tensor:
    """(steps,): KL(p || q). A penalty on sampled actions would have the gradient of the KL in the other direction.

    Args:
        log_p: (steps, actions) log-probabilities.
        log_q: The same, for the other policy.
    """
    return (log_p.exp() * (log_p - log_q)).sum(1)


def kl_divergence(log_p: Tensor, log_q: Tensor) -> Tensor:
    """The exact KL(p || q), averaged over the steps.

    Args:
        log_p: (steps, actions) log-probabilities.
        log_q: The same, for the other policy.
    """
    return exact_kl(log_p, log_q).mean()


def reference_kl(reference: nn.Module, coef: float) -> LossTerm:
    """The term KL(reference || learner), which keeps the learner doing all that the reference does.

    Args:
        reference: A network from observations to logits. A frozen copy of it is kept.
        coef: The term's weight.
    """
    frozen = deepcopy(reference)

    def term(observations: Tensor, log_probs: Tensor) -> Tensor:
        with torch.no_grad():
            reference_log_probs = frozen(observations).log_softmax(-1)
        return coef * kl_divergence(reference_log_probs, log_probs)

    return term
