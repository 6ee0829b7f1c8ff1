"""PettingZoo's parallel API. An agent whose `info["to_act"]` is false may leave its action out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo

from hcai_envs.adapters.game import Game
from hcai_envs.batch import as_actions
from hcai_envs.errors import InputError, quote


class ParallelEnv(Game, pettingzoo.ParallelEnv):
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, dict[str, Any]]]:
        self._restart(seed)
        return self._observations(), self._outcome()[-1]

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        self.batch.require_reset()
        if not isinstance(actions, Mapping):
            raise InputError(f'Give actions by agent, as in {{"player_0": 0}}; got {quote(actions)}.')
        if not self.agents:
            return {}, {}, {}, {}, {}
        chosen = np.zeros((1, self.batch.seats), np.int64)
        to_act = self.batch.ledger.to_act[0]
        for agent, action in actions.items():
            if to_act[seat := self._seat(agent)]:
                chosen[0, seat] = as_actions(action, ())
        for agent, seat in self.seat_of.items():
            if to_act[seat] and agent not in actions:
                raise InputError(f"It is {agent}'s turn: give it an action.")
        self._advance(chosen)
        if self.batch.finished[0]:
            self.agents = []
        return self._observations(), *self._outcome()

    def _observations(self) -> dict[str, np.ndarray]:
        observations = self.batch.observe()[0]
        return {agent: observations[seat].copy() for agent, seat in self.seat_of.items()}
