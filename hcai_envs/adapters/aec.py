"""PettingZoo's turn-by-turn API. Seats that act together are asked in order, and the turn is then played."""

from typing import Any

import numpy as np
import pettingzoo

from hcai_envs.adapters.game import Game
from hcai_envs.batch import as_actions
from hcai_envs.errors import InputError


class AECEnv(Game, pettingzoo.AECEnv):
    agent_selection: str
    _waiting: list[int]  # the seats that have yet to choose in this turn

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._restart(seed)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._open_turn()

    def step(self, action: Any) -> None:
        self.batch.require_reset()
        if not self.agents:
            raise InputError("The episode is over: call reset().")
        if self.batch.finished[0]:
            self._was_dead_step(action)
            return
        seat, chosen = self._waiting[0], as_actions(action, ())[None]
        self.batch.check_range(chosen, seat, self.batch.rows(None))
        self._chosen[:, seat] = chosen
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._waiting = self._waiting[1:]
        if self._waiting:
            self.agent_selection = self.possible_agents[self._waiting[0]]
            self._clear_rewards()
        else:
            self._advance(self._chosen)
            self._open_turn()
            self._accumulate_rewards()

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        self.batch.require_reset()
        return super().last(observe)

    def _open_turn(self) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self._outcome()
        self._chosen = np.zeros((1, self.batch.seats), np.int64)
        self._waiting = np.flatnonzero(self.batch.ledger.to_act[0]).tolist()
        self.agent_selection = self.possible_agents[self._waiting[0] if self._waiting else 0]
