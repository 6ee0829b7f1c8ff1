"""What ships of the real learners: fitted parameters and summary figures. `scripts/fit_phishing_people.py` makes it."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from hcai_envs.validation import Settings

SHIPPED_FITS = Path(__file__).parent / "data" / "fitted.json"


class CrowdRegression(Settings):
    """The share of people who call an email phishing, from its label and its embedding."""

    model: str  # of the embeddings
    weights: tuple[float, ...]  # the intercept, the label as +1 or -1, and then the embedding
    penalty: float
    held_out: dict[str, float]  # on families of emails and on people that it had not seen


class ShippedFits(Settings):
    format: Literal["hcai-phishing-fits"] = "hcai-phishing-fits"
    version: Literal[1] = 1
    people: int
    crowd: CrowdRegression
    pooled: tuple[dict[str, Any], ...]  # a row for each amount of the classifier's training


@cache
def shipped_fits() -> ShippedFits:
    return ShippedFits.model_validate_json(SHIPPED_FITS.read_bytes())
