"""Each agent's latest evaluation and choice."""

import numpy as np

from hcai_agents.ibl.bank import Events
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.sheet import Query


class Latest:
    def __init__(self, memory: Memory, actions: int) -> None:
        agents, self._memory = len(memory.clock), memory
        features, mask = np.zeros((agents, 1, memory.matching.width - 1)), np.ones((agents, actions), bool)
        self.query = Query(features, mask, np.ones(agents, bool), np.zeros(agents, np.int64))
        self.streams = np.zeros(agents, np.uint64)  # as they were before it
        self.values = np.zeros((agents, actions))
        self.chosen = np.zeros(agents, np.int64)
        self.baseline = np.zeros(agents)
        self.evaluated = np.zeros(agents, bool)  # and not yet committed
        self.unanswered = np.zeros(agents, bool)  # under immediate credit
        self._agents = np.arange(agents)

    def note_evaluation(self, query: Query, streams: np.ndarray, values: np.ndarray) -> None:
        rows, old = query.rows, self.query
        self.evaluated |= rows
        if np.count_nonzero(rows) == len(rows):
            self.query, self.streams, self.values = query, streams, values.copy()
            return
        self.query = old._replace(
            features=np.where(rows[:, None, None], query.features, old.features),
            mask=np.where(rows[:, None], query.mask, old.mask),
            now=np.where(rows, query.now, old.now),
        )
        np.copyto(self.streams, streams, where=rows)
        np.copyto(self.values, values, where=rows[:, None])

    def note_choice(self, actions: np.ndarray, baseline: np.ndarray, rows: np.ndarray) -> None:
        which = self._which(rows)
        self.evaluated[which], self.chosen[which], self.baseline[which] = False, actions[which], baseline[which]

    def decisions(self, rows: np.ndarray, utility: np.ndarray) -> Events:
        """The latest choices of those agents, each with its own of the (agents,) utilities."""
        which = self._which(rows)
        agent = self._agents[which]
        keys = self._memory.matching.keys(self.query.features, which, self.chosen[which])
        return Events(agent, keys, utility[which], self._memory.clock[which].copy())

    def chosen_values(self) -> np.ndarray:
        """(agents,) the blended value of each one's choice: -inf if that action was masked."""
        return self.values[self._agents, self.chosen]

    def _which(self, rows: np.ndarray) -> np.ndarray | slice:
        """A slice is much the faster index."""
        return slice(None) if np.count_nonzero(rows) == len(rows) else rows.nonzero()[0]
