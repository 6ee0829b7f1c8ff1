"""New partners from specialists that were taught from one reference, with no more training."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from hcai_agents.policy.network import About, Policy


def soup(specialists: Sequence[Policy], weights: np.ndarray, about: About) -> Policy:
    """The weighted mean of their parameters (Rewarded Soups, Ramé et al. 2023)."""

    def mean(arrays: Sequence[np.ndarray]) -> np.ndarray:
        return np.average(arrays, axis=0, weights=weights).astype(np.float32)

    layers = zip(*(one.weights for one in specialists), strict=True)
    biases = zip(*(one.biases for one in specialists), strict=True)
    return Policy(about, tuple(map(mean, layers)), tuple(map(mean, biases)))


def decoding(specialists: Sequence[Policy], weights: np.ndarray, about: About) -> Policy:
    """The product of their probabilities, each raised to its weight (multi-objective decoding, Shi et al. 2024).

    That is the weighted sum of their logits, so it is one network with the specialists side by side.
    """
    (*hidden, last), (*hidden_biases, last_bias) = _side_by_side(specialists)
    adding = np.kron(weights[:, None], np.eye(len(about.actions))).astype(np.float32)
    return Policy(about, (*hidden, last @ adding), (*hidden_biases, last_bias @ adding))


def mixture(specialists: Sequence[Policy], weights: np.ndarray, about: About) -> Policy:
    """A partner that decodes at one row of (members, specialists) `weights`, drawn for each episode."""
    return Policy(
        about.model_copy(update={"mixture": tuple(map(tuple, weights.tolist()))}), *_side_by_side(specialists)
    )


def _side_by_side(specialists: Sequence[Policy]) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    """The weights and biases of a network whose outputs are each specialist's in turn."""
    first, *later = zip(*(one.weights for one in specialists), strict=True)
    biases = zip(*(one.biases for one in specialists), strict=True)
    return (np.hstack(first), *(block_diag(*layer) for layer in later)), tuple(map(np.concatenate, biases))
