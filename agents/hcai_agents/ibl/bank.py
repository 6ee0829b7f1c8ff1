"""Instances and the times at which they occurred, in arrays.

Instances that agree in their exact columns are chained together, and one hash table finds each chain. Another finds an
instance from its whole key and its utility.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from hcai_agents.ibl.arithmetic import bits_of, signed, unsigned
from hcai_agents.ibl.hints import short_loops
from hcai_envs.compiled import copy_items, inline, kernel

NONE = -1
# The columns of `Bank.links`: the next in the chain; where its times begin and how many there are; and the equal
# instance in the shared bank.
NEXT, FIRST, COUNT, TWIN = range(4)
# The columns of `Bank.books`: how many times fit; how often it occurred; the end of the chain that it heads; the next
# in its bucket; and the hashes of its exact columns and of all of it.
ROOM, USES, LAST, NEIGHBOUR, HASH, WHOLE_HASH = range(6)
INSTANCES, TIMES, VACANT = range(3)  # the columns of `Bank.used`. A vacant instance has no time left
_GOLDEN = unsigned(0x9E3779B97F4A7C15)
ALL_TIMES = 0  # in place of the most times that an instance keeps


class Events(NamedTuple):
    """Occurrences of instances."""

    agent: np.ndarray  # (events,) int64
    key: np.ndarray  # (events, width)
    utility: np.ndarray  # (events,)
    time: np.ndarray  # (events,) int64
    undated: np.ndarray = np.zeros(0, np.int64)  # (events,) further occurrences whose times were dropped, or empty

    def take(self, which: np.ndarray) -> "Events":
        return Events(*(array[which] if len(array) else array for array in self))

    @staticmethod
    def join(*parts: "Events") -> "Events":
        return Events(*map(np.concatenate, zip(*parts, strict=True)))


class Bank(NamedTuple):
    key: np.ndarray  # (agents, capacity, width)
    utility: np.ndarray  # (agents, capacity)
    links: np.ndarray  # (agents, capacity, 4) what every retrieval reads
    books: np.ndarray  # (agents, capacity, 6)
    slots: np.ndarray  # (agents, 2 * capacity) the first instance of a chain, or NONE
    buckets: np.ndarray  # (agents, capacity) the first instance of a bucket, or NONE
    times: np.ndarray  # (agents, any) a run for each instance
    used: np.ndarray  # (agents, 3)

    @classmethod
    def empty(cls, agents: int, width: int, capacity: int = 8) -> Self:
        return cls(
            key=np.zeros((agents, capacity, width)),
            utility=np.zeros((agents, capacity)),
            links=np.zeros((agents, capacity, 4), np.int32),
            books=np.zeros((agents, capacity, 6), np.int32),
            slots=np.full((agents, 2 * capacity), NONE, np.int32),
            buckets=np.full((agents, capacity), NONE, np.int32),
            times=np.zeros((agents, 10 * capacity), np.int32),
            used=np.zeros((agents, 3), np.int64),
        )

    def clear(self, rows: np.ndarray) -> None:
        self.used[rows], self.slots[rows], self.buckets[rows] = 0, NONE, NONE

    def grown(self, agent: int) -> "Bank":
        """With twice as much of what that agent ran out of."""
        agents, capacity = self.utility.shape
        if self.used[agent, INSTANCES] < capacity:
            return self._replace(times=doubled(self.times))
        larger = self._replace(
            key=doubled(self.key),
            utility=doubled(self.utility),
            links=doubled(self.links),
            books=doubled(self.books),
            slots=np.full((agents, 4 * capacity), NONE, np.int32),
            buckets=np.full((agents, 2 * capacity), NONE, np.int32),
        )
        _rehash(self.slots, self.used, larger.books, larger.slots, larger.buckets)
        return larger

    def events(self) -> Events:
        agent, instance = np.nonzero(np.arange(self.utility.shape[1]) < self.used[:, INSTANCES, None])
        counts = self.links[agent, instance, COUNT]
        agent, instance = agent.repeat(counts), instance.repeat(counts)
        within = np.arange(len(agent)) - (counts.cumsum() - counts).repeat(counts)
        times = self.times[agent, self.links[agent, instance, FIRST] + within].astype(np.int64)
        undated = np.where(within == 0, self.books[agent, instance, USES] - counts.repeat(counts), 0)
        return Events(agent, self.key[agent, instance], self.utility[agent, instance], times, undated.astype(np.int64))


def doubled(array: np.ndarray) -> np.ndarray:
    """A copy that is twice as long on its second axis."""
    longer = np.zeros((len(array), 2 * array.shape[1], *array.shape[2:]), array.dtype)
    longer[:, : array.shape[1]] = array
    return longer


@inline
def _mixed(bits: Any, number: float) -> Any:
    bits += unsigned(bits_of(number + 0.0))  # -0.0 + 0.0 is 0.0
    return (bits ^ (bits >> unsigned(32))) * _GOLDEN + _GOLDEN


@inline
def hash_of(exact: np.ndarray, key: np.ndarray) -> int:
    short_loops()
    bits: Any = unsigned(0)
    for index in range(1, len(exact)):
        bits = _mixed(bits, key[unsigned(exact[index])])
    return signed((bits >> unsigned(33)) + unsigned(signed(key[0])) * _GOLDEN) & 0x7FFFFFFF


@inline
def _whole_hash_of(key: np.ndarray, utility: float) -> int:
    short_loops()
    bits = _mixed(unsigned(0), utility)
    for column in range(len(key)):
        bits = _mixed(bits, key[column])
    return signed((bits ^ (bits >> unsigned(32))) * _GOLDEN >> unsigned(33))


@inline
def slot_of(slots: np.ndarray, keys: np.ndarray, exact: np.ndarray, key: np.ndarray, hashed: int) -> int:
    """The one of an agent's slots that holds the key's chain, or the empty one in which it would go."""
    last = len(slots) - 1
    slot = hashed & last
    while slots[unsigned(slot)] != NONE:
        head, index = np.uint32(slots[unsigned(slot)]), len(exact) - 1
        while index >= 0 and keys[head, unsigned(exact[index])] == key[unsigned(exact[index])]:
            index -= 1
        if index < 0:
            break
        slot = (slot + 1) & last
    return slot


@inline
def _find(bank: Bank, agent: int, key: np.ndarray, utility: float) -> int:
    """The equal instance, or NONE."""
    instance = signed(bank.buckets[agent, unsigned(_whole_hash_of(key, utility) & (bank.buckets.shape[1] - 1))])
    while instance != NONE:
        at = np.uint32(instance)
        if bank.utility[agent, at] == utility:
            column = len(key) - 1
            while column >= 0 and bank.key[agent, at, unsigned(column)] == key[unsigned(column)]:
                column -= 1
            if column < 0:
                break
        instance = bank.books[agent, at, NEIGHBOUR]
    return instance


@kernel
def store(
    bank: Bank, shared: Bank, exact: np.ndarray, most_times: int, events: Events, replaces: np.ndarray, start: int
) -> int:
    """Returns how far it got before an agent ran out of room. It can be resumed there."""
    short_loops()
    links, books, used = bank.links, bank.books, bank.used
    for event in range(unsigned(start), unsigned(len(events.agent))):
        agent, key, utility = unsigned(events.agent[event]), events.key[event], events.utility[event]
        instance = _find(bank, agent, key, utility)
        if instance == NONE:
            instance = _place_in_chain(bank, agent, exact, key)
            if instance == NONE:
                return signed(event)
            copy_items(key, 0, bank.key[agent, instance], 0, len(key))
            bank.utility[agent, instance] = utility
            links[agent, instance, TWIN] = _find(shared, unsigned(0), key, utility)
            books[agent, instance, WHOLE_HASH] = _whole_hash_of(key, utility)
            _put_in_bucket(books[agent], bank.buckets[agent], instance)
        times, link, book = bank.times[agent], links[agent, np.uint32(instance)], books[agent, np.uint32(instance)]
        if link[COUNT] == book[ROOM]:  # move its times to a longer run
            end, room = used[agent, TIMES], max(1, 2 * link[COUNT])
            if end + room > len(times):
                return signed(event)
            copy_items(times, link[FIRST], times, end, link[COUNT])
            link[FIRST], book[ROOM], used[agent, TIMES] = end, room, end + room
        replaced = _find(bank, agent, key, replaces[event]) if len(replaces) else NONE
        if replaced != NONE:
            used[agent, VACANT] += _withdraw(times, links[agent, replaced], books[agent, replaced], events.time[event])
        used[agent, VACANT] -= link[COUNT] == 0
        times[unsigned(link[FIRST] + link[COUNT])] = events.time[event]
        link[COUNT] += 1
        book[USES] += 1 + (events.undated[event] if len(events.undated) else 0)
        if most_times != ALL_TIMES:
            _keep_first_and_latest(times, link, most_times)
    return len(events.agent)


@inline
def _place_in_chain(bank: Bank, agent: int, exact: np.ndarray, key: np.ndarray) -> int:
    """A vacant instance in the key's chain, in no bucket: its first, or a new one. NONE if there is no room."""
    links, books, used = bank.links[agent], bank.books[agent], bank.used[agent]
    hashed = hash_of(exact, key)
    slot = slot_of(bank.slots[agent], bank.key[agent], exact, key, hashed)
    head = signed(bank.slots[agent, slot])
    instance = head if used[VACANT] else NONE
    while instance != NONE and links[instance, COUNT]:
        instance = links[instance, NEXT]
    if instance != NONE:
        bucket = books[instance, WHOLE_HASH] & (len(books) - 1)
        before = bank.buckets[agent, bucket]
        if before == instance:
            bank.buckets[agent, bucket] = books[instance, NEIGHBOUR]
        else:
            while books[before, NEIGHBOUR] != instance:
                before = books[before, NEIGHBOUR]
            books[before, NEIGHBOUR] = books[instance, NEIGHBOUR]
    elif used[INSTANCES] < len(links):
        instance = used[INSTANCES]
        used[INSTANCES] += 1
        used[VACANT] += 1
        links[instance, NEXT], books[instance, HASH] = NONE, hashed
        links[instance, FIRST] = links[instance, COUNT] = books[instance, ROOM] = books[instance, USES] = 0
        if head == NONE:
            bank.slots[agent, slot] = head = instance
        else:
            links[books[head, LAST], NEXT] = instance
        books[head, LAST] = instance
    return instance


