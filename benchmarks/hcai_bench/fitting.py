"""What a task gives to `hcai fit`."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from hcai_agents.models.fits import Fits
from hcai_agents.models.model import TaskModels


class Fitting(NamedTuple):
    """A task's reader, models and plots. Name it in the entry point group `hcai.fitters`.

    Attributes:
        read: From a path to a frame of choices. It also gets `unit_column`, `sheets`, `decimal` and `study` as
            keywords, each only if the user gave it. The frame's `attrs["caveats"]` may say how the file was read.
        models: The task's models of people.
        plots: From the fits to the content of each picture, by file name.
    """

    read: Callable[..., pd.DataFrame]
    models: TaskModels
    plots: Callable[[Fits], dict[str, bytes]]
