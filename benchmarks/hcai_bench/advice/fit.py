"""The advice task's part in `hcai fit`: predicted rho beside real rho, for people and conditions that were held out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import stats

from hcai_agents.advice import deciding
from hcai_agents.advice.first_answers import fit_from_confidence
from hcai_agents.advice.fitted import STORED_AS, TableFits, WayFit
from hcai_agents.advice.models import MODELS, AdviceModel, SwitchModel, SwitchRightModel
from hcai_agents.advice.opinions import row_sums
from hcai_agents.advice.recorded import as_choices, as_trials, opinions_of
from hcai_agents.advice.switch import fit_switch
from hcai_agents.advice.table import Trials
from hcai_agents.advice.ways import WAY_COLUMNS, WayOfWorking
from hcai_agents.models.fits import Fits
from hcai_agents.models.fitter import fit_models
from hcai_agents.models.held_out import HeldOut
from hcai_agents.models.miss import miss_in_words
from hcai_bench.advice import plots
from hcai_bench.advice.trials.form import TrialForm
from hcai_bench.advice.trials.reading import read_trials
from hcai_bench.advice.trials.recorded import recorded_trials
from hcai_bench.fitting import Findings, Fitting
from hcai_bench.stats.rho import complementarity
from hcai_bench.study.participants.reader import RecordReader, is_record, protocol_of
from hcai_envs import InputError
from hcai_envs.progress import Progress, silently

MOST_TRIALS, MOST_CELLS, MOST_CONDITIONS = 500_000, 10_000_000, 50
FEW_PEOPLE, FEW_CONFLICTS = 20, 100
_COLUMNS = ("unit", "truth", "first", "advice", "final", "condition", "first_confidence", "advice_confidence")
_READING = ("answers", "options", "leave_out", "missing", "drop_missing", "sheets", "decimal", "study")
Row = dict[str, Any]


def read_choices(source: str | Path, study: str | None = None, **options: Any) -> pd.DataFrame:
    """Read recorded trials into the frame that `fit_models` takes.

    Args:
        source: A table's path, a fetched data set's name, or records of the advice task.
        study: For records, a study file whose exclusions replace theirs.
        **options: The fields of `TrialForm`. The name of one that is a header may end in `_column`.
    """
    if study is None:
        trials = read_trials(source, TrialForm(**{name.removesuffix("_column"): one for name, one in options.items()}))
    elif is_record(source) and not options:
        reader = RecordReader(Path(), protocol_of(study))
        trials = recorded_trials(reader.episodes([str(source)], "advice"), reader.remarks())
    else:
        raise InputError("--study is for the records of a session, which take no options for tables. Leave it out.")
    if len(trials) > MOST_TRIALS:
        raise InputError(f"At most {MOST_TRIALS:,} trials can be fitted; got {len(trials):,}. Fit a sample of people.")
    if len(trials) * len(trials.options) > MOST_CELLS:
        raise InputError(
            f"Trials times options may be at most {MOST_CELLS:,}; got {len(trials):,} and {len(trials.options):,}. "
            "Fit a sample of people, or give each item's options as letters."
        )
    if (conditions := trials.frame.condition.nunique()) > MOST_CONDITIONS:
        note = f"The {conditions:,} conditions are fitted as one, because there are more than {MOST_CONDITIONS}."
        trials = Trials(trials.frame.assign(condition=""), trials.options, (*trials.notes, note))
    if len(trials.options) == 1:
        raise InputError("Every answer is the same, so there is no choice to fit. Check the columns of answers.")
    return as_choices(trials)


def rho_of(trials: Trials, team: np.ndarray, ai: np.ndarray | None = None) -> tuple[float, tuple[float, float] | None]:
    """Return rho and its 95% interval over people. They are NaN and None where they are undefined.

    Args:
        trials: The trials, which give both baselines.
        team: The team's score of each trial.
        ai: The AI's score of each trial, if it is not the recorded AI.
    """
    means = _person_means(trials, team, ai)
    if len(means) < 2:
        return _ratio(means, trials), None
    table = means.reset_index(names="unit").melt("unit", var_name="arm", value_name="score")
    found = complementarity(table, higher_is_better=not trials.is_numeric)
    return _ratio(means, trials), found.ci


def held_out_people(fits: Fits, trials: Trials) -> list[Row]:
    """Return a row for each model: the rho that it predicts for people whom it has not seen, and the real one.

    Args:
        fits: The models, fitted by folds of people.
        trials: The trials that they were fitted to.
    """
    real = _person_means(trials, trials.scores("final"))
    conflict, rows = _conflicts(trials), []
    for name, fit in fits.by_name.items():
        predicted, hits = _person_means(trials, _held_out_scores(fits, name, trials)), fit.held_out.agreement
        rho, predicted_rho = _ratio(real, trials), _ratio(predicted, trials)
        row = {"model": name, "rho": rho, "predicted_rho": predicted_rho, "error": predicted_rho - rho}
        row["error_margin"] = _margin(real, predicted, trials)
        rows.append(row | {"hits": hits.mean(), "hits_in_conflicts": pd.Series(hits[conflict]).mean()})
    return rows


def held_out_conditions(fits: Fits, choices: pd.DataFrame, progress: Progress = silently) -> list[Row]:
    """Return a row for each condition: its real rho, and what each model predicts from a fit to the others.

    Args:
        fits: Which models to fit.
        choices: The frame that they were fitted to.
        progress: Called now and then with what is being fitted.
    """
    conditions = sorted(choices.condition.unique())
    if len(conditions) < 2:
        return []
    masks = [(choices.condition == condition).to_numpy() for condition in conditions]
    task = replace(fits.task, held_out=HeldOut("each condition", lambda _: masks))
    refitted, trials = fit_models(task, choices, [model.name for model in fits.models], progress), as_trials(choices)
    scores = {name: _held_out_scores(refitted, name, trials) for name in refitted.by_name}
    rows = []
    for condition, mask in zip(conditions, masks, strict=True):
        own = trials.where(mask)
        rho, interval = rho_of(own, own.scores("final"))
        predicted = {name: _ratio(_person_means(own, one[mask]), own) for name, one in scores.items()}
        row = {"condition": condition, "people": own.frame.participant.nunique(), "rho": rho, "ci": interval}
        rows.append(row | {"predicted_rho": predicted.pop(fits.models[0].name)} | predicted)
    return rows


def deciding_rules(trials: Trials, folds: Sequence[np.ndarray]) -> list[Row]:
    """Return a row for each condition and rule: the rho of an AI that decides for people whom it has not seen.

    Args:
        trials: The recorded trials.
        folds: A mask of the trials in each fold of people.
    """
    scores = deciding.held_out_scores(trials, folds)
    scored, groups = scores.notna().all(axis=1).to_numpy(), trials.frame.groupby("condition").indices
    subsets = [(str(name), np.asarray(rows)) for name, rows in groups.items()]
    subsets = [*(subsets if len(subsets) > 1 else ()), ("all", np.arange(len(trials)))]
    rows = []
    for condition, places in subsets:
        if len(places := places[scored[places]]):
            own = trials.where(places)
            for rule, score in scores.items():
                rho, interval = rho_of(own, score.to_numpy()[places])
                row = {"condition": condition, "people": own.frame.participant.nunique(), "rule": rule}
                rows.append(row | {"rho": rho, "ci": interval})
    return rows


def find(fits: Fits, choices: pd.DataFrame, progress: Progress = silently) -> Findings:
    """Return all that `hcai fit advice` adds to the fits.

    Args:
        fits: The models, fitted by folds of people.
        choices: The frame that they were fitted to.
        progress: Called now and then with what is being fitted.
    """
    trials = as_trials(choices)
    people, (rho, interval) = held_out_people(fits, trials), rho_of(trials, trials.scores("final"))
    content: Row = {"rho": rho, "ci": interval, "predicted_rho": people[0]["predicted_rho"], "held_out_people": people}
    miss = miss_in_words(rho, content["predicted_rho"], people[0]["error_margin"])
    content |= {"error_margin": people[0]["error_margin"], "prediction_misses": bool(miss)}
    content["held_out_conditions"] = held_out_conditions(fits, choices, progress)
    content["deciding_rules"] = deciding_rules(trials, fits.folds)
    if not trials.is_numeric:
        content[STORED_AS] = _for_partners(trials).model_dump(mode="json")
    titles = {
        "held_out_people": "Predicted rho beside real rho, for people whom the model had not seen",
        "held_out_conditions": "Real rho, and predictions from a fit to the other conditions",
        "deciding_rules": "The AI decides from recorded first answers, by a rule fitted to other people",
    }
    headline = f"Real rho: {_shown(rho)}. Predicted by {people[0]['model']}: {_shown(content['predicted_rho'])}."
    return Findings(
        content,
        titles,
        headline,
        [*([miss, *_likely_cause(trials, people)] if miss else ()), *_caveats(trials, content)],
        {"rho.png": plots.predicted_and_real(content)},
        cast(AdviceModel, fits.models[0]).unplayable(choices),
    )


def _for_partners(trials: Trials) -> TableFits:
    first, belief, _, confidence, _ = opinions_of(trials)
    options, conditions = len(trials.options), trials.frame.groupby("condition").indices
    stated = None if belief is None else fit_from_confidence(row_sums(first, belief), options, trials.people())
    return TableFits(
        first_answers=stated,
        shows_confidence=confidence is not None,
        ai_has_confidence=opinions_of(trials, "own_advice").confidence is not None,
        rules={str(name): deciding.fit_rules(trials.where(np.asarray(rows))) for name, rows in conditions.items()},
        ways=tuple(_way_fits(trials)),
    )


def _way_fits(trials: Trials) -> Iterator[WayFit]:
    """There are none for a table, which does not say what its people met."""
    if "advised_share" not in trials.frame:
        return
    for rows in trials.frame.groupby(WAY_COLUMNS).indices.values():
        own = trials.where(np.asarray(rows))
        weights, sd, lapse = fit_switch(opinions_of(own), own.shares("final"), own.people())
        way = WayOfWorking.parse(own.frame[WAY_COLUMNS].head(1).to_dict("records")[0])
        met = {
            "way": way,
            "people": own.frame.participant.nunique(),
            "advised_share": float(own.frame.advised_share.iloc[0]),
        }
        yield WayFit.parse(met | {"weights": weights, "sd": sd, "lapse": lapse})


def _likely_cause(trials: Trials, people: list[Row]) -> list[str]:
    """Why `switch` predicts too little, if it is that people tell right advice from wrong."""
    if people[0]["model"] != SwitchModel.name or people[0]["error"] > 0:
        return []
    conflict, right = _conflicts(trials), trials.scores("advice") > 0.5
    followed = pd.Series(row_sums(trials.shares("final"), trials.shares("advice")))
    if_right, if_wrong = followed[conflict & right].mean(), followed[conflict & ~right].mean()
    if not if_right > if_wrong:
        return []
    name = SwitchRightModel.name
    predicted = {row["model"]: row["predicted_rho"] for row in people}
    pointer = (
        f"predicts {predicted[name]:.3f}" if name in predicted else f"you can add it with --model switch --model {name}"
    )
    return [
        f"In conflicts, people followed right advice more than wrong ({if_right:.0%} and {if_wrong:.0%}), which switch "
        f"can explain only through stated confidences. The model {name} has a term for it, and {pointer}."
    ]


def _caveats(trials: Trials, content: Row) -> list[str]:
    frame, conflict = trials.frame, _conflicts(trials)
    people, conditions = frame.participant.nunique(), frame.condition.nunique()
    kept = (trials.answers("final") == trials.answers("first"))[conflict]
    took = (trials.answers("final") == trials.answers("advice"))[conflict]
    stated = trials.is_numeric or opinions_of(trials).belief is not None
    shown = trials.is_numeric or opinions_of(trials).confidence is not None
    unscored = people - max((row["people"] for row in content["deciding_rules"]), default=0)
    notes = {
        "In every prediction the first answers are recorded, and the final answers are simulated. People alone is a "
        "first answer, given while expecting advice. Intervals cover people, not fitting or items.": True,
        "A hit is a final answer on the predicted side: nearer to the advice, or nearer to the first answer.": (
            trials.is_numeric
        ),
        "The table has no confidence in first answers, so b1 is fixed at 0.": not stated,
        "The table has no confidence in the advice, so b2 is fixed at 0.": not shown,
        "The advice never differs from the first answer, so the table says nothing about taking advice.": (
            not conflict.any()
        ),
        "Nobody ever left a first answer, so the estimates say only that this is rare.": conflict.any() and kept.all(),
        "Everybody always took the advice, so the estimates say only that this is usual.": conflict.any()
        and took.all(),
        f"The estimates are rough: they rest on {people:,} people and {conflict.sum():,} conflicts.": (
            people < FEW_PEOPLE or conflict.sum() < FEW_CONFLICTS
        ),
        "Some people were in several conditions, so a held-out condition's people were not all new.": (
            conditions > 1 and frame.groupby("participant").condition.nunique().max() > 1
        ),
        f"The deciding rules leave out {unscored:,} people, whose condition has nobody in another fold.": unscored > 0,
        "rho is undefined, because it would divide by 0.": np.isnan(content["rho"]),
    }
    return [note for note, applies in notes.items() if applies]


def _held_out_scores(fits: Fits, name: str, trials: Trials) -> np.ndarray:
    fit, scores = fits.by_name[name], np.full(len(trials), np.nan)
    for fold, estimates in zip(fits.folds, fit.by_fold, strict=True):
        scores[fold] = cast(AdviceModel, fit.model).scores(estimates, trials.where(fold))
    return scores


def _conflicts(trials: Trials) -> np.ndarray:
    """The trials whose first answer is not wholly the advice."""
    if trials.is_numeric:
        return trials.answers("first") != trials.answers("advice")
    return (trials.shares("first") != trials.shares("advice")).any(axis=1)


def _person_means(trials: Trials, team: np.ndarray, ai: np.ndarray | None = None) -> pd.DataFrame:
    scores = {"human": trials.scores("first"), "ai": trials.scores("own_advice") if ai is None else ai, "team": team}
    return pd.DataFrame(scores).groupby(trials.frame.participant.to_numpy()).mean()


def _ratio(means: pd.DataFrame, trials: Trials) -> float:
    human, ai, team = means.mean()
    above, below = (min(human, ai), team) if trials.is_numeric else (team, max(human, ai))
    return float(above / below) if below > 0 else np.nan


def _margin(real: pd.DataFrame, predicted: pd.DataFrame, trials: Trials) -> float:
    """Half the width of the error's 95% interval over people, to first order, with the baselines held fixed."""
    if not (real.team.mean() > 0 and predicted.team.mean() > 0):
        return np.nan
    # A team's score moves rho in proportion, upwards or downwards alike in both.
    moved = [_ratio(means, trials) * means.team / means.team.mean() for means in (real, predicted)]
    return float(stats.t.ppf(0.975, len(real) - 1) * np.std(moved[1] - moved[0], ddof=1) / np.sqrt(len(real)))


def _shown(rho: float) -> str:
    return "undefined" if np.isnan(rho) else f"{rho:.3f}"


FITTING = Fitting(read_choices, MODELS, find=find, read_options=(*(f"{name}_column" for name in _COLUMNS), *_READING))
