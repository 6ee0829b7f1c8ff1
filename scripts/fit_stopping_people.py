"""Fit the stopping task's `proxy` to the people of Guan et al. (2020), and check it against them.

Usage: hcai data guan2020; python scripts/fit_stopping_people.py guan2020

Only the likelihood of their choices is fitted. Accuracy plays no part.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.models.fits import Fits
from hcai_agents.models.fitter import fit_models
from hcai_agents.stopping import bfo
from hcai_agents.stopping.models import MODELS
from hcai_agents.stopping.problems import CONDITION, arrays
from hcai_agents.stopping.proxy import SHIPPED_FITS, ConditionFits, ProxyFits
from hcai_bench.stopping.choices import read_choices
from hcai_envs import Team, make_batch
from hcai_envs.files import write_atomically

CREDIT = "the choices collected by Guan, Stokes, Vandekerckhove and Lee (2020); see NOTICE.md"
GAMES = 56 * 2000


def shipped_form(length: int, distribution: str, fits: Fits) -> ConditionFits:
    plain = fits.estimates("bfo")[list(bfo.BFO._fields)].round(3).to_numpy().tolist()
    wobbly = fits.estimates("wobbly")[list(bfo.Wobbly._fields)].round(3).to_numpy().tolist()
    return ConditionFits(length=length, distribution=distribution, plain=plain, wobbly=wobbly)


def held_out_log_likelihoods(fits: Fits) -> dict[str, float]:
    return {f"log-likelihood, {row.model}": row.log_likelihood for row in fits.comparison().itertuples()}


def accuracies(length: int, distribution: str, problems: pd.DataFrame) -> dict[str, float]:
    weights, stops = arrays(problems)
    found = {"people": (weights.argmax(axis=1) == stops).mean()}
    theirs = np.random.default_rng(0).choice(weights, (GAMES, 1))
    for name in ("proxy", "proxy:wobble=false", "optimal"):
        for kind, sequences in (("their sequences", theirs), ("fresh sequences", None)):
            options = {"length": length, "distribution": distribution, "sequences": sequences}
            batch = make_batch("stopping", GAMES, seed=0, seats=1, **options)
            found[f"{name}, {kind}"] = Team(batch, [name]).play_episode().mean()
    return found


def main(path: Path) -> None:
    conditions = dict(list(read_choices(path).groupby(CONDITION)))
    fits = {condition: fit_models(MODELS, problems, ["wobbly", "bfo"]) for condition, problems in conditions.items()}
    shipped = ProxyFits(fitted_to=CREDIT, conditions=[shipped_form(*condition, own) for condition, own in fits.items()])
    write_atomically(SHIPPED_FITS, shipped.model_dump_json().encode() + b"\n")
    checks = {
        condition: accuracies(*condition, problems) | held_out_log_likelihoods(fits[condition])
        for condition, problems in conditions.items()
    }
    print(pd.DataFrame(checks).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
