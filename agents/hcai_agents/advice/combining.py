"""Three rules by which an AI decides, from the person's first answer and its own advice."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field
from scipy import optimize, special

from hcai_agents.advice.opinions import Opinions, best_shares, row_sums, with_confidence
from hcai_envs.validation import Settings

Rule = Literal["pool", "defer", "average"]
RULES: tuple[Rule, ...] = ("pool", "defer", "average")
PENALTY = 0.05  # times the squared weights
CUTS = np.linspace(-1, 1, 41).round(2)
_SUREST = 0.995  # a stated 100% would have an infinite logit
_ROUNDING = 1e-9
Share = Annotated[float, Field(ge=0, le=1)]


class Rules(Settings):
    """The parameters of all three rules, for one AI and one kind of people.

    Attributes:
        weights: Of `pool`: for the person's probabilities, their answer, the advice, and the advice times the logit
            of its confidence.
        cut: Of `defer`: the person's answer stands if their margin beats the AI's by more than this.
        person_accuracy: What `average` takes as the person's confidence if they state none.
        ai_accuracy: The same for the AI.
    """

    weights: tuple[float, float, float, float]
    cut: float
    person_accuracy: Share
    ai_accuracy: Share

    @classmethod
    def fit(cls, opinions: Opinions, outcome: np.ndarray) -> Self:
        """`outcome` is (trials, options): 1 for the right option, or less for a trial that counts less."""
        person, ai = (min(np.vdot(answer, outcome) / outcome.sum(), 1) for answer in (opinions.first, opinions.advice))
        weights, cut = _fit_weights(opinions, outcome), _fit_cut(opinions, outcome)
        return cls.parse({"weights": weights, "cut": cut, "person_accuracy": person, "ai_accuracy": ai})

    def decide(self, rule: Rule, opinions: Opinions) -> np.ndarray:
        """(trials, options): the final answer's shares."""
        if rule == "pool":
            return best_shares(np.tensordot(self.weights, _pooled_features(opinions), 1), opinions.offered)
        if rule == "defer":
            return opinions.taking(_lead(opinions) <= self.cut + _ROUNDING)
        return average(opinions, self.person_accuracy, self.ai_accuracy)


def average(opinions: Opinions, person_accuracy: float = np.nan, ai_accuracy: float = np.nan) -> np.ndarray:
    """(trials, options) shares. A side that states no confidence is taken to be as confident as it is accurate."""
    first, belief, advice, confidence, offered = opinions
    belief = with_confidence(first, np.full(len(first), person_accuracy), offered) if belief is None else belief
    confidence = np.full(len(first), ai_accuracy) if confidence is None else confidence
    return best_shares(belief + with_confidence(advice, confidence, offered), offered)


def _fit_weights(opinions: Opinions, outcome: np.ndarray) -> list[float]:
    features, counts = _pooled_features(opinions), outcome.sum(axis=1, keepdims=True)

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = special.log_softmax(np.tensordot(weights, features, 1), axis=1)
        gradient = np.tensordot(features, counts * np.exp(log_chances) - outcome, 2)
        return PENALTY * weights @ weights - np.vdot(outcome, log_chances), gradient + 2 * PENALTY * weights

    return optimize.minimize(cost, np.zeros(len(features)), jac=True, method="L-BFGS-B").x.tolist()


def _fit_cut(opinions: Opinions, outcome: np.ndarray) -> float:
    """The cut that was right most often. Among equals it is the highest, which lets the person decide least."""
    gain, lead = row_sums(opinions.first - opinions.advice, outcome), _lead(opinions)
    gains = np.array([gain[lead > cut + _ROUNDING].sum() for cut in CUTS])
    return float(CUTS[gains >= gains.max() - _ROUNDING][-1])


def _lead(opinions: Opinions) -> np.ndarray:
    """A person who states no confidence is wholly for their answer."""
    gap = np.ones(len(opinions.first)) if opinions.belief is None else opinions.gap()
    return gap - opinions.advice_margin()


def _pooled_features(opinions: Opinions) -> np.ndarray:
    """(4, trials, options). What a side does not state is 0."""
    first, belief, advice, confidence, _ = opinions
    logit = np.zeros(len(first)) if confidence is None else special.logit(confidence.clip(1 - _SUREST, _SUREST))
    return np.stack([np.zeros_like(first) if belief is None else belief, first, advice, logit[:, None] * advice])
