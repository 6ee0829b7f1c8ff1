"""PettingZoo's turn-by-turn API, over the parallel one."""

from typing import Any

import numpy as np
import pettingzoo
from pettingzoo.utils.conversions import parallel_to_aec_wrapper
from pettingzoo.utils.wrappers import BaseWrapper, OrderEnforcingWrapper

from hcai_envs.adapters.parallel import ParallelEnv
from hcai_envs.batch import Batch, as_actions
from hcai_envs.errors import InputError

_SAMPLE_GAMES, _SAMPLE_TURNS = 32, 32


class Turns(parallel_to_aec_wrapper):
    """Asks only the seats that are to act, in order, and then plays the turn."""

    env: ParallelEnv
    agent_selection: str
    _waiting: list[int]  # the seats that have yet to choose in this turn

    def __init__(self, env: ParallelEnv) -> None:
        super().__init__(env)
        self.batch = env.batch
        self.metadata["is_parallelizable"] = _seats_act_together(env.batch)
        self.agents: list[str] = []

    @property
    def unwrapped(self) -> "Turns":
        """Wrappers end an episode by writing to this object."""
        return self

    @property
    def np_random(self) -> np.random.Generator:
        return self.env.np_random

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.restart(seed)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._open_turn()

    def step(self, action: Any) -> None:
        self.batch.require_reset()
        if not self.agents:
            raise InputError("The episode is over: call reset().")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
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
            self.env.advance(self._chosen)
            self._open_turn()
            self._accumulate_rewards()

    def observe(self, agent: str) -> np.ndarray:
        return self.env.observe(agent)

    def _open_turn(self) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self.env.outcome()
        self._chosen = np.zeros((1, self.batch.seats), np.int64)
        self._waiting = [seat for seat, info in enumerate(self.infos.values()) if info["to_act"]]
        self.agent_selection = self.possible_agents[self._waiting[0] if self._waiting else 0]


class AECEnv(OrderEnforcingWrapper):
    """`aec_to_parallel` knows this pair of wrappers and returns the parallel environment inside, turns or no turns."""

    # The game names a call that is out of order, so the wrapper's own assertions are left out.
    __getattr__, step, observe = BaseWrapper.__getattr__, BaseWrapper.step, BaseWrapper.observe
    state, render, agent_iter = BaseWrapper.state, BaseWrapper.render, pettingzoo.AECEnv.agent_iter

    def __init__(self, task: str, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(Turns(ParallelEnv(task, render_mode, **options)))

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        self.env.batch.require_reset()
        return self.env.last(observe)

    def __str__(self) -> str:
        return str(self.env)


def _seats_act_together(batch: Batch) -> bool:
    """Whether every seat acts in every turn of a sample of games."""
    sample, generator = batch.create(batch.options, _SAMPLE_GAMES, seed=0), np.random.default_rng(0)
    sample.restart()
    for _ in range(_SAMPLE_TURNS):
        if not sample.ledger.to_act[~sample.finished].all():
            return False
        sample.advance(generator.integers(sample.action_counts, size=(sample.games, sample.seats)))
    return True
