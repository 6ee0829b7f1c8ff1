"""The phishing task's models of learners. Each is a logistic regression on a few signals, for a whole population."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from hcai_agents.models.held_out import whole_people
from hcai_agents.models.model import Model, Parameter, Prediction, TaskModels
from hcai_agents.phishing.fitted_learner import Acquaintance, FittedLearner
from hcai_agents.phishing.judgements import Judgements, signed
from hcai_agents.phishing.logistic import fit_logistic, logits_of
from hcai_agents.phishing.signals import habits, others_majority, others_rates
from hcai_agents.phishing.tracing import OWN_ANSWERS, PUBLISHED, Memory, traced
from hcai_envs import InputError, Partner

LARGEST_WEIGHT = 30
PENALTY = 0.01  # beside the summed log loss, so that it matters only in a tiny table


def _weights(*signals: str) -> tuple[Parameter, ...]:
    return tuple(Parameter(name, -LARGEST_WEIGHT, LARGEST_WEIGHT) for name in ("intercept", *signals))


class LearnerModel(Model):
    """Its parameters are an intercept, and a weight that is named after each of its signals."""

    fitted_for = ()
    memory: ClassVar[Memory | None] = None

    @property
    def signal_names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters[1:]]

    def signals(self, judgements: Judgements, crowd: np.ndarray) -> np.ndarray:
        """Return (judgements, signals).

        Args:
            judgements: The trials.
            crowd: A mask of those from which other people's answers may be taken.
        """
        names, found = self.signal_names, {"label": signed(judgements.labels)}
        if self.memory:
            found["memory"] = traced(judgements, self.memory)
        if "majority" in names:
            found["majority"] = signed(others_majority(judgements, crowd))
        if "crowd" in names:
            rates = others_rates(judgements, crowd)
            found["crowd"], (found["suspicion"], found["skill"]) = special.logit(rates), habits(judgements, rates).T
        return np.column_stack([found[name] for name in names])

    def logits(self, estimates: pd.DataFrame, judgements: Judgements, tested: np.ndarray) -> np.ndarray:
        """Return the log odds of the answer phishing in each tested trial. The crowd is the people who are not tested.

        Args:
            estimates: What `fit` returned.
            judgements: The trials.
            tested: A mask of whole people's trials.
        """
        weights = estimates[["intercept", *self.signal_names]].to_numpy(float)[0]
        if self.signal_names == ["memory"]:  # which needs nobody else
            return logits_of(weights, self.signals(judgements.where(tested), tested[tested]))
        return logits_of(weights, self.signals(judgements, ~tested)[tested])

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        own = Judgements.of(choices).where(training)
        signals, scored = self.signals(own, training[training]), own.scored
        weights = fit_logistic(signals[scored], own.said[scored], PENALTY, largest=LARGEST_WEIGHT)
        return pd.DataFrame([weights], columns=["intercept", *self.signal_names])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        judgements = Judgements.of(choices)
        towards = self.logits(estimates, judgements, tested) * signed(judgements.said[tested])
        towards[~judgements.scored[tested]] = np.nan
        return Prediction(special.log_expit(towards), (np.sign(towards) + 1) / 2)

    def unplayable(self) -> str:
        """Return why a folder of these fits cannot play the task, or nothing if it can."""
        if {"label", "majority"} & set(self.signal_names):
            return f"{self.name} must be told each email's label, which no learner is. Name another model first."
        return ""

    def partner(self, people: pd.DataFrame) -> Partner:
        return self.stored_partner(people, {})

    def stored_partner(self, people: pd.DataFrame, stored: Mapping[str, Any]) -> Partner:
        if reason := self.unplayable():
            raise InputError(reason)
        weights = {parameter.name: float(people[parameter.name].iloc[0]) for parameter in self.parameters}
        acquaintance = Acquaintance.within(stored) if "crowd" in weights else None
        return FittedLearner(weights, people.person.nunique(), self.memory, acquaintance)


class CrowdHabitsModel(LearnerModel):
    """People answer as others did, but for two habits: being more suspicious than others, and more often right."""

    name, parameters = "crowd_habits", _weights("crowd", "suspicion", "skill")


class CrowdModel(LearnerModel):
    """People answer as others did on that email and on its other versions."""

    name, parameters = "crowd", _weights("crowd")


class IBLModel(LearnerModel):
    """The published model: IBL on embeddings, which remembers the person's answers in training and their feedback."""

    name, parameters, memory = "ibl", _weights("memory"), PUBLISHED


class IBLTunedModel(LearnerModel):
    """As ibl, without decay and with a mismatch penalty of 4. It is fitted only if you name it."""

    name, parameters, memory = "ibl_tuned", _weights("memory"), PUBLISHED._replace(decay=0, mismatch_penalty=4)


class IBLAnswersModel(LearnerModel):
    """IBL on embeddings, which remembers what the person answered in every phase, right or wrong."""

    name, parameters, memory = "ibl_answers", _weights("memory"), OWN_ANSWERS


class IBLAnswersLabelModel(LearnerModel):
    """As ibl_answers, with the true label. It is fitted only if you name it, and cannot play."""

    name, parameters, memory = "ibl_answers_label", _weights("memory", "label"), OWN_ANSWERS


class IBLAnswersCrowdModel(LearnerModel):
    """As ibl_answers, with the crowd rate. It is fitted only if you name it."""

    name, parameters, memory = "ibl_answers_crowd", _weights("memory", "crowd"), OWN_ANSWERS


class TrueLabelModel(LearnerModel):
    """People give the right answer."""

    name, parameters = "true_label", _weights("label")


class MajorityModel(LearnerModel):
    """People give the answer that most others gave to that email."""

    name, parameters = "majority", _weights("majority")


MODELS = TaskModels(
    task="phishing",
    models=(CrowdHabitsModel(), CrowdModel(), IBLModel(), IBLAnswersModel()),
    baselines=(TrueLabelModel(), MajorityModel()),
    conditions=("condition",),
    held_out=whole_people(["condition"]),
    trials="judgements",
    optional=(IBLTunedModel(), IBLAnswersLabelModel(), IBLAnswersCrowdModel()),
)
