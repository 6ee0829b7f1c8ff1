"""The advice task's models of people. Each describes a whole population, and is tested on people it has not seen."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from hcai_agents.advice import naive, weighing
from hcai_agents.advice.fitted import TableFits
from hcai_agents.advice.mixed import LARGEST_SD, LARGEST_WEIGHT, RAREST_LAPSE, Mixed
from hcai_agents.advice.opinions import Opinions, best_shares, row_sums
from hcai_agents.advice.proxy import FittedProxy, RecordedProxy
from hcai_agents.advice.recorded import as_trials, opinions_of, outcomes_of
from hcai_agents.advice.switch import expected_final, fit_switch
from hcai_agents.advice.table import Trials
from hcai_agents.models.held_out import whole_people
from hcai_agents.models.model import Model, Parameter, Prediction, TaskModels
from hcai_envs import InputError, Partner

_LAPSE = Parameter("lapse", 0, 1)


class AdviceModel(Model):
    """An account of the final answer, given the recorded first answer and advice."""

    fitted_for = ()

    @abstractmethod
    def scores(self, estimates: pd.DataFrame, trials: Trials) -> np.ndarray:
        """Return the expected score of each trial's final answer.

        Args:
            estimates: What `fit` returned.
            trials: The trials to predict.
        """

    def unplayable(self, choices: pd.DataFrame) -> str:
        """Return why a folder of these fits cannot play the task, or nothing if it can.

        Args:
            choices: The trials that were fitted.
        """
        return "The task's answers are options, not numbers." if as_trials(choices).is_numeric else ""


class SwitchModel(AdviceModel):
    """People switch to the advice with a chance that depends on both sides' confidence, and on the person."""

    name = "switch"
    parameters = (
        *(Parameter(name, -LARGEST_WEIGHT, LARGEST_WEIGHT) for name in ("b0", "b1", "b2")),
        Parameter("sd", 0, LARGEST_SD),
        _LAPSE,
    )

    def unsuited(self, choices: pd.DataFrame) -> str:
        return "" if choices.attrs["options"] else "it describes a choice among options, and these answers are numbers."

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        trials = as_trials(choices).where(training)
        weights, sd, lapse = fit_switch(
            opinions_of(trials), trials.shares("final"), trials.people(), *self.further_terms(trials)
        )
        return pd.DataFrame([[*weights, sd, lapse]], columns=[parameter.name for parameter in self.parameters])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        trials = as_trials(choices).where(tested)
        return _prediction(self._final(estimates, trials), trials)

    def scores(self, estimates: pd.DataFrame, trials: Trials) -> np.ndarray:
        return row_sums(self._final(estimates, trials), trials.chances())

    def partner(self, people: pd.DataFrame) -> Partner:
        switch = self._switch(people)
        return FittedProxy(switch, people.person.nunique(), None, reads_confidence=switch.weights[2] != 0)

    def stored_partner(self, people: pd.DataFrame, stored: Mapping[str, Any]) -> Partner:
        table = TableFits.within(stored)
        count = people.person.nunique()
        if table.ways:
            return RecordedProxy(table.ways, count, table.first_answers)
        return FittedProxy(self._switch(people), count, table.first_answers, table.shows_confidence)

    def further_terms(self, trials: Trials) -> list[np.ndarray]:
        """Return each trial's value of any terms after b2's.

        Args:
            trials: The trials.
        """
        return []

    def _switch(self, estimates: pd.DataFrame) -> Mixed:
        *weights, sd, lapse = (float(estimates[parameter.name].iloc[0]) for parameter in self.parameters)
        return Mixed(tuple(weights), sd, lapse)

    def _final(self, estimates: pd.DataFrame, trials: Trials) -> np.ndarray:
        return expected_final(self._switch(estimates), opinions_of(trials), *self.further_terms(trials))


class SwitchRightModel(SwitchModel):
    """As switch, with a term for whether the advice is right. It is fitted only if you name it, and cannot play."""

    name = "switch_right"
    parameters = (
        *SwitchModel.parameters[:3],
        Parameter("b3", -LARGEST_WEIGHT, LARGEST_WEIGHT),
        *SwitchModel.parameters[3:],
    )
    caveat = "switch_right is told whether the advice is right, so it describes these people on these items only."
    _cannot_play = (
        "switch_right must be told whether the advice is right, which no player is. "
        "Fit again with --model switch first."
    )

    def further_terms(self, trials: Trials) -> list[np.ndarray]:
        return [trials.scores("advice")]

    def unplayable(self, choices: pd.DataFrame) -> str:
        return self._cannot_play

    def partner(self, people: pd.DataFrame) -> Partner:
        raise InputError(self._cannot_play)

    def stored_partner(self, people: pd.DataFrame, stored: Mapping[str, Any]) -> Partner:
        return self.partner(people)


