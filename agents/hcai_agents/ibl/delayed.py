"""Outcomes that arrive after later decisions."""

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl.bank import Events
from hcai_agents.ibl.checks import flags, numbers
from hcai_agents.ibl.memory import Memory


class Delayed:
    """Decisions that are stored with a stand-in for their outcome. `IBL.respond_later` makes them."""

    def __init__(self, memory: Memory, decisions: Events, baseline: np.ndarray) -> None:
        self._memory, self._decisions, self._baseline = memory, decisions, baseline
        self._lives = memory.lives[decisions.agent]

    def update(self, outcomes: ArrayLike, rows: ArrayLike | None = None) -> None:
        """Replace the utility, at the decision's own time. Agents that have since forgotten it are passed over.

        Args:
            outcomes: One number for all agents, or one for each.
            rows: An (agents,) boolean mask of the agents that take part. By default, all.
        """
        lives, agent = self._memory.lives, self._decisions.agent
        chosen = flags("rows", rows, lives.shape)[agent] & (lives[agent] == self._lives)
        before = self._decisions.take(chosen)
        utility = numbers("outcomes", outcomes, lives.shape, before.agent)[before.agent] - self._baseline[chosen]
        self._memory.store(before._replace(utility=utility), before.utility)
        self._decisions.utility[chosen] = utility
