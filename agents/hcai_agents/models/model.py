"""A model of people: parameters, the likelihood of choices, and a partner.

*Choices* are a frame with a row for each trial, and each person's trials in the order played. It has the column
`participant`, the task's condition columns, and whatever else the task's models read.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from hcai_agents.models.held_out import HeldOut
from hcai_envs import Partner
from hcai_envs.errors import unknown


class Parameter(NamedTuple):
    """A number that is fitted.

    Attributes:
        name: Its column in a table of estimates.
        low: The lowest value that a fit can give.
        high: The highest value that a fit can give.
    """

    name: str
    low: float
    high: float


class Prediction(NamedTuple):
    """How well a model foresaw some trials. Both arrays are NaN for a trial that it cannot predict.

    Attributes:
        log_likelihood: For each trial, the log of the chance that the model gave to the person's choice.
        agreement: For each trial, 1 if the model's prediction was that choice and 0 if not. A tie shares the 1.
    """

    log_likelihood: np.ndarray
    agreement: np.ndarray


class Model(ABC):
    """An account of how people choose. The first line of its docstring is what `hcai list` shows.

    `fit` and `predict` get all the trials and a mask, so that a model which learns can follow each person from the
    start. A prediction may use what the person did in earlier trials, but never that trial's choice or a later one.

    Attributes:
        name: What `hcai fit --model` calls it.
        parameters: What is fitted.
        fitted_for: The columns that have estimates of their own, such as `("participant",)`. With none, one set of
            estimates describes the whole population.
        refits: Whether the reported estimates come from a last fit to all trials. If not, they are the ones that were
            tested, provided that there is only one fold.
        whole_ranges: Whether its parameters' ranges hold all that they could be, so that no estimate is on an edge.
        caveat: A sentence that is printed beside its fits, and beside every result of its partner.
    """

    name: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]]
    fitted_for: ClassVar[tuple[str, ...]]
    refits: ClassVar[bool] = True
    whole_ranges: ClassVar[bool] = False
    caveat: ClassVar[str] = ""

    def unsuited(self, choices: pd.DataFrame) -> str:
        """Return why the model cannot describe these choices, or nothing if it can.

        Args:
            choices: The trials.
        """
        return ""

    def is_estimated(self, parameter: str, estimates: pd.DataFrame) -> np.ndarray:
        """Return a mask of the rows in which a parameter was free. One that was held fixed is on no edge.

        Args:
            parameter: Its name.
            estimates: What `fit` returned.
        """
        return np.ones(len(estimates), bool)

    @abstractmethod
    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        """Return the estimates: a frame with the `fitted_for` columns and a column for each parameter.

        Args:
            choices: The trials. A model that is fitted for each participant may get only some people's.
            training: A mask of the trials whose likelihood counts.
        """

    @abstractmethod
    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        """Return the prediction of each tested trial, in order.

        Args:
            estimates: What `fit` returned.
            choices: The trials that `fit` was given.
            tested: A mask of the trials to predict.
        """

    @abstractmethod
    def partner(self, people: pd.DataFrame) -> Partner:
        """Return a simulated person who plays as these people, and refuses a game that none of them played.

        Args:
            people: A row for each person and condition, with the condition columns, the parameters, and `person`,
                which is the number that the partner's `people` method gives for them.
        """

    def stored_partner(self, people: pd.DataFrame, stored: Mapping[str, Any]) -> Partner:
        """Return the partner of a folder of fits. Override this if it needs more than the parameters.

        Args:
            people: As `partner` takes them.
            stored: The content of `fits.json`, unchecked, with whatever the task's `Fitting.findings` added.
        """
        return self.partner(people)


@dataclass(frozen=True)
class TaskModels:
    """A task's models of people. Name it in the entry point group `hcai.models`.

    Args:
        task: The task's name.
        models: Those that are fitted by default. A folder of fits plays the first, unless `plays_best`.
        baselines: Simple rules that a model should beat. They are always fitted, if they suit the choices.
        conditions: The columns of the choices that tell one game from another.
        held_out: Which trials test the models.
        trials: The task's word for trials, which names the column that counts them.
        summarised: The model whose mean estimates the summary shows, if any.
        optional: Further models, which are fitted only if they are named.
        plays_best: Unless models are named, play the model or baseline with the best held-out log-likelihood. Set it
            only if all of them can play, and predict from the same information.
    """

    task: str
    models: tuple[Model, ...]
    baselines: tuple[Model, ...]
    conditions: tuple[str, ...]
    held_out: HeldOut
    trials: str = "trials"
    summarised: Model | None = None
    optional: tuple[Model, ...] = ()
    plays_best: bool = False

    def suited_to(self, choices: pd.DataFrame) -> Self:
        """Return the same, with only the models and baselines that can describe these choices.

        Args:
            choices: The trials.
        """
        models = tuple(model for model in self.models if not model.unsuited(choices))
        return replace(self, models=models, baselines=tuple(one for one in self.baselines if not one.unsuited(choices)))

    def named(self, names: Iterable[str]) -> Sequence[Model]:
        """Return these models or baselines, each once and in this order.

        Args:
            names: Their names.
        """
        known = {model.name: model for model in (*self.models, *self.optional, *self.baselines)}
        wanted = list(dict.fromkeys(names))
        for name in wanted:
            if name not in known:
                raise unknown(f"{self.task} model", name, known)
        return [known[name] for name in wanted]


def tasks_with_models() -> list[str]:
    return sorted(entry_points(group="hcai.models").names)


def find_models(task: str) -> TaskModels:
    if task not in tasks_with_models():
        raise unknown("task with models of people", task, tasks_with_models())
    return entry_points(group="hcai.models")[task].load()
