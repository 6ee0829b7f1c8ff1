"""Listing the instances that match, for many options and agents together, so that later loops are long."""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.ibl.arithmetic import signed
from hcai_agents.ibl.bank import COUNT, FIRST, NEXT, NONE, TWIN, Bank, hash_of, slot_of
from hcai_agents.ibl.memory import Memory
from hcai_envs.compiled import inline, kernel
from hcai_envs.seeding import next_bits, scramble

AGENT, ACTION, END = range(3)  # the columns of `Sheet.options`
_MOST_OPTIONS, _OPTIONS_AN_AGENT = 8192, 64  # a sheet is full at that many lines, to stay in the processor's cache
_STRIDE = np.uint64(0xD1B54A32D192ED03)  # odd, to space out the seeds of the noise


class Query(NamedTuple):
    """What each agent asks its memory."""

    features: np.ndarray  # (agents, 1 or actions, columns)
    mask: np.ndarray  # (agents, actions)
    rows: np.ndarray  # (agents,)
    now: np.ndarray  # (agents,)


class Sheet(NamedTuple):
    """Scratch space. All but the last have a line for each instance retrieved."""

    source: np.ndarray  # the agent's own instance i is i, and the shared instance i is ~i
    utility: np.ndarray
    strength: np.ndarray  # the sum of age ** -decay
    noise: np.ndarray
    seed: np.ndarray
    activation: np.ndarray  # holds the mismatch term until the rest is added
    weight: np.ndarray
    options: np.ndarray  # (any, 3) agent, action and end line of each option listed

    @classmethod
    def of(cls, memory: Memory) -> Self:
        options = min(_MOST_OPTIONS, _OPTIONS_AN_AGENT * len(memory.clock))
        lines = options + memory.shared.utility.size + memory.own.utility.shape[1]
        return cls(
            source=np.zeros(lines, np.int32),
            utility=np.zeros(lines),
            strength=np.zeros(lines),
            noise=np.zeros(lines),
            seed=np.zeros(lines, np.uint64),
            activation=np.zeros(lines),
            weight=np.zeros(lines),
            options=np.zeros((options, 3), np.uint32),
        )


class Notes(NamedTuple):
    """Scratch space for listing. A shared instance is equally strong for all agents of one age and decay."""

    key: np.ndarray  # (width,)
    line: np.ndarray  # of each shared instance
    strength: np.ndarray
    strength_for: np.ndarray  # a number for that age and decay

    @classmethod
    def of(cls, memory: Memory) -> Self:
        shared = memory.shared.utility.size
        return cls(np.zeros(memory.matching.width), np.zeros(shared, np.int64), np.zeros(shared), np.full(shared, NONE))