@inline
def _withdraw(times: np.ndarray, link: np.ndarray, book: np.ndarray, time: int) -> bool:
    """Returns whether that took the instance's last time."""
    last = place = link[FIRST] + link[COUNT] - 1
    while place >= link[FIRST] and times[place] != time:
        place -= 1
    if place < link[FIRST]:
        return False
    times[place] = times[last]
    link[COUNT] -= 1
    book[USES] -= 1
    return link[COUNT] == 0


@inline
def _keep_first_and_latest(times: np.ndarray, link: np.ndarray, most_times: int) -> None:
    """Move the newly added time to its place in order, and drop the second if there is one too many."""
    short_loops()
    last = place = link[FIRST] + link[COUNT] - 1
    while place > link[FIRST] and times[place - 1] > times[place]:
        times[place - 1], times[place] = times[place], times[place - 1]
        place -= 1
    if link[COUNT] > most_times:
        link[COUNT] -= 1
        for place in range(link[FIRST] + 1, last):
            times[place] = times[place + 1]


@inline
def _put_in_bucket(books: np.ndarray, buckets: np.ndarray, instance: int) -> None:
    bucket = books[instance, WHOLE_HASH] & (len(buckets) - 1)
    books[instance, NEIGHBOUR], buckets[bucket] = buckets[bucket], instance


@kernel
def _rehash(old_slots: np.ndarray, used: np.ndarray, books: np.ndarray, slots: np.ndarray, buckets: np.ndarray) -> None:
    short_loops()
    last = slots.shape[1] - 1
    for agent in range(len(slots)):
        for index in range(old_slots.shape[1]):
            head = old_slots[agent, index]
            if head != NONE:
                slot = books[agent, head, HASH] & last
                while slots[agent, slot] != NONE:
                    slot = (slot + 1) & last
                slots[agent, slot] = head
        for instance in range(used[agent, INSTANCES]):
            _put_in_bucket(books[agent], buckets[agent], instance)
