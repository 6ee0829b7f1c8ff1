"""Real teams' scores, for a study to set beside simulated ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.advice.scoring import arm_scores
from hcai_bench.advice.trials.reading import read_trials
from hcai_bench.data.sets import data_set_names, find_data_set
from hcai_envs.errors import unknown


def real_scores(source: str | Path, condition: str | None) -> tuple[pd.DataFrame, bool] | None:
    """Each arm's scores, and whether higher is better. None for a public data set that has not been fetched."""
    if source in data_set_names():
        if not (data_set := find_data_set(str(source))).is_fetched():
            return None
        source = data_set.path()
    trials = read_trials(source)
    if condition is not None:
        if condition not in (conditions := trials.frame.condition.unique()):
            raise unknown("condition", condition, conditions)
        trials = trials.where(np.flatnonzero(trials.frame.condition == condition))
    return arm_scores(trials), not trials.is_numeric
