"""Listing the instances that match, for many options and agents together, so that later loops are long."""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.ibl.arithmetic import signed, unsigned
from hcai_agents.ibl.bank import COUNT, FIRST, NEXT, NONE, TWIN, Bank, hash_of, slot_of
from hcai_agents.ibl.hints import prefetch, short_loops
from hcai_agents.ibl.memory import Memory
from hcai_envs.compiled import inline, kernel
from hcai_envs.seeding import next_bits, scramble

AGENT, ACTION, END, SEED = range(4)  # the columns of `Sheet.options`
_MOST_OPTIONS, _OPTIONS_AN_AGENT = 8192, 64  # a sheet is full at that many lines, to stay in the processor's cache
STRIDE = unsigned(0xD1B54A32D192ED03)  # odd. A line's noise comes from its option's seed + line * STRIDE
_ZERO, _ONE = unsigned(0), unsigned(1)


class Query(NamedTuple):
    """What each agent asks its memory."""

    features: np.ndarray  # (agents, 1 or actions, columns)
    mask: np.ndarray  # (agents, actions)
    rows: np.ndarray  # (agents,)
    now: np.ndarray  # (agents,)


class Fading(NamedTuple):
    """Tables of (decays, ages). Under optimised learning they have no ages, and strengths are worked out later."""

    row: np.ndarray  # (agents,)
    powers: np.ndarray  # age ** -decay from the oldest age down, and 0 at age 0
    logs: np.ndarray  # of those, for the many instances that occurred once


