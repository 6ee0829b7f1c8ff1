"""The `switch` model: the chance that a person replaces their first answer with the advice."""

from functools import lru_cache

import numpy as np
from scipy import special

from hcai_agents.advice.mixed import Mixed, fit_choice
from hcai_agents.advice.opinions import Opinions

_STRIDES = np.sqrt([2, 3, 5, 7]) % 1  # irrational steps, which spread any run of people evenly in every trait


def fit_switch(opinions: Opinions, final: np.ndarray, person: np.ndarray, *further: np.ndarray) -> Mixed:
    """The weights are b0, b1, b2 and one for each further term, and the noise is the lapse. `final` is shares."""
    terms = [opinions.gap(), opinions.advice_margin(), *further]
    return fit_choice(terms, person, opinions.first, opinions.advice, final)


def switch_chance(switch: Mixed, z: np.ndarray, gap: np.ndarray, advice_margin: np.ndarray) -> np.ndarray:
    """(trials,): the chance that people with these z take the advice, before any lapse."""
    return special.expit(switch.predictor(z, gap, advice_margin))


def expected_final(switch: Mixed, opinions: Opinions, *further: np.ndarray) -> np.ndarray:
    """(trials, options): the chance of each final answer from a person of whom nothing is known."""
    attentive = opinions.taking(switch.mean_chance(opinions.gap(), opinions.advice_margin(), *further))
    return (1 - switch.noise) * attentive + switch.noise / opinions.options


@lru_cache(maxsize=8)
def traits(people: int) -> np.ndarray:
    """(4, people): each person's z for switching, and then for the three parts of a first answer.

    Each row has the quantiles of the standard normal, in an order that makes the rows nearly independent.
    """
    places = (_STRIDES[:, None] * np.arange(1, people + 1) % 1).argsort(axis=1).argsort(axis=1)
    return special.ndtri((places + 0.5) / people)
