"""What one seat knows of the current problem. Its observations, scenes and exports are all made from this."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.gambles.problems import MOST_OUTCOMES, Pairs
from hcai_envs.gambles.table import moments
from hcai_envs.trials.codes import NO_ANSWER

A, B = 0, 1
LABELS = "A", "B"


class Knowledge(NamedTuple):
    """The view "knowledge": a description, or else the outcomes that the seat has seen. It cannot be written to.

    Attributes:
        described: (games,) whether the weights are the true chances. If not, they count how often each was seen.
        outcomes: (games, 2, 20) each option's outcomes, from the lowest up, and then zeros.
        weights: (games, 2, 20) their chances or counts, and then zeros.
        kinds: (games, 2) how many different outcomes of each option are known.
        draws: (games, 2) how many outcomes of each option it has seen, as draws or as payoffs.
        seen_option: (games, most) the option of each of those, in the order seen, and then zeros.
        seen_outcome: (games, most) the outcome of each.
        draws_left: (games,) how often it may still draw.
        last_choice: (games,) the option of the episode's latest paid choice, or `NO_ANSWER`.
        last_payoff: (games,) what that paid, or NaN if there is none to be seen.
    """

    described: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray
    draws: np.ndarray
    seen_option: np.ndarray
    seen_outcome: np.ndarray
    draws_left: np.ndarray
    last_choice: np.ndarray
    last_payoff: np.ndarray

    @classmethod
    def empty(cls, games: int, most_seen: int) -> Self:
        """Of seats that know nothing yet.

        Args:
            games: How many.
            most_seen: How many outcomes each may come to see.
        """
        return cls(
            described=np.zeros(games, bool),
            outcomes=np.zeros((games, 2, MOST_OUTCOMES)),
            weights=np.zeros((games, 2, MOST_OUTCOMES)),
            kinds=np.zeros((games, 2), np.int64),
            draws=np.zeros((games, 2), np.int64),
            seen_option=np.zeros((games, most_seen), np.int8),
            seen_outcome=np.zeros((games, most_seen)),
            draws_left=np.zeros(games, np.int64),
            last_choice=np.full(games, NO_ANSWER),
            last_payoff=np.full(games, np.nan),
        )

    def read_only(self) -> Self:
        """The same arrays, which go on changing, but not through these."""
        views = [array.view() for array in self]
        for view in views:
            view.flags.writeable = False
        return type(self)(*views)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """(games, 2) each: the means and the variances of what is known. Both are 0 for an option not yet seen."""
        means, variances = np.empty((2, len(self.kinds), 2))
        _write_moments(self, means, variances)
        return means, variances

    def spread(self) -> np.ndarray:
        """(games,): from the lowest known outcome of either option to the highest."""
        spreads = np.empty(len(self.kinds))
        _write_spreads(self, spreads)
        return spreads

    def pairs(self, row: int, option: int) -> Pairs:
        """An option's known outcomes, each with its weight.

        Args:
            row: Which game.
            option: `A` or `B`.
        """
        used = row, option, slice(self.kinds[row, option])
        return tuple(zip(self.outcomes[used].tolist(), self.weights[used].tolist(), strict=True))


@inline
def forget(known: Knowledge, game: int) -> None:
    for place in range(known.draws[game, A] + known.draws[game, B]):
        known.seen_option[game, place], known.seen_outcome[game, place] = 0, 0.0
    for option in range(2):
        for slot in range(known.kinds[game, option]):
            known.outcomes[game, option, slot] = known.weights[game, option, slot] = 0.0
        known.kinds[game, option] = known.draws[game, option] = 0


@inline
def see(known: Knowledge, game: int, option: int, outcome: float) -> None:
    """The caller keeps within the room for outcomes, and for different ones."""
    place = known.draws[game, A] + known.draws[game, B]
    known.seen_option[game, place], known.seen_outcome[game, place] = option, outcome
    known.draws[game, option] += 1
    slot, kinds = 0, known.kinds[game, option]
    for other in range(kinds):
        slot += known.outcomes[game, option, other] < outcome
    if slot == kinds or known.outcomes[game, option, slot] != outcome:
        for moved in range(kinds, slot, -1):
            known.outcomes[game, option, moved] = known.outcomes[game, option, moved - 1]
            known.weights[game, option, moved] = known.weights[game, option, moved - 1]
        known.outcomes[game, option, slot], known.weights[game, option, slot] = outcome, 0.0
        known.kinds[game, option] += 1
    known.weights[game, option, slot] += 1


@inline
def extremes(known: Knowledge, game: int) -> tuple[float, float]:
    """The lowest and the highest known outcome, or zeros if none is known."""
    lowest, highest = np.inf, -np.inf
    for option in range(2):
        kinds = known.kinds[game, option]
        if kinds:
            lowest = min(lowest, known.outcomes[game, option, 0])
            highest = max(highest, known.outcomes[game, option, kinds - 1])
    return (lowest, highest) if lowest <= highest else (0.0, 0.0)


@kernel
def _write_moments(known: Knowledge, means: np.ndarray, variances: np.ndarray) -> None:
    for game in range(len(means)):
        for option in range(2):
            mean, variance = moments(known.outcomes, known.weights, known.kinds, game, option)
            means[game, option], variances[game, option] = mean, variance


@kernel
def _write_spreads(known: Knowledge, spreads: np.ndarray) -> None:
    for game in range(len(spreads)):
        lowest, highest = extremes(known, game)
        spreads[game] = highest - lowest
