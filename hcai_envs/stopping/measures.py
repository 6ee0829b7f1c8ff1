"""How a stop went wrong, and what the decider made of the advice."""

import numpy as np

from hcai_envs.stopping.codes import FIRST_SELECT
from hcai_envs.stopping.options import StoppingOptions
from hcai_envs.stopping.rules import State
from hcai_envs.stopping.weights import optimal_thresholds


def measure(state: State, options: StoppingOptions) -> dict[str, np.ndarray]:
    cats, stop = np.arange(options.length), state.position[:, None]
    heaviest = state.weight == state.weight.max(axis=1, keepdims=True)
    missed = ~(heaviest & (cats == stop)).any(axis=1)
    early = missed & (heaviest.argmax(axis=1) > state.position)
    measures = {"early": early * 1.0, "late": (missed & ~early) * 1.0}
    if options.seats == 2 and options.length > 1:
        free = (cats <= stop) & (cats < options.length - 1)  # the last cat is no decision
        advised = _advised_to_select(state.advice, options)
        followed, right = advised == (cats == stop), advised == heaviest
        kinds = {
            "agreement": followed,
            "followed_wrong_advice": followed & ~right,
            "overrode_right_advice": ~followed & right,
        }
        measures |= {name: (kind & free).sum(axis=1) / free.sum(axis=1) for name, kind in kinds.items()}
    return measures


def _advised_to_select(advice: np.ndarray, options: StoppingOptions) -> np.ndarray:
    """An estimate counts as the choice that the optimal rule makes of the estimates."""
    if options.advice == "choice":
        return advice >= FIRST_SELECT
    thresholds = optimal_thresholds(options.length, options.distribution)
    return (advice == np.maximum.accumulate(advice, axis=1)) & (advice > thresholds)
