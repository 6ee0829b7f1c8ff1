"""The columns of an export: what a seat sees of this trial, and the whole of the trial that has just ended."""

from collections.abc import Callable, Sequence

import numpy as np

from hcai_envs.ledger import Ledger
from hcai_envs.trials.codes import DECIDING, PASS, decode_answer
from hcai_envs.trials.observe import Sight
from hcai_envs.trials.rules import State

_PHASES = np.array(["answer", "decide", ""], object)


def situation_of(
    sight: Sight, state: State, ledger: Ledger, option_names: Sequence[str], ids: Callable[[np.ndarray], np.ndarray]
) -> dict[str, np.ndarray]:
    """The columns `ended_*` are for analysis, and are filled whether or not the seat was given feedback."""
    games, names = np.arange(len(sight.trial)), np.array([*option_names, ""], object)  # NO_ANSWER picks the last
    columns = {
        "phase": _PHASES[state.phase],
        "trial": sight.trial + 1,
        "item": ids(state.item[games, sight.trial]),
        "first": names[sight.first],
        "first_confidence": sight.first_confidence,
        "advice": names[sight.advice],
        "advice_confidence": sight.advice_confidence,
        "explanation": sight.explained,
    }
    ended, last = (ledger.round > 0) & (state.phase != DECIDING), (games, ledger.round - 1)
    columns["ended_item"] = np.where(ended, ids(state.item[last]), "")
    for name, actions in (("first", state.first), ("advice", state.shown), ("final", state.final)):
        option, confidence = decode_answer(np.where(ended, actions[last], PASS))
        columns |= {f"ended_{name}": names[option], f"ended_{name}_confidence": confidence}
    return columns | {"ended_truth": np.where(ended, names[state.outcome[last]], "")}
