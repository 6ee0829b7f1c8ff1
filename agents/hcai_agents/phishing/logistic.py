"""Ridge logistic regression."""

import numpy as np
from scipy import optimize, special

FAINT_PENALTY = 1e-3  # it only keeps estimates finite where the outcomes can be told apart perfectly


def fit_logistic(
    signals: np.ndarray,
    outcomes: np.ndarray,
    penalty: float | np.ndarray = FAINT_PENALTY,
    counts: np.ndarray | None = None,
    largest: float | None = None,
) -> np.ndarray:
    """Return the intercept and then a weight for each signal.

    Args:
        signals: (rows, signals).
        outcomes: (rows,) 0 or 1, or the share of each row's observations that were 1.
        penalty: Half of this, times a squared weight, is added to the summed log loss. One, or one for each signal.
        counts: (rows,) how many observations each row stands for. By default, one.
        largest: A bound on the size of every weight.
    """
    design = np.c_[np.ones(len(signals)), signals]
    penalties = np.r_[FAINT_PENALTY, np.broadcast_to(penalty, signals.shape[1])]
    counts = np.ones(len(design)) if counts is None else counts
    # The search is over weights of a like curvature, which takes far fewer steps.
    scales = 1 / np.sqrt(counts @ design**2 / 4 + penalties)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scales
        logits = design @ weights
        value = counts @ (np.logaddexp(0, logits) - outcomes * logits) + penalties @ weights**2 / 2
        return value, scales * ((counts * (special.expit(logits) - outcomes)) @ design + penalties * weights)

    bounds = None if largest is None else optimize.Bounds(-largest / scales, largest / scales)
    weights = scales * optimize.minimize(loss, np.zeros(len(scales)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return weights if largest is None else weights.clip(-largest, largest)


def logits_of(weights: np.ndarray, signals: np.ndarray) -> np.ndarray:
    return weights[0] + signals @ weights[1:]
