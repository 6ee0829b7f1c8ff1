"""Simulated people: each has a strategy, and misapplies it at their own rate."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.cues import strategies
from hcai_agents.cues.fitted import shipped_fits
from hcai_agents.cues.player import Decision, Strategist, has_seen_all
from hcai_agents.cues.selection import SelectionLearner
from hcai_agents.cues.strategies import STRATEGIES
from hcai_envs import InputError, Partner, Seat
from hcai_envs.cues import Cases
from hcai_envs.seeding import draw, uniform

_FRUGAL, _TALLY, _WEIGHTED, _GUESS = map(STRATEGIES.index, ("take_the_best", "tally", "weighted_additive", "guess"))


class Fitted(Partner):
    """Mixed into a player, it deals the rows of a table of fitted people to participants in turn."""

    simulates_person = True
    person: np.ndarray  # for each row of the table, whose it is

    def people(self) -> np.ndarray:
        return self.person[self.copied()]

    def copied(self) -> np.ndarray:
        """(games,) the row of the table that each game plays."""
        return self.seat.participant % len(self.person)


class People(Fitted, Strategist):
    """Simulated people who each keep to one strategy.

    Args:
        strategy: Each one's place in `STRATEGIES`.
        error: Each one's chance of taking another option than their strategy's.
        person: A number for each real person. By default each row is another.
        adherence: Each one's chance of choosing the only option that they recognise. By default, 1 - `error`.
    """

    carries = ()

    def __init__(
        self, strategy: ArrayLike, error: ArrayLike, person: ArrayLike | None = None, adherence: ArrayLike | None = None
    ) -> None:
        self.strategy, self.error = np.asarray(strategy), np.asarray(error, float)
        self.person = np.arange(len(self.strategy)) if person is None else np.asarray(person)
        self.adherence = 1 - self.error if adherence is None else np.asarray(adherence, float)

    def strategies_now(self) -> np.ndarray:
        return self.strategy[self.copied()]

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        """Each game works out only its own strategy, and one that adds cues up waits until all are open."""
        strategy, copied, ready = self.strategies_now(), self.copied(), has_seen_all(cases, rows)
        shares = strategies.recognition(cases.recognised)
        read = np.repeat(strategy != _GUESS, cases.closed.shape[1]).reshape(cases.closed.shape)
        own, (positive, _, validity, recognised) = _part(cases, rows & (strategy == _FRUGAL))
        shares[own], read[own] = strategies.search(positive, validity, recognised)
        own, (positive, _, _, recognised) = _part(cases, ready & (strategy == _TALLY))
        shares[own] = strategies.tally(positive, recognised)
        own, (_, graded, validity, recognised) = _part(cases, ready & (strategy == _WEIGHTED))
        shares[own] = strategies.weighted_additive(graded, validity, recognised)
        alone = np.einsum("go->g", cases.recognised, dtype=np.int64) == 1
        return Decision(shares, read, error=np.where(alone, 1 - self.adherence[copied], self.error[copied]))


def _part(cases: Cases, rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    own = np.flatnonzero(rows)
    return own, [part.take(own, axis=0) for part in (cases.positive, cases.graded, cases.validity, cases.recognised)]


class SwitchingPeople(People):
    """Before each trial, with a small chance, a person draws a strategy anew from their own mix."""

    carries = ("current",)  # type: ignore[assignment]

    def __init__(self, mix: np.ndarray, error: ArrayLike, person: ArrayLike, redraw: float) -> None:
        super().__init__(mix.argmax(axis=1), error, person)
        self.mix, self.redraw = mix, redraw

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.current = np.full(seat.games, -1)

    def begin_participant(self, rows: np.ndarray) -> None:
        self.current[rows] = -1

    def begin_trial(self, rows: np.ndarray) -> None:
        redrawn = rows & ((uniform(self.seat.streams, rows) < self.redraw) | (self.current < 0))
        np.copyto(self.current, draw(self.mix[self.copied()], self.seat.streams, redrawn), where=redrawn)

    def strategies_now(self) -> np.ndarray:
        return np.maximum(self.current, 0)


class LearningPeople(Fitted, SelectionLearner):
    """Strategy selection learning, as fitted to a user's people."""

    carries = ("expectancies",)

    def __init__(self, strength: float, preference: float, error: float, person: ArrayLike) -> None:
        super().__init__(strength, preference, error)
        self.person = np.asarray(person)

    def describe_check(self) -> str:
        return self.given_check or ""


class Proxy(People):
    """A simulated person, with the strategy and the error rate of one of 117 real people.

    Args:
        strategy: Only the people who were likeliest to use this strategy.
        data: Only the people of this data set.
    """

    carries = ()

    def __init__(
        self,
        strategy: Literal["take_the_best", "tally", "weighted_additive", "guess"] | None = None,
        data: Literal["rieskamp_otto", "walsh_gluck", "hilbig_moshagen"] | None = None,
    ) -> None:
        fits = shipped_fits()
        everyone = [
            (name, used, error)
            for name, sample in fits.samples.items()
            for used, error in zip(sample.strategies, sample.errors, strict=True)
        ]
        kept = [n for n, (name, used, _) in enumerate(everyone) if data in (None, name) and strategy in (None, used)]
        if not kept:
            raise InputError(f"Nobody{f' in {data}' if data else ''} was fitted with {strategy}. Leave a setting out.")
        kept = np.random.default_rng(0).permutation(kept).tolist()  # so that a few participants are a fair sample
        _, used, errors = zip(*(everyone[number] for number in kept), strict=True)
        adherence = np.take(fits.adherence, kept, mode="wrap")
        super().__init__([STRATEGIES.index(one) for one in used], errors, kept, adherence)
        self.sources = [data] if data else list(fits.samples)

    def describe_check(self) -> str:
        """Its figures are of whole data sets, even where only one strategy's people play."""
        fits, options = shipped_fits(), self.seat.options
        samples = {name: fits.samples[name] for name in self.sources}
        people = sum(len(sample.strategies) for sample in samples.values())
        shares = ", ".join(
            f"{sample.predicted:.0%} in {name} (best single strategy {sample.best_single_predicted:.0%})"
            for name, sample in samples.items()
        )
        unlike = {
            "classifying": options.classifies,
            "more than two options": options.alternatives > 2,
            "a table's cues": options.objects is not None,
            "which cues it opens": options.closed,
        }
        unchecked = ", ".join(what for what, applies in unlike.items() if applies)
        return (
            f"proxy takes its strategies and error rates from {people} people who chose between two options, and "
            f"were told the validities. Fitted to half of each person's choices, it predicted the rest at {shares}."
            + (f" It is unchecked for {unchecked}." if unchecked else "")
            + (
                f" How often it follows recognition is borrowed from {len(fits.adherence)} other people."
                if options.has_recognition
                else ""
            )
        )
