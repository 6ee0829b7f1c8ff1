"""Beliefs about weights that are read with error, on a grid of weights."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from hcai_agents.stopping.player import CHOICE_EDGES
from hcai_envs.compiled import kernel
from hcai_envs.stopping import Sight
from hcai_envs.stopping.codes import HEAVIEST
from hcai_envs.stopping.weights import weight_at

BINS = 100
_QUANTILES = 1 - np.linspace(1, 0, BINS + 1) ** 2  # of the bins' edges: finer at the top, where it matters
PRIOR = np.diff(_QUANTILES)
LIGHTER = _QUANTILES[:-1] + PRIOR / 2  # the chance that a new cat is lighter than one in each bin
_STRAY = 0.01  # the chance that one piece of an attentive adviser's advice is unrelated to the weight


class Grid(NamedTuple):
    weight: np.ndarray  # (bins,) at the middle of each
    blur: np.ndarray  # (bins,) the variance of a weight within each

    @classmethod
    def of(cls, distribution: str) -> "Grid":
        return cls(weight_at(LIGHTER, distribution), np.diff(weight_at(_QUANTILES, distribution)) ** 2 / 12)

    def between(self, edges: np.ndarray, noise: float) -> np.ndarray:
        """(..., edges + 1, bins): the chance that a reading falls below, between or above the edges."""
        below = special.ndtr((edges[..., None] - self.weight) / np.sqrt(noise**2 + self.blur))
        return np.diff(below, axis=-2, prepend=0, append=1)

    def estimates(self, noise: float) -> np.ndarray:
        """(estimates, bins): the chance of each rounded and clipped reading."""
        return self.between(np.arange(HEAVIEST) + 0.5, noise)

    def choices(self, noise: float) -> np.ndarray:
        """(bars, choices, bins): the chance of each choice from an adviser whose bar is each whole weight."""
        return self.between(np.arange(HEAVIEST + 1)[:, None] + CHOICE_EDGES, noise)


class Beliefs(NamedTuple):
    """Hypothesis 0 is that the adviser is absent or inattentive, and 1, if there is one, that they are attentive."""

    trust: np.ndarray  # (games, hypotheses) how likely each is
    heaviest: np.ndarray  # (games, hypotheses, bins) the cumulative distribution of the heaviest cat so far
    weight: np.ndarray  # (bins,)
    precision: np.ndarray  # (bins,) 1 / sd of a reading
    beats_later: np.ndarray  # (length, bins) the chance that no later cat is heavier
    later: np.ndarray  # (length, hypotheses, bins) see `chances_after_passing`
    own: np.ndarray  # (bins,) scratch
    this_cat: np.ndarray  # (bins,) scratch

    @classmethod
    def of(cls, games: int, grid: Grid, noise: float, later: np.ndarray) -> "Beliefs":
        length, hypotheses, _ = later.shape
        memory = np.zeros((games, hypotheses)), np.ones((games, hypotheses, BINS))
        beats_later = LIGHTER ** np.arange(length)[::-1, None]
        precision = (noise**2 + grid.blur) ** -0.5
        return cls(*memory, grid.weight, precision, beats_later, later, np.zeros(BINS), np.zeros(BINS))


@kernel
def weigh(
    beliefs: Beliefs,
    sight: Sight,
    model: np.ndarray,
    advice: np.ndarray,
    blind: np.ndarray,
    rows: np.ndarray,
    select: np.ndarray,
) -> None:
    """Take in each game's cat, and say whether selecting it is likelier to win than passing it."""
    own, this_cat, trust = beliefs.own, beliefs.this_cat, beliefs.trust
    for game in range(len(rows)):
        if not rows[game]:
            continue
        position, gain, total_trust = sight.position[game], 0.0, 0.0
        for k in range(BINS):
            error = (sight.reading[game] - beliefs.weight[k]) * beliefs.precision[k]
            own[k] = PRIOR[k] * beliefs.precision[k] * np.exp(-0.5 * min(error * error, 400.0))
        for attentive in range(trust.shape[1]):
            evidence = 0.0
            for k in range(BINS):
                heard = (1 - _STRAY) * model[advice[game], k] + _STRAY * blind[game] if attentive else blind[game]
                this_cat[k] = own[k] * heard
                evidence += this_cat[k]
            trust[game, attentive] *= evidence
            total_trust += trust[game, attentive]
            heaviest = beliefs.heaviest[game, attentive]
            below, before, after = 0.0, 0.0 if position else 1.0, 0.0  # cumulative, up to the previous bin
            for k in range(BINS):
                chance, up_to_here = this_cat[k] / evidence, heaviest[k] if position else 1.0
                below += chance
                heaviest[k] = up_to_here * below
                now = chance * (before + up_to_here) / 2 * beliefs.beats_later[position, k]
                gain += trust[game, attentive] * (now - (heaviest[k] - after) * beliefs.later[position, attentive, k])
                before, after = up_to_here, heaviest[k]
        for attentive in range(trust.shape[1]):
            trust[game, attentive] /= total_trust
        select[game] = gain > 0


@lru_cache(maxsize=256)
def chances_after_passing(length: int, distribution: str, noise: float) -> np.ndarray:
    """(length, bins): the chance of winning with a later cat, by position and by the heaviest weight so far.

    Backward induction, for a player who reads new cats with this error but knows that heaviest weight.
    """
    edges = np.linspace(-3 * noise, HEAVIEST + 3 * noise, 400)
    joint = Grid.of(distribution).between(edges, noise) * PRIOR  # (readings, bins)
    chances, lighter = np.zeros((length, BINS)), joint.sum(axis=1, keepdims=True) - _above(joint)
    for position in range(length - 2, -1, -1):
        later = chances[position + 1]
        select = _above(joint * LIGHTER ** (length - 2 - position))
        wait = _above(joint * later) + lighter * later
        chances[position] = np.maximum(select, wait).sum(axis=0)
    return chances


def _above(mass: np.ndarray) -> np.ndarray:
    """The mass above each bin's middle."""
    return mass[:, ::-1].cumsum(axis=1)[:, ::-1] - mass / 2
