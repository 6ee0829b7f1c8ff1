"""The cues task's part in `hcai fit`: its reader, its models, and what it finds beyond the fitter's tables."""

from typing import Any

import numpy as np
import pandas as pd

from hcai_agents.cues.choices import GROUP, Verdicts
from hcai_agents.cues.curves import BLOCKS, Curves, Selection, rmse
from hcai_agents.cues.models import MODELS, one_recognised, switching_prediction
from hcai_agents.cues.strategies import STRATEGIES
from hcai_agents.models.fits import Fits
from hcai_agents.models.held_out import whole_people
from hcai_bench.cues import plots
from hcai_bench.cues.choices import read_choices
from hcai_bench.fitting import Findings, Fitting
from hcai_envs.progress import Progress, silently

TITLES = {
    "strategies": "Each person's likeliest strategy",
    "switching_on_all_trials": "switching, on every trial",
    "recognition_use": "Recognition",
    "ssl_curves": "Share agreeing with take-the-best, where weighted additive disagrees (ssl is simulated)",
}
_EVEN = 0.5 + 1e-9  # two strategies that always agree share the probability
Content = dict[str, Any]


def find(fits: Fits, choices: pd.DataFrame, progress: Progress = silently) -> Findings:
    verdicts, content, pictures = Verdicts.of(choices), _beside_baselines(fits), {}
    sentences = [_headline(fits.models[0].name, content)]
    if "strategy" in fits.by_name:
        content["strategies"] = _strategies(fits.by_name["strategy"].estimates)
        if unsure := sum(one["probability"] <= _EVEN for one in content["strategies"]):
            sentences.append(
                f"In {unsure:,} of {len(content['strategies']):,} fits, the choices do not tell the strategies apart: "
                "the one that is named has a probability of at most 0.5."
            )
        pictures["strategies.png"] = plots.strategies_of_people(pd.DataFrame(content["strategies"]))
    if "switching" in fits.by_name:
        online = pd.DataFrame(switching_prediction(verdicts)._asdict()).groupby(verdicts.group).mean().mean()
        content["switching_on_all_trials"] = [{"agreement": online.agreement, "log_loss": -online.log_likelihood}]
    if not verdicts.recognised[np.arange(verdicts.shares.shape[2]) < verdicts.options[:, None]].all():
        content["recognition_use"] = _recognition_use(verdicts, choices.condition.to_numpy())
    if "ssl" in fits.by_name:
        content |= _learning(choices, Selection(**fits.by_name["ssl"].estimates.iloc[0]), progress)
        pictures["learning.png"] = plots.learning_curves(pd.DataFrame(content["ssl_curves"]))
        sentences.append(_on_learning(content))
    titles = {key: title for key, title in TITLES.items() if key in content}
    return Findings(content, titles, " ".join(filter(None, sentences)), pictures=pictures)


def _beside_baselines(fits: Fits) -> Content:
    shares = fits.comparison().set_index("model").agreement.dropna()
    single = shares[shares.index.isin(STRATEGIES)]
    return {
        "predicted": shares.get(fits.models[0].name),
        "best_single_strategy": single.idxmax() if len(single) else None,
        "best_single_predicted": single.max() if len(single) else None,
    }


def _headline(model: str, content: Content) -> str:
    if content["predicted"] is None:
        return ""
    headline = f"{model} predicted {content['predicted']:.1%} of held-out choices."
    if best := content["best_single_strategy"]:
        return f"{headline} The best single strategy, {best}, predicted {content['best_single_predicted']:.1%}."
    return headline


def _strategies(estimates: pd.DataFrame) -> list[Content]:
    chances = estimates[list(STRATEGIES)]
    found = {"strategy": chances.idxmax(axis=1), "probability": chances.max(axis=1), "error": estimates.error}
    return estimates[GROUP].assign(**found).to_dict("records")  # type: ignore[return-value]


def _recognition_use(verdicts: Verdicts, conditions: np.ndarray) -> list[Content]:
    one, told = one_recognised(verdicts), verdicts.truth >= 0
    every = verdicts.recognised.sum(axis=1) == verdicts.options
    shares = pd.DataFrame(
        {
            "one_recognised": one,
            "chose_it": np.where(one, verdicts.of_choice(verdicts.recognised), np.nan),
            "it_was_right": np.where(one & told, verdicts.recognised.argmax(axis=1) == verdicts.truth, np.nan),
            "right_knowing_all": np.where(every & told, verdicts.choice == verdicts.truth, np.nan),
        }
    )
    parts = dict(iter(shares.groupby(conditions))) | {"all": shares}
    return [{"condition": name} | part.mean().to_dict() for name, part in parts.items()]  # type: ignore[misc]


def _learning(choices: pd.DataFrame, fit: Selection, progress: Progress) -> Content:
    """For the held-out curve, each person's items are played with parameters that were fitted to other people."""
    curves, everyone = Curves(choices), np.ones(len(choices), bool)
    folds = whole_people(["condition"]).folds(choices) if choices.participant.nunique() > 1 else []
    unseen = np.full(len(choices), np.nan)
    for done, fold in enumerate(folds):
        progress("Testing ssl on other people", done, len(folds))
        unseen[fold] = curves.simulated(curves.fit(~fold))[fold]
    people = curves.people(everyone)
    fitted, held_out = (curves.of(simulated, everyone) for simulated in (curves.simulated(fit), unseen))
    points = pd.MultiIndex.from_product([curves.conditions, range(1, BLOCKS + 1)], names=["condition", "block"])
    table = points.to_frame(index=False).assign(people=people, ssl=fitted, ssl_held_out=held_out)
    return {
        "ssl_curves": table.dropna(subset="people").to_dict("records"),
        "ssl_rmse": rmse(fitted, people),
        "ssl_held_out_rmse": rmse(held_out, people) if folds else None,
        "ssl_one_fold_rmse": np.mean([rmse(curves.of(unseen, f), curves.people(f)) for f in folds]) if folds else None,
        "constant_rmse": rmse(np.full_like(people, np.nanmean(people)), people),
    }


def _on_learning(content: Content) -> str:
    unseen = content["ssl_held_out_rmse"]
    held_out = ""
    if unseen is not None:
        held_out = (
            f", and {unseen:.3f} for people held out of the fit "
            f"({content['ssl_one_fold_rmse']:.3f} on the noisier curves of one fold)"
        )
    return (
        f"ssl follows the learning curves with an RMSE of {content['ssl_rmse']:.3f}{held_out}. "
        f"A constant gives {content['constant_rmse']:.3f}."
    )


FITTING = Fitting(
    read_choices, MODELS, find, ("unit_column", "sheets", "decimal", "study", "validities", "condition_column")
)
