"""A batch as one seat meets it: partners play the others, and each row runs on to that seat's next turn."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.adapters import common
from hcai_envs.adapters.partners import other_seats
from hcai_envs.batch import Batch, as_actions
from hcai_envs.population import Population
from hcai_envs.seeding import Seed
from hcai_envs.team import Team
from hcai_envs.validation import whole_number


class Group(ABC):
    """Games in which the learner has some seats. A slot is one of those seats in one game."""

    def __init__(self, batch: Batch, seats: tuple[int, ...], games: int) -> None:
        self.batch, self.seats, self.games = batch, seats, games
        self.slot_games, self.slot_seats = np.arange(games).repeat(len(seats)), np.tile(seats, games)

    @property
    @abstractmethod
    def shaped(self) -> np.ndarray:
        """(slots,) the latest step's shaped rewards."""

    @abstractmethod
    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        """Begin the next episode in the games of the mask."""

    @abstractmethod
    def step(self, actions: ArrayLike, mask: ArrayLike | None = None) -> np.ndarray:
        """Takes (slots,) actions and returns their rewards. Games outside the mask wait."""

    @abstractmethod
    def view(self) -> np.ndarray:
        """(slots, ...) observations, which the next call may overwrite."""

    def observe(self) -> np.ndarray:
        return self.view().copy()

    def rows(self, mask: ArrayLike | None) -> np.ndarray:
        return self.batch.rows(mask)

    def ledger(self, field: str) -> np.ndarray:
        """(games, ...) one of the ledger's arrays."""
        return getattr(self.batch.ledger, field)

    def allowed_actions(self, seat: int) -> np.ndarray:
        return common.allowed_actions(self.batch, seat)

    def locate(self, game: int) -> tuple[Batch, int]:
        """The batch that holds a game, and its row there."""
        return self.batch, game

    def drawn(self) -> dict[str, np.ndarray]:
        """For each argument that was a list to choose from, (games, ...) the places of the entries now in play."""
        return {}

    def teams(self) -> list[Team]:
        """Whoever plays the other seats: a team for each batch."""
        return []

    def infos(self) -> dict[str, np.ndarray]:
        """Gymnasium's info in every game, for a learner with one seat."""
        return common.infos(self.batch, self.seats[0], self.shaped) | self.drawn()


class Learner(Group):
    """The learner in one seat. `partner` fills the others, as `other_seats` reads it."""

    def __init__(self, batch: Batch, seat: int, partner: Any) -> None:
        self.seat = whole_number("seat", seat, 0, batch.seats - 1)
        super().__init__(batch, (self.seat,), batch.games)
        others = other_seats(batch, partner)
        self.team = Team(batch, [*others[:seat], None, *others[seat:]])
        self._draws_partners = any(isinstance(one, Population) for one in self.team.partners.values())
        self._owed = np.zeros((2, batch.games))  # reward and shaped reward since the learner last acted
        self._shaped = np.zeros(batch.games)
        self._has_played = False

    @property
    def shaped(self) -> np.ndarray:
        return self._shaped

    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        rows = self.batch.rows(mask)
        if not self._has_played:  # partners have nothing to remember yet, so a copy meets new participants
            self.batch.seeds.episode[rows & self.batch.seeds.inherited()] = -1
        self.team.reset(rows, seed=seed)
        self._owed[:, rows] = self._shaped[rows] = 0.0
        self._play_on(rows)

    def step(self, actions: ArrayLike, mask: ArrayLike | None = None) -> np.ndarray:
        batch, rows = self.batch, self.batch.rows(mask)
        batch.require_reset()
        chosen = np.zeros((batch.games, batch.seats), np.int64)
        chosen[:, self.seat] = own = as_actions(actions, (batch.games,))
        batch.check_range(own, self.seat, rows & batch.ledger.to_act[:, self.seat])  # before any partner moves on
        self._has_played = True
        self._play(chosen, mask)
        self._play_on(rows)
        reward, self._shaped = self._owed.copy()
        self._owed.fill(0.0)
        return reward

    def view(self) -> np.ndarray:
        return self.batch.view(self.batch.observation, self.seat)

    def drawn(self) -> dict[str, np.ndarray]:
        if not self._draws_partners:
            return {}
        places = np.zeros((self.games, len(self.team.partners)), np.int64)
        for column, partner in enumerate(self.team.partners.values()):
            if isinstance(partner, Population):
                places[:, column] = partner.drawn
        return {"partner": places if places.shape[1] > 1 else places[:, 0]}

    def teams(self) -> list[Team]:
        return [self.team]

    def _play_on(self, rows: np.ndarray) -> None:
        while (waiting := rows & ~(self.batch.ledger.to_act[:, self.seat] | self.batch.finished)).any():
            self._play(None, waiting)

    def _play(self, actions: np.ndarray | None, mask: ArrayLike | None) -> None:
        self.team.play_turn(actions, mask)
        self._owed[0] += self.batch.ledger.reward[:, self.seat]
        self._owed[1] += self.batch.ledger.shaped[:, self.seat]


class LearnerInEverySeat(Group):
    """A slot for each seat of each game. A step is one turn, and a slot's action counts only when it is to act."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch, tuple(range(batch.seats)), batch.games)

    @property
    def shaped(self) -> np.ndarray:
        return self.batch.ledger.shaped.ravel()

    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        self.batch.restart(mask, seed=seed)

    def step(self, actions: ArrayLike, mask: ArrayLike | None = None) -> np.ndarray:
        self.batch.advance(np.reshape(actions, (self.games, self.batch.seats)), mask)
        return self.batch.ledger.reward.ravel()

    def view(self) -> np.ndarray:
        observations = self.batch.observe()
        return observations.reshape(-1, *observations.shape[2:])
