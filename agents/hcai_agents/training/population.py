"""Many partners in one seat."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hcai_envs import Partner, Seat, Turn
from hcai_envs.registry import make_partner
from hcai_envs.seeding import uniform


class Population(Partner):
    """Draws a member for each episode of each game. Its members do not learn."""

    def __init__(self, members: Sequence[Any], shares: Sequence[float]) -> None:
        self.given, self.cumulative = members, np.cumsum(shares) / np.sum(shares)

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.members = [make_partner(seat.task, member) for member in self.given]
        for member in self.members:
            member.join(seat)
        self.view: tuple[str, ...] = tuple({m.view: None for m in self.members if isinstance(m.view, str)})
        self._playing = np.zeros(seat.games, np.int64)

    def begin_episode(self, rows: np.ndarray) -> None:
        self._playing[rows] = np.searchsorted(self.cumulative[:-1], uniform(self.seat.streams, rows)[rows], "right")
        for number, member in enumerate(self.members):
            member.begin_episode(rows & (self._playing == number))

    def act(self, turn: Turn) -> np.ndarray:
        views: dict[Any, Any] = dict(zip(self.view, turn.obs, strict=True))
        actions = np.zeros(self.seat.games, np.int64)
        for number, member in enumerate(self.members):
            if (rows := turn.rows & (self._playing == number)).any():
                np.copyto(actions, member.act(Turn(views.get(member.view), rows, turn.mask)), where=rows)
        return actions
