"""From a frame of choices to a model of each person.

Held-out agreement is the share of a person's even problems in a condition on which a model's likeliest stop is
theirs, when its parameters come from the odd problems alone.
"""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcai_agents.ibl import IBL
from hcai_agents.stopping import bfo, replay
from hcai_agents.stopping.ibl import make_minds
from hcai_bench.stopping import plots
from hcai_bench.stopping.choices import CONDITION, arrays, read_choices
from hcai_envs.progress import Progress, silently
from hcai_envs.stopping import optimal_thresholds

# A traced agent never tries what its person avoids, so only a low first utility can explain the avoidance.
IBL_GRID = pd.DataFrame(
    product((0.1, 0.5), (0.1, 0.25, 0.5), (5.0, 20.0), (-8.0, -2.0, 1.0)),
    columns=["decay", "noise", "mismatch_penalty", "first_utility"],
)
MOST_TRACED = 1000  # of a person's problems: the time to trace them grows with the square
_PEOPLE_AT_ONCE = 64
_FIT_SAMPLES, _TEST_SAMPLES = 8, 50
_LAPSE = 0.2  # in IBL's likelihood, so that no stop is impossible
_AGREEMENTS = ["bfo_held_out", "ibl_held_out", "optimal_held_out"]


@dataclass(frozen=True)
class StoppingFits:
    fits: pd.DataFrame
    caveats: tuple[str, ...] = ()
    legend = (
        "First table: IBL. Second: Bias-from-optimal (BFO). Third: means over people.\n"
        "Held out: the share of even problems predicted by a fit to the odd ones, or by the optimal rule."
    )

    def tables(self) -> dict[str, pd.DataFrame]:
        ibl = self.fits.groupby(["participant", *IBL_GRID.columns], sort=False)[["ibl_held_out"]].mean().reset_index()
        return {"ibl": ibl, "bfo": self.fits.drop(columns=[*IBL_GRID, "ibl_held_out"]), "summary": self._summary()}

    def _summary(self) -> pd.DataFrame:
        """Means over people, for each condition and for all."""
        by_condition = self.fits.groupby(CONDITION)
        groups = {f"{length} {distribution}": fits for (length, distribution), fits in by_condition}
        rows = [
            {"condition": name, "people": fits.participant.nunique(), "problems": fits.problems.sum()}
            | fits[[*bfo.BFO._fields, *_AGREEMENTS]].mean().to_dict()
            for name, fits in (groups | {"all": self.fits}).items()
        ]
        return pd.DataFrame(rows)

    def plots(self) -> dict[str, bytes]:
        return {"thresholds.png": plots.thresholds({plots.PEOPLE: self.fits})}


def fit_file(path: Path, progress: Progress = silently, **reading: Any) -> StoppingFits:
    """`reading` has the keywords of `read_choices`."""
    choices = read_choices(path, **reading)
    return StoppingFits(fit_choices(choices, progress), choices.attrs["caveats"])


def fit_choices(choices: pd.DataFrame, progress: Progress = silently) -> pd.DataFrame:
    """A row for each person and condition. `choices` is laid out as `read_choices` gives it."""
    person, names = pd.factorize(choices.participant)
    parts = []
    for first in range(0, len(names), _PEOPLE_AT_ONCE):
        progress("Fitting BFO and IBL", first, len(names))
        some = choices[(first <= person) & (person < first + _PEOPLE_AT_ONCE)]
        parts.append(fit_bfo(some).merge(fit_ibl(some), how="left"))
    fits = pd.concat(parts, ignore_index=True)
    return fits[[*fits.columns.drop(_AGREEMENTS), *_AGREEMENTS]]


def fit_bfo(choices: pd.DataFrame) -> pd.DataFrame:
    """The parameters come from all of a person's problems in a condition."""
    rows = []
    for (participant, _, distribution), problems in choices.groupby(["participant", *CONDITION], sort=False):
        (weights, stops), distribution = arrays(problems), str(distribution)
        length = weights.shape[1]
        row = {"participant": participant, "length": length, "distribution": distribution, "problems": len(stops)}
        row |= bfo.fit(weights, stops, distribution)._asdict()
        beta, gamma, _ = bfo.fit(weights[::2], stops[::2], distribution)
        rules = bfo.thresholds(beta, gamma, length, distribution), optimal_thresholds(length, distribution)
        for name, bars in zip(("bfo_held_out", "optimal_held_out"), rules, strict=True):
            row[name] = (bfo.stops(weights, bars) == stops)[1::2].mean() if len(stops) > 1 else np.nan
        rows.append(row)
    return pd.DataFrame(rows)


def fit_ibl(choices: pd.DataFrame) -> pd.DataFrame:
    """Agents live through each person's choices, and the likeliest point of the grid is that person's."""
    choices = choices.groupby("participant").head(MOST_TRACED)
    held_out = choices.groupby(["participant", *CONDITION]).cumcount().to_numpy() % 2 == 1
    stops, names = choices.stop.to_numpy(), choices.participant.unique()

    minds = _minds_with(IBL_GRID.loc[IBL_GRID.index.repeat(len(names))])
    log_likelihood = np.zeros(minds.agents)
    for problem in replay.problems(choices, minds.agents):
        rows = problem.playing & ~held_out[problem.row]
        chances = replay.stop_chances(minds, problem, rows, _FIT_SAMPLES)[rows, stops[problem.row[rows]]]
        log_likelihood[rows] += np.log((1 - _LAPSE) * chances + _LAPSE / problem.length[rows])
        replay.meet(minds, problem, stops[problem.row])
    best = IBL_GRID.iloc[log_likelihood.reshape(len(IBL_GRID), -1).argmax(axis=0)]

    minds, agrees = _minds_with(best), np.full(len(choices), np.nan)
    for problem in replay.problems(choices, minds.agents):
        rows = problem.playing & held_out[problem.row]
        likeliest = replay.stop_chances(minds, problem, rows, _TEST_SAMPLES).argmax(axis=1)
        agrees[problem.row[rows]] = (likeliest == stops[problem.row])[rows]
        replay.meet(minds, problem, stops[problem.row])
    agreement = choices.assign(ibl_held_out=agrees).groupby(["participant", *CONDITION]).ibl_held_out.mean()
    return best.assign(participant=names).merge(agreement.reset_index())


def _minds_with(grid: pd.DataFrame) -> IBL:
    decay, noise, penalty, utility = grid.to_numpy().T
    return make_minds(len(grid), decay=decay, noise=noise, mismatch_penalty=penalty, first_utility=utility)
