"""Named objectives as the people in a team meet them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hcai_envs.batch import Batch
from hcai_envs.errors import unknown


def beside(totals: np.ndarray) -> np.ndarray:
    """For an AI in each seat, the mean totals of the people in the other seats. A player alone has its own.

    Args:
        totals: (games, seats, objectives), from `Batch.objectives`.
    """
    others = totals.shape[1] - 1
    return (totals.sum(axis=1, keepdims=True) - totals) / others if others else totals


def of_people(batch: Batch, people: Sequence[int]) -> dict[str, np.ndarray]:
    """The columns that results have for an episode's objectives: (games,) each.

    Args:
        batch: It has counted them.
        people: The seats whose mean is wanted. With none, it is the mean of all.
    """
    if not batch.objective_meanings:
        return {}
    totals, seats = batch.objectives().T, list(people) or list(range(batch.seats))
    by_name = dict(zip(batch.objective_names, totals, strict=True))
    columns = {name: by_name[name][seats].mean(axis=0) for name in batch.objective_meanings}
    for name in batch.shared_objectives if len(seats) < batch.seats else ():
        with np.errstate(invalid="ignore"):
            columns[f"{name}_share"] = by_name[name][seats].sum(axis=0) / by_name[name].sum(axis=0)
    return columns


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
