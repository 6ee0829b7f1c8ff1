"""Problems as arrays, and the generator of the Technion Prediction Tournament (Erev et al. 2010)."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.gambles.problems import Pairs, Problem
from hcai_envs.seeding import next_below, next_normal, next_uniform
from hcai_envs.trials.codes import NO_ANSWER

_EQUAL = 1e-12  # means and variances that differ by less, for their size, differ only by rounding


class ProblemTable(NamedTuple):
    outcomes: np.ndarray  # (problems, 2, slots) from the lowest up
    chances: np.ndarray  # (problems, 2, slots)
    kinds: np.ndarray  # (problems, 2) the slots in use
    gains: np.ndarray  # (problems, 2) each option's expected payoff above the worse option's
    riskier: np.ndarray  # (problems,) the option with the larger variance, or NO_ANSWER

    @classmethod
    def empty(cls, problems: int, slots: int = 2) -> Self:
        outcomes, chances = np.zeros((2, problems, 2, slots))
        kinds, riskier = np.ones((problems, 2), np.int64), np.zeros(problems, np.int64)
        return cls(outcomes, chances, kinds, np.zeros((problems, 2)), riskier)

    @classmethod
    def of(cls, problems: Sequence[Problem]) -> Self:
        gambles = [gamble for one in problems for gamble in (one.a, one.b)]
        kinds = np.array([len(gamble) for gamble in gambles], np.int64).reshape(-1, 2)
        table = cls.empty(len(problems), int(kinds.max(initial=2)))
        table.kinds[:], used = kinds, np.arange(table.outcomes.shape[2]) < kinds[..., None]
        pairs = np.array([pair for gamble in gambles for pair in gamble]).reshape(-1, 2)
        table.outcomes[used], table.chances[used] = pairs.T
        _appraise_all(table)
        return table

    def gamble(self, problem: int, option: int) -> Pairs:
        used = problem, option, slice(self.kinds[problem, option])
        return tuple(zip(self.outcomes[used].tolist(), self.chances[used].tolist(), strict=True))


@kernel
def generate(table: ProblemTable, items: np.ndarray, varied: bool, streams: np.ndarray, rows: np.ndarray) -> None:
    """Fill the (games, problems) `items` of the table. Amounts are in tenths until they are written."""
    for game in range(len(rows)):
        for place in range(items.shape[1] if rows[game] else 0):
            percent = _percent(streams, game)
            top = max(np.rint(100 * next_uniform(streams, game)), 1.0)
            bottom = -np.rint(100 * next_uniform(streams, game))
            shift = (next_below(streams, game, 3) - 1) * (top - bottom)  # losses, mixed or gains
            high, low, chance = top + shift, bottom + shift, percent / 100
            mean = low + chance * (high - low)
            if varied:
                spread = (high - low) * np.sqrt(chance * (1 - chance)) / 2
                safe = min(max(np.rint(mean + spread * next_normal(streams, game)), low), high)
            else:
                safe = np.rint(mean + min((high - mean) / 2, (mean - low) / 2, 20.0) * next_normal(streams, game))
            item, risky = items[game, place], next_below(streams, game, 2)
            table.kinds[item, risky], table.kinds[item, 1 - risky] = 2, 1
            _write(table, item, risky, 0, low, 100 - percent)
            _write(table, item, risky, 1, high, percent)
            _write(table, item, 1 - risky, 0, safe, 100)
            _write(table, item, 1 - risky, 1, 0.0, 0)
            _appraise(table, item)


@inline
def _percent(streams: np.ndarray, game: int) -> int:
    """The chance of the high outcome is rare, middling or nearly sure, each a third of the time."""
    kind, step = next_below(streams, game, 3), 1 + next_below(streams, game, 9)
    return step if kind == 0 else 10 * step if kind == 1 else 90 + step


@inline
def _write(table: ProblemTable, item: int, option: int, slot: int, tenths: float, percent: int) -> None:
    table.outcomes[item, option, slot], table.chances[item, option, slot] = tenths / 10 + 0.0, percent / 100


@kernel
def _appraise_all(table: ProblemTable) -> None:
    for item in range(len(table.gains)):
        _appraise(table, item)


@inline
def _appraise(table: ProblemTable, item: int) -> None:
    mean_a, variance_a = moments(table.outcomes, table.chances, table.kinds, item, 0)
    mean_b, variance_b = moments(table.outcomes, table.chances, table.kinds, item, 1)
    gap = 0.0 if nearly_equal(mean_a, mean_b, np.sqrt(variance_a + variance_b)) else mean_a - mean_b
    table.gains[item, 0], table.gains[item, 1] = max(gap, 0.0), max(-gap, 0.0) + 0.0
    table.riskier[item] = NO_ANSWER if nearly_equal(variance_a, variance_b, 0.0) else int(variance_b > variance_a)


@inline
def nearly_equal(one: float, other: float, size: float) -> bool:
    return abs(one - other) <= _EQUAL * (abs(one) + abs(other) + size)


@inline
def moments(outcomes: np.ndarray, weights: np.ndarray, kinds: np.ndarray, row: int, option: int) -> tuple[float, float]:
    """The mean and the variance. Weights may be chances or counts. With no outcomes, both are 0."""
    if kinds[row, option] < 2:
        return outcomes[row, option, 0] * kinds[row, option], 0.0
    total = mean = variance = 0.0
    for slot in range(kinds[row, option]):
        total += weights[row, option, slot]
        mean += weights[row, option, slot] * outcomes[row, option, slot]
    mean /= total
    for slot in range(kinds[row, option]):
        variance += weights[row, option, slot] * (outcomes[row, option, slot] - mean) ** 2
    return mean, variance / total
