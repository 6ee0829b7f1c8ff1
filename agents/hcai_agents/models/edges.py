"""Estimates on the edge of their range. The best value may lie beyond it, so such an estimate is only a bound."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hcai_agents.models.model import Model, Parameter

NEAR = 0.001  # of the range: an optimiser seldom reaches a bound exactly


class EdgeCount(NamedTuple):
    model: str
    parameter: str
    low: float
    high: float
    at_low: int
    at_high: int
    estimates: int

    def in_words(self) -> str:
        ends = (self.at_low, "lowest", self.low), (self.at_high, "highest", self.high)
        where = " and ".join(f"{count:,} at the {end} value ({value:g})" for count, end, value in ends if count)
        return (
            f"{self.model}'s {self.parameter} is on the edge of its range in {self.at_low + self.at_high:,} "
            f"of {self.estimates:,} fits: {where}."
        )


def on_edge(model: Model, estimates: pd.DataFrame) -> list[list[str]]:
    """For each row, the names of its parameters that are on an edge."""
    edges = {parameter.name: np.logical_or(*_at_ends(model, parameter, estimates)) for parameter in _limited(model)}
    return [[name for name, marked in edges.items() if marked[row]] for row in range(len(estimates))]


def count_edges(model: Model, estimates: pd.DataFrame) -> list[EdgeCount]:
    """A count for each parameter that has an estimate on an edge."""
    counts = []
    for parameter in _limited(model):
        at_low, at_high = (int(marked.sum()) for marked in _at_ends(model, parameter, estimates))
        if at_low or at_high:
            counts.append(EdgeCount(model.name, *parameter, at_low, at_high, len(estimates)))
    return counts


def _limited(model: Model) -> tuple[Parameter, ...]:
    return () if model.whole_ranges else model.parameters


def _at_ends(model: Model, parameter: Parameter, estimates: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    values, margin = estimates[parameter.name].to_numpy(), NEAR * (parameter.high - parameter.low)
    free = model.is_estimated(parameter.name, estimates)
    return free & (values <= parameter.low + margin), free & (values >= parameter.high - margin)
