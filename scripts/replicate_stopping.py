"""Do IBL agents stop as the people of Guan et al. (2020) did?

Usage: hcai data guan2020; python scripts/replicate_stopping.py guan2020

It chooses our own settings on the odd-numbered people, scores them on the even-numbered ones, and draws the plots of
docs/results/people.md. Decay and noise keep their published values.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.models.fitter import fit_models
from hcai_agents.stopping import bfo
from hcai_agents.stopping.ibl import make_minds
from hcai_agents.stopping.models import MODELS
from hcai_agents.stopping.problems import CONDITION, arrays
from hcai_agents.stopping.replay import play_freely
from hcai_bench.stopping import plots
from hcai_bench.stopping.choices import read_choices
from hcai_envs.files import write_atomically
from hcai_envs.stopping import optimal_thresholds

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
GRID = {"mismatch_penalty": (10, 20, 40), "to_come_weight": (0.03, 0.1, 0.3), "first_utility": (1, 2, 4)}
SEARCH_RUNS, SCORE_RUNS = 15, 50  # agents for each person


def outcomes(choices: pd.DataFrame, stops: np.ndarray) -> pd.DataFrame:
    """The choices, with the shares of the (runs, choices) stops that were right, early and late."""
    heaviest = choices.weights.map(np.argmax).to_numpy()
    kinds = {"right": stops == heaviest, "early": stops < heaviest, "late": stops > heaviest}
    return choices.assign(**{name: np.atleast_2d(kind).mean(axis=0) for name, kind in kinds.items()})


def figures(choices: pd.DataFrame, stops: np.ndarray | None = None) -> pd.DataFrame:
    """The twelve figures of those stops, or of the people's own."""
    stops = choices.stop.to_numpy() if stops is None else stops
    return outcomes(choices, stops).groupby(CONDITION)[list(plots.OUTCOMES)].mean()


def rmse(one: pd.DataFrame, other: pd.DataFrame) -> float:
    return float(np.sqrt(((one - other).to_numpy() ** 2).mean()))


def simulate(choices: pd.DataFrame, runs: int, settings: dict[str, float], seed: int) -> np.ndarray:
    return play_freely(make_minds(runs * choices.participant.nunique(), seed=seed, **settings), choices)


def choose_settings(choices: pd.DataFrame) -> dict[str, float]:
    people = figures(choices)
    candidates = (dict(zip(GRID, values, strict=True)) for values in product(*GRID.values()))
    return min(candidates, key=lambda one: rmse(figures(choices, simulate(choices, SEARCH_RUNS, one, 0)), people))


def optimal_stops(choices: pd.DataFrame) -> np.ndarray:
    stops = np.zeros(len(choices), int)
    for condition, rows in choices.groupby(CONDITION).indices.items():
        stops[rows] = bfo.stops(arrays(choices.iloc[rows])[0], optimal_thresholds(*condition))
    return stops


def main(path: Path) -> None:
    choices = read_choices(path)
    odd = (choices.participant.astype(int) % 2 == 1).to_numpy()
    settings = choose_settings(choices[odd])
    print("Chosen on the odd-numbered people:", settings)
    stops, optimal = simulate(choices, SCORE_RUNS, settings, 1), optimal_stops(choices)
    for name, rows in (("odd", odd), ("even (held out)", ~odd), ("all", odd | ~odd)):
        some, people = choices[rows], figures(choices[rows])
        singly = [rmse(figures(some, run), people) for run in stops[:, rows]]
        print(
            f"RMSE, {name}: {rmse(figures(some, stops[:, rows]), people):.3f} over {SCORE_RUNS} runs; "
            f"one run {np.mean(singly):.3f} (sd {np.std(singly):.3f}); "
            f"optimal {rmse(figures(some, optimal[rows]), people):.3f}"
        )
    print(f"RMSE between the two halves of the people: {rmse(figures(choices[odd]), figures(choices[~odd])):.3f}")

    players = {plots.PEOPLE: choices.stop.to_numpy(), plots.IBL: stops[0], plots.OPTIMAL: optimal}
    fits = {
        name: fit_models(MODELS, choices.assign(stop=players[name]), ["bfo"]).estimates("bfo")
        for name in (plots.PEOPLE, plots.IBL)
    }
    medians = {name: own.groupby(CONDITION)[list(bfo.BFO._fields)].median() for name, own in fits.items()}
    for columns in ({name: figures(choices, own) for name, own in players.items()}, medians):
        print(pd.concat(columns, axis=1).round(3).to_string())
    curves = {name: outcomes(choices, own) for name, own in players.items()}
    write_atomically(IMAGES / "stopping-learning.png", plots.learning(curves))
    write_atomically(IMAGES / "stopping-thresholds.png", plots.thresholds(fits))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
