"""Fit the stopping task's `proxy` to the people of Guan et al. (2020), and check it against them.

Usage: python scripts/fit_stopping_people.py optimalStoppingGuanEtAl2020.mat

Only the likelihood of their choices is fitted. Accuracy plays no part.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.stopping import bfo
from hcai_agents.stopping.proxy import POPULATION, Condition, Population
from hcai_bench.stopping.choices import CONDITION, arrays, read_choices
from hcai_envs import Team, make_batch
from hcai_envs.files import write_atomically

CREDIT = "the choices collected by Guan, Stokes, Vandekerckhove and Lee (2020); see NOTICE.md"
GAMES = 56 * 2000


def fit_condition(length: int, distribution: str, problems: pd.DataFrame) -> Condition:
    people = [arrays(own) for _, own in problems.groupby("participant", sort=False)]
    plain = [np.round(bfo.fit(*person, distribution), 3).tolist() for person in people]
    wobbly = [np.round(bfo.fit_wobbly(*person, distribution), 3).tolist() for person in people]
    return Condition(length=length, distribution=distribution, plain=plain, wobbly=wobbly)


def held_out_log_likelihoods(distribution: str, problems: pd.DataFrame) -> dict[str, float]:
    """Each model is fitted to a person's odd problems, and scored on the even ones."""
    plain, wobbly = [], []
    for _, own in problems.groupby("participant"):
        seen, (weights, stops) = arrays(own[::2]), arrays(own[1::2])
        beta, gamma, alpha = bfo.fit(*seen, distribution)
        length = weights.shape[1]
        hit = bfo.stops(weights, bfo.thresholds(beta, gamma, length, distribution)) == stops
        plain.append(np.where(hit, alpha, (1 - alpha) / (length - 1)))
        chances = bfo.stop_chances(bfo.fit_wobbly(*seen, distribution), weights, distribution)
        wobbly.append(chances[np.arange(len(stops)), stops])
    return {"log-likelihood, plain": np.log(plain).mean(), "log-likelihood, wobbly": np.log(wobbly).mean()}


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
    fitted = [fit_condition(*condition, problems) for condition, problems in conditions.items()]
    write_atomically(POPULATION, Population(fitted_to=CREDIT, conditions=fitted).model_dump_json().encode() + b"\n")
    checks = {
        condition: accuracies(*condition, problems) | held_out_log_likelihoods(condition[1], problems)
        for condition, problems in conditions.items()
    }
    print(pd.DataFrame(checks).round(3).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
