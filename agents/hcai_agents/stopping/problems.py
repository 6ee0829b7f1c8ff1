"""The stopping task's frame of choices.

It has a row for each problem, with each person's in the order played: `participant` (text), `length`,
`distribution`, `stop` (the cat selected, from 0) and `weights` (an array).
"""

import numpy as np
import pandas as pd

CONDITION = ["length", "distribution"]


def arrays(problems: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The (problems, length) weights and the stops, of problems that have one length."""
    return np.stack(problems.weights.tolist()), problems.stop.to_numpy()
