"""Models of how people choose by cues."""

from typing import ClassVar

import numpy as np
import pandas as pd

from hcai_agents.cues import curves, posterior, strategies
from hcai_agents.cues.choices import GROUP, Verdicts, cue_count
from hcai_agents.cues.curves import Curves, Selection
from hcai_agents.cues.posterior import ERRORS
from hcai_agents.cues.proxy import LearningPeople, People, SwitchingPeople
from hcai_agents.cues.strategies import STRATEGIES
from hcai_agents.models.held_out import even_trials
from hcai_agents.models.model import Model, Parameter, Prediction, TaskModels
from hcai_envs import Partner

REDRAW = 0.01
_MIX = (*(Parameter(name, 0, 1) for name in STRATEGIES), Parameter("error", 0, 1))
_MISAPPLIED = [f"{name}_misapplied" for name in STRATEGIES]


def prediction(verdicts: Verdicts, chances: np.ndarray) -> Prediction:
    """From the (trials, options) chance of each choice."""
    return Prediction(np.log(verdicts.of_choice(chances)), verdicts.of_choice(strategies.best(chances)))


def switching_prediction(verdicts: Verdicts) -> Prediction:
    """Of every trial, from the person's earlier ones."""
    belief = posterior.switching(verdicts, REDRAW)
    return prediction(verdicts, verdicts.chances(belief.sum(axis=2), belief @ ERRORS))


def _people(choices: pd.DataFrame, belief: np.ndarray) -> pd.DataFrame:
    """From a (groups, strategies, errors) posterior."""
    misapplied = belief @ ERRORS
    values = np.column_stack([belief.sum(axis=2), misapplied.sum(axis=1), misapplied]).clip(0, 1)
    estimates = pd.DataFrame(values, columns=[*STRATEGIES, "error", *_MISAPPLIED])
    return choices[GROUP].drop_duplicates().reset_index(drop=True).join(estimates)


