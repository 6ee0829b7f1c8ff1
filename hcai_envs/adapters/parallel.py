"""PettingZoo's parallel API: one game whose seats are the agents `player_0`, `player_1`, ..."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from hcai_envs.adapters import common
from hcai_envs.adapters.rotation import Rotation
from hcai_envs.adapters.variants import Variants
from hcai_envs.adapters.viewer import Viewer
from hcai_envs.batch import Batch, whole_numbers
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import whole_number


class ParallelEnv(pettingzoo.ParallelEnv):
    """An agent whose `info["to_act"]` is false may leave its action out."""

    def __init__(
        self, task: str, render_mode: str | None = None, max_cycles: int | None = None, **options: Any
    ) -> None:
        variants = Variants(task, **options)
        self._rotation = Rotation(variants, _without_partners)
        self.batch = batch = self._rotation.game
        self.viewer = Viewer(batch, render_mode)
        self.render_mode = render_mode
        self.metadata = self.viewer.metadata | {"name": f"hcai_{task}_v0"}
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.seat_of = {f"player_{seat}": seat for seat in range(batch.seats)}
        self.possible_agents = list(self.seat_of)
        self.agents: list[str] = []
        self.observation_spaces = {agent: variants.observation_space(batch) for agent in self.seat_of}
        self.action_spaces = {agent: common.action_space(batch, seat) for agent, seat in self.seat_of.items()}
        one = variants.observation_space(batch)
        self.state_space = spaces.Box(np.tile(one.low, batch.seats), np.tile(one.high, batch.seats), dtype=one.dtype)
        self.np_random = np.random.default_rng()  # for wrappers; the game has streams of its own
        self._cycles = 0

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, dict[str, Any]]]:
        self.restart(seed)
        return self._observations(), self.outcome()[-1]

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        self.batch.require_reset()
        if not isinstance(actions, Mapping):
            raise InputError(f'Give actions by agent, as in {{"player_0": 0}}; got {quote(actions)}.')
        if not self.agents:
            return {}, {}, {}, {}, {}
        chosen, to_act = np.zeros((1, self.batch.seats), np.int64), self.batch.ledger.to_act[0].tolist()
        for agent, action in actions.items():
            if to_act[seat := self._seat(agent)]:
                chosen[0, seat] = whole_numbers(action, ())
        for agent, seat in self.seat_of.items():
            if to_act[seat] and agent not in actions:
                raise InputError(f"It is {agent}'s turn: give it an action.")
        self.advance(chosen)
        return self._observations(), *self.outcome()

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> np.ndarray:
        return self.batch.view(self.batch.observation, self._seat(agent))[0].copy()

    def state(self) -> np.ndarray:
        """For a centralised critic: every seat's observation, joined along the last axis. No seat may see it."""
        return np.concatenate(self.batch.observe()[0], axis=-1)

    def render(self) -> Any:
        return self.viewer.render()

    def close(self) -> None:
        self.viewer.close()

    def restart(self, seed: int | None) -> None:
        """`reset` without its results."""
        inherited = self.batch.seeds.inherited()[0]
        own_seed = self._rotation.draw(seed)
        self.batch = self.viewer.batch = self._rotation.game
        self.batch.restart(seed=own_seed)
        if seed is not None or inherited:
            self.np_random = np.random.default_rng(seed)
        self.agents, self._cycles = list(self.possible_agents), 0
        self.viewer.follow()

    def advance(self, actions: np.ndarray) -> None:
        """`step` without its results. `actions` is (1, seats)."""
        self.batch.advance(actions)
        self._cycles += 1
        ledger = self.batch.ledger
        if (
            ledger.terminated[0]
            or ledger.truncated[0]
            or (self.max_cycles is not None and self._cycles >= self.max_cycles)
        ):
            self.agents = []
        self.viewer.follow()

    def outcome(self) -> tuple[dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]:
        """Rewards, terminations, truncations and infos."""
        ledger, over = self.batch.ledger, not self.agents
        terminated, to_act, variant = bool(ledger.terminated[0]), ledger.to_act[0].tolist(), self._rotation.info()
        infos = {
            agent: {
                **common.infos(self.batch, seat, ledger.shaped[:, seat], games=0),
                "to_act": not over and to_act[seat],
                **variant,
            }
            for agent, seat in self.seat_of.items()
        }
        return (
            dict(zip(self.seat_of, ledger.reward[0].tolist(), strict=True)),
            dict.fromkeys(self.seat_of, terminated),
            dict.fromkeys(self.seat_of, over and not terminated),
            infos,
        )

    def _seat(self, agent: str) -> int:
        if agent not in self.seat_of:
            raise unknown("agent", agent, self.seat_of)
        return self.seat_of[agent]

    def _observations(self) -> dict[str, np.ndarray]:
        observations = self.batch.observe()
        return {agent: observations[0, seat].copy() for agent, seat in self.seat_of.items()}


def _without_partners(batch: Batch) -> Batch:
    return batch
