"""Activations and blended values (Gonzalez, Lerch and Lebiere 2003).

    activation = ln(sum of age ** -decay) + penalty * sum of weight * (similarity - 1) + noise * logistic draw
    blended value = sum of softmax(activation / temperature) * utility

Each stage is a kernel of its own that passes over a sheet of instances, so a model compiles only those that it uses.
"""

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl.arithmetic import exp, from_bits, log
from hcai_agents.ibl.checks import numbers
from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.functions import OwnSimilarity
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.mismatch import penalise
from hcai_agents.ibl.optimized import Terms, approximate
from hcai_agents.ibl.sheet import ACTION, AGENT, END, Notes, Query, Sheet, list_matches
from hcai_envs.compiled import kernel
from hcai_envs.errors import InputError
from hcai_envs.seeding import scramble

_ONE = 0x3FF << 52  # the bits of 1.0


class Retrieval:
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
            OwnSimilarity(columns, index, feature.similarity)
            for index, feature in enumerate(columns.features)
            if callable(feature.similarity)
        ]
        self.decay, self.noise = each("decay", decay, 0, 20), each("noise", noise, 0, 1e6)
        if memory.latest is not None and self.decay.max() >= 1:
            raise InputError(f"optimized_learning needs a decay below 1; got {self.decay.max():g}.")
        if temperature is None and not self.noise.all():
            raise InputError("With no noise, the temperature cannot follow from it. Give a temperature, such as 1.")
        if penalty is None and (len(memory.matching.partial) or self._similarities):
            raise InputError("A feature that is not exact needs a mismatch_penalty. Give one, such as 1.")
        temperature = self.noise * np.sqrt(2) if temperature is None else temperature
        self.temperature = each("temperature", temperature, 1e-12, 1e12)
        self.penalty = each("mismatch_penalty", 0 if penalty is None else penalty, 0, 1e12)
        self._decays, self._fading_row = np.unique(self.decay, return_inverse=True)
        self._fading = np.zeros((len(self._decays), 0))  # age ** -decay, and 0 at age 0
        self._terms = Terms.of(memory.latest or 0)
        self._sized_for: tuple[int, ...] = ()

    def blend(self, query: Query, streams: np.ndarray) -> np.ndarray:
        """(agents, actions) blended values: NaN where nothing matches, and -inf where nothing was asked."""
        self._prepare(query.now)
        memory, sheet, values, done = self.memory, self.sheet, np.empty(query.mask.shape), 0
        own, shared, matching = memory.own, memory.shared, memory.matching
        given = own, shared, matching.exact, matching.match_action, self._fading, self._fading_row, self.noise, query
        while done < values.size:
            options, done = list_matches(*given, streams, sheet, self._notes, values, done)
            if memory.latest is not None:
                approximate(own, shared, memory.latest, self.decay, query.now, sheet, options, self._terms)
            if len(matching.partial):
                penalise(own.key, shared.key, matching, self.penalty, query.features, sheet, options)
            for similarity in self._similarities:
                similarity.penalise(memory, self.penalty, query.features, sheet, options)
            _work_out(sheet, options, self.temperature, values)
        return values

    def _prepare(self, now: np.ndarray) -> None:
        memory = self.memory
        if memory.latest is None and (oldest := now[now.argmax()]) >= self._fading.shape[1]:
            self._fading = np.zeros((len(self._decays), 2 * oldest + 64))
            self._fading[:, 1:] = np.arange(1.0, self._fading.shape[1]) ** -self._decays[:, None]
        sizes = memory.shared.utility.size, memory.own.utility.size, memory.shares
        if sizes != self._sized_for:
            self._sized_for, self.sheet, self._notes = sizes, Sheet.of(memory), Notes.of(memory)


@kernel
def _work_out(sheet: Sheet, options: int, temperature: np.ndarray, values: np.ndarray) -> None:
    activation, weight, listed = sheet.activation, sheet.weight, sheet.options
    lines = listed[options - 1, END] if options else 0
    for line in range(lines):
        chance = from_bits(np.int64(scramble(sheet.seed[line]) >> np.uint64(12)) | _ONE) - (1 - 2.0**-53)
        weight[line] = chance / (1 - chance)
    for line in range(lines):
        activation[line] += sheet.noise[line] * log(weight[line])
    for line in range(lines):
        activation[line] += log(sheet.strength[line])
    first = np.uint64(0)
    for option in range(options):
        end, highest = np.uint64(listed[option, END]), -np.inf
        sharpness = 1 / temperature[listed[option, AGENT]]
        for line in range(first, end):
            highest = activation[line] if activation[line] > highest else highest
        for line in range(first, end):
            weight[line] = (activation[line] - highest) * sharpness
        first = end
    for line in range(lines):
        weight[line] = exp(weight[line])
    first = np.uint64(0)
    for option in range(options):
        end, total, excess = np.uint64(listed[option, END]), 0.0, 0.0
        for line in range(first, end):  # measured from the first utility, so that equal ones tie exactly
            total += weight[line]
            excess += weight[line] * (sheet.utility[line] - sheet.utility[first])
        values[listed[option, AGENT], listed[option, ACTION]] = sheet.utility[first] + excess / total
        first = end
