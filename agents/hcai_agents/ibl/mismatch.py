"""Partial matching by the built-in similarities: each listed instance loses activation for being unlike its option."""

import numpy as np

from hcai_agents.ibl.arithmetic import unsigned
from hcai_agents.ibl.calling import call
from hcai_agents.ibl.features import Feature
from hcai_agents.ibl.hints import prefetch, short_loops
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.sheet import ACTION, AGENT, END, Sheet
from hcai_envs.compiled import kernel


class BuiltInSimilarity:
    """Of a feature that has that span of the features' columns."""

    def __init__(self, feature: Feature, span: slice) -> None:
        self._feature, self._span = feature, span

    def penalise(self, memory: Memory, penalty: np.ndarray, features: np.ndarray, sheet: Sheet, options: int) -> None:
        feature, span, listed, measure = self._feature, self._span, sheet.options[:options], sheet.weight
        by_angle, squared = feature.similarity == "cosine", feature.similarity == "quadratic"
        given = memory.own.key, memory.shared.key, features, listed, sheet.source, measure
        if by_angle or feature.size > 1:
            call(_compare_vectors, *given, span.start, span.stop, by_angle)
        else:
            call(_subtract, *given, span.start)
        slope = 0.0 if by_angle else 1 / (feature.scale * feature.size)
        call(_add_mismatch, listed, measure, slope, squared, penalty, feature.weight, sheet.activation)


@kernel
def _subtract(
    own: np.ndarray,
    shared: np.ndarray,
    features: np.ndarray,
    listed: np.ndarray,
    source: np.ndarray,
    difference: np.ndarray,
    column: int,
) -> None:
    """`own` and `shared` are the banks' keys, whose first column is the action."""
    short_loops()
    line, in_key = unsigned(0), unsigned(column + 1)
    for option in range(len(listed)):
        agent, action, end = listed[option, AGENT], listed[option, ACTION], listed[option, END]
        keys, present = own[agent], features[agent, action if features.shape[1] > 1 else unsigned(0), unsigned(column)]
        while line < end and source[line] < 0:  # the shared instances come first
            difference[line] = shared[0, np.uint32(~source[line]), in_key] - present
            line += unsigned(1)
        while line < end:
            instance = np.uint32(source[line])
            prefetch(keys, keys.size + instance * keys.shape[1])  # the next agent's
            difference[line] = keys[instance, in_key] - present
            line += unsigned(1)


@kernel
def _compare_vectors(
    own: np.ndarray,
    shared: np.ndarray,
    features: np.ndarray,
    listed: np.ndarray,
    source: np.ndarray,
    measure: np.ndarray,
    left: int,
    right: int,
    by_angle: bool,
) -> None:
    """Each line's cosine, or else its distance."""
    short_loops()
    first = unsigned(0)
    for option in range(len(listed)):
        agent, action, end = listed[option, AGENT], listed[option, ACTION], listed[option, END]
        present = features[agent, action if features.shape[1] > 1 else unsigned(0)]
        for line in range(first, end):
            key = own[agent, source[line]] if source[line] >= 0 else shared[0, ~source[line]]
            distance = product = square = present_square = 0.0
            for column in range(unsigned(left), unsigned(right)):
                one, other = key[column + unsigned(1)], present[column]
                distance += abs(one - other)
                product += one * other
                square += one * one
                present_square += other * other
            if not by_angle:
                measure[line] = distance
            elif square > 0 and present_square > 0:
                measure[line] = product / (np.sqrt(square) * np.sqrt(present_square))
            else:  # a vector of zeros is like itself, and at right angles to any other
                measure[line] = square == present_square
        first = end


@kernel
def _add_mismatch(
    listed: np.ndarray,
    measure: np.ndarray,
    slope: float,
    squared: bool,
    penalty: np.ndarray,
    weight: float,
    activation: np.ndarray,
) -> None:
    """Similarity falls by `slope` for each unit of the measure. With no slope, the measure is the similarity."""
    first = unsigned(0)
    for option in range(len(listed)):
        cost = penalty[listed[option, AGENT]] * weight
        for line in range(first, listed[option, END]):
            similarity = 1 - abs(measure[line]) * slope
            similarity = measure[line] if slope == 0 else similarity if similarity > 0 else 0.0
            activation[line] += cost * (similarity * (similarity if squared else 1.0) - 1)
        first = listed[option, END]
