"""Activations and blended values (Gonzalez, Lerch and Lebiere 2003).

    activation = ln(sum of age ** -decay) + penalty * sum of weight * (similarity - 1) + noise * logistic draw
    blended value = sum of softmax(activation / temperature) * utility

Each stage is a kernel of its own that passes over a sheet of instances, so a model compiles only those that it uses.
"""

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl.arithmetic import bits_of, exp, from_bits, log, unsigned
from hcai_agents.ibl.calling import Written, call
from hcai_agents.ibl.checks import numbers
from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.functions import OwnSimilarity
from hcai_agents.ibl.hints import short_loops
from hcai_agents.ibl.memory import MOST_DECISIONS, Memory
from hcai_agents.ibl.mismatch import BuiltInSimilarity
from hcai_agents.ibl.optimized import Terms, approximate
from hcai_agents.ibl.sheet import ACTION, AGENT, END, SEED, STRIDE, Fading, Notes, Query, Sheet, list_matches
from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError
from hcai_envs.seeding import scramble

_ONE = 0x3FF << 52  # the bits of 1.0


class Retrieval(Written):
    """Its `decay`, `noise`, `temperature` and `penalty` are each (agents,)."""

    def __init__(
        self,
        memory: Memory,
        columns: Columns,
        decay: ArrayLike,
        noise: ArrayLike,
        temperature: ArrayLike | None,
        penalty: ArrayLike | None,
    ) -> None:
        def each(name: str, value: ArrayLike, lowest: float, highest: float) -> np.ndarray:
            return numbers(name, value, memory.clock.shape, None, lowest, highest)

        self.memory = memory
        self._similarities = [
            OwnSimilarity(columns, feature, span, feature.similarity)
            if callable(feature.similarity)
            else BuiltInSimilarity(feature, span)
            for feature, span in zip(columns.features, columns.spans, strict=True)
            if feature.similarity != "exact"
        ]
        self.decay, self.noise = each("decay", decay, 0, 20), each("noise", noise, 0, 1e6)
        if memory.latest is not None and self.decay.max() >= 1:
            raise InputError(f"optimized_learning needs a decay below 1; got {self.decay.max():g}.")
        if temperature is None and not self.noise.all():
            raise InputError("With no noise, the temperature cannot follow from it. Give a temperature, such as 1.")
        if penalty is None and self._similarities:
            raise InputError("A feature that is not exact needs a mismatch_penalty. Give one, such as 1.")
        temperature = self.noise * np.sqrt(2) if temperature is None else temperature
        self.temperature = each("temperature", temperature, 1e-12, 1e12)
        self.penalty = each("mismatch_penalty", 0 if penalty is None else penalty, 0, 1e12)
        self._decays, row = np.unique(self.decay, return_inverse=True)
        self._fading = Fading(row.astype(np.uint32), *np.zeros((2, len(self._decays), 0)))
        self._terms = Terms.of(memory.latest or 0)
        self._sized_for: tuple[int, ...] = ()

    def blend(self, query: Query, streams: np.ndarray) -> tuple[np.ndarray, bool]:
        """(agents, actions) blended values, and whether every option that was asked about matched something.

        A value is NaN where nothing matches, and -inf where nothing was asked.
        """
        self._prepare(query.now)
        memory, sheet, values = self.memory, self.sheet, np.empty(query.mask.shape)
        done, all_matched = 0, True
        own, shared, matching = memory.own, memory.shared, memory.matching
        given = own, shared, matching.exact, matching.match_action, self._fading, query
        while done < values.size:
            options, summed, unmatched, done = call(list_matches, *given, streams, sheet, self._notes, values, done)
            all_matched &= not unmatched
            if not options:
                break
            if memory.latest is not None:
                call(approximate, own, shared, memory.latest, self.decay, query.now, sheet, options, self._terms)
            for similarity in self._similarities:
                similarity.penalise(memory, self.penalty, query.features, sheet, options)
            _take_logs(sheet.strength, sheet.summed, summed, sheet.weight)
            call(_work_out, sheet, options, self.noise, self.temperature, values)
        return values, all_matched

    def _prepare(self, now: np.ndarray) -> None:
        memory, oldest = self.memory, now.item(now.argmax())
        if oldest > MOST_DECISIONS:
            raise InputError(f"Agent {now.argmax()} has made the limit of {MOST_DECISIONS:,} decisions. Call forget.")
        if memory.latest is None and oldest >= self._fading.powers.shape[1]:
            powers = np.zeros((len(self._decays), 2 * oldest + 64))
            powers[:, -2::-1] = np.arange(1.0, powers.shape[1]) ** -self._decays[:, None]
            logs = powers.flatten()
            _take_logs(logs, np.arange(logs.size, dtype=np.uint32), logs.size, np.empty(logs.size))
            self._fading = self._fading._replace(powers=powers, logs=logs.reshape(powers.shape))
        sizes = memory.shared.utility.size, memory.own.utility.size, memory.shares
        if sizes != self._sized_for:
            self._sized_for, self.sheet, self._notes = sizes, Sheet.of(memory), Notes.of(memory)


