"""Partial matching: each listed instance loses activation for being unlike its option."""

import numpy as np

from hcai_agents.ibl.features import COSINE, QUADRATIC, Matching
from hcai_agents.ibl.sheet import ACTION, AGENT, END, Sheet
from hcai_envs.compiled import helper, kernel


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
    first = np.uint64(0)
    for option in range(options):
        agent, end = sheet.options[option, AGENT], np.uint64(sheet.options[option, END])
        present = features[agent, min(sheet.options[option, ACTION], features.shape[1] - 1)]
        keys, shared_keys = own[agent], shared[0]
        for feature in range(len(matching.partial)):
            kind, left, right = matching.partial[feature, 0], matching.partial[feature, 1], matching.partial[feature, 2]
            slope, weight = matching.slope[feature], penalty[agent] * matching.weight[feature]
            if kind == COSINE or right - left > 1:
                for line in range(first, end):
                    key = keys[source[line]] if source[line] >= 0 else shared_keys[~source[line]]
                    measure[line] = _compare(key, present, left, right, kind == COSINE)
            else:
                column, value = np.uint64(left), present[left - 1]
                for line in range(first, end):
                    at = source[line]
                    remembered = keys[np.uint32(at), column] if at >= 0 else shared_keys[np.uint32(~at), column]
                    measure[line] = abs(remembered - value)
            for line in range(first, end):
                similarity = measure[line] if kind == COSINE else max(1 - measure[line] * slope, 0.0)
                similarity *= similarity if kind == QUADRATIC else 1.0
                activation[line] += weight * (similarity - 1)
        first = end


@helper
def _compare(key: np.ndarray, present: np.ndarray, left: int, right: int, by_angle: bool) -> float:
    """The cosine, or else the distance. A vector of zeros is like itself, and at right angles to any other."""
    distance = product = first = second = 0.0
    for column in range(np.uint64(left), np.uint64(right)):
        one, other = key[column], present[column - np.uint64(1)]
        distance += abs(one - other)
        product += one * other
        first += one * one
        second += other * other
    if not by_angle:
        return distance
    if first > 0 and second > 0:
        return product / (np.sqrt(first) * np.sqrt(second))
    return 1.0 if first == second else 0.0
