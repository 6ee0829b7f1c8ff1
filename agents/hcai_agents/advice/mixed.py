"""Regression in which each person has an intercept of their own, which the fit integrates out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

LARGEST_WEIGHT, LARGEST_SD, RAREST_LAPSE = 20.0, 6.0, 1e-4
PRIOR_SD = 10.0  # of every weight, and of sd: too wide to move a real fit, but it keeps a separated one finite
_NODES, _MASSES = special.roots_hermitenorm(21)

# From (trials, nodes) predictors and the noise: the log-likelihoods, and their slopes in the predictor and the noise.
Link = Callable[[np.ndarray, float], tuple[np.ndarray, np.ndarray, np.ndarray]]


class Mixed(NamedTuple):
    """A trial's predictor is `weights` times (1, its features), plus `sd` times its person's standard normal z."""

    weights: tuple[float, ...]
    sd: float
    noise: float  # the chance of a lapse, or the spread of a rating

    def predictor(self, z: np.ndarray | float, *features: np.ndarray | float) -> np.ndarray:
        terms = (weight * feature for weight, feature in zip(self.weights[1:], features, strict=True))
        return np.asarray(self.weights[0] + self.sd * z + sum(terms))

    def mean_chance(self, *features: np.ndarray | float) -> np.ndarray:
        """The sigmoid of the predictor, averaged over people."""
        chances = special.expit(self.predictor(0.0, *features)[..., None] + self.sd * _NODES)
        return chances @ _MASSES / _MASSES.sum()


def fit_choice(
    features: list[np.ndarray], person: np.ndarray, no: np.ndarray, yes: np.ndarray, given: np.ndarray
) -> Mixed:
    """People say yes with the sigmoid of the predictor, and then answer at random with the chance `noise`.

    Args:
        features: (trials,) arrays. One that is always 0 gets the weight 0.
        person: (trials,) people's numbers, from 0.
        no: (trials, options) the shares of the answer that saying no leads to.
        yes: The same for saying yes.
        given: The shares of the answer that was recorded. Each part of a tie counts by its share.
    """
    parts = trial, _ = given.nonzero()
    base, gain, share = no[parts][:, None], (yes[parts] - no[parts])[:, None], given[parts][:, None]
    guess = 1 / given.shape[1]

    def link(predictor: np.ndarray, lapse: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        chance = special.expit(predictor)
        attentive = base + gain * chance
        likelihood = (1 - lapse) * attentive + lapse * guess
        slope = (1 - lapse) * share * gain * chance * (1 - chance)
        return share * np.log(likelihood), slope / likelihood, share * (guess - attentive) / likelihood

    return _fit([feature[trial] for feature in features], person[trial], link, 0.05, (RAREST_LAPSE, 1.0))


def fit_rating(features: list[np.ndarray], person: np.ndarray, rating: np.ndarray) -> Mixed:
    """A rating is the predictor plus normal error with the sd `noise`, clipped to the range from 0 to 1."""
    at_end = (rating <= 0) | (rating >= 1)
    outwards = np.where(rating[at_end] >= 1, 1.0, -1.0)[:, None]

    def link(predictor: np.ndarray, spread: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        error = (rating.clip(0, 1)[:, None] - predictor) / spread
        log_likelihood, slope, widening = -(error**2) / 2 - np.log(spread), error / spread, (error**2 - 1) / spread
        beyond = -outwards * error[at_end]
        log_likelihood[at_end] = special.log_ndtr(beyond)
        hazard = np.exp(-(beyond**2) / 2 - log_likelihood[at_end]) / (np.sqrt(2 * np.pi) * spread)
        slope[at_end], widening[at_end] = outwards * hazard, -beyond * hazard
        return log_likelihood, slope, widening

    return _fit(features, person, link, 0.3, (0.01, 5.0))


def _fit(features: list[np.ndarray], person: np.ndarray, link: Link, noise: float, span: tuple[float, float]) -> Mixed:
    trials = len(person)
    design = np.column_stack([np.ones(trials), *features])
    of_person = sparse.csr_array((np.ones(trials), (person, np.arange(trials))))

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, (sd, log_noise) = values[:-2], values[-2:]
        noise = np.exp(log_noise)
        log_likelihood, slope, widening = link((design @ weights)[:, None] + sd * _NODES, noise)
        joint = of_person @ log_likelihood + np.log(_MASSES)
        posterior = special.softmax(joint, axis=1)[person]
        slope *= posterior
        gradient = np.r_[slope.sum(axis=1) @ design, slope.sum(axis=0) @ _NODES, noise * np.vdot(widening, posterior)]
        shrunk = np.r_[values[:-1], 0] / PRIOR_SD
        total = shrunk @ shrunk / 2 - special.logsumexp(joint, axis=1).sum()
        return total / trials, (shrunk / PRIOR_SD - gradient) / trials

    start = np.r_[np.zeros(design.shape[1]), 0.5, np.log(noise)]
    bounds = [*[(-LARGEST_WEIGHT, LARGEST_WEIGHT)] * design.shape[1], (0, LARGEST_SD), tuple(np.log(span))]
    found = optimize.minimize(cost, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"gtol": 1e-6}).x
    return Mixed(tuple(found[:-2].tolist()), float(found[-2]), float(np.clip(np.exp(found[-1]), *span)))