@kernel
def list_matches(
    own: Bank,
    shared: Bank,
    exact: np.ndarray,
    match_action: bool,
    fading: np.ndarray,
    decay: np.ndarray,
    noise: np.ndarray,
    query: Query,
    streams: np.ndarray,
    sheet: Sheet,
    notes: Notes,
    values: np.ndarray,
    start: int,
) -> tuple[int, int]:
    """Fill the sheet from option `start`, counted over all agents. Returns the options listed, and where to go on.

    An option that is not listed gets its value: NaN if nothing matches, and -inf if it was not asked about.
    With an empty `fading` table, strengths are left for later.
    """
    key, actions = notes.key, values.shape[1]
    lines = options = signed(0)
    first_action = start % actions
    for agent in range(np.uint64(start // actions), np.uint64(len(values))):
        if first_action == 0 and query.rows[agent]:
            next_bits(streams, agent)
        seed, now, table = scramble(streams[agent]), query.now[agent], fading[decay[agent]]
        for action in range(first_action, actions):
            if not (query.rows[agent] and query.mask[agent, action]):
                values[agent, action] = -np.inf
                continue
            key[0] = action * match_action
            for column in range(1, len(key)):
                key[column] = query.features[agent, min(action, query.features.shape[1] - 1), column - 1]
            hashed, first = hash_of(exact, key), lines
            if shared.used[0, 0]:
                head = shared.slots[0, slot_of(shared.slots[0], shared.key[0], exact, key, hashed)]
                lines = _list_shared(shared, head, table, now, now * len(fading) + decay[agent], sheet, notes, lines)
            head = own.slots[agent, slot_of(own.slots[agent], own.key[agent], exact, key, hashed)]
            lines = _list_own(own, agent, head, table, now, sheet, notes, lines)
            if lines == first:
                values[agent, action] = np.nan
                continue
            for line in range(np.uint64(first), np.uint64(lines)):
                sheet.activation[line], sheet.noise[line] = 0.0, noise[agent]
                sheet.seed[line] = seed + (np.uint64((action << 32) - first) + line) * _STRIDE
            listed = sheet.options[options]
            listed[AGENT], listed[ACTION], listed[END] = agent, action, lines
            options += 1
            if lines >= len(sheet.options):
                return options, signed(agent) * actions + action + 1
        first_action = 0
    return options, values.size


@inline
def _strength(times: np.ndarray, link: np.ndarray, fading: np.ndarray, now: int) -> float:
    """It is 0 if the instance has not occurred before now."""
    place, even, odd = signed(link[FIRST]), 0.0, 0.0
    last = place + link[COUNT] - 1
    if not len(fading):
        return 1.0 if place <= last and times[np.uint64(place)] < now else 0.0
    while place < last:  # unsigned indices spare Numba's check for negative ones
        even += fading[np.uint64(now - times[np.uint64(place)])]
        odd += fading[np.uint64(now - times[np.uint64(place + 1)])]
        place += 2
    if place == last:
        even += fading[np.uint64(now - times[np.uint64(place)])]
    return even + odd


@inline
def _list_shared(
    bank: Bank, instance: int, fading: np.ndarray, now: int, stamp: int, sheet: Sheet, notes: Notes, line: int
) -> int:
    while instance != NONE:
        at, to = np.uint32(instance), np.uint64(line)
        if notes.strength_for[at] != stamp:
            notes.strength_for[at], notes.strength[at] = stamp, _strength(bank.times[0], bank.links[0, at], fading, now)
        sheet.source[to], notes.line[at] = ~instance, line
        sheet.strength[to], sheet.utility[to] = notes.strength[at], bank.utility[0, at]
        instance, line = bank.links[0, at, NEXT], line + 1
    return line


@inline
def _list_own(
    bank: Bank, agent: int, instance: int, fading: np.ndarray, now: int, sheet: Sheet, notes: Notes, line: int
) -> int:
    links, times, utility = bank.links[agent], bank.times[agent], bank.utility[agent]
    while instance != NONE:
        at, to = np.uint32(instance), np.uint64(line)
        strength, twin = _strength(times, links[at], fading, now), links[at, TWIN]
        if twin != NONE:
            sheet.source[notes.line[twin]] = instance
            sheet.strength[notes.line[twin]] += strength
        elif strength > 0:
            sheet.source[to], sheet.strength[to], sheet.utility[to] = instance, strength, utility[at]
            line += 1
        instance = links[at, NEXT]
    return line


def listed_keys(sheet: Sheet, agent: np.ndarray, memory: Memory, columns: slice) -> np.ndarray:
    """(lines, columns) of the keys of the instances that are listed, given the agent of each line."""
    source = sheet.source[: len(agent)]
    own, shared = memory.own.key[agent, source.clip(0), columns], memory.shared.key[0, (~source).clip(0), columns]
    return np.where(source[:, None] >= 0, own, shared)


def owners(sheet: Sheet, options: int) -> np.ndarray:
    """(lines,) the option for which each line was listed."""
    return np.arange(options).repeat(np.diff(sheet.options[:options, END], prepend=0))
