"""A player's turns, as a network meets them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, logsumexp

from hcai_agents.policy.network import Policy

RULED_OUT = -1e9  # a logit; it is finite so that 0 times it is 0


@dataclass(frozen=True, eq=False)
class Steps:
    """An entry for each turn, in the order of the episodes and then of play.

    Attributes:
        seen: (steps, features).
        allowed: (steps, outputs) bool: the outputs that are neither masked by the task nor forbidden.
        chosen: (steps, outputs) bool: those that stand for the action that was taken.
        episode: (steps,) which episode or clip it belongs to.
        episodes: How many of those there are. Some may have no step.
    """

    seen: np.ndarray
    allowed: np.ndarray
    chosen: np.ndarray
    episode: np.ndarray
    episodes: int

    def __len__(self) -> int:
        return len(self.episode)

    @classmethod
    def gathered(cls, turns: Sequence[Sequence[np.ndarray]], episodes: int) -> Self:
        """From parts in the order of play.

        Args:
            turns: For each turn of a batch: `seen`, `allowed`, `chosen` and `episode` in the games that played it.
            episodes: How many episodes there are.
        """
        seen, allowed, chosen, episode = map(np.concatenate, zip(*turns, strict=True))
        order = np.argsort(episode, kind="stable")
        return cls(seen[order].astype(np.float32, copy=False), allowed[order], chosen[order], episode[order], episodes)

    def at(self, places: np.ndarray) -> Self:
        """Some of the steps.

        Args:
            places: A boolean mask, or places.
        """
        arrays = self.seen[places], self.allowed[places], self.chosen[places], self.episode[places]
        return type(self)(*arrays, self.episodes)

    @property
    def turn(self) -> np.ndarray:
        """(steps,): how many steps of its episode came before each."""
        return np.arange(len(self)) - np.searchsorted(self.episode, self.episode)

    def sum_by_episode(self, values: np.ndarray) -> np.ndarray:
        """(episodes,).

        Args:
            values: (steps,).
        """
        return np.bincount(self.episode, values, self.episodes)

    def sum_after(self, values: np.ndarray) -> np.ndarray:
        """(steps,): the sum over the later steps of the same episode.

        Args:
            values: (steps,).
        """
        running = np.cumsum(values, dtype=float)
        return running[np.searchsorted(self.episode, self.episode, "right") - 1] - running


def masked_log_softmax(logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return log_softmax(np.where(allowed, logits, RULED_OUT), axis=1)


def log_probs(policy: Policy, steps: Steps) -> np.ndarray:
    """(steps, outputs), with no probability for the outputs that are not allowed."""
    return masked_log_softmax(policy.logits(steps.seen), steps.allowed)


def log_chance_of_chosen(logs: np.ndarray, steps: Steps) -> np.ndarray:
    """(steps,), from (steps, outputs) log-probabilities."""
    return logsumexp(np.where(steps.chosen, logs, RULED_OUT), axis=1)


def kl_at_each_step(log_p: np.ndarray, log_q: np.ndarray) -> np.ndarray:
    """(steps,): the exact KL(p || q)."""
    return (np.exp(log_p) * (log_p - log_q)).sum(axis=1)
