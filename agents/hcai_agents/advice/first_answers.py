"""How people turn their evidence into a first answer and a confidence.

A *sureness* rescales a probability so that an even guess is 0 and certainty is 1.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from hcai_agents.advice.mixed import Mixed, fit_choice, fit_rating
from hcai_envs.seeding import uniform
from hcai_envs.trials import Sight


class FirstAnswers(NamedTuple):
    """Three regressions, in each of which people differ. Only a task whose evidence was recorded has all three.

    Attributes:
        sureness: The stated sureness, from the evidence's sureness and its support for the answer, if recorded.
        following: Whether the answer is the one that the evidence favours, from the evidence's sureness.
        contradicting: Whether the stated probability favours the other answer, from the evidence's support for the
            answer given and the stated sureness.
    """

    sureness: Mixed
    following: Mixed | None = None
    contradicting: Mixed | None = None

    def draw(self, sight: Sight, z: np.ndarray, streams: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(games,) answers and confidences, from people with these (3, games) traits."""
        error = self.sureness.noise * special.ndtri(uniform(streams, rows).clip(1e-12))
        if self.following is None or self.contradicting is None:
            stated = (self.sureness.predictor(z[0]) + error).clip(0, 1)
            return sight.opinion, to_probability(stated, sight.option_count)
        lean = 2 * sight.opinion_confidence - 1
        follows = uniform(streams, rows) < _chance(self.following, z[1], lean)
        support = np.where(follows, lean, -lean)
        stated = (self.sureness.predictor(z[0], lean, support) + error).clip(0, 1)
        contradicts = uniform(streams, rows) < _chance(self.contradicting, z[2], support, stated)
        answer = np.where(follows, sight.opinion, 1 - sight.opinion)
        return answer, to_probability(np.where(contradicts, -stated, stated), 2)


def fit_from_evidence(evidence: np.ndarray, answer: np.ndarray, belief: np.ndarray, person: np.ndarray) -> FirstAnswers:
    """For two options. `evidence` and the stated `belief` are (trials,) probabilities of option 1."""
    lean, sign = 2 * evidence - 1, 2 * answer - 1
    stated = (2 * belief - 1) * sign
    strength, size = np.abs(lean), np.abs(stated)
    return FirstAnswers(
        fit_rating([strength, lean * sign], person, size),
        _fit_yes_or_no([strength], person, lean * sign),
        _fit_yes_or_no([lean * sign, size], person, -stated),
    )


def fit_from_confidence(confidence: np.ndarray, options: int, person: np.ndarray) -> FirstAnswers:
    """For trials whose evidence is unknown: the answer is the hunch, and only the confidence is modelled."""
    return FirstAnswers(fit_rating([], person, ((options * confidence - 1) / (options - 1)).round(6)))


def to_probability(sureness: np.ndarray, options: np.ndarray | int) -> np.ndarray:
    return (1 + (options - 1) * sureness) / options


def _fit_yes_or_no(features: list[np.ndarray], person: np.ndarray, side: np.ndarray) -> Mixed:
    """Yes is a `side` above 0. A trial whose side is 0 says nothing."""
    told = side != 0
    given = np.eye(2)[(side[told] > 0).astype(int)]
    no = np.broadcast_to([1.0, 0.0], given.shape)
    return fit_choice([feature[told] for feature in features], person[told], no, 1 - no, given)


def _chance(model: Mixed, z: np.ndarray, *features: np.ndarray) -> np.ndarray:
    return (1 - model.noise) * special.expit(model.predictor(z, *features)) + model.noise / 2
