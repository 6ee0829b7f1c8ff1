"""PettingZoo's turn-by-turn API, over the parallel one."""

from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from pettingzoo.utils.conversions import parallel_to_aec_wrapper
from pettingzoo.utils.wrappers import BaseWrapper, OrderEnforcingWrapper

from hcai_envs.adapters.parallel import ParallelEnv
from hcai_envs.batch import Batch, as_actions
from hcai_envs.errors import InputError

_SAMPLE_GAMES, _SAMPLE_TURNS = 32, 32


class Turns(pettingzoo.AECEnv):
    """Asks only the seats that are to act, in order, and then plays the turn."""

    agent_selection: str
    _waiting: list[int]  # the seats that have yet to choose in this turn

    def __init__(self, game: ParallelEnv) -> None:
        self.game, self.render_mode = game, game.render_mode
        self.metadata = game.metadata | {"is_parallelizable": _seats_act_together(game.batch)}
        self.possible_agents, self.state_space = game.possible_agents, game.state_space
        self.observation_spaces, self.action_spaces = game.observation_spaces, game.action_spaces
        self.agents: list[str] = []

    @property
    def batch(self) -> Batch:
        return self.game.batch

    @property
    def np_random(self) -> np.random.Generator:
        return self.game.np_random

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.game.restart(seed)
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
            self.game.advance(self._chosen)
            self._open_turn()
            self._accumulate_rewards()

    def observe(self, agent: str) -> np.ndarray:
        return self.game.observe(agent)

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def state(self) -> np.ndarray:
        return self.game.state()

    def render(self) -> Any:
        return self.game.render()

    def close(self) -> None:
        self.game.close()

    def _open_turn(self) -> None:
        self.rewards, self.terminations, self.truncations, self.infos = self.game.outcome()
        self._chosen = np.zeros((1, self.batch.seats), np.int64)
        self._waiting = [seat for seat, info in enumerate(self.infos.values()) if info["to_act"]]
        self.agent_selection = self.possible_agents[self._waiting[0] if self._waiting else 0]


class AECEnv(OrderEnforcingWrapper):
    """`Turns`, in the one form from which `aec_to_parallel` takes the parallel environment itself.

    Any other form it steps seat by seat in a fixed cycle, which a task with turns does not keep.
    """

    # The game names a call that is out of order, so the wrapper's own assertions are left out.
    state, render, agent_iter = BaseWrapper.state, BaseWrapper.render, pettingzoo.AECEnv.agent_iter

    def __init__(self, task: str, render_mode: str | None = None, **options: Any) -> None:
        game = ParallelEnv(task, render_mode, **options)
        super().__init__(parallel_to_aec_wrapper(game))
        self._turns = Turns(game)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "_cumulative_rewards":
            raise AttributeError(name)
        return getattr(self._turns, name)

    @property
    def unwrapped(self) -> Turns:
        return self._turns

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._turns.reset(seed, options)

    def step(self, action: Any) -> None:
        self._turns.step(action)

    def last(self, observe: bool = True) -> tuple[Any, ...]:
        self._turns.batch.require_reset()
        return super().last(observe)

    def observe(self, agent: str) -> np.ndarray:
        return self._turns.observe(agent)

    def __str__(self) -> str:
        return str(self._turns)


def _seats_act_together(batch: Batch) -> bool:
    """Whether every seat acts in every turn of a sample of games."""
    sample, generator = batch.create(batch.options, _SAMPLE_GAMES, seed=0), np.random.default_rng(0)
    sample.restart()
    for _ in range(_SAMPLE_TURNS):
        if not sample.ledger.to_act[~sample.finished].all():
            return False
        sample.advance(generator.integers(sample.action_counts, size=(sample.games, sample.seats)))
    return True
