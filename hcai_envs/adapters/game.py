"""What PettingZoo's two APIs share: one game whose seats are the agents `player_0`, `player_1`, ..."""

from typing import Any

import numpy as np
from gymnasium import spaces

from hcai_envs.adapters import common
from hcai_envs.errors import unknown
from hcai_envs.registry import make_batch


class Game:
    def __init__(self, task: str, render_mode: str | None = None, **options: Any) -> None:
        self.batch = batch = make_batch(task, 1, **options)
        self.viewer = common.Viewer(batch, render_mode)
        self.render_mode = render_mode
        self.metadata = self.viewer.metadata | {"name": f"hcai_{task}_v0"}
        self.seat_of = {f"player_{seat}": seat for seat in range(batch.seats)}
        self.possible_agents = list(self.seat_of)
        self.agents: list[str] = []
        self.observation_spaces = {agent: common.observation_space(batch) for agent in self.seat_of}
        self.action_spaces = {agent: common.action_space(batch, seat) for agent, seat in self.seat_of.items()}

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> np.ndarray:
        return self.batch.view(self.batch.observation, self._seat(agent))[0].copy()

    def render(self) -> Any:
        return self.viewer.render()

    def close(self) -> None:
        self.viewer.close()

    def _seat(self, agent: str) -> int:
        if agent not in self.seat_of:
            raise unknown("agent", agent, self.seat_of)
        return self.seat_of[agent]

    def _restart(self, seed: int | None) -> None:
        self.batch.restart(seed=seed)
        self.agents = list(self.possible_agents)
        self.viewer.follow()

    def _advance(self, actions: np.ndarray) -> None:
        self.batch.advance(actions)
        self.viewer.follow()

    def _outcome(
        self,
    ) -> tuple[dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]:
        """Rewards, terminations, truncations and infos."""
        ledger = self.batch.ledger
        infos = {
            agent: common.one_info(common.infos(self.batch, seat, ledger.shaped[:, seat]))
            | {"to_act": bool(ledger.to_act[0, seat])}
            for agent, seat in self.seat_of.items()
        }
        return (
            dict(zip(self.seat_of, ledger.reward[0].tolist(), strict=True)),
            dict.fromkeys(self.seat_of, bool(ledger.terminated[0])),
            dict.fromkeys(self.seat_of, bool(ledger.truncated[0])),
            infos,
        )
