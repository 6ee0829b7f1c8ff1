"""Which strategy a person uses, and how often they misapply it: a posterior over a small grid of both."""

import numpy as np
from scipy.special import softmax

from hcai_agents.cues.choices import Verdicts
from hcai_agents.cues.strategies import STRATEGIES, with_errors
from hcai_envs.compiled import kernel

ERRORS = np.array([0.02, 0.05, 0.1, 0.2, 0.3])


def likelihoods(verdicts: Verdicts) -> np.ndarray:
    """(trials, strategies, errors) the chance of each choice."""
    return with_errors(verdicts.of_choice(verdicts.shares)[:, :, None], ERRORS, verdicts.options[:, None, None])


def fixed(verdicts: Verdicts, counted: np.ndarray) -> np.ndarray:
    """(groups, strategies, errors) for people who keep to one strategy, from a uniform prior and the counted trials."""
    evidence = np.zeros((verdicts.group.max() + 1, len(STRATEGIES), len(ERRORS)))
    np.add.at(evidence, verdicts.group[counted], np.log(likelihoods(verdicts)[counted]))
    return softmax(evidence, axis=(1, 2))


def switching(verdicts: Verdicts, redraw: float) -> np.ndarray:
    """(trials, strategies, errors) before each choice, for people who draw a new strategy with this chance a trial."""
    chances = np.ascontiguousarray(likelihoods(verdicts))
    beliefs = np.full((verdicts.group.max() + 1, *chances.shape[1:]), 1 / chances[0].size)
    before = np.empty_like(chances)
    _filter(chances, np.array(verdicts.group), redraw, beliefs, before)
    return before


@kernel
def _filter(chances: np.ndarray, group: np.ndarray, redraw: float, beliefs: np.ndarray, before: np.ndarray) -> None:
    trials, strategies, errors = chances.shape
    for trial in range(trials):
        belief, total = beliefs[group[trial]], 0.0
        for strategy in range(strategies):
            for error in range(errors):
                before[trial, strategy, error] = belief[strategy, error]
                belief[strategy, error] *= chances[trial, strategy, error]
                total += belief[strategy, error]
        for error in range(errors):
            mean = 0.0
            for strategy in range(strategies):
                mean += belief[strategy, error] / strategies
            for strategy in range(strategies):
                belief[strategy, error] = ((1 - redraw) * belief[strategy, error] + redraw * mean) / total
