"""A batch as one seat meets it: partners play the others, and each row runs on to that seat's next turn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.adapters.common import infos
from hcai_envs.batch import Batch, as_actions
from hcai_envs.errors import InputError
from hcai_envs.registry import make_partner
from hcai_envs.seeding import Seed
from hcai_envs.team import Team
from hcai_envs.validation import whole_number

DEFAULT_PARTNER = "heuristic"


class Learner:
    """`partner` fills all the other seats, or is a list with an entry for each of them."""

    def __init__(self, batch: Batch, seat: int, partner: Any) -> None:
        self.batch = batch
        self.seat = whole_number("seat", seat, 0, batch.seats - 1)
        if batch.seats == 1 and isinstance(partner, str) and partner != DEFAULT_PARTNER:
            make_partner(batch.name, partner)  # unused in a game of one, but a wrong name is still wrong
        others = list(partner) if isinstance(partner, list | tuple) else [partner] * (batch.seats - 1)
        if len(others) != batch.seats - 1 or any(other is None for other in others):
            raise InputError(f'Give a partner, such as "random", for the {batch.seats - 1} other seat(s).')
        self.team = Team(batch, [*others[:seat], None, *others[seat:]])
        self._owed = np.zeros((2, batch.games))  # reward and shaped reward since the learner last acted
        self.shaped = np.zeros(batch.games)
        self.seats = (self.seat,)
        self.slot_games, self.slot_seats = np.arange(batch.games), np.full(batch.games, seat)
        self._has_played = False

    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        rows = self.batch.rows(mask)
        if not self._has_played:  # partners have nothing to remember yet, so a copy meets new participants
            self.batch.seeds.episode[rows & self.batch.seeds.inherited()] = -1
        self.team.reset(rows, seed=seed)
        self._owed[:, rows] = self.shaped[rows] = 0.0
        self._play_on(rows)

    def step(self, actions: ArrayLike, mask: ArrayLike | None = None) -> np.ndarray:
        """Returns the rewards. Rows outside the mask wait."""
        batch, rows = self.batch, self.batch.rows(mask)
        batch.require_reset()
        chosen = np.zeros((batch.games, batch.seats), np.int64)
        chosen[:, self.seat] = own = as_actions(actions, (batch.games,))
        batch.check_range(own, self.seat, rows & batch.ledger.to_act[:, self.seat])  # before any partner moves on
        self._has_played = True
        self._play(chosen, mask)
        self._play_on(rows)
        reward, self.shaped = self._owed.copy()
        self._owed.fill(0.0)
        return reward

    def view(self) -> np.ndarray:
        return self.batch.view(self.batch.observation, self.seat)

    def observe(self) -> np.ndarray:
        return self.view().copy()

    def infos(self) -> dict[str, np.ndarray]:
        return infos(self.batch, self.seat, self.shaped)

    def _play_on(self, rows: np.ndarray) -> None:
        while (waiting := rows & ~(self.batch.ledger.to_act[:, self.seat] | self.batch.finished)).any():
            self._play(None, waiting)

    def _play(self, actions: np.ndarray | None, mask: ArrayLike | None) -> None:
        self.team.play_turn(actions, mask)
        self._owed[0] += self.batch.ledger.reward[:, self.seat]
        self._owed[1] += self.batch.ledger.shaped[:, self.seat]


class LearnerInEverySeat:
    """A slot for each seat of each game. A step is one turn, and a slot's action counts only when it is to act."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.seats = batch, tuple(range(batch.seats))
        self.slot_games, self.slot_seats = np.divmod(np.arange(batch.games * batch.seats), batch.seats)

    @property
    def shaped(self) -> np.ndarray:
        return self.batch.ledger.shaped.ravel()

    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        self.batch.restart(mask, seed=seed)

    def step(self, actions: np.ndarray) -> np.ndarray:
        self.batch.advance(actions.reshape(self.batch.games, self.batch.seats))
        return self.batch.ledger.reward.ravel()

    def view(self) -> np.ndarray:
        observations = self.batch.observe()
        return observations.reshape(-1, *observations.shape[2:])
