"""Three public data sets of choices by cues, from their collectors' files to our table of choices."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io

from hcai_bench.data.sets import NO_LICENCE, DataSet

_URL = "https://raw.githubusercontent.com/mdlee/switchingStrategies/06d8416dacec68233d306d1635db7b249ba6241e"
_COLLECTED = "Collected for Lee and Gluck (2021), Modeling strategy switches in multi-attribute decision making."
Study = dict[str, Any]  # the file's one struct
Columns = dict[str, np.ndarray]  # each broadcasts to (people, trials)


def _rieskamp_otto(study: Study) -> Columns:
    return {
        "condition": np.array(["compensatory", "noncompensatory"])[study["Between_condition"] - 1, None],
        "b_correct": ((study["decision"] == 2) == (study["reward"] > 0)).astype(int),
        "opened": (study["search"] > 0).sum(axis=(0, 1)),
    }


def _walsh_gluck(study: Study) -> Columns:
    return {
        "condition": np.array(["aloud", "silent"])[study["condition"] - 1, None],
        "b_correct": (study["reward"] == 2).astype(int),
        "opened": (study["search"] > 0).sum(axis=(0, 1)),
    }


def _convert(file: str, own_columns: Callable[[Study], Columns], folder: Path) -> dict[str, pd.DataFrame]:
    """A row for each trial that has a choice. `stimulus` is (cues, options, people, trials)."""
    [study] = (value for key, value in io.loadmat(folder / file, simplify_cells=True).items() if key[0] != "_")
    decision = study["decision"]
    person, trial = np.indices(decision.shape) + 1
    columns = {"person": person, "trial": trial}
    for option, letter in enumerate("ab"):
        columns |= {f"{letter}{cue}": values[option] for cue, values in enumerate(study["stimulus"], 1)}
    columns |= {"chose_b": (decision == 2).astype(int)} | own_columns(study)
    columns |= {f"validity{cue}": validity for cue, validity in enumerate(study["validity"], 1)}
    chose = np.isin(decision, (1, 2))
    return {"choices": pd.DataFrame({name: np.broadcast_to(one, chose.shape)[chose] for name, one in columns.items()})}


def _data_set(
    name: str, summary: str, citation: str, file: str, digest: str, own_columns: Callable[[Study], Columns]
) -> DataSet:
    return DataSet(
        name=name,
        task="cues",
        summary=summary,
        citation=f"{citation} {_COLLECTED}",
        licence=NO_LICENCE,
        url=_URL,
        originals={f"data/{file}": digest},
        convert=partial(_convert, file, own_columns),
        tables=("choices",),
    )


RIESKAMP_OTTO = _data_set(
    "rieskamp_otto",
    "People choose between two options by six cues, and learn from payoffs which strategy works.",
    "Rieskamp and Otto (2006). SSL: a theory of how people learn to select strategies. Journal of Experimental "
    "Psychology: General 135(2).",
    "Data_Rieskamp.mat",
    "2f9266239573608a3a34c0e7eea88ed707851685d03e24de50a52db808548bc6",
    _rieskamp_otto,
)
WALSH_GLUCK = _data_set(
    "walsh_gluck",
    "People open up to four cues, and choose between two options, silently or thinking aloud.",
    "Walsh and Gluck (2016). Verbalization of decision strategies in multiple-cue probabilistic inference. Journal of "
    "Behavioral Decision Making 29(1).",
    "WalshGluck2016Data.mat",
    "8e9c311990bcd41825af0de7e96e800b737e50c47c1b8a71e1a9f3ffe6d65a47",
    _walsh_gluck,
)
HILBIG_MOSHAGEN = _data_set(
    "hilbig_moshagen",
    "People choose between two options by four cues, on items that tell strategies apart.",
    "Hilbig and Moshagen (2014). Generalized outcome-based strategy classification. Psychonomic Bulletin & "
    "Review 21(6).",
    "HilbigMoshagen2016TrialLevel.mat",
    "953f41bb4087ad25c565a6272e007db76909de4e9e4a82530bd349acd9961858",
    lambda study: {},
)