class Sheet(NamedTuple):
    """Scratch space. The first seven have a line for each instance retrieved."""

    source: np.ndarray  # the agent's own instance i is i, and the shared instance i is ~i
    twin: np.ndarray  # of a shared instance: the equal one of the agent's own, or NONE
    utility: np.ndarray
    strength: np.ndarray  # the sum of age ** -decay, and then its logarithm
    noise: np.ndarray
    activation: np.ndarray  # holds the mismatch term until the rest is added
    weight: np.ndarray
    summed: np.ndarray  # the lines whose strength is not yet a logarithm
    options: np.ndarray  # (any, 4) agent, action, end line and seed of each option listed

    @classmethod
    def of(cls, memory: Memory) -> Self:
        options = min(_MOST_OPTIONS, _OPTIONS_AN_AGENT * len(memory.clock))
        lines = options + memory.shared.utility.size + memory.own.utility.shape[1]
        return cls(
            source=np.zeros(lines, np.int32),
            twin=np.zeros(lines, np.int32),
            utility=np.zeros(lines),
            strength=np.zeros(lines),
            noise=np.zeros(lines),
            activation=np.zeros(lines),
            weight=np.zeros(lines),
            summed=np.zeros(lines, np.uint32),
            options=np.zeros((options, 4), np.uint64),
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
        return cls(
            np.zeros(memory.matching.width), np.zeros(shared, np.uint32), np.zeros(shared), np.full(shared, NONE)
        )


@kernel
def list_matches(
    own: Bank,
    shared: Bank,
    exact: np.ndarray,
    match_action: bool,
    fading: Fading,
    query: Query,
    streams: np.ndarray,
    sheet: Sheet,
    notes: Notes,
    values: np.ndarray,
    start: int,
) -> tuple[int, int, int, int]:
    """Fill the sheet from option `start`, counted over all agents.

    An option that is not listed gets its value: NaN if nothing matches, and -inf if it was not asked about.
    Returns how many options were listed, how many lines summed, how many options unmatched, and where to go on.
    """
    short_loops()
    key, actions = notes.key, values.shape[1]
    line = summed = options = unsigned(0)
    first_action, unmatched = unsigned(start % actions), 0
    for agent in range(unsigned(start // actions), unsigned(len(values))):
        if first_action == _ZERO and query.rows[agent]:
            next_bits(streams, agent)
        seed, now, decay = scramble(streams[agent]), query.now[agent], fading.row[agent]
        since = max(fading.powers.shape[1] - 1 - now, 0)  # so that the tables' index is a time
        powers, logs, stamp = (
            fading.powers[decay, since:],
            fading.logs[decay, since:],
            now * len(fading.powers) + signed(decay),
        )
        links, times, utility = own.links[agent], own.times[agent], own.utility[agent]
        next_links = own.links[min(signed(agent) + 1, len(values) - 1)]
        for action in range(first_action, unsigned(actions)):
            if not (query.rows[agent] and query.mask[agent, action]):
                values[agent, action] = -np.inf
                continue
            key[0], described = signed(action) * match_action, action if query.features.shape[1] > 1 else _ZERO
            for column in range(len(key) - 1):
                key[column + 1] = query.features[agent, described, column]
            hashed, first = hash_of(exact, key), line

            instance = (
                shared.slots[0, slot_of(shared.slots[0], shared.key[0], exact, key, hashed)]
                if shared.used[0, 0]
                else NONE
            )
            while instance != NONE:
                at = np.uint32(instance)
                if notes.strength_for[at] != stamp:
                    notes.strength_for[at] = stamp
                    notes.strength[at] = _strength(shared.times[0], shared.links[0, at], powers, now)
                sheet.source[line], sheet.twin[line], notes.line[at], sheet.summed[summed] = ~instance, NONE, line, line
                sheet.strength[line], sheet.utility[line] = notes.strength[at], shared.utility[0, at]
                instance, line, summed = shared.links[0, at, NEXT], line + _ONE, summed + _ONE

            instance = own.slots[agent, slot_of(own.slots[agent], own.key[agent], exact, key, hashed)]
            while instance != NONE:
                link = links[np.uint32(instance)]
                sheet.source[line], sheet.utility[line] = instance, utility[np.uint32(instance)]
                time = times[np.uint32(link[FIRST])] if link[COUNT] == 1 and link[TWIN] == NONE else now
                if time < len(logs) - 1:
                    prefetch(links, links.size + signed(instance) * links.shape[1])  # the next agent's
                    prefetch(utility, len(utility) + instance)
                    prefetch(times, len(times) + instance)
                    sheet.strength[line] = logs[unsigned(time)]
                    line += _ONE
                else:
                    ahead = len(times) + next_links[np.uint32(instance), FIRST]
                    prefetch(times, ahead)
                    prefetch(times, ahead + 16)
                    strength = _strength(times, link, powers, now)
                    if link[TWIN] != NONE:
                        sheet.twin[notes.line[link[TWIN]]] = instance
                        sheet.strength[notes.line[link[TWIN]]] += strength
                    elif strength > 0:
                        sheet.strength[line], sheet.summed[summed] = strength, line
                        line, summed = line + _ONE, summed + _ONE
                instance = link[NEXT]

            if line == first:
                values[agent, action] = np.nan
                unmatched += 1
                continue
            for cleared in range(first, line):
                sheet.activation[cleared] = 0.0
            listed = sheet.options[options]
            listed[AGENT], listed[ACTION], listed[END] = agent, action, line
            listed[SEED] = seed + ((action << unsigned(32)) - first) * STRIDE
            options += _ONE
            if signed(line) >= len(sheet.options):
                return signed(options), signed(summed), unmatched, signed(agent) * actions + signed(action) + 1
        first_action = _ZERO
    return signed(options), signed(summed), unmatched, values.size


@inline
def _strength(times: np.ndarray, link: np.ndarray, powers: np.ndarray, now: int) -> float:
    """It is 0 if the instance has not occurred before now."""
    short_loops()
    place, even, odd = signed(link[FIRST]), 0.0, 0.0
    last = place + link[COUNT] - 1
    if not len(powers):
        return 1.0 if place <= last and times[unsigned(place)] < now else 0.0
    while place < last:
        even += powers[np.uint32(times[unsigned(place)])]
        odd += powers[np.uint32(times[unsigned(place + 1)])]
        place += 2
    return even + powers[unsigned(times[unsigned(last)] if place == last else now)] + odd


def listed_keys(sheet: Sheet, agent: np.ndarray, memory: Memory, columns: slice) -> np.ndarray:
    """(lines, columns) of the keys of the instances that are listed, given the agent of each line."""
    source = sheet.source[: len(agent)]
    own, shared = memory.own.key[agent, source.clip(0), columns], memory.shared.key[0, (~source).clip(0), columns]
    return np.where(source[:, None] >= 0, own, shared)


def owners(sheet: Sheet, options: int) -> np.ndarray:
    """(lines,) the option for which each line was listed."""
    ends = np.append(0, sheet.options[:options, END].astype(np.int64))
    return np.arange(options).repeat(ends[1:] - ends[:-1])
