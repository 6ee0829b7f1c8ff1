"""Fitting strategy selection learning to people's learning curves, on the items that they met."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from hcai_agents.cues.choices import Verdicts
from hcai_agents.cues.selection import FLOOR, PAYOFF, reinforced
from hcai_agents.cues.strategies import STRATEGIES
from hcai_envs.compiled import kernel
from hcai_envs.seeding import next_below, next_uniform

BLOCKS = 7
STRENGTHS, PREFERENCES, MOST_ERROR = (1.0, 1000.0), (0.01, 0.99), 0.5
PAIR = [STRATEGIES.index("take_the_best"), STRATEGIES.index("weighted_additive")]
_SIMULATED_TRIALS = 100_000  # in each evaluation: people are replayed until there are about this many
_MOST_REPLAYS = 100


class Selection(NamedTuple):
    strength: float
    preference: float
    error: float


class Curves:
    """In each condition and block, the share that agrees with take-the-best where weighted additive names another."""

    def __init__(self, choices: pd.DataFrame) -> None:
        self.verdicts = verdicts = Verdicts.of(choices)
        self.frugal, self.thorough = (verdicts.named(STRATEGIES[place]) for place in PAIR)
        self.telling = (self.frugal != self.thorough) & (self.frugal >= 0) & (self.thorough >= 0)
        places = pd.Series(verdicts.group).groupby(verdicts.group)
        condition, self.conditions = pd.factorize(choices.condition, sort=True)
        self.point = condition * BLOCKS + (BLOCKS * places.cumcount() // places.transform("size")).to_numpy()
        self._shares = np.ascontiguousarray(verdicts.shares[:, PAIR])

    def of(self, agreement: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """(conditions x blocks,) the mean over the counted trials that tell the two apart, or NaN if there is none."""
        rows, size = counted & self.telling, BLOCKS * len(self.conditions)
        with np.errstate(invalid="ignore"):
            return np.bincount(self.point[rows], agreement[rows], size) / np.bincount(self.point[rows], minlength=size)

    def people(self, counted: np.ndarray) -> np.ndarray:
        return self.of(self.verdicts.choice == self.frugal, counted)

    def simulated(self, fit: Selection) -> np.ndarray:
        """(trials,) the chance of take-the-best's option, for simulated people who make their own choices."""
        frugal = self._replay(fit, min(max(_SIMULATED_TRIALS // len(self.point), 1), _MOST_REPLAYS), True)
        return frugal * (1 - fit.error) + (1 - frugal) * fit.error / (self.verdicts.options - 1)

    def following(self, fit: Selection) -> np.ndarray:
        """(trials, options) the chance of each choice, after the person's own earlier choices and payoffs."""
        used = np.zeros(self.verdicts.shares.shape[:2])
        used[:, PAIR[0]] = self._replay(fit, 1, False)
        used[:, PAIR[1]] = 1 - used[:, PAIR[0]]
        return self.verdicts.chances(used, used * fit.error)

    def fit(self, counted: np.ndarray) -> Selection:
        """The error rate is that of choices against both strategies. The other two are fitted to the curves."""
        agreed = counted & (self.frugal == self.thorough) & (self.frugal >= 0)
        error = min(((self.verdicts.choice != self.frugal)[agreed].sum() + 0.5) / (agreed.sum() + 1), MOST_ERROR)
        people = self.people(counted)

        def miss(point: np.ndarray) -> float:
            return rmse(self.of(self.simulated(Selection(np.exp(point[0]), point[1], error)), counted), people)

        bounds = [(np.log(STRENGTHS[0]), np.log(STRENGTHS[1])), PREFERENCES]
        start = min(map(np.array, product(np.linspace(*bounds[0], 9)[1:-1], np.linspace(0.1, 0.9, 5))), key=miss)
        stopping = {"xatol": 0.005, "fatol": 1e-4, "initial_simplex": start + np.array([[0, 0], [0.4, 0], [0, 0.08]])}
        found = minimize(miss, start, method="Nelder-Mead", bounds=bounds, options=stopping).x  # type: ignore[call-overload]
        return Selection(float(np.clip(np.exp(found[0]), *STRENGTHS)), float(found[1]), float(error))

    def _replay(self, fit: Selection, repeats: int, simulate: bool) -> np.ndarray:
        """The same random numbers serve every call, so that a fit is repeatable."""
        verdicts, frugal = self.verdicts, np.zeros(len(self.point))
        trials = np.stack([verdicts.group, verdicts.choice, verdicts.truth, verdicts.options], axis=1, dtype=np.int64)
        start = np.maximum(PAYOFF * fit.strength * np.array([fit.preference, 1 - fit.preference]), FLOOR)
        stream = np.zeros(1, np.uint64)
        for _ in range(repeats):
            expectancies = np.tile(start, (verdicts.group.max() + 1, 1))
            _learn(self._shares, trials, float(fit.error), simulate, stream, expectancies, frugal)
        return frugal / repeats


def rmse(one: np.ndarray, other: np.ndarray) -> float:
    """Over the points that both have, or 0 if there is none."""
    gaps = (one - other)[~np.isnan(one - other)]
    return float(np.sqrt(np.mean(gaps**2))) if len(gaps) else 0.0


@kernel
def _learn(
    shares: np.ndarray,
    trials: np.ndarray,
    error: float,
    simulate: bool,
    stream: np.ndarray,
    expectancies: np.ndarray,
    frugal: np.ndarray,
) -> None:
    """Adds each trial's chance of take-the-best to `frugal`."""
    for trial in range(len(trials)):
        person, choice, truth, options = trials[trial, 0], trials[trial, 1], trials[trial, 2], trials[trial, 3]
        first, second = expectancies[person, 0], expectancies[person, 1]
        frugal[trial] += first / (first + second)
        if simulate:
            used, mark, choice = int(next_uniform(stream, 0) * (first + second) >= first), next_uniform(stream, 0), 0
            for option in range(options - 1):
                mark -= shares[trial, used, option]
                choice += mark >= 0
            other = (choice + 1 + next_below(stream, 0, options - 1)) % options
            choice = other if next_uniform(stream, 0) < error else choice
        if truth >= 0 and 0 <= choice < shares.shape[2]:
            payoff = PAYOFF if choice == truth else -PAYOFF
            by_first, by_second = shares[trial, 0, choice] > 0, shares[trial, 1, choice] > 0
            expectancies[person, 0] = reinforced(first, second, by_first, by_second, payoff)
            expectancies[person, 1] = reinforced(second, first, by_second, by_first, payoff)
