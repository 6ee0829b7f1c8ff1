"""Each strategy as a partner. All of them let recognition come first, and open only the cues that they need."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hcai_agents.cues import strategies
from hcai_agents.cues.player import Decision, Strategist, has_seen_all
from hcai_agents.cues.similarity import nearest_exemplar
from hcai_agents.cues.trees import MOST_QUESTIONS, QUESTIONS, Trees, build_trees
from hcai_envs import Seat
from hcai_envs.cues import Cases, Examples
from hcai_envs.seeding import uniform

Weight = Annotated[float, Field(ge=0, le=1000)]
_RULE = "{} is a rule, and not a validated model of people. No human choices were at hand to test it on."


class Recognition(Strategist):
    """Chooses an option that it recognises, and otherwise guesses. It reads no cue."""

    carries = ()

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        return Decision(strategies.recognition(cases.recognised), np.zeros_like(cases.closed))


class TakeTheBest(Strategist):
    """Goes down the cues by validity, and lets the first that differs decide."""

    carries = ()

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        return Decision(*strategies.search(cases.positive, cases.validity, cases.recognised))


class Lexicographic(Strategist):
    """Keeps the options that are best on the most valid cue, and so on. It heeds any difference in a number."""

    carries = ()

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        return Decision(*strategies.search(cases.graded, cases.validity, cases.recognised))


class Minimalist(Strategist):
    """Take-the-best, with the cues in a new random order on each trial."""

    carries = ()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._lots = np.zeros((seat.games, self.options.cue_count))

    def begin_trial(self, rows: np.ndarray) -> None:
        for lots in self._lots.T:
            np.copyto(lots, uniform(self.seat.streams, rows), where=rows)

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        shares, read = strategies.search(cases.positive, self._lots, cases.recognised)
        return Decision(shares, read, self._lots)


class Tally(Strategist):
    """Chooses the option with the most positive cues."""

    carries = ()

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        return Decision(strategies.tally(cases.positive, cases.recognised))


class WeightedAdditive(Strategist):
    """Chooses the option with the highest sum of weight times cue.

    Args:
        weights: The cues' validities, or their log odds.
    """

    carries = ()

    def __init__(self, weights: Literal["validity", "log_odds"] = "validity") -> None:
        self.weights = weights

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        weights = cases.validity if self.weights == "validity" else cases.weight
        return Decision(strategies.weighted_additive(cases.graded, weights, cases.recognised))


class Majority(Strategist):
    """Chooses the option that is best on the most cues. It is a rule, and not a validated model of people."""

    carries = ()
    own_check = _RULE.format("majority")

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        return Decision(strategies.majority(cases.graded, cases.recognised))


class Tree(Strategist):
    """A fast-and-frugal tree, built from its training objects. It is a rule, and not a validated model of people.

    To choose, it learns to tell the upper half of the objects from the lower, and takes the one with the best exit.

    Args:
        questions: The most questions that it may ask.
    """

    carries = ()
    view = ("sight", "cues", "training")
    own_check = _RULE.format("tree")

    def __init__(self, questions: Annotated[int, Field(ge=1, le=MOST_QUESTIONS)] = QUESTIONS) -> None:
        self.questions = questions

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.trees = Trees(min(self.questions, self.options.cue_count), np.zeros(seat.games, np.int64))
        self._unbuilt = np.ones(seat.games, bool)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._unbuilt |= rows

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        if (unbuilt := rows & self._unbuilt).any():
            self._build(views[2], unbuilt)
        verdicts, asked = self.trees.classify(cases.positive)
        if self.options.classifies:
            verdicts[:, 0], asked[:, 0] = 0, 0
        longest = np.maximum.reduce(list((asked * cases.recognised).T))
        return Decision(
            strategies.best(verdicts, cases.recognised), np.arange(cases.closed.shape[1]) < longest[:, None]
        )

    def _build(self, examples: Examples, rows: np.ndarray) -> None:
        criterion, questions = examples.criterion[rows], self.trees.questions
        middle = 0.5 if self.options.classifies else np.median(criterion, axis=1, keepdims=True)
        upper = criterion > middle
        upper = np.where(upper.any(axis=1, keepdims=True), upper, criterion == middle)  # the median may be the top
        self.trees.number[rows] = build_trees(
            examples.positive[rows, :questions].swapaxes(1, 2), upper, questions
        ).number
        self._unbuilt[rows] = False


class Exemplar(Strategist):
    """Judges an object by the training object most like it. It is a rule, and not a validated model of people.

    Similarity is Tversky's. An object's features are its positive cues, and each weighs as much as its validity.

    Args:
        theta: How much the shared features count.
        alpha: How much the features of the judged object alone count.
        beta: How much the features of the exemplar alone count.
    """

    carries = ()
    view = ("sight", "cues", "training")
    own_check = _RULE.format("exemplar")

    def __init__(self, theta: Weight = 1.0, alpha: Weight = 1.0, beta: Weight = 1.0) -> None:
        self.contrast = theta, alpha, beta

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        examples: Examples = views[2]
        ready, estimates = has_seen_all(cases, rows), np.zeros(cases.recognised.shape)
        own = slice(None) if ready.all() else np.flatnonzero(ready)  # the others are still opening cues
        judged = cases.positive[own, 1:] if self.options.classifies else cases.positive[own]
        estimates[own] = nearest_exemplar(
            judged, examples.positive[own], examples.criterion[own], cases.validity[own], *self.contrast
        )
        if self.options.classifies:
            estimates[:, 0] = 1 - estimates[:, 1]
        return Decision(strategies.best(estimates, cases.recognised))


class Heuristic(Strategist):
    """Naive Bayes: it adds up the log odds of the cues' validities, and of the base rate.

    Where cues cost something, it opens the next most valid only while that cue alone is expected to repay its cost.
    """

    carries = ()

    def decide(self, cases: Cases, views: tuple[Any, ...], rows: np.ndarray) -> Decision:
        evidence = np.einsum("goc,gc->go", cases.positive, cases.weight)
        evidence[:, 1] += cases.prior
        shares = strategies.best(evidence, cases.recognised)
        if not self.options.cost:
            return Decision(shares)
        first, second = _top_two(evidence)
        # A cue changes the answer only if it is likelier to be right than the leader is. It splits half of all pairs.
        gain = (cases.validity - 1 / (1 + np.exp(second - first))[:, None]) * (1.0 if self.options.classifies else 0.5)
        return Decision(shares, ~cases.closed | (gain > self.options.cost))


def _top_two(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(games,) each, of (games, options). Sorting so many short rows is far slower."""
    first, second = scores[:, 0], np.full(len(scores), -np.inf)
    for other in scores.T[1:]:
        first, second = np.maximum(first, other), np.maximum(second, np.minimum(first, other))
    return first, second
