"""The shipped populations, and how they compare with real people. `scripts/fit_gambles_people.py` writes them."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from hcai_agents.advice.switch import traits
from hcai_agents.gambles.minds import Mind
from hcai_agents.gambles.prospect import LEAST_GAMMA
from hcai_envs.validation import Settings

SHIPPED_FITS = Path(__file__).parent / "data" / "fitted.json"


class Described(Settings):
    """Medians, and the standard deviations of their logarithms over people."""

    people: int
    alpha: float
    gamma: float
    loss_aversion: float
    sensitivity: float
    alpha_sd: float
    gamma_sd: float
    sensitivity_sd: float

    def mind(self) -> Mind:
        _, first, second, third = traits(self.people)
        own = {
            "alpha": self.alpha * np.exp(self.alpha_sd * first),
            "gamma": np.maximum(self.gamma * np.exp(self.gamma_sd * second), LEAST_GAMMA),
            "sensitivity": self.sensitivity * np.exp(self.sensitivity_sd * third),
        }
        return Mind("prospect", own | {"loss_aversion": self.loss_aversion})


class Sampled(Settings):
    """Medians, and the standard deviations of their logarithms over people. `draws` are of each option."""

    people: int
    draws: float
    draws_sd: float
    draws_sd_within: float  # over one person's problems
    sensitivity: float
    sensitivity_sd: float

    def mind(self) -> Mind:
        _, first, second, _ = traits(self.people)
        own = {
            "draws": self.draws * np.exp(self.draws_sd * first),
            "sensitivity": self.sensitivity * np.exp(self.sensitivity_sd * second),
        }
        return Mind("prospect", own | {"draws_sd_within": self.draws_sd_within})


class Repeated(Settings):
    """`inertia` is the median person's. How people differ in it is assumed: it is raised to a power from 0 to 2."""

    people: int
    decay: float
    noise: float
    hope: float
    inertia: float

    def mind(self) -> Mind:
        inertia = self.inertia ** (2 * ndtr(traits(self.people)[1]))
        return Mind("recall", {"decay": self.decay, "noise": self.noise, "hope": self.hope, "inertia": inertia})


class Summary(Settings):
    """Of one paradigm of the Technion problems. A deviation is a mean squared one, from people's risky shares."""

    problems: int
    rare_high: float  # people's risky share where the high outcome is rare
    rare_low: float
    gamma: float  # of prospect theory, fitted to their shares and the true chances
    alternation: float | None
    deviations: dict[str, float]  # by partner
    cross_validated: float  # proxy's, on problems that a fit had not seen
    proxy_alternation: float | None


class ShippedFits(Settings):
    description: Described
    sampling: Sampled
    repeated: Repeated
    cpt: dict[str, float]  # the one person who is nearest to the shares from description
    real: dict[str, Summary]  # by paradigm

    def population(self, paradigm: str) -> Described | Sampled | Repeated:
        return getattr(self, paradigm)


@cache
def shipped_fits() -> ShippedFits:
    return ShippedFits.model_validate_json(SHIPPED_FITS.read_bytes())


def deviation_in_words(partner: str, paradigm: str) -> str:
    real = shipped_fits().real[paradigm]
    return (
        f"On {real.problems} problems of the Technion tournament ({paradigm}), its mean squared deviation from "
        f"people's risky shares was {real.deviations[partner]:.3f}"
    )
