"""The utility of an option that matches no instance."""

import numpy as np

from hcai_agents.ibl.checks import numbers
from hcai_agents.ibl.columns import Columns
from hcai_agents.ibl.features import described
from hcai_agents.ibl.functions import DefaultFunction, OwnDefault
from hcai_envs.errors import InputError


class Defaults:
    def __init__(self, utility: float | DefaultFunction | None, columns: Columns) -> None:
        self.utility = utility if utility is None or callable(utility) else float(numbers("default_utility", utility))
        self._answers = OwnDefault(columns, utility) if callable(utility) else None

    def of(self, features: np.ndarray, agent: np.ndarray, action: np.ndarray) -> np.ndarray | float:
        """For those options. With no default, it is 0."""
        if self._answers is not None:
            return self._answers.look_up(action, described(features, agent, action))
        return self.utility if isinstance(self.utility, float) else 0.0

    def fill(self, values: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Replace each NaN. Returns the agents and actions for which nothing matched."""
        agent, action = np.nonzero(np.isnan(values))
        if self.utility is None:
            raise InputError(
                f"Agent {agent[0]} remembers nothing that matches action {action[0]}. "
                "Set default_utility, or populate its memory."
            )
        values[agent, action] = self.of(features, agent, action)
        return agent, action
