"""The one fitter: it holds trials out, fits each model, and tests it. It knows no task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hcai_agents.models.fits import Fit, Fits
from hcai_agents.models.model import Model, Prediction, TaskModels
from hcai_envs import InputError
from hcai_envs.progress import Progress, silently

PEOPLE_AT_ONCE = 64


def fit_models(
    task: TaskModels, choices: pd.DataFrame, names: Sequence[str] = (), progress: Progress = silently
) -> Fits:
    """Fit models and the task's baselines to people's choices, and test each on held-out trials.

    Args:
        task: The task's models, and its way to hold trials out.
        choices: A row for each trial, with each person's in the order played.
        names: The models to fit. By default, all that suit the choices and are not optional. The first one plays,
            but see `TaskModels.plays_best`.
        progress: Called now and then with what is being fitted, the people done, and the people in all.
    """
    named = task.named(names)
    if choices.empty:
        raise InputError("There are no choices to fit.")
    for model in named:
        if reason := model.unsuited(choices):
            raise InputError(f"{model.name} cannot be fitted: {reason} Choose another model.")
    every, task = task.models, task.suited_to(choices)
    if not (models := named or task.models):
        reasons = dict.fromkeys(model.unsuited(choices) for model in every)
        raise InputError(f"No model can be fitted. {' '.join(reasons)}")
    choices = choices.reset_index(drop=True)
    folds = task.held_out.folds(choices)
    fits = {model.name: _fit(model, choices, folds, progress) for model in dict.fromkeys((*models, *task.baselines))}
    found = Fits(task, choices[["participant", *task.conditions]], tuple(models), fits, tuple(folds))
    return _best_first(found) if task.plays_best and not named else found


def _best_first(fits: Fits) -> Fits:
    """With nothing held out, the order stays."""
    likelihoods = fits.comparison().set_index("model").log_likelihood.dropna()
    if likelihoods.empty:
        return fits
    best = fits.by_name[str(likelihoods.idxmax())].model
    return replace(fits, models=tuple(dict.fromkeys((best, *fits.models))))


def _fit(model: Model, choices: pd.DataFrame, folds: Sequence[np.ndarray], progress: Progress) -> Fit:
    estimates, predicted = [], np.full((len(Prediction._fields), len(choices)), np.nan)
    by_fold: list[list[pd.DataFrame]] = [[] for _ in folds]
    for rows in _parts(model, choices, progress):
        part = choices.iloc[rows].reset_index(drop=True)
        for fold, of_fold in zip(folds, by_fold, strict=True):
            tested = fold[rows]
            _require_training_trials(model, part, tested)
            found = model.fit(part, ~tested)
            of_fold.append(found)
            if tested.any():
                predicted[:, rows[tested]] = model.predict(found, part, tested)
        if model.refits or len(folds) != 1:
            found = model.fit(part, np.ones(len(part), bool))
        estimates.append(found)
    final, *tested_estimates = (pd.concat(parts, ignore_index=True) for parts in (estimates, *by_fold))
    return Fit(model, final, Prediction(*predicted), tuple(tested_estimates))


def _parts(model: Model, choices: pd.DataFrame, progress: Progress) -> Iterator[np.ndarray]:
    """The rows that are fitted together. People with estimates of their own go a few at a time, to bound memory."""
    person, names = pd.factorize(choices.participant)
    at_once = PEOPLE_AT_ONCE if "participant" in model.fitted_for else len(names)
    for part, rows in choices.groupby(person // at_once).indices.items():
        progress(f"Fitting {model.name}", int(part) * at_once, len(names))  # type: ignore[call-overload]
        yield np.asarray(rows)


def _require_training_trials(model: Model, choices: pd.DataFrame, tested: np.ndarray) -> None:
    """A model of each person cannot predict a person who is wholly held out."""
    if not model.fitted_for:
        return
    keys = choices[list(model.fitted_for)]
    if len(keys[~tested].drop_duplicates()) < len(keys.drop_duplicates()):
        raise InputError(
            f"{model.name} is fitted for each {', '.join(model.fitted_for)}, and all the trials of one are held out. "
            "Choose another model, or hold out fewer trials."
        )
