"""Rules that turn outcomes into the utilities of decisions. A utility is stored at its decision's own time."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hcai_agents.ibl.bank import Events, doubled
from hcai_agents.ibl.checks import numbers
from hcai_agents.ibl.memory import Memory
from hcai_envs.errors import InputError, unknown
from hcai_envs.validation import whole_number


class Pending:
    """Decisions that await their utility. Each array is (agents, places, ...)."""

    def __init__(self, agents: int, width: int) -> None:
        self.open = np.zeros((agents, 1), bool)
        self.key = np.zeros((agents, 1, width))
        self.time = np.zeros((agents, 1), np.int64)
        self.expected = np.zeros((agents, 1))  # the blended value
        self.baseline = np.zeros((agents, 1))
        self.total = np.zeros((agents, 1))  # of the outcomes so far
        self.steps = np.zeros((agents, 1), np.int64)  # how many outcomes that is

    def add(self, decisions: Events, baseline: np.ndarray) -> None:
        """The decisions' utility is the expected one."""
        if self.open[decisions.agent].all(axis=1).any():
            vars(self).update({name: doubled(array) for name, array in vars(self).items()})
        at = decisions.agent, self.open[decisions.agent].argmin(axis=1)
        self.key[at], self.time[at], self.expected[at] = decisions.key, decisions.time, decisions.utility
        self.open[at], self.baseline[at], self.total[at], self.steps[at] = True, baseline, 0, 0

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        return np.nonzero(self.open & rows[:, None])

    def close(self, at: tuple[np.ndarray, ...], utility: np.ndarray) -> Events:
        self.open[at] = False
        return Events(at[0], self.key[at], utility, self.time[at])


@dataclass(frozen=True)
class Immediate:
    """A decision's utility is the outcome that follows it."""

    name: ClassVar[str] = "immediate"


@dataclass(frozen=True)
class EqualCredit:
    """Every decision of an episode gets its final outcome. Until then, it holds what `respond` gave it, if anything."""

    name: ClassVar[str] = "equal"

    def respond(self, pending: Pending, memory: Memory, outcomes: np.ndarray, rows: np.ndarray) -> None:
        memory.require_all_times("respond under equal credit", "Call only end_episode")
        at = np.nonzero(pending.open & rows[:, None] & (pending.time == memory.clock[:, None]))
        before = self._stored(pending, at)
        pending.total[at] += outcomes[at[0]]
        pending.steps[at] += 1
        memory.store(Events(at[0], pending.key[at], pending.total[at] - pending.baseline[at], pending.time[at]), before)

    def end_episode(self, pending: Pending, memory: Memory, outcomes: np.ndarray | None, rows: np.ndarray) -> None:
        if outcomes is None:
            raise InputError("Equal credit needs the episode's outcomes. Pass them to end_episode.")
        at = pending.of(rows)
        memory.store(pending.close(at, outcomes[at[0]] - pending.baseline[at]), self._stored(pending, at))

    def _stored(self, pending: Pending, at: tuple[np.ndarray, ...]) -> np.ndarray:
        return np.where(pending.steps[at] > 0, pending.total[at] - pending.baseline[at], np.nan)


@dataclass(frozen=True)
class Discounted:
    """The discounted sum of the next `steps` outcomes, less the baseline, to the nearest multiple of `round_to`.

    Where the episode's end cuts the sum short, the baseline shrinks in proportion.

    Args:
        steps: How many outcomes count, beginning with the one that follows the decision.
        discount: Each outcome counts this share of the one before, from 0 to 1.
        round_to: Utilities are rounded to a multiple of this, so that alike ones share an instance. None keeps them.
    """

    steps: int = 5
    discount: float = 0.8
    round_to: float | None = None
    name: ClassVar[str] = "discounted"

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", whole_number("steps", self.steps, 1, 100_000))
        object.__setattr__(self, "discount", float(numbers("discount", self.discount, lowest=0, highest=1)))
        if self.round_to is not None:
            object.__setattr__(self, "round_to", float(numbers("round_to", self.round_to, lowest=1e-12)))

    def respond(self, pending: Pending, memory: Memory, outcomes: np.ndarray, rows: np.ndarray) -> None:
        paid = pending.of(rows & (outcomes != 0))
        pending.total[paid] += self.discount ** pending.steps[paid] * outcomes[paid[0]]
        pending.steps += rows[:, None]
        self._settle(pending, memory, np.nonzero(pending.open & (pending.steps >= self.steps)))

    def end_episode(self, pending: Pending, memory: Memory, outcomes: np.ndarray | None, rows: np.ndarray) -> None:
        if outcomes is not None:
            self.respond(pending, memory, outcomes, rows)
        self._settle(pending, memory, pending.of(rows))

    def _settle(self, pending: Pending, memory: Memory, at: tuple[np.ndarray, ...]) -> None:
        if len(at[0]):
            weights = np.append(0, np.cumsum(self.discount ** np.arange(self.steps)))
            utility = pending.total[at] - pending.baseline[at] * (weights / weights[-1])[pending.steps[at]]
            if self.round_to:
                utility = np.round(utility / self.round_to) * self.round_to
            memory.store(pending.close(at, utility))


@dataclass(frozen=True)
class TemporalDifference:
    """V + rate * (outcome + discount * best next V - V), as in Nguyen, McDonald and Gonzalez (arXiv 2307.08171).

    V is the blended value of the action that was taken.

    Args:
        rate: How far the utility moves from V towards the target, from 0 to 1.
        discount: The weight of the next decision's best value, from 0 to 1.
    """

    rate: float = 0.1
    discount: float = 0.99
    name: ClassVar[str] = "temporal_difference"

    def __post_init__(self) -> None:
        for name in ("rate", "discount"):
            object.__setattr__(self, name, float(numbers(name, getattr(self, name), lowest=0, highest=1)))

    def respond(self, pending: Pending, memory: Memory, outcomes: np.ndarray, rows: np.ndarray) -> None:
        pending.total[rows] += outcomes[rows, None]

    def end_episode(self, pending: Pending, memory: Memory, outcomes: np.ndarray | None, rows: np.ndarray) -> None:
        if outcomes is not None:
            self.respond(pending, memory, outcomes, rows)
        self.look_ahead(pending, memory, np.zeros(len(rows)), rows)

    def look_ahead(self, pending: Pending, memory: Memory, best: np.ndarray, rows: np.ndarray) -> None:
        at = pending.of(rows)
        target = pending.total[at] - pending.baseline[at] + self.discount * best[at[0]]
        memory.store(pending.close(at, pending.expected[at] + self.rate * (target - pending.expected[at])))


Credit = Immediate | EqualCredit | Discounted | TemporalDifference
RULES: dict[str, type[Credit]] = {
    "immediate": Immediate,
    "equal": EqualCredit,
    "discounted": Discounted,
    "temporal_difference": TemporalDifference,
}


def rule_of(credit: Credit | str) -> Credit:
    if isinstance(credit, Credit):
        return credit
    if not isinstance(credit, str) or credit not in RULES:
        raise unknown("credit rule", credit, RULES)
    return RULES[credit]()
