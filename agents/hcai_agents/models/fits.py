"""What the fitter found, as tables. In every mean, each person counts once in each of their conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_agents.models.edges import EdgeCount, count_edges, on_edge
from hcai_agents.models.model import Model, Prediction, TaskModels


class Fit(NamedTuple):
    model: Model
    estimates: pd.DataFrame
    held_out: Prediction  # of every trial, and NaN for those that were not held out
    by_fold: tuple[pd.DataFrame, ...]  # the estimates that predicted each fold


@dataclass(frozen=True)
class Fits:
    """Models and baselines that were fitted to one set of choices.

    Args:
        task: The task's models.
        trials: The participant and the condition of each trial.
        models: The models that were asked for. The first is the one that plays.
        by_name: The fit of each of them, and of each baseline.
        folds: A mask of the trials that were held out, for each fold.
    """

    task: TaskModels
    trials: pd.DataFrame
    models: tuple[Model, ...]
    by_name: dict[str, Fit]
    folds: tuple[np.ndarray, ...]

    def people(self) -> pd.DataFrame:
        """Return a row for each person and condition, with its number of trials."""
        return self.trials.groupby(list(self.trials), sort=False).size().reset_index(name=self.task.trials)

    def agreements(self) -> pd.DataFrame:
        """Return the table of `people`, with each model's held-out agreement in a column `NAME_held_out`."""
        shares = {f"{name}_held_out": self._means(fit.held_out.agreement) for name, fit in self.by_name.items()}
        return self.people().assign(**shares)

    def estimates(self, name: str) -> pd.DataFrame:
        """Return one model's estimates, with its and the baselines' held-out agreement, and the list `on_edge`.

        Args:
            name: The model's name.
        """
        model, estimates, *_ = self.by_name[name]
        shares = [f"{one.name}_held_out" for one in dict.fromkeys((model, *self.task.baselines))]
        keys, trials = list(model.fitted_for), self.task.trials
        groups = self.agreements().groupby(keys or (lambda _: 0), sort=False, as_index=False)
        table = with_estimates(groups.agg({trials: "sum"} | dict.fromkeys(shares, "mean")), model, estimates)
        table = table[[*keys, trials, *(parameter.name for parameter in model.parameters), *shares]]
        return table.assign(on_edge=pd.Series(on_edge(model, table), dtype=object))

    def summary(self) -> pd.DataFrame:
        """Return mean held-out agreements for each condition, and in the last row for all."""
        people, trials = self.agreements(), self.task.trials
        averaged = [f"{name}_held_out" for name in self.by_name]
        if (model := self.task.summarised) and model.name in self.by_name:
            people = with_estimates(people, model, self.by_name[model.name].estimates)
            averaged = [*(parameter.name for parameter in model.parameters), *averaged]
        conditions = people.groupby(list(self.task.conditions)) if self.task.conditions else ()
        groups = [*((condition_name(condition), own) for condition, own in conditions), ("all", people)]
        rows = [
            {"condition": name, "people": own.participant.nunique(), trials: own[trials].sum()}
            | own[averaged].mean().to_dict()
            for name, own in groups
        ]
        return pd.DataFrame(rows)

    def comparison(self) -> pd.DataFrame:
        """Return a row for each model and baseline, scored on the held-out trials that all of them predicted."""
        shared = np.logical_and.reduce([~np.isnan(fit.held_out.agreement) for fit in self.by_name.values()])
        rows = [
            {
                "model": model.name,
                "kind": "baseline" if model in self.task.baselines else "model",
                "parameters": len(model.parameters),
                "parameters_in_all": len(model.parameters) * len(estimates),
                f"held_out_{self.task.trials}": shared.sum(),
            }
            | {name: self._means(np.where(shared, each, np.nan)).mean() for name, each in held_out._asdict().items()}
            for model, estimates, held_out, _ in self.by_name.values()
        ]
        return pd.DataFrame(rows)

    def edges(self) -> list[EdgeCount]:
        """Return how many estimates of each parameter are on an edge of its range, where any are."""
        return [count for model in self.models for count in count_edges(model, self.by_name[model.name].estimates)]

    def _means(self, of_trials: np.ndarray) -> pd.Series:
        """For each row of `people`."""
        cells = self.trials.groupby(list(self.trials), sort=False).ngroup()
        return pd.Series(of_trials).groupby(cells).mean().reset_index(drop=True)


def with_estimates(rows: pd.DataFrame, model: Model, estimates: pd.DataFrame) -> pd.DataFrame:
    """The rows in their order, each with the parameters that apply to it."""
    keys = list(model.fitted_for)
    estimates = estimates[[*keys, *(parameter.name for parameter in model.parameters)]]
    return rows.merge(estimates, "left", on=keys) if keys else rows.merge(estimates, "cross")


def condition_name(values: Sequence[object]) -> str:
    return " ".join(map(str, values))
