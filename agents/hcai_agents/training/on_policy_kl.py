"""KL(learner || reference) over whole episodes, for methods that take its gradient themselves."""

import numpy as np

from hcai_agents.policy.steps import Steps


def later_kl(kl: np.ndarray, steps: Steps) -> np.ndarray:
    """(steps,): the KL that followed each step, less the mean at the same turn of the episodes.

    An action changes the KL not only at its own step, but also by the states that it leads to. That part belongs in
    its return.
    """
    later, turn = steps.sum_after(kl), steps.turn
    return later - (np.bincount(turn, later) / np.bincount(turn))[turn]
