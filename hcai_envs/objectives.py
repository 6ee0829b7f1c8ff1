"""Named objectives as the people in a team meet them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hcai_envs.errors import unknown


def beside(totals: np.ndarray) -> np.ndarray:
    """For an AI in each seat, the mean totals of the people in the other seats. A player alone has its own.

    Args:
        totals: (games, seats, objectives), from `Batch.objectives`.
    """
    others = totals.shape[1] - 1
    return (totals.sum(axis=1, keepdims=True) - totals) / others if others else totals


def require_objectives(given: Iterable[str], names: Sequence[str]) -> None:
    """Refuse an objective that the task lacks.

    Args:
        given: The names that a user gave.
        names: The task's `objective_names`.
    """
    for name in given:
        if name not in names:
            raise unknown("objective", name, names)


def as_vector(by_name: Mapping[str, float], names: Sequence[str]) -> np.ndarray:
    """A number for each objective, with 0 for those that are not given.

    Args:
        by_name: Numbers for some objectives, such as weights.
        names: The task's `objective_names`.
    """
    require_objectives(by_name, names)
    return np.array([by_name.get(name, 0.0) for name in names], float)
