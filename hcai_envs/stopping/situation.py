"""What a seat sees, as the columns of an export."""

import numpy as np

from hcai_envs.ledger import Ledger
from hcai_envs.stopping.codes import ADVICE_NAMES, DECIDER
from hcai_envs.stopping.observe import sight_of
from hcai_envs.stopping.options import StoppingOptions
from hcai_envs.stopping.rules import State


def situation_of(state: State, ledger: Ledger, options: StoppingOptions, seat: int) -> dict[str, np.ndarray]:
    """The true weights are shown by the turn that ends a game."""
    sight = sight_of(state, seat)
    weights = np.full(len(sight.position), "", object)
    ended = ledger.active & ledger.terminated
    weights[ended] = [" ".join(map(str, sequence)) for sequence in state.weight[ended].tolist()]
    return {
        "phase": np.where(ledger.terminated, "", "decide" if seat == DECIDER else "advise"),
        "cat": sight.position + 1,
        "cats_to_come": options.length - 1 - sight.position,
        "reading": sight.reading,
        "best_before": np.where(sight.position > 0, sight.best_before, np.nan),
        "advice": np.array([*ADVICE_NAMES[options.advice], ""], object)[sight.advice],  # NO_ADVICE picks the last
        "weights": weights,
    }
