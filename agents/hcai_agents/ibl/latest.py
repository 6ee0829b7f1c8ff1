"""Each agent's latest evaluation and choice.

Most calls are for all agents, and then NumPy's fixed costs would outweigh the work. So the arrays here are replaced,
never changed, and the mask of all agents is always the one object `everyone`.
"""

import numpy as np
from numpy.typing import ArrayLike

from hcai_agents.ibl.bank import Events
from hcai_agents.ibl.checks import flags
from hcai_agents.ibl.memory import Memory
from hcai_agents.ibl.sheet import Query
from hcai_envs.errors import InputError


class Latest:
    def __init__(self, memory: Memory, actions: int) -> None:
        agents, self._memory = len(memory.clock), memory
        self.everyone, self._nobody, self._agents = np.ones(agents, bool), np.zeros(agents, bool), np.arange(agents)
        self.every_action, self.no_baseline = np.ones((agents, actions), bool), np.zeros(agents)
        features = np.zeros((agents, 1, memory.matching.width - 1))
        self.query = Query(features, self.every_action, self.everyone, np.zeros(agents, np.int64))
        self.streams = np.zeros(agents, np.uint64)  # as they were before it
        self.values = np.zeros((agents, actions))
        self.chosen, self.baseline = np.zeros(agents, np.int64), self.no_baseline
        self.evaluated = self._nobody  # and not yet committed
        self.unanswered = self._nobody  # under immediate credit

    def rows_of(self, rows: ArrayLike | None) -> np.ndarray:
        if rows is None or rows is self.everyone:
            return self.everyone
        mask = flags("rows", rows, self.everyone.shape)
        return self.everyone if np.count_nonzero(mask) == len(mask) else mask

    def require_evaluated(self, rows: np.ndarray) -> None:
        if self.evaluated is not self.everyone and (unready := rows & ~self.evaluated).any():
            raise InputError(f"Agent {unready.argmax()} has nothing to commit. Call evaluate first.")

    def require_answered(self, rows: np.ndarray) -> None:
        if self.unanswered is not self._nobody and (waiting := rows & self.unanswered).any():
            raise InputError(f"Agent {waiting.argmax()} awaits the outcome of its last choice. Call respond first.")

    def awaiting(self, rows: ArrayLike | None) -> np.ndarray:
        """Those rows, which must await an outcome. By default, all that do."""
        if rows is None and (self.unanswered is self.everyone or self.unanswered.any()):
            return self.unanswered
        rows = self.rows_of(rows)
        if (idle := rows & ~self.unanswered).any():
            raise InputError(f"Agent {idle.argmax()} has no choice that awaits an outcome. Call choose first.")
        return rows

    def note_evaluation(self, query: Query, streams: np.ndarray, values: np.ndarray) -> None:
        rows, old = query.rows, self.query
        if rows is self.everyone:
            self.query, self.streams, self.values, self.evaluated = query, streams, values, rows
            return
        self.query = old._replace(
            features=np.where(rows[:, None, None], query.features, old.features),
            mask=np.where(rows[:, None], query.mask, old.mask),
            now=np.where(rows, query.now, old.now),
        )
        self.streams, self.values = np.where(rows, streams, self.streams), np.where(rows[:, None], values, self.values)
        self.evaluated = self.evaluated | rows

    def note_choice(self, actions: np.ndarray, baseline: np.ndarray, rows: np.ndarray, awaits: bool) -> None:
        """Time passes for those agents."""
        if rows is self.everyone:
            self._memory.clock += 1
            self.chosen, self.baseline, self.evaluated = actions.copy(), baseline, self._nobody
        else:
            self._memory.clock += rows
            self.chosen, self.baseline = np.where(rows, actions, self.chosen), np.where(rows, baseline, self.baseline)
            self.evaluated = self.evaluated & ~rows
        if awaits:
            self.unanswered = rows if rows is self.everyone else self.unanswered | rows

    def note_answer(self, rows: np.ndarray) -> None:
        self.unanswered = self._nobody if rows is self.everyone else self.unanswered & ~rows

    def abandon(self, rows: np.ndarray) -> None:
        self.note_answer(rows)
        self.evaluated = self.evaluated & ~rows

    def forget(self, rows: np.ndarray) -> None:
        self.query = self.query._replace(now=np.where(rows, 0, self.query.now))

    def less_baseline(self, outcomes: np.ndarray) -> np.ndarray:
        return outcomes if self.baseline is self.no_baseline else outcomes - self.baseline

    def decisions(self, rows: np.ndarray, utility: np.ndarray) -> Events:
        """The latest choices of those agents, each with its own of the (agents,) utilities."""
        memory, features = self._memory, self.query.features
        if rows is self.everyone:
            keys = memory.matching.keys(features, slice(None), self.chosen)
            return Events(self._agents, keys, utility, memory.clock.copy())
        agent = rows.nonzero()[0]
        keys = memory.matching.keys(features, agent, self.chosen[agent])
        return Events(agent, keys, utility[agent], memory.clock[agent])

    def chosen_values(self) -> np.ndarray:
        """(agents,) the blended value of each one's choice: -inf if that action was masked."""
        return self.values[self._agents, self.chosen]
