"""Weighted power means of several values, and the sets of values that groups would accept."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from scipy.optimize import NonlinearConstraint, minimize
from scipy.special import logsumexp, softmax

from hcai_agents.training.method import CommaSeparated
from hcai_envs import InputError
from hcai_envs.validation import Settings

_SMALLEST = 1e-9  # in place of 0, which has no logarithm


def _require_sum_of_one(weights: tuple[float, ...]) -> tuple[float, ...]:
    if weights and abs(sum(weights) - 1) > 0.011:  # 0.33 three times will do
        raise InputError(f"They must add up to 1, as 0.3,0.7 do; got {sum(weights):g}.")
    return weights


Shares = Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], CommaSeparated, AfterValidator(_require_sum_of_one)]
Power = Annotated[float, Field(ge=-1000, le=1)]


def shares_of(weights: Sequence[float], count: int, of_what: str) -> np.ndarray:
    """One for each of `count` things. None at all means equal ones."""
    if weights and len(weights) != count:
        raise InputError(f"There are {len(weights)} weights for {count} {of_what}. Give one for each.")
    return np.array(weights) / sum(weights) if weights else np.full(count, 1 / count)


def power_mean(values: np.ndarray, weights: np.ndarray, p: float) -> float:
    """(sum of weight * value ** p) ** (1 / p). At p = 0 it is the geometric mean, and far below it nears the least."""
    logs = np.log(np.maximum(values, _SMALLEST))
    return float(np.exp(weights @ logs if p == 0 else logsumexp(p * logs, b=weights) / p))


def marginal_weights(values: np.ndarray, weights: np.ndarray, p: float) -> np.ndarray:
    """The gradient of the power mean, which has a sum of 1 for equal values."""
    if (values[weights > 0] <= 0).any():
        shown = ", ".join(f"{value:.3g}" for value in values)
        raise InputError(
            f"A p-norm needs every reward to be positive after the cost of KL, and they are {shown}. "
            "Use p=1, add the score to a reward that is only a cost, or use --method projection."
        )
    values = np.maximum(values, _SMALLEST)
    with np.errstate(divide="ignore"):
        return softmax(np.log(weights) + p * np.log(values)) * power_mean(values, weights, p) / values


class Target(Settings):
    """The values that a group would accept: none below 0, and with a power mean of at least `level`.

    Attributes:
        weights: The group's weight for each reward. By default they are equal.
        p: The power: 1 adds the values up, and far below 0 only the least counts.
        level: The least mean that it accepts.
        share: The group's importance, for malfare.
    """

    weights: Shares = ()
    p: Power = 1.0
    level: float = Field(gt=0)
    share: float = Field(default=1.0, gt=0, le=1e6)

    def slack(self, values: np.ndarray) -> float:
        return power_mean(values, shares_of(self.weights, len(values), "rewards"), self.p) - self.level


def nearest_accepted(values: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
    """The projection of some values on the set that all the targets accept."""
    if (values >= 0).all() and all(target.slack(values) >= 0 for target in targets):
        return values
    unit = max(*(target.level for target in targets), abs(values).max())
    best = minimize(  # type: ignore[call-overload]
        lambda z: ((z - values / unit) ** 2).sum(),
        np.ones(len(values)),  # every target accepts it
        jac=lambda z: 2 * (z - values / unit),
        bounds=[(max(value / unit, 0), None) for value in values],
        constraints=NonlinearConstraint(lambda z: [target.slack(z * unit) / unit for target in targets], 0, np.inf),
        method="SLSQP",
        tol=1e-12,
    )
    return best.x * unit