@kernel
def _take_logs(numbers: np.ndarray, places: np.ndarray, count: int, scratch: np.ndarray) -> None:
    """Of the numbers in the first `count` places."""
    for index in range(count):
        scratch[index] = numbers[places[index]]
    for index in range(count):
        scratch[index] = log(scratch[index])
    for index in range(count):
        numbers[places[index]] = scratch[index]


@kernel
def _work_out(sheet: Sheet, options: int, noise: np.ndarray, temperature: np.ndarray, values: np.ndarray) -> None:
    activation, weight, listed = sheet.activation, sheet.weight, sheet.options
    lines = listed[options - 1, END]
    _spread_noise(listed, options, noise, weight, sheet.noise)
    for line in range(lines):
        bits = scramble(unsigned(bits_of(weight[line])) + line * STRIDE)
        chance = from_bits(np.int64(bits >> unsigned(12)) | _ONE) - (1 - 2.0**-53)
        weight[line] = chance / (1 - chance)
    for line in range(lines):
        activation[line] = activation[line] + sheet.noise[line] * log(weight[line]) + sheet.strength[line]
    _subtract_highest(listed, options, temperature, activation, weight)
    for line in range(lines):
        weight[line] = exp(weight[line])
    _average(listed, options, sheet.utility, weight, values)


@inline
def _spread_noise(listed: np.ndarray, options: int, noise: np.ndarray, seeds: np.ndarray, scales: np.ndarray) -> None:
    """Give each line its option's seed, as the bits of a float, and the scale of its agent's noise."""
    short_loops()
    first = unsigned(0)
    for option in range(options):
        seed, scale = from_bits(np.int64(listed[option, SEED])), noise[listed[option, AGENT]]
        for line in range(first, listed[option, END]):
            seeds[line], scales[line] = seed, scale
        first = listed[option, END]


@inline
def _subtract_highest(
    listed: np.ndarray, options: int, temperature: np.ndarray, activation: np.ndarray, weight: np.ndarray
) -> None:
    short_loops()
    first = unsigned(0)
    for option in range(options):
        end, highest = listed[option, END], -np.inf
        sharpness = 1 / temperature[listed[option, AGENT]]
        for line in range(first, end):
            highest = activation[line] if activation[line] > highest else highest
        for line in range(first, end):
            weight[line] = (activation[line] - highest) * sharpness
        first = end


@inline
def _average(listed: np.ndarray, options: int, utility: np.ndarray, weight: np.ndarray, values: np.ndarray) -> None:
    short_loops()
    first = unsigned(0)
    for option in range(options):
        end, total, excess = listed[option, END], 0.0, 0.0
        for line in range(first, end):  # measured from the first utility, so that equal ones tie exactly
            total += weight[line]
            excess += weight[line] * (utility[line] - utility[first])
        values[listed[option, AGENT], listed[option, ACTION]] = utility[first] + excess / total
        first = end
