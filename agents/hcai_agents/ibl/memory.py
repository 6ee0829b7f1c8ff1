"""An agent's memory is two banks: the start that all agents share, and what it has added itself."""

import numpy as np

from hcai_agents.ibl.bank import ALL_TIMES, Bank, Events, store
from hcai_agents.ibl.calling import Written, call
from hcai_agents.ibl.features import Matching
from hcai_envs.errors import InputError

MOST_DECISIONS = 10**9  # of an agent, so that times and counts fit in 32 bits
_NOTHING = np.zeros(0)


def most_times(latest: int | None) -> int:
    """An instance keeps its first time, the latest that count, and one more so that `explain` can look back."""
    return ALL_TIMES if latest is None else latest + 2


class Memory(Written):
    """`latest` is how many of an instance's latest times count exactly under optimised learning, and otherwise None."""

    def __init__(self, agents: int, matching: Matching, latest: int | None) -> None:
        self.matching, self.latest = matching, latest
        self.shared = Bank.empty(1, matching.width)
        self.shares = 0  # how often the shared bank has changed
        self.own = Bank.empty(agents, matching.width)
        self.clock = np.zeros(agents, np.int64)  # the time of each agent's latest decision
        self.lives = np.zeros(agents, np.int64)  # how often each has forgotten
        self.first_clock = self.clock.copy()
        self.first_events: list[Events] = []  # the part of the start that is not shared

    def store(self, events: Events, replaces: np.ndarray = _NOTHING) -> None:
        """`replaces` has the utility under which each event was stored before, or NaN."""
        self.own = self._stored(self.own, self.shared, events, replaces)

    def store_defaults(self, events: Events) -> None:
        """At time 0. Each replaces an equal one, so that options which look alike store one between them."""
        self.store(events, events.utility.copy())

    def share(self, events: Events) -> None:
        """Add to every agent's start. Their own banks must be empty, and the events' agent 0."""
        self.shared = self._stored(self.shared, Bank.empty(1, self.matching.width), events, _NOTHING)
        self.shares += 1

    def populate(self, agent: np.ndarray, key: np.ndarray, utility: np.ndarray) -> None:
        """Give each of these agents an instance, now and whenever it starts afresh."""
        events = Events(agent, key, utility, self.first_clock[agent])
        alike = len(agent) == len(self.clock) and all(
            (array == array[0]).all() for array in (key, utility, events.time)
        )
        if alike and not self.own.used.any() and (self.clock == self.first_clock).all():
            self.share(events.take(np.array([0])))
        else:
            self.first_events.append(events)
            self.store(events._replace(time=self.clock[agent]))

    def forget(self, rows: np.ndarray) -> None:
        self.own.clear(rows)
        self.clock[rows] = self.first_clock[rows]
        self.lives += rows
        for events in self.first_events:
            self.store(events.take(rows[events.agent]))

    def require_all_times(self, what: str, remedy: str) -> None:
        if self.latest is not None:
            raise InputError(f"With optimized_learning no outcome can be replaced, as {what} needs. {remedy}.")

    def _stored(self, bank: Bank, shared: Bank, events: Events, replaces: np.ndarray) -> Bank:
        done, exact, most = 0, self.matching.exact, most_times(self.latest)
        events = Events._make(map(np.ascontiguousarray, events))
        while (done := call(store, bank, shared, exact, most, events, replaces, done)) < len(events.agent):
            bank = bank.grown(events.agent[done])
        return bank
