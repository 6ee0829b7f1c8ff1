"""Activations and blended values (Gonzalez, Lerch and Lebiere 2003).

    activation = ln(sum of age ** -decay) + penalty * sum of weight * (similarity - 1) + noise * logistic draw
    blended value = sum of softmax(activation / temperature) * utility

Matching instances are listed on a sheet, for many options and agents together, so that the arithmetic runs in
long, vectorised loops.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl.arithmetic import exp, from_bits, log, signed
from hcai_agents.ibl.checks import numbers
from hcai_agents.ibl.features import COSINE, QUADRATIC, Matching, cosine
from hcai_agents.ibl.memory import COUNT, FIRST, NEXT, NONE, TWIN, Bank, Memory, hash_of, slot_of
from hcai_envs.compiled import helper, inline, kernel
from hcai_envs.errors import InputError
from hcai_envs.seeding import next_below, next_bits, scramble

_BATCH = 256  # lines of the sheet that are worked out together
_ONE = 0x3FF << 52  # the bits of 1.0
_STRIDE = np.uint64(0xD1B54A32D192ED03)  # odd, to space out the seeds of the noise


class Traits(NamedTuple):
    """Each is (agents,)."""

    decay: np.ndarray  # a row of the fading table
    noise: np.ndarray
    temperature: np.ndarray
    penalty: np.ndarray


class Query(NamedTuple):
    """What each agent asks its memory."""

    features: np.ndarray  # (agents, 1 or actions, columns)
    mask: np.ndarray  # (agents, actions)
    rows: np.ndarray  # (agents,)
    now: np.ndarray  # (agents,)


class Sheet(NamedTuple):
    """Scratch space. The first seven have a line for each instance retrieved."""

    source: np.ndarray  # the agent's own instance i is i, and the shared instance i is ~i
    utility: np.ndarray
    strength: np.ndarray  # the sum of age ** -decay
    noise: np.ndarray
    seed: np.ndarray
    activation: np.ndarray  # holds the mismatch term until the rest is added
    weight: np.ndarray
    options: np.ndarray  # (_BATCH, 3) agent, action and end line of each option listed
    key: np.ndarray
    line: np.ndarray  # of each shared instance
    # A shared instance is equally strong for all agents of one age and decay, so it is summed once.
    known_for: np.ndarray
    known: np.ndarray


class Retrieval:
    def __init__(
        self, agents: int, decay: ArrayLike, noise: ArrayLike, temperature: ArrayLike | None, penalty: ArrayLike | None
    ) -> None:
        def each(name: str, value: ArrayLike, lowest: float, highest: float) -> np.ndarray:
            return numbers(name, value, (agents,), None, lowest, highest)

        self.decays, row = np.unique(each("decay", decay, 0, 20), return_inverse=True)
        noise = each("noise", noise, 0, 1e6)
        if temperature is None and not noise.all():
            raise InputError("With no noise, the temperature cannot follow from it. Give a temperature, such as 1.")
        temperature = each("temperature", noise * np.sqrt(2) if temperature is None else temperature, 1e-12, 1e12)
        self.traits = Traits(
            row, noise, temperature, each("mismatch_penalty", 0 if penalty is None else penalty, 0, 1e12)
        )
        self.fading = np.zeros((len(self.decays), 1))  # age ** -decay, and 0 at age 0
        self._sized_for: tuple[int, ...] = ()

    def blend(self, memory: Memory, query: Query, streams: np.ndarray) -> np.ndarray:
        """(agents, actions) blended values: NaN where nothing matches, and -inf where nothing was asked."""
        self._prepare(memory, int(query.now.max()))
        values = np.full(query.mask.shape, -np.inf)
        _blend(memory.own, memory.shared, memory.matching, self.traits, self.fading, query, streams, self.sheet, values)
        return values

    def _prepare(self, memory: Memory, now: int) -> None:
        if now >= self.fading.shape[1]:
            self.fading = np.zeros((len(self.decays), 2 * now + 64))
            self.fading[:, 1:] = np.arange(1.0, self.fading.shape[1]) ** -self.decays[:, None]
        shared, own = memory.shared.utility.size, memory.own.utility.shape[1]
        sizes = shared, own, memory.shares
        if sizes != self._sized_for:
            self._sized_for, lines = sizes, _BATCH + shared + own
            self.sheet = Sheet(
                source=np.zeros(lines, np.int64),
                utility=np.zeros(lines),
                strength=np.zeros(lines),
                noise=np.zeros(lines),
                seed=np.zeros(lines, np.uint64),
                activation=np.zeros(lines),
                weight=np.zeros(lines),
                options=np.zeros((_BATCH, 3), np.int64),
                key=np.zeros(memory.matching.width),
                line=np.zeros(shared, np.int64),
                known_for=np.full(shared, NONE),
                known=np.zeros(shared),
            )


@kernel
def _blend(
    own: Bank,
    shared: Bank,
    matching: Matching,
    traits: Traits,
    fading: np.ndarray,
    query: Query,
    streams: np.ndarray,
    sheet: Sheet,
    values: np.ndarray,
) -> None:
    lines = options = signed(0)
    for agent in range(len(values)):
        if not query.rows[agent]:
            continue
        seed, now, decay = next_bits(streams, agent), query.now[agent], traits.decay[agent]
        for action in range(values.shape[1]):
            if not query.mask[agent, action]:
                continue
            sheet.key[0] = action * matching.match_action
            for column in range(1, matching.width):
                sheet.key[column] = query.features[agent, min(action, query.features.shape[1] - 1), column - 1]
            hashed, first = hash_of(matching.exact, sheet.key), lines
            if shared.used[0, 0]:
                head = shared.slots[0, slot_of(shared, 0, matching.exact, sheet.key, hashed)]
                lines = _list_shared(shared, head, fading[decay], now, now * len(fading) + decay, sheet, lines)
            middle = lines
            head = own.slots[agent, slot_of(own, agent, matching.exact, sheet.key, hashed)]
            lines = _list_own(own, agent, head, fading[decay], now, sheet, lines)
            if lines == first:
                values[agent, action] = np.nan
                continue
            for line in range(np.uint64(first), np.uint64(lines)):
                sheet.activation[line], sheet.noise[line] = 0.0, traits.noise[agent]
                sheet.seed[line] = seed + (np.uint64((action << 32) - first) + line) * _STRIDE
            if len(matching.partial):
                _penalise(shared.key[0], matching, traits.penalty[agent], sheet, first, middle)
                _penalise(own.key[agent], matching, traits.penalty[agent], sheet, middle, lines)
            sheet.options[options, 0], sheet.options[options, 1], sheet.options[options, 2] = agent, action, lines
            options += 1
            if lines >= _BATCH:
                _work_out(sheet, lines, options, traits.temperature, values)
                lines = options = signed(0)
    _work_out(sheet, lines, options, traits.temperature, values)


@inline
def _strength(bank: Bank, agent: int, instance: int, fading: np.ndarray, now: int) -> float:
    times, even, odd = bank.times[agent], 0.0, 0.0
    place = np.int64(bank.links[agent, instance, FIRST])
    last = place + bank.links[agent, instance, COUNT] - 1
    while place < last:  # unsigned indices spare Numba's check for negative ones
        even += fading[np.uint64(now - times[np.uint64(place)])]
        odd += fading[np.uint64(now - times[np.uint64(place + 1)])]
        place += 2
    if place == last:
        even += fading[np.uint64(now - times[np.uint64(place)])]
    return even + odd


@inline
def _list_shared(bank: Bank, instance: int, fading: np.ndarray, now: int, stamp: int, sheet: Sheet, line: int) -> int:
    while instance != NONE:
        if sheet.known_for[instance] != stamp:
            sheet.known_for[instance], sheet.known[instance] = stamp, _strength(bank, 0, instance, fading, now)
        sheet.source[line], sheet.line[instance] = ~instance, line
        sheet.strength[line], sheet.utility[line] = sheet.known[instance], bank.utility[0, instance]
        instance, line = bank.links[0, instance, NEXT], line + 1
    return line


@inline
def _list_own(bank: Bank, agent: int, instance: int, fading: np.ndarray, now: int, sheet: Sheet, line: int) -> int:
    while instance != NONE:
        at, to = np.uint32(instance), np.uint64(line)
        strength, twin = _strength(bank, agent, instance, fading, now), bank.links[agent, at, TWIN]
        if twin != NONE:
            sheet.strength[sheet.line[twin]] += strength
        elif strength > 0:
            sheet.source[to], sheet.strength[to], sheet.utility[to] = instance, strength, bank.utility[agent, at]
            line += 1
        instance = bank.links[agent, at, NEXT]
    return line


@helper
def _penalise(keys: np.ndarray, matching: Matching, penalty: float, sheet: Sheet, first: int, end: int) -> None:
    for feature in range(len(matching.partial)):
        kind, slope, weight = matching.partial[feature, 0], matching.slope[feature], penalty * matching.weight[feature]
        left, right = np.uint64(matching.partial[feature, 1]), np.uint64(matching.partial[feature, 2])
        for line in range(np.uint64(first), np.uint64(end)):
            instance = np.uint64(max(sheet.source[line], ~sheet.source[line]))
            if kind == COSINE:
                similarity = cosine(keys[instance, left:right], sheet.key[left:right])
            else:
                distance = abs(keys[instance, left] - sheet.key[left])
                for column in range(left + np.uint64(1), right):
                    distance += abs(keys[instance, column] - sheet.key[column])
                similarity = max(1 - distance * slope, 0.0)
                similarity *= similarity if kind == QUADRATIC else 1.0
            sheet.activation[line] += weight * (similarity - 1)


@helper
def _work_out(sheet: Sheet, lines: int, options: int, temperature: np.ndarray, values: np.ndarray) -> None:
    activation, weight = sheet.activation, sheet.weight
    for line in range(lines):
        chance = from_bits(np.int64(scramble(sheet.seed[line]) >> np.uint64(12)) | _ONE) - (1 - 2.0**-53)
        weight[line] = chance / (1 - chance)
    for line in range(lines):
        activation[line] += sheet.noise[line] * log(weight[line])
    for line in range(lines):
        activation[line] += log(sheet.strength[line])
    first = np.uint64(0)
    for option in range(options):
        end, highest = np.uint64(sheet.options[option, 2]), -np.inf
        sharpness = 1 / temperature[sheet.options[option, 0]]
        for line in range(first, end):
            highest = activation[line] if activation[line] > highest else highest
        for line in range(first, end):
            weight[line] = (activation[line] - highest) * sharpness
        first = end
    for line in range(lines):
        weight[line] = exp(weight[line])
    first = np.uint64(0)
    for option in range(options):
        end, total, excess = np.uint64(sheet.options[option, 2]), 0.0, 0.0
        for line in range(first, end):  # measured from the first utility, so that equal ones tie exactly
            total += weight[line]
            excess += weight[line] * (sheet.utility[line] - sheet.utility[first])
        values[sheet.options[option, 0], sheet.options[option, 1]] = sheet.utility[first] + excess / total
        first = end


@kernel
def pick_best(values: np.ndarray, rows: np.ndarray, streams: np.ndarray, chosen: np.ndarray) -> None:
    """Ties are broken at random."""
    for agent in range(len(values)):
        if rows[agent]:
            best, ties = 0, 1
            for action in range(1, values.shape[1]):
                if values[agent, action] > values[agent, best]:
                    best, ties = action, 1
                elif values[agent, action] == values[agent, best] > -np.inf:
                    ties += 1
                    best = action if next_below(streams, agent, ties) == 0 else best
            chosen[agent] = best


@kernel
def share_wins(values: np.ndarray, rows: np.ndarray, wins: np.ndarray) -> None:
    """Share one win among each agent's best actions."""
    for agent in range(len(values)):
        if rows[agent]:
            best, ties = -np.inf, 0
            for action in range(values.shape[1]):
                if values[agent, action] > best:
                    best, ties = values[agent, action], 0
                ties += values[agent, action] == best
            for action in range(values.shape[1]):
                wins[agent, action] += (values[agent, action] == best) / ties