class WeightModel(AdviceModel):
    """People move their estimate towards the advice, by a weight that depends on the size of the gap."""

    name = "weight_of_advice"
    parameters = tuple(
        Parameter(f"weight_{n + 1}", weighing.LOWEST, weighing.HIGHEST) for n in range(weighing.QUARTERS)
    )

    def unsuited(self, choices: pd.DataFrame) -> str:
        return "it describes numbers, and these answers are options." if choices.attrs["options"] else ""

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        """The parameters are each quarter's mean weight. Predictions use the whole distribution."""
        weights = weighing.Weights.fit(as_trials(choices).where(training))
        means = zip(self.parameters, weights.quantiles.mean(axis=1), strict=True)
        return pd.DataFrame([{parameter.name: mean for parameter, mean in means} | {"distribution": weights}])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        trials = as_trials(choices).where(tested)
        chance = estimates.distribution.iloc[0].chance_nearer_advice(trials)
        return _prediction(_with_lapse(_sides(chance), RAREST_LAPSE), trials)

    def scores(self, estimates: pd.DataFrame, trials: Trials) -> np.ndarray:
        return estimates.distribution.iloc[0].expected_errors(trials)

    def partner(self, people: pd.DataFrame) -> Partner:
        raise InputError("These fits describe answers that are numbers, so they cannot play. Use proxy.")


class PatternModel(AdviceModel):
    """A naive pattern. Its lapse only gives other answers a likelihood: the predicted score has no lapses."""

    parameters = (_LAPSE,)
    person: ClassVar[type[naive.NaivePerson]]
    compares_confidence: ClassVar[bool] = False

    def unsuited(self, choices: pd.DataFrame) -> str:
        stated = not self.compares_confidence or as_trials(choices).confidence("first") is not None
        return "" if stated else "it needs the person's confidence in a first answer, and the table has none."

    def unplayable(self, choices: pd.DataFrame) -> str:
        return f"{self.name} has nothing fitted to play with."

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        trials = as_trials(choices).where(training)
        accuracy = np.nan if trials.is_numeric else row_sums(trials.shares("advice"), outcomes_of(trials)).mean()
        predicted = self._final(trials, accuracy)
        misses, options = len(trials) - np.vdot(predicted, _recorded_final(trials)), predicted.shape[1]
        lapse = min((misses + 1) / (len(trials) + 2) * options / (options - 1), 1)
        return pd.DataFrame([{"lapse": lapse, "ai_accuracy": accuracy}])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        trials, (lapse, accuracy) = as_trials(choices).where(tested), estimates.iloc[0]
        predicted = self._final(trials, accuracy)
        log_likelihood = _prediction(_with_lapse(predicted, lapse), trials).log_likelihood
        return Prediction(log_likelihood, row_sums(predicted, _recorded_final(trials)))

    def scores(self, estimates: pd.DataFrame, trials: Trials) -> np.ndarray:
        final = self._final(trials, estimates.ai_accuracy.iloc[0])
        outcomes = np.c_[trials.scores("first"), trials.scores("advice")] if trials.is_numeric else trials.chances()
        return row_sums(final, outcomes)

    def partner(self, people: pd.DataFrame) -> Partner:
        raise InputError(f"{self.name} has nothing fitted to play with. Name {self.name} itself as the partner.")

    def _final(self, trials: Trials, ai_accuracy: float) -> np.ndarray:
        if trials.is_numeric:
            opinions = Opinions(_sides(np.zeros(len(trials))), None, _sides(weighing.gaps(trials) != 0), None)
        else:
            opinions = opinions_of(trials)
        return opinions.taking(self.person.pattern(naive.sureness(opinions, ai_accuracy)))


class IgnoreModel(PatternModel):
    """People keep their first answer."""

    name, person = "ignore_advice", naive.IgnoreAdvice


class AcceptModel(PatternModel):
    """People take the advice."""

    name, person = "accept_advice", naive.AcceptAdvice


class AISurerModel(PatternModel):
    """People take the advice when the AI is surer than they are."""

    name, person, compares_confidence = "accept_if_ai_surer", naive.AcceptIfAISurer, True


class UnsureModel(PatternModel):
    """People take the advice when their highest probability is under 0.75."""

    name, person, compares_confidence = "accept_if_unsure", naive.AcceptIfUnsure, True


def _sides(nearer_advice: np.ndarray) -> np.ndarray:
    """A number as a choice of two: nearer to the first answer, or nearer to the advice."""
    return np.c_[1.0 - nearer_advice, nearer_advice]


def _recorded_final(trials: Trials) -> np.ndarray:
    if not trials.is_numeric:
        return trials.shares("final")
    final = trials.answers("final")
    return _sides(np.abs(final - trials.answers("advice")) < np.abs(final - trials.answers("first")))


def _with_lapse(chances: np.ndarray, lapse: float) -> np.ndarray:
    return (1 - lapse) * chances + lapse / chances.shape[1]


def _prediction(chances: np.ndarray, trials: Trials) -> Prediction:
    final = _recorded_final(trials)
    return Prediction(row_sums(final, np.log(chances)), row_sums(final, best_shares(chances)))


MODELS = TaskModels(
    task="advice",
    models=(SwitchModel(), WeightModel()),
    baselines=(IgnoreModel(), AcceptModel(), AISurerModel(), UnsureModel()),
    conditions=("condition",),
    held_out=whole_people(["condition"]),
    optional=(SwitchRightModel(),),
)
