"""The phishing task's part in `hcai fit`: the models on held-out people, and people pooled with a classifier."""

from typing import cast

import numpy as np
import pandas as pd
from scipy import special

from hcai_agents.models.fits import Fits
from hcai_agents.phishing.fitted_learner import STORED_AS, Acquaintance
from hcai_agents.phishing.judgements import Judgements, agreement
from hcai_agents.phishing.models import MODELS, LearnerModel
from hcai_agents.phishing.ranking import ranking_auc
from hcai_bench.fitting import Findings, Fitting
from hcai_bench.phishing.choices import read_choices
from hcai_bench.phishing.figures import draw_pooled
from hcai_bench.phishing.pooling import METHOD, Row, pooled_rho, why_no_pooling
from hcai_bench.report.plots import as_png
from hcai_envs.progress import Progress, silently

FEW_PEOPLE, FEW_JUDGES = 20, 3
_TITLES = {
    "held_out_people": "How well each model predicted people whom it had not seen",
    "pooled": "Share right of people, of a classifier and of the two pooled, by the classifier's training",
}


def held_out_people(fits: Fits, choices: pd.DataFrame) -> list[Row]:
    """Return a row for each model and baseline, with its agreement, log loss and ranking AUC.

    Args:
        fits: The models, fitted by folds of people.
        choices: The frame that they were fitted to.
    """
    judgements, rows = Judgements.of(choices), []
    scored, cells = judgements.scored, choices.groupby(["participant", "condition"]).ngroup().to_numpy()
    for row in fits.comparison().to_dict("records"):
        fit, logits = fits.by_name[row["model"]], np.zeros(len(choices))
        for fold, estimates in zip(fits.folds, fit.by_fold, strict=True):
            logits[fold] = cast(LearnerModel, fit.model).logits(estimates, judgements, fold)
        hits = pd.Series(agreement(logits, judgements.said))
        rows.append(
            {"model": row["model"], "agreement": row["agreement"], "log_loss": -row["log_likelihood"]}
            | {"ranking_auc": ranking_auc(judgements.where(scored), special.expit(logits[scored]))}
            | {"agreement_with_pretest": float(hits.groupby(cells).mean().mean())}
        )
    return rows


def find(fits: Fits, choices: pd.DataFrame, progress: Progress = silently) -> Findings:
    """Return all that `hcai fit phishing` adds to the fits.

    Args:
        fits: The models, fitted by folds of people.
        choices: The frame that they were fitted to.
        progress: Called now and then with what is being done.
    """
    judgements, people, plays = Judgements.of(choices), held_out_people(fits, choices), fits.models[0]
    unpooled, best = why_no_pooling(judgements), max(people, key=lambda row: row["agreement"])
    pooled = [] if unpooled else pooled_rho(choices, fits.folds, progress=progress)
    content: Row = {"held_out_people": people, "pooled": pooled}
    content |= {key: pooled[-1][key] if pooled else None for key in ("rho", "ci")}
    if "crowd" in cast(LearnerModel, plays).signal_names:
        content[STORED_AS] = Acquaintance.of(judgements).model_dump(mode="json")
    headline = f"The highest agreement is that of {best['model']}: {best['agreement']:.1%}."
    if pooled:
        low, high = content["ci"]
        headline += f" Pooled with a classifier of all emails, rho is {content['rho']:.3f} [{low:.3f}, {high:.3f}]."
    return Findings(
        content,
        _TITLES,
        headline,
        [unpooled or METHOD, *_caveats(judgements, choices)],
        {"pooled.png": draw_pooled(pooled, as_png)} if pooled else {},
        cast(LearnerModel, plays).unplayable(),
    )


def _caveats(judgements: Judgements, choices: pd.DataFrame) -> list[str]:
    people, judges = choices.participant.nunique(), choices.groupby("place").participant.nunique().median()
    notes = {
        "The ranking AUC says how well a model tells a person's mistakes from their right answers, on emails of one "
        "label. 0.5 is chance.": True,
        "The pre-test is traced but not scored, except in agreement_with_pretest.": not judgements.scored.all(),
        "No trial had feedback, so ibl has nothing to remember.": not (judgements.phase == "train").any(),
        "There is no confidence, so the pooling has only the answers.": choices.confidence.isna().all(),
        f"The estimates are rough: they rest on {people:,} people.": people < FEW_PEOPLE,
        "Few people judged each email, so crowd rates say little more than labels do.": judges < FEW_JUDGES,
    }
    return [note for note, applies in notes.items() if applies]


FITTING = Fitting(
    read_choices, MODELS, find, read_options=("emails", "embedding_model", "unit_column", "sheets", "decimal", "study")
)
