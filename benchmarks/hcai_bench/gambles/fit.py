"""The part of gambles in `hcai fit`: its reader, its models and its plot."""

import numpy as np
import pandas as pd

from hcai_agents.gambles.models import MODELS
from hcai_agents.models.fits import Fits
from hcai_bench.fitting import Findings, Fitting
from hcai_bench.gambles import plots
from hcai_bench.gambles.choices import read_choices
from hcai_envs.progress import Progress


def find(fits: Fits, choices: pd.DataFrame, progress: Progress) -> Findings:
    cpt = fits.by_name.get("cpt")
    return Findings(
        content={"draws": _usual_draws(choices)},
        caveats=_open_questions(choices) if cpt else (),
        pictures={"weighting.png": plots.fitted_weighting(cpt.estimates)} if cpt else {},
    )


def _usual_draws(choices: pd.DataFrame) -> list[float]:
    """For each row of the table `people`: the geometric mean of the draws from each option, or 0 if not sampling."""
    sampled = choices.paradigm == "sampling"
    logs = np.log([max(len(seen) / 2, 1) if own else 1 for seen, own in zip(choices.seen_option, sampled, strict=True)])
    people = pd.DataFrame({"log": logs, "sampled": sampled}).groupby(
        [choices.participant, choices.paradigm], sort=False
    )
    return (np.exp(people.log.mean()) * people.sampled.mean()).round(3).tolist()


def _open_questions(choices: pd.DataFrame) -> list[str]:
    known = (
        [outcome for outcome, _ in (*a, *b)] if a else seen
        for a, b, seen in zip(choices.a, choices.b, choices.seen_outcome, strict=True)
    )
    if any(len(outcomes) and min(outcomes) < 0 < max(outcomes) for outcomes in known):
        return []
    return ["No problem has both gains and losses, so loss_aversion is only the median of its prior."]


FITTING = Fitting(read_choices, MODELS, find)