def _for_each_trial(estimates: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    return choices[GROUP].merge(estimates, "left", on=GROUP)


class CueModel(Model):
    def unsuited(self, choices: pd.DataFrame) -> str:
        return "" if cue_count(choices) else "The choices have no cues."


class OneStrategy(CueModel):
    """Each person keeps to one strategy, and misapplies it at their own rate. It gives each strategy's probability."""

    name = "strategy"
    parameters = _MIX
    fitted_for = tuple(GROUP)
    whole_ranges = True

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        return _people(choices, posterior.fixed(Verdicts.of(choices), training))

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        verdicts, own = Verdicts.of(choices[tested]), _for_each_trial(estimates, choices[tested])
        return prediction(verdicts, verdicts.chances(own[list(STRATEGIES)].to_numpy(), own[_MISAPPLIED].to_numpy()))

    def partner(self, people: pd.DataFrame) -> Partner:
        return People(people[list(STRATEGIES)].to_numpy().argmax(axis=1), people.error, people.person)


class Switching(CueModel):
    """After each trial, a person draws a new strategy with the chance 0.01. It gives each one's share of the trials."""

    name = "switching"
    parameters = _MIX
    fitted_for = tuple(GROUP)
    whole_ranges = True
    caveat = "switching predicts each choice from all of that person's earlier ones, and from no later one."

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        verdicts = Verdicts.of(choices[training])
        after = posterior.switching(verdicts, REDRAW) * posterior.likelihoods(verdicts)
        belief = np.zeros((verdicts.group.max() + 1, *after.shape[1:]))
        np.add.at(belief, verdicts.group, after / after.sum(axis=(1, 2), keepdims=True))
        return _people(choices[training], belief / belief.sum(axis=(1, 2), keepdims=True))

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        return Prediction(*(part[tested] for part in switching_prediction(Verdicts.of(choices))))

    def partner(self, people: pd.DataFrame) -> Partner:
        return SwitchingPeople(people[list(STRATEGIES)].to_numpy(float), people.error, people.person, REDRAW)


class SelectionLearning(CueModel):
    """Strategy selection learning: payoffs shift everyone between take-the-best and the weighted additive rule."""

    name = "ssl"
    parameters = (
        Parameter("strength", *curves.STRENGTHS),
        Parameter("preference", *curves.PREFERENCES),
        Parameter("error", 0, curves.MOST_ERROR),
    )
    fitted_for = ()

    def unsuited(self, choices: pd.DataFrame) -> str:
        if (choices.truth < 0).all():
            return "The choices have no outcomes to learn from."
        if reason := super().unsuited(choices):
            return reason
        return "" if Curves(choices).telling.any() else "Take-the-best and weighted additive never disagree."

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame([Curves(choices).fit(training)])

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        found = Curves(choices)
        return prediction(found.verdicts.where(tested), found.following(Selection(**estimates.iloc[0]))[tested])

    def partner(self, people: pd.DataFrame) -> Partner:
        first = people.iloc[0]
        return LearningPeople(first.strength, first.preference, first.error, people.person)


class Adherence(Model):
    """Where just one option is recognised, each person chooses it with their own chance. It needs no cues."""

    name = "recognition"
    parameters = (Parameter("adherence", 0, 1),)
    fitted_for = tuple(GROUP)
    caveat = "recognition predicts only trials in which exactly one option is recognised. Its people guess in others."

    def unsuited(self, choices: pd.DataFrame) -> str:
        if cue_count(choices):
            return "With cues, recognition is the first step of every strategy."
        return "" if one_recognised(Verdicts.of(choices)).any() else "No trial has exactly one recognised option."

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        verdicts = Verdicts.of(choices)
        counted = training & one_recognised(verdicts)
        followed, trials = (
            np.bincount(verdicts.group, rows) for rows in (counted & verdicts.of_choice(verdicts.recognised), counted)
        )
        return choices[GROUP].drop_duplicates().assign(adherence=(followed + 0.5) / (trials + 1))

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        verdicts, own = Verdicts.of(choices[tested]), _for_each_trial(estimates, choices[tested])
        found = _following(verdicts, "guess", 1 - own.adherence.to_numpy()[:, None])
        return Prediction(*(np.where(one_recognised(verdicts), part, np.nan) for part in found))

    def partner(self, people: pd.DataFrame) -> Partner:
        guesses = np.full(len(people), STRATEGIES.index("guess"))
        return People(guesses, np.zeros(len(people)), people.person, people.adherence)


def one_recognised(verdicts: Verdicts) -> np.ndarray:
    return verdicts.recognised.sum(axis=1) == 1


def _following(verdicts: Verdicts, strategy: str, error: np.ndarray | float) -> Prediction:
    used = np.tile(np.array(STRATEGIES) == strategy, (len(verdicts.choice), 1)).astype(float)
    return prediction(verdicts, verdicts.chances(used, used * error))


class Always(CueModel):
    """Everyone uses one strategy, with one error rate."""

    strategy: ClassVar[str]
    parameters = (Parameter("error", 0, 0.5),)
    fitted_for = ()

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        verdicts = Verdicts.of(choices[training])
        named = verdicts.named(self.strategy)
        missed = (verdicts.choice != named)[named >= 0]
        return pd.DataFrame({"error": [min((missed.sum() + 0.5) / (len(missed) + 1), 0.499)]})

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        return _following(Verdicts.of(choices[tested]), self.strategy, estimates.error.iloc[0])

    def partner(self, people: pd.DataFrame) -> Partner:
        return People(np.full(len(people), STRATEGIES.index(self.strategy)), people.error, people.person)


class AlwaysTakeTheBest(Always):
    """Everyone uses take-the-best."""

    name = strategy = "take_the_best"


class AlwaysTally(Always):
    """Everyone tallies."""

    name = strategy = "tally"


class AlwaysWeightedAdditive(Always):
    """Everyone uses the weighted additive rule, with the validities as weights."""

    name = strategy = "weighted_additive"


class Chance(Model):
    """Every option is equally likely to be chosen."""

    name = "chance"
    parameters = ()
    fitted_for = tuple(GROUP)

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        return choices[GROUP].drop_duplicates()

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        chance = 1 / choices.options.to_numpy()[tested]
        return Prediction(np.log(chance), chance)

    def partner(self, people: pd.DataFrame) -> Partner:
        return People(np.full(len(people), STRATEGIES.index("guess")), np.full(len(people), 0.5), people.person)


_PER_PERSON = OneStrategy()
MODELS = TaskModels(
    task="cues",
    models=(_PER_PERSON, Switching(), SelectionLearning(), Adherence()),
    baselines=(AlwaysTakeTheBest(), AlwaysTally(), AlwaysWeightedAdditive(), Chance()),
    conditions=("condition",),
    held_out=even_trials(["condition"]),
    summarised=_PER_PERSON,
)
