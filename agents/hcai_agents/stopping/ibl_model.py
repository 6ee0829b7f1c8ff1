"""IBL as a model of one person: agents live through that person's choices, and the likeliest one is theirs."""

from itertools import product

import numpy as np
import pandas as pd

from hcai_agents.ibl import IBL
from hcai_agents.models.model import Model, Parameter, Prediction
from hcai_agents.stopping import replay
from hcai_agents.stopping.fitted import FittedIBL
from hcai_agents.stopping.ibl import make_minds
from hcai_envs import Partner

# A traced agent never tries what its person avoids, so only a low first utility can explain the avoidance.
GRID = pd.DataFrame(
    product((0.1, 0.5), (0.1, 0.25, 0.5), (5.0, 20.0), (-8.0, -2.0, 1.0)),
    columns=["decay", "noise", "mismatch_penalty", "first_utility"],
)
MOST_TRACED = 1000  # of a person's problems: the time to trace them grows with the square
_FIT_SAMPLES, _TEST_SAMPLES = 8, 50
_LAPSE = 0.2  # in the likelihood, so that no stop is impossible


class IBLModel(Model):
    """Instance-Based Learning: it remembers the person's earlier wins and losses, and has no thresholds."""

    name = "ibl"
    parameters = tuple(Parameter(name, float(GRID[name].min()), float(GRID[name].max())) for name in GRID.columns)
    fitted_for = ("participant",)
    refits = False  # it is by far the slowest to fit
    caveat = (
        f"The model ibl is fitted to the odd ones of a person's first {MOST_TRACED:,} problems, and predicts from that "
        "person's own earlier choices. As a partner it has no such memory, and may win far less often than they."
    )

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        traced = _traced(choices)
        choices, training = choices[traced], training[traced]
        stops, names = choices.stop.to_numpy(), choices.participant.unique()
        minds = _minds_with(GRID.loc[GRID.index.repeat(len(names))])
        log_likelihood = np.zeros(minds.agents)
        for problem in replay.problems(choices, minds.agents):
            rows = problem.playing & training[problem.row]
            log_likelihood[rows] += _predict_next(minds, problem, rows, stops, _FIT_SAMPLES).log_likelihood
            replay.meet(minds, problem, stops[problem.row])
        best = GRID.iloc[log_likelihood.reshape(len(GRID), -1).argmax(axis=0)]
        return best.assign(participant=names).reset_index(drop=True)

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        predicted = np.full((len(Prediction._fields), len(choices)), np.nan)
        places = np.flatnonzero(_traced(choices))
        choices = choices.iloc[places]
        minds = _minds_with(estimates.set_index("participant").loc[choices.participant.unique()])
        stops = choices.stop.to_numpy()
        for problem in replay.problems(choices, minds.agents):
            place = places[problem.row]
            rows = problem.playing & tested[place]
            predicted[:, place[rows]] = _predict_next(minds, problem, rows, stops, _TEST_SAMPLES)
            replay.meet(minds, problem, stops[problem.row])
        return Prediction(*predicted[:, tested])

    def partner(self, people: pd.DataFrame) -> Partner:
        return FittedIBL(people)


def _traced(choices: pd.DataFrame) -> np.ndarray:
    return choices.groupby("participant").cumcount().to_numpy() < MOST_TRACED


def _predict_next(minds: IBL, problem: replay.Problem, rows: np.ndarray, stops: np.ndarray, samples: int) -> Prediction:
    """For the agents in `rows`, from memory as it is now."""
    chances, stop = replay.stop_chances(minds, problem, rows, samples)[rows], stops[problem.row[rows]]
    likelihood = (1 - _LAPSE) * chances[np.arange(len(stop)), stop] + _LAPSE / problem.length[rows]
    return Prediction(np.log(likelihood), chances.argmax(axis=1) == stop)


def _minds_with(points: pd.DataFrame) -> IBL:
    decay, noise, penalty, utility = points[GRID.columns].to_numpy().T
    return make_minds(len(points), decay=decay, noise=noise, mismatch_penalty=penalty, first_utility=utility)
