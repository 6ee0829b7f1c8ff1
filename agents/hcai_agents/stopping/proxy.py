"""The simulated person: BFO players fitted to the people of Guan et al. (2020)."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from hcai_agents.stopping import bfo
from hcai_agents.stopping.thresholds import ThresholdPlayer
from hcai_envs import Seat
from hcai_envs.validation import Settings

SHIPPED_FITS = Path(__file__).parent / "data" / "proxy.json"


class ConditionFits(Settings):
    """Each list has the same people in the same order."""

    length: int
    distribution: str
    plain: list[bfo.BFO]
    wobbly: list[bfo.Wobbly]


class ProxyFits(Settings):
    format: Literal["hcai-proxy-player"] = "hcai-proxy-player"
    version: Literal[1] = 1
    fitted_to: str
    conditions: list[ConditionFits]

    def nearest(self, length: int, distribution: str) -> ConditionFits:
        """Lengths are compared by ratio, so 6 is nearer to 8 than to 4."""
        alike = (condition for condition in self.conditions if condition.distribution == distribution)
        return min(alike, key=lambda condition: abs(np.log(condition.length / length)))


@cache
def shipped_fits() -> ProxyFits:
    return ProxyFits.model_validate_json(SHIPPED_FITS.read_bytes())


class ProxyPlayer(ThresholdPlayer):
    """A simulated person, with the thresholds and lapses of one of 56 real people.

    Args:
        wobble: If false, it is the published BFO model, which has steady thresholds and more lapses.
    """

    carries = ()

    def __init__(self, wobble: bool = True) -> None:
        self.wobble = wobble
        self.check = (
            "The stopping task's simulated people are fitted to 56 people who played alone with true weights. They "
            f"predict {70 if wobble else 68}% of those people's held-out choices. Nobody has checked them against "
            "other people, or in a team."
        )

    def join(self, seat: Seat) -> None:
        super().join(seat)
        fitted = shipped_fits().nearest(self.options.length, self.options.distribution)
        if self.wobble:
            self.copy_wobbly(fitted.wobbly)
        else:
            self.copy_plain(fitted.plain, fitted.length)
