"""What a researcher asks of a study's size."""

import math
from dataclasses import dataclass

from hcai_envs import InputError

LARGEST_EFFECT = 100


@dataclass(frozen=True)
class Goal:
    power: float
    rho: float | None = None  # in place of the rehearsal's or the pilot's own
    effect: float | None = None  # the team's lead over each baseline, in sds of units' means
    correlation: float | None = None  # of a unit's score alone with its score in a team

    def __post_init__(self) -> None:
        if not 0.1 <= self.power <= 0.999:
            raise InputError(f"--power must lie between 0.1 and 0.999, such as 0.8; got {self.power:g}.")
        if self.rho is not None and self.effect is not None:
            raise InputError("--rho and --effect both state the effect. Keep one.")
        if self.rho is not None and not (math.isfinite(self.rho) and 1 / LARGEST_EFFECT <= self.rho <= LARGEST_EFFECT):
            raise InputError(f"--rho must lie between 0.01 and {LARGEST_EFFECT}, such as 1.1; got {self.rho:g}.")
        if self.effect is not None and not abs(self.effect) <= LARGEST_EFFECT:
            raise InputError(f"--effect must be at most {LARGEST_EFFECT} in size, such as 0.5; got {self.effect:g}.")
        if self.correlation is not None and not -1 < self.correlation < 1:
            raise InputError(f"--correlation must lie between -1 and 1, such as 0.5; got {self.correlation:g}.")
