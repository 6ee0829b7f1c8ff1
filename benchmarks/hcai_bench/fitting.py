"""What a task gives to `hcai fit`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from hcai_agents.models.fits import Fits
from hcai_agents.models.model import TaskModels
from hcai_envs.progress import Progress


class Findings(NamedTuple):
    """What a task finds beyond the fitter's own tables.

    Attributes:
        content: More keys for `fits.json`.
        titles: The title of each of those that is a list of rows to print.
        headline: A sentence to print after the tables.
        caveats: Sentences that qualify the results.
        pictures: The content of each picture, by file name.
        unplayable: Why the folder cannot be used as a partner, if it cannot.
    """

    content: Mapping[str, Any] = {}
    titles: Mapping[str, str] = {}
    headline: str = ""
    caveats: Sequence[str] = ()
    pictures: Mapping[str, bytes] = {}
    unplayable: str = ""


class Fitting(NamedTuple):
    """A task's reader, models and findings. Name it in the entry point group `hcai.fitters`.

    Attributes:
        read: From a path to a frame of choices. The frame's `attrs["caveats"]` may say how the file was read.
        models: The task's models of people.
        find: From the fits, the choices and a `Progress` to the task's own findings, such as its plots.
        read_options: The command's options that `read` takes as keywords. It gets each only if the user gave it.
    """

    read: Callable[..., pd.DataFrame]
    models: TaskModels
    find: Callable[[Fits, pd.DataFrame, Progress], Findings]
    read_options: tuple[str, ...] = ("unit_column", "sheets", "decimal", "study")
