"""Many games shared out among variants, with a batch for each."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.adapters.learner import Group
from hcai_envs.adapters.variants import Variants
from hcai_envs.batch import MOST_GAMES, Batch, as_actions
from hcai_envs.errors import InputError
from hcai_envs.seeding import Seed
from hcai_envs.team import Team
from hcai_envs.validation import error_context, whole_number

_ROWS_APART = 10_000_019  # more than a batch can have, and prime, so that variants begin with different people


def share_out(variants: Variants, games: int, seat: Callable[[Batch], Group], first_row: int = 0) -> Group:
    """Game `g` plays variant `g % len(variants)`, so it is the same game however many there are."""
    if not variants.listed:
        return seat(variants.batch(0, games, variants.seed, first_row))
    count, name = len(variants), variants.listed
    if whole_number("The number of games", games, 1, MOST_GAMES) < count:
        raise InputError(
            f"Each game keeps one {name}, so {games} game(s) cannot play all {count}. "
            f"Ask for {count} games or more, or shorten the list."
        )
    parts = []
    for place, seed in enumerate(_deal_seed(variants.seed, games, count)):
        with error_context(variants.label(place)):
            share = len(range(place, games, count))
            parts.append(seat(variants.batch(place, share, seed, first_row + place * _ROWS_APART)))
    return Shares(name, parts)


class Shares(Group):
    """Several groups as one, whose games are dealt to them in turn. `batch` is the first's."""

    def __init__(self, name: str, parts: Sequence[Group]) -> None:
        super().__init__(parts[0].batch, parts[0].seats, sum(part.games for part in parts))
        self.name, self.parts = name, parts
        self._hands = [slice(place, None, len(parts)) for place in range(len(parts))]
        self._places = np.arange(self.games) % len(parts)
        # Where each game, and each slot, lies once the parts' arrays are joined end to end.
        self._game_order = self._places.argsort(kind="stable").argsort()
        self._slot_order = self._places[self.slot_games].argsort(kind="stable").argsort()

    @property
    def shaped(self) -> np.ndarray:
        return self._by_slot([part.shaped for part in self.parts])

    def reset(self, mask: ArrayLike | None = None, seed: Seed = None) -> None:
        rows, seeds = self.rows(mask), _deal_seed(seed, self.games, len(self.parts))
        for part, hand, own in zip(self.parts, self._hands, seeds, strict=True):
            if rows[hand].any():
                part.reset(rows[hand], own)

    def step(self, actions: ArrayLike, mask: ArrayLike | None = None) -> np.ndarray:
        self.batch.require_reset()
        chosen, rows = as_actions(actions, self.slot_games.shape).reshape(self.games, -1), self.rows(mask)
        acting = self.ledger("to_act") & rows[:, None]
        for column, seat in enumerate(self.seats):  # before any part moves on
            self.batch.check_range(chosen[:, column], seat, acting[:, seat])
        return self._by_slot(
            [
                part.step(chosen[hand].ravel(), None if mask is None else rows[hand])
                for part, hand in zip(self.parts, self._hands, strict=True)
            ]
        )

    def view(self) -> np.ndarray:
        return self._by_slot([part.view() for part in self.parts])

    def rows(self, mask: ArrayLike | None) -> np.ndarray:
        rows = np.ones(self.games, bool) if mask is None else np.array(mask)
        if rows.dtype != bool or rows.shape != (self.games,):
            raise InputError(f"A mask must be {self.games} booleans; got {rows.dtype} of shape {rows.shape}.")
        return rows

    def ledger(self, field: str) -> np.ndarray:
        return self._by_game([part.ledger(field) for part in self.parts])

    def allowed_actions(self, seat: int) -> np.ndarray:
        return self._by_game([part.allowed_actions(seat) for part in self.parts])

    def locate(self, game: int) -> tuple[Batch, int]:
        row, place = divmod(game, len(self.parts))
        return self.parts[place].locate(row)

    def drawn(self) -> dict[str, np.ndarray]:
        return self._merged([part.drawn() for part in self.parts])

    def teams(self) -> list[Team]:
        return [team for part in self.parts for team in part.teams()]

    def infos(self) -> dict[str, np.ndarray]:
        return self._merged([part.infos() for part in self.parts])

    def _merged(self, infos: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        merged = {key: self._by_game([info[key] for info in infos]) for key in infos[0]}
        return merged | {self.name: self._places.copy()}

    def _by_game(self, arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[self._game_order]

    def _by_slot(self, arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)[self._slot_order]


def _deal_seed(seed: Seed, games: int, count: int) -> list[Seed]:
    """Each variant's seed: the same one, or its games' entries of a list."""
    if not (isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim)):
        return [seed] * count
    if len(seed) != games:
        raise InputError(f"Give one seed, or one for each of the {games} games; got {len(seed)}.")
    return [seed[place::count] for place in range(count)]
