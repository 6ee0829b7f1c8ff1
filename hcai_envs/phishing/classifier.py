"""The AI's evidence: a ridge logistic regression on centred embeddings, which each game fits for itself."""

import numpy as np
from scipy.special import expit

PENALTY = 0.1  # on half the weights' squared length, beside the summed log loss
_NEWTON_STEPS = 6
_NUMBERS_AT_ONCE = 2_000_000


def phishing_chances(
    embeddings: np.ndarray, labels: np.ndarray, examples: np.ndarray, emails: np.ndarray
) -> np.ndarray:
    """(games, emails): the chance that each of a game's `emails` is phishing, after training on its `examples`."""
    size = (examples.shape[1] + emails.shape[1]) * max(embeddings.shape[1], examples.shape[1])
    chances, step = np.empty(emails.shape), max(_NUMBERS_AT_ONCE // size, 1)
    for games in (slice(first, first + step) for first in range(0, len(emails), step)):
        taught = embeddings[examples[games]]
        centre = taught.mean(axis=1, keepdims=True)
        taught -= centre
        shares = _fit((taught @ taught.mT).astype(float), labels[examples[games]][..., None])
        weights = taught.mT @ shares.astype(np.float32)
        chances[games] = expit(embeddings[emails[games]] @ weights - centre @ weights)[..., 0]
    return chances


def _fit(products: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each example's share in the weights, by Newton's method. There are fewer examples than dimensions, as a rule."""
    shares, ridge = np.zeros(labels.shape), PENALTY * np.eye(labels.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = expit(products @ shares)
        shares += np.linalg.solve(chance * (1 - chance) * products + ridge, labels - chance - PENALTY * shares)
    return shares
