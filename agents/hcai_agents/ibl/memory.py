"""Instances and the times at which they occurred.

Instances that agree in their exact columns are chained together, and a hash table finds each chain.
An agent's memory is two banks: the start that all agents share, and what it has added itself.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from hcai_agents.ibl.arithmetic import bits_of, signed
from hcai_agents.ibl.features import Matching
from hcai_envs.compiled import copy_items, inline, kernel
from hcai_envs.seeding import scramble

NONE = -1
# The columns of `Bank.links`: the next in the chain; where its times begin, how many there are and how many fit;
# the equal instance in the shared bank; and the hash of its exact columns.
NEXT, FIRST, COUNT, ROOM, TWIN, HASH = range(6)
INSTANCES, TIMES = range(2)  # the columns of `Bank.used`


class Events(NamedTuple):
    """Occurrences of instances."""

    agent: np.ndarray  # (events,) int64
    key: np.ndarray  # (events, width)
    utility: np.ndarray  # (events,)
    time: np.ndarray  # (events,) int64

    def take(self, which: np.ndarray) -> "Events":
        return Events(*(array[which] for array in self))

    @staticmethod
    def join(*parts: "Events") -> "Events":
        return Events(*map(np.concatenate, zip(*parts, strict=True)))


class Bank(NamedTuple):
    key: np.ndarray  # (agents, capacity, width)
    utility: np.ndarray  # (agents, capacity)
    links: np.ndarray  # (agents, capacity, 6)
    slots: np.ndarray  # (agents, 2 * capacity) the first instance of a chain, or NONE
    times: np.ndarray  # (agents, any) a run for each instance
    used: np.ndarray  # (agents, 2)

    @classmethod
    def empty(cls, agents: int, width: int, capacity: int = 8) -> Self:
        return cls(
            key=np.zeros((agents, capacity, width)),
            utility=np.zeros((agents, capacity)),
            links=np.zeros((agents, capacity, 6), np.int32),
            slots=np.full((agents, 2 * capacity), NONE, np.int32),
            times=np.zeros((agents, 8 * capacity), np.int32),
            used=np.zeros((agents, 2), np.int64),
        )

    def grown(self, agent: int) -> "Bank":
        """With twice as much of what that agent ran out of."""
        if self.used[agent, INSTANCES] < self.utility.shape[1]:
            return self._replace(times=doubled(self.times))
        slots = np.full((len(self.slots), 2 * self.slots.shape[1]), NONE, np.int32)
        _rehash(self.slots, self.links, slots)
        return self._replace(
            key=doubled(self.key), utility=doubled(self.utility), links=doubled(self.links), slots=slots
        )

    def events(self) -> Events:
        agent, instance = np.nonzero(np.arange(self.utility.shape[1]) < self.used[:, INSTANCES, None])
        counts = self.links[agent, instance, COUNT]
        agent, instance = agent.repeat(counts), instance.repeat(counts)
        places = self.links[agent, instance, FIRST] + np.arange(len(agent)) - (counts.cumsum() - counts).repeat(counts)
        times = self.times[agent, places].astype(np.int64)
        return Events(agent, self.key[agent, instance], self.utility[agent, instance], times)


def doubled(array: np.ndarray) -> np.ndarray:
    """A copy that is twice as long on its second axis."""
    longer = np.zeros((len(array), 2 * array.shape[1], *array.shape[2:]), array.dtype)
    longer[:, : array.shape[1]] = array
    return longer


class Memory:
    def __init__(self, agents: int, matching: Matching) -> None:
        self.matching = matching
        self.shared = Bank.empty(1, matching.width)
        self.shares = 0  # how often the shared bank has changed
        self.own = Bank.empty(agents, matching.width)
        self.clock = np.zeros(agents, np.int64)  # the time of each agent's latest decision
        self.first_clock = self.clock.copy()
        self.first_events: list[Events] = []  # the part of the start that is not shared

    def store(self, events: Events, replaces: np.ndarray | None = None) -> None:
        """`replaces` has the utility under which each event was stored before, or NaN."""
        self.own = self._stored(self.own, self.shared, events, replaces)

    def store_defaults(self, events: Events) -> None:
        """At time 0. Each replaces an equal one, so that options which look alike store one between them."""
        self.store(events, events.utility.copy())

    def share(self, events: Events) -> None:
        """Add to every agent's start. Their own banks must be empty, and the events' agent 0."""
        self.shared = self._stored(self.shared, Bank.empty(1, self.matching.width), events, None)
        self.shares += 1

    def populate(self, agent: np.ndarray, key: np.ndarray, utility: np.ndarray) -> None:
        """Give each of these agents an instance, now and whenever it starts afresh."""
        events = Events(agent, key, utility, self.first_clock[agent])
        alike = len(agent) == len(self.clock) and all((array == array[0]).all() for array in events[1:])
        if alike and not self.own.used.any() and (self.clock == self.first_clock).all():
            self.share(events.take(np.array([0])))
        else:
            self.first_events.append(events)
            self.store(events._replace(time=self.clock[agent]))

    def forget(self, rows: np.ndarray) -> None:
        self.own.used[rows], self.own.slots[rows] = 0, NONE
        self.clock[rows] = self.first_clock[rows]
        for events in self.first_events:
            self.store(events.take(rows[events.agent]))

    def _stored(self, bank: Bank, shared: Bank, events: Events, replaces: np.ndarray | None) -> Bank:
        done, replaces = 0, np.empty(0) if replaces is None else replaces
        events = Events(*map(np.ascontiguousarray, events))
        while (done := _store(bank, shared, self.matching.exact, *events, replaces, done)) < len(events.agent):
            bank = bank.grown(events.agent[done])
        return bank


@inline
def hash_of(exact: np.ndarray, key: np.ndarray) -> int:
    bits: Any = np.uint64(0)
    for index in range(len(exact)):
        bits = scramble(bits + np.uint64(bits_of(key[exact[index]] + 0.0)) + np.uint64(1))  # -0.0 + 0.0 is 0.0
    return signed(bits >> np.uint64(33))


@inline
def slot_of(bank: Bank, agent: int, exact: np.ndarray, key: np.ndarray, hashed: int) -> int:
    """The slot that holds the key's chain, or the empty one in which it would go."""
    last = bank.slots.shape[1] - 1
    slot = hashed & last
    while bank.slots[agent, slot] != NONE:
        head = bank.slots[agent, slot]
        if bank.links[agent, head, HASH] == hashed:
            same = True
            for index in range(len(exact)):
                same &= bank.key[agent, head, exact[index]] == key[exact[index]]
            if same:
                break
        slot = (slot + 1) & last
    return slot


