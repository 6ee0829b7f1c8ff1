"""What the partners of the cues task share: opening the cues that a strategy needs, and answering by it."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from hcai_agents.advice.choosers import Chooser
from hcai_agents.advice.ways import require_feedback
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.compiled import inline, kernel
from hcai_envs.cues import Cases, CuesOptions
from hcai_envs.seeding import next_below, next_uniform
from hcai_envs.trials import NO_ANSWER, decode_answer, first_look
from hcai_envs.trials.codes import action_of


class Decision(NamedTuple):
    """What a strategy makes of the cues that are open. It answers once all that it reads are open."""

    shares: np.ndarray  # (games, options)
    read: np.ndarray | None = None  # (games, cues) bool; None for all
    importance: np.ndarray | None = None  # (games, cues) the order in which it opens them; None for their validity
    error: np.ndarray | None = None  # (games,) the chance of taking another option


class _Settled(NamedTuple):
    """A decision with its defaults filled in."""

    shares: np.ndarray
    read: np.ndarray
    importance: np.ndarray
    error: np.ndarray


def has_seen_all(cases: Cases, rows: np.ndarray) -> np.ndarray:
    """(games,): the rows that have no cue left to open, or too few recognised options for cues to matter."""
    seen = rows.copy()
    _keep_seen(cases, seen)
    return seen


class Strategist(Chooser):
    """A subclass writes `decide`. Its confidence is naive Bayes's, from the cues that it read."""

    task = "cues"
    view: tuple[str, ...] = ("sight", "cues")
    options: CuesOptions

    @abstractmethod
    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        """It is asked again after each cue that is opened."""

    def begin_trial(self, rows: np.ndarray) -> None:
        """Called before the first `decide` of a trial."""

    def answered(self, cases: Cases, views: tuple[Any, ...], answers: np.ndarray, rows: np.ndarray) -> None:
        """Called with the (games,) options that it has just chosen."""

    def join(self, seat: Seat) -> None:
        self.options = seat.options
        super().join(seat)
        self._searching = np.zeros(seat.games, bool)

    def begin_episode(self, rows: np.ndarray) -> None:
        self._searching[rows] = False

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        cases: Cases = views[1]
        if (beginning := rows & ~self._searching).any():
            self.begin_trial(beginning)
        shares, read, importance, error = self.decide(cases, views, rows)
        games, options, cues = cases.positive.shape
        decision = _Settled(
            shares,
            np.ones((games, cues), bool) if read is None else read,
            cases.validity if importance is None else importance,
            np.zeros(games) if error is None else error,
        )
        if [np.shape(part) for part in decision] != [(games, options), (games, cues), (games, cues), (games,)]:
            raise InputError(f"A decision must be for {games} games, {options} options and {cues} cues.")
        actions, looks = np.zeros(games, np.int64), first_look(options)
        _act(decision, cases, looks, self.seat.streams, rows, np.empty(options), actions)
        self._searching = np.where(rows, actions >= looks, self._searching)
        if type(self).answered is not Strategist.answered and (done := rows & ~self._searching).any():
            self.answered(cases, views, decode_answer(actions)[0], done)
        return actions


class Learner(Strategist):
    """It learns whether its own answer was right, whoever gave the final one."""

    @abstractmethod
    def reinforce(self, right: np.ndarray, cost: np.ndarray, rows: np.ndarray) -> None:
        """(games,) whether its answer was right, and what its openings cost, in the games whose trial has ended."""

    def join(self, seat: Seat) -> None:
        super().join(seat)
        require_feedback(self.options)
        self._given, self._trial = np.full(seat.games, NO_ANSWER), np.zeros(seat.games, np.int64)
        self._cost = np.zeros(seat.games)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._given[rows] = NO_ANSWER

    def answered(self, cases: Cases, views: tuple[Any, ...], answers: np.ndarray, rows: np.ndarray) -> None:
        self._given, self._trial = np.where(rows, answers, self._given), np.where(rows, views[0].trial, self._trial)
        if self.options.cost:
            np.copyto(self._cost, self.options.cost * np.einsum("gc->g", ~cases.closed, dtype=np.int64), where=rows)

    def learn(self, feedback: Feedback) -> None:
        sight = feedback.obs[0]
        ended = feedback.rows & (self._given != NO_ANSWER) & (feedback.finished | (sight.trial != self._trial))
        if ended.any():
            self.reinforce(self._given == sight.last_outcome, self._cost, ended)
            self._given[ended] = NO_ANSWER


@kernel
def _keep_seen(cases: Cases, rows: np.ndarray) -> None:
    games, options, cues = cases.positive.shape
    for game in range(games):
        known = closed = 0
        for option in range(options):
            known += cases.recognised[game, option]
        for cue in range(cues):
            closed += cases.closed[game, cue]
        rows[game] &= (known < 2) | (closed == 0)


@kernel
def _act(
    decision: _Settled,
    cases: Cases,
    looks: int,
    streams: np.ndarray,
    rows: np.ndarray,
    odds: np.ndarray,
    actions: np.ndarray,
) -> None:
    games, options, cues = cases.positive.shape
    shares, read, importance, error = decision
    for game in range(games):
        if not rows[game]:
            continue
        known, wanted = 0, -1
        for option in range(options):
            known += cases.recognised[game, option]
        for cue in range(cues if known > 1 else 0):  # else recognition decides, or nothing is known
            is_needed = cases.closed[game, cue] and read[game, cue]
            if is_needed and (wanted < 0 or importance[game, cue] > importance[game, wanted]):
                wanted = cue
        if wanted >= 0:
            actions[game] = looks + wanted
            continue
        chosen, mark = 0, next_uniform(streams, game)
        for option in range(options - 1):
            mark -= shares[game, option]
            chosen += mark >= 0
        if next_uniform(streams, game) < error[game]:
            chosen = (chosen + 1 + next_below(streams, game, options - 1)) % options
        sure = _confidence(cases, read, game, chosen, known, odds)
        actions[game] = action_of(chosen, int(100 * max(sure, 1 / options) + 0.5))


@inline
def _confidence(cases: Cases, read: np.ndarray, game: int, chosen: int, known: int, odds: np.ndarray) -> float:
    """Being recognised counts for as much as the most valid cue. Unseen cues count for nothing."""
    _, options, cues = cases.positive.shape
    for option in range(options):
        total = cases.prior[game] * option + cases.weight[game, 0] * cases.recognised[game, option]
        for cue in range(cues if known > 1 else 0):
            total += read[game, cue] * cases.weight[game, cue] * cases.positive[game, option, cue]
        odds[option] = total
    against = 0.0
    for option in range(options):
        if option != chosen:
            against += np.exp(odds[option] - odds[chosen])
    return 1 / (1 + against)
