"""Partial matching: each listed instance loses activation for being unlike its option."""

import numpy as np

from hcai_agents.ibl.arithmetic import unsigned
from hcai_agents.ibl.features import COSINE, QUADRATIC, Matching
from hcai_agents.ibl.hints import prefetch, short_loops
from hcai_agents.ibl.sheet import ACTION, AGENT, END, Sheet
from hcai_envs.compiled import inline, kernel


@kernel
def penalise(
    own: np.ndarray,
    shared: np.ndarray,
    matching: Matching,
    penalty: np.ndarray,
    features: np.ndarray,
    sheet: Sheet,
    options: int,
) -> None:
    """For the built-in similarities. `own` and `shared` are the banks' keys."""
    source, activation, measure = sheet.source, sheet.activation, sheet.weight
    first = unsigned(0)
    for option in range(options):
        agent, action, end = sheet.options[option, AGENT], sheet.options[option, ACTION], sheet.options[option, END]
        present, middle = features[agent, action if features.shape[1] > 1 else unsigned(0)], first
        while middle < end and source[middle] < 0:  # the shared instances come first
            middle += unsigned(1)
        keys, shared_keys = own[agent], shared[0]
        for feature in range(len(matching.partial)):
            kind, left, right = matching.partial[feature, 0], matching.partial[feature, 1], matching.partial[feature, 2]
            slope, weight = matching.slope[feature], penalty[agent] * matching.weight[feature]
            _measure(shared_keys, source, first, middle, present, left, right, kind == COSINE, measure)
            _measure(keys, source, middle, end, present, left, right, kind == COSINE, measure)
            for line in range(first, end):
                similarity = measure[line] if kind == COSINE else max(1 - abs(measure[line]) * slope, 0.0)
                similarity *= similarity if kind == QUADRATIC else 1.0
                activation[line] += weight * (similarity - 1)
        first = end


@inline
def _measure(
    keys: np.ndarray,
    source: np.ndarray,
    first: int,
    end: int,
    present: np.ndarray,
    left: int,
    right: int,
    by_angle: bool,
    measure: np.ndarray,
) -> None:
    """Each line's cosine, or else its distance, which may have a sign."""
    short_loops()
    if right - left == 1 and not by_angle:
        column, value, flip = unsigned(left), present[left - 1], -1 if source[first] < 0 else 0
        for line in range(first, end):
            instance = np.uint32(source[line] ^ flip)
            prefetch(keys, keys.size + instance * keys.shape[1])  # the next agent's
            measure[line] = keys[instance, column] - value
        return
    for line in range(first, end):
        key = keys[max(source[line], ~source[line])]
        distance = product = square = present_square = 0.0
        for column in range(unsigned(left), unsigned(right)):
            one, other = key[column], present[column - unsigned(1)]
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
