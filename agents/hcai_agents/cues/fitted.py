"""The fitted parameters that ship, with the summary figures that check them."""

from functools import cache
from pathlib import Path
from typing import Literal

from hcai_envs.validation import Settings

SHIPPED_FITS = Path(__file__).parent / "data" / "fitted.json"


class Sample(Settings):
    """The people of one public data set."""

    strategies: tuple[str, ...]  # each person's likeliest
    errors: tuple[float, ...]
    predicted: float  # the share of held-out choices
    best_single_strategy: str
    best_single_predicted: float


class SelectionFit(Settings):
    people: int
    strength: float
    preference: float
    error: float
    rmse: float
    held_out_rmse: float


class ShippedFits(Settings):
    format: Literal["hcai-cues-fits"] = "hcai-cues-fits"
    version: Literal[1] = 1
    samples: dict[str, Sample]
    adherence: tuple[float, ...]  # how often each person of another study chose the one object that they recognised
    selection: SelectionFit


@cache
def shipped_fits() -> ShippedFits:
    return ShippedFits.model_validate_json(SHIPPED_FITS.read_bytes())
