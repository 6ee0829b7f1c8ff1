"""How a stop went wrong, and what the decider made of the advice."""

import numpy as np

from hcai_envs.ledger import Ledger
from hcai_envs.stopping.codes import FIRST_SELECT
from hcai_envs.stopping.options import StoppingOptions
from hcai_envs.stopping.rules import State
from hcai_envs.stopping.weights import optimal_thresholds

OBJECTIVE_MEANINGS = {
    "cats_seen": "cats that the decider passed or selected",
    "wrong_advice_followed": "times that the decider followed advice that was wrong",
    "right_advice_overridden": "times that the decider went against advice that was right",
}


def measure(state: State, options: StoppingOptions) -> dict[str, np.ndarray]:
    cats, stop = np.arange(options.length), state.position[:, None]
    heaviest = state.weight == state.weight.max(axis=1, keepdims=True)
    missed = ~(heaviest & (cats == stop)).any(axis=1)
    early = missed & (heaviest.argmax(axis=1) > state.position)
    measures = {"early": early * 1.0, "late": (missed & ~early) * 1.0}
    if options.seats == 2 and options.length > 1:
        free = (cats <= stop) & (cats < options.length - 1)  # the last cat is no decision
        followed, right = _followed_and_right(state, options)
        kinds = {
            "agreement": followed,
            "followed_wrong_advice": followed & ~right,
            "overrode_right_advice": ~followed & right,
        }
        measures |= {name: (kind & free).sum(axis=1) / free.sum(axis=1) for name, kind in kinds.items()}
    return measures


def count_objectives(state: State, ledger: Ledger, options: StoppingOptions) -> dict[str, np.ndarray]:
    advised = np.arange(options.length) < np.minimum(ledger.round, options.length - 1)[:, None] * (options.seats - 1)
    followed, right = _followed_and_right(state, options)
    return {
        "cats_seen": ledger.round,
        "wrong_advice_followed": (advised & followed & ~right).sum(axis=1),
        "right_advice_overridden": (advised & ~followed & right).sum(axis=1),
    }


def _followed_and_right(state: State, options: StoppingOptions) -> tuple[np.ndarray, np.ndarray]:
    """(games, length) each: of the advice on every cat that has been decided."""
    advised, selected = _advised_to_select(state.advice, options), np.arange(options.length) == state.position[:, None]
    return advised == selected, advised == (state.weight == state.weight.max(axis=1, keepdims=True))


def _advised_to_select(advice: np.ndarray, options: StoppingOptions) -> np.ndarray:
    """An estimate counts as the choice that the optimal rule makes of the estimates."""
    if options.advice == "choice":
        return advice >= FIRST_SELECT
    thresholds = optimal_thresholds(options.length, options.distribution)
    return (advice == np.maximum.accumulate(advice, axis=1)) & (advice > thresholds)
