"""Models of a person as thresholds, and the two baselines. Each is fitted for each person and condition."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hcai_agents.models.model import Model, Parameter, Prediction
from hcai_agents.stopping import bfo
from hcai_agents.stopping.fitted import FittedBFO, FittedWobbly
from hcai_agents.stopping.problems import CONDITION, arrays
from hcai_envs import Partner
from hcai_envs.stopping import optimal_thresholds
from hcai_envs.stopping.codes import HEAVIEST

_BETA = Parameter("beta", float(bfo.BETAS[0]), float(bfo.BETAS[-1]))
_GAMMA = Parameter("gamma", float(bfo.GAMMAS[0]), float(bfo.GAMMAS[-1]))
_ALPHA = Parameter("alpha", 0, 1)


class ThresholdModel(Model):
    """Nothing is learned, so one person's problems in one condition are all that a fit needs."""

    fitted_for = ("participant", *CONDITION)

    @abstractmethod
    def fit_one(self, weights: np.ndarray, stops: np.ndarray, distribution: str) -> tuple[float, ...]:
        """The parameters, from (problems, length) weights and the stops."""

    @abstractmethod
    def predict_one(self, values: np.ndarray, weights: np.ndarray, stops: np.ndarray, distribution: str) -> Prediction:
        """`values` are the parameters."""

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        rows = [(*key, *self.fit_one(*arrays(own), key[-1])) for key, own in self._groups(choices[training])]
        return pd.DataFrame(rows, columns=[*self.fitted_for, *(parameter.name for parameter in self.parameters)])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        by_key = estimates.set_index(list(self.fitted_for))
        values = dict(zip(by_key.index, by_key.to_numpy(), strict=True))
        predicted = np.zeros((len(Prediction._fields), tested.sum()))
        for key, own in self._groups(choices[tested].reset_index(drop=True)):
            predicted[:, own.index] = self.predict_one(values[key], *arrays(own), key[-1])
        return Prediction(*predicted)

    def _groups(self, choices: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame]]:
        return iter(choices.groupby(list(self.fitted_for), sort=False))


class BFOModel(ThresholdModel):
    """Bias-from-optimal: the optimal thresholds, shifted by beta and tilted by gamma, followed with chance alpha."""

    name = "bfo"
    parameters = _BETA, _GAMMA, _ALPHA

    def fit_one(self, weights: np.ndarray, stops: np.ndarray, distribution: str) -> bfo.BFO:
        return bfo.fit(weights, stops, distribution)

    def predict_one(self, values: np.ndarray, weights: np.ndarray, stops: np.ndarray, distribution: str) -> Prediction:
        beta, gamma, alpha = values
        return _following(bfo.thresholds(beta, gamma, weights.shape[1], distribution), alpha, weights, stops)

    def partner(self, people: pd.DataFrame) -> Partner:
        return FittedBFO(people)


class WobblyModel(ThresholdModel):
    """Bias-from-optimal with thresholds that vary from cat to cat, and lapses. It is the model behind `proxy`."""

    name = "wobbly"
    parameters = _BETA, _GAMMA, Parameter("wobble", 0.5, HEAVIEST), Parameter("lapse", 0, 1)

    def fit_one(self, weights: np.ndarray, stops: np.ndarray, distribution: str) -> tuple[float, ...]:
        found = zip(bfo.fit_wobbly(weights, stops, distribution), self.parameters, strict=True)
        return tuple(float(np.clip(value, low, high)) for value, (_, low, high) in found)

    def predict_one(self, values: np.ndarray, weights: np.ndarray, stops: np.ndarray, distribution: str) -> Prediction:
        chances = bfo.stop_chances(bfo.Wobbly(*values), weights, distribution)
        return Prediction(np.log(chances[np.arange(len(stops)), stops]), chances.argmax(axis=1) == stops)

    def partner(self, people: pd.DataFrame) -> Partner:
        return FittedWobbly(people)


class OptimalModel(ThresholdModel):
    """The optimal rule, followed with chance alpha. Without that, one other stop would have no likelihood at all."""

    name = "optimal"
    parameters = (_ALPHA,)

    def fit_one(self, weights: np.ndarray, stops: np.ndarray, distribution: str) -> tuple[float]:
        hits = (bfo.stops(weights, optimal_thresholds(weights.shape[1], distribution)) == stops).sum()
        return ((hits + 1) / (len(stops) + 2),)  # the posterior mean, as for BFO

    def predict_one(self, values: np.ndarray, weights: np.ndarray, stops: np.ndarray, distribution: str) -> Prediction:
        return _following(optimal_thresholds(weights.shape[1], distribution), values[0], weights, stops)

    def partner(self, people: pd.DataFrame) -> Partner:
        return FittedBFO(people.assign(beta=0.0, gamma=0.0))


class ChanceModel(ThresholdModel):
    """Every cat is equally likely to be selected."""

    name = "chance"
    parameters = ()

    def fit_one(self, weights: np.ndarray, stops: np.ndarray, distribution: str) -> tuple[()]:
        return ()

    def predict_one(self, values: np.ndarray, weights: np.ndarray, stops: np.ndarray, distribution: str) -> Prediction:
        chance = np.full(len(stops), 1 / weights.shape[1])
        return Prediction(np.log(chance), chance)

    def partner(self, people: pd.DataFrame) -> Partner:
        return FittedBFO(people.assign(beta=0.0, gamma=0.0, alpha=0.0))  # it always lapses


def _following(bars: np.ndarray, alpha: float, weights: np.ndarray, stops: np.ndarray) -> Prediction:
    """Of a person who stops where these thresholds say with chance alpha, and otherwise at any other cat."""
    hit = bfo.stops(weights, bars) == stops
    return Prediction(np.log(np.where(hit, alpha, (1 - alpha) / (weights.shape[1] - 1))), hit)