@inline
def _find(bank: Bank, agent: int, instance: int, key: np.ndarray, utility: float) -> tuple[int, int]:
    """Search a chain for an equal instance. Failing that: NONE, and a vacant instance or else the last."""
    spare = NONE
    while instance != NONE:
        if bank.utility[agent, instance] == utility:
            column = len(key) - 1
            while column >= 0 and bank.key[agent, instance, column] == key[column]:
                column -= 1
            if column < 0:
                break
        if spare == NONE or bank.links[agent, spare, COUNT]:
            spare = instance
        instance = bank.links[agent, instance, NEXT]
    return instance, spare


@kernel
def _store(
    bank: Bank,
    shared: Bank,
    exact: np.ndarray,
    agents: np.ndarray,
    keys: np.ndarray,
    utilities: np.ndarray,
    when: np.ndarray,
    replaces: np.ndarray,
    start: int,
) -> int:
    """Returns how far it got before an agent ran out of room. It can be resumed there."""
    links, times, used = bank.links, bank.times, bank.used
    for event in range(start, len(agents)):
        agent, key, utility = agents[event], keys[event], utilities[event]
        hashed = hash_of(exact, key)
        slot = slot_of(bank, agent, exact, key, hashed)
        instance, spare = _find(bank, agent, bank.slots[agent, slot], key, utility)
        if instance == NONE:
            instance = spare
            if spare == NONE or links[agent, spare, COUNT]:
                instance = used[agent, INSTANCES]
                if instance == links.shape[1]:
                    return event
                used[agent, INSTANCES] += 1
                links[agent, instance, NEXT], links[agent, instance, HASH] = NONE, hashed
                links[agent, instance, FIRST] = links[agent, instance, COUNT] = links[agent, instance, ROOM] = 0
                if spare == NONE:
                    bank.slots[agent, slot] = instance
                else:
                    links[agent, spare, NEXT] = instance
            for column in range(len(key)):
                bank.key[agent, instance, column] = key[column]
            bank.utility[agent, instance] = utility
            chain = shared.slots[0, slot_of(shared, 0, exact, key, hashed)]
            links[agent, instance, TWIN] = _find(shared, 0, chain, key, utility)[0]
        first, count = links[agent, instance, FIRST], links[agent, instance, COUNT]
        if count == links[agent, instance, ROOM]:  # move its times to a longer run
            end, room = used[agent, TIMES], max(1, 2 * count)
            if end + room > times.shape[1]:
                return event
            copy_items(times[agent], first, times[agent], end, count)
            links[agent, instance, FIRST], links[agent, instance, ROOM], used[agent, TIMES] = end, room, end + room
        if len(replaces):
            _withdraw(bank, agent, _find(bank, agent, bank.slots[agent, slot], key, replaces[event])[0], when[event])
        times[agent, links[agent, instance, FIRST] + links[agent, instance, COUNT]] = when[event]
        links[agent, instance, COUNT] += 1
    return len(agents)


@inline
def _withdraw(bank: Bank, agent: int, instance: int, time: int) -> None:
    if instance != NONE:
        first = bank.links[agent, instance, FIRST]
        last = first + bank.links[agent, instance, COUNT] - 1
        for place in range(last, first - 1, -1):
            if bank.times[agent, place] == time:
                bank.times[agent, place] = bank.times[agent, last]
                bank.links[agent, instance, COUNT] -= 1
                break


@kernel
def _rehash(old: np.ndarray, links: np.ndarray, new: np.ndarray) -> None:
    last = new.shape[1] - 1
    for agent in range(len(old)):
        for index in range(old.shape[1]):
            head = old[agent, index]
            if head != NONE:
                slot = links[agent, head, HASH] & last
                while new[agent, slot] != NONE:
                    slot = (slot + 1) & last
                new[agent, slot] = head
