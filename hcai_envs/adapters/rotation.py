"""One game that is a different variant from episode to episode."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from hcai_envs.adapters.variants import Variants
from hcai_envs.batch import Batch
from hcai_envs.seeding import RULES, Seed, Seeds, uniform
from hcai_envs.validation import error_context

MOST_KEPT = 64  # which bounds the memory that a long list takes
MADE_AT_ONCE = 16  # so that a partner who refuses one of a short list does so before training starts
_STREAM = RULES - 1  # in place of a seat

Game = TypeVar("Game")


class Rotation(Generic[Game]):
    """Draws a variant for each episode. It makes that variant's batch when first needed, and `seat`s it."""

    def __init__(self, variants: Variants, seat: Callable[[Batch], Game]) -> None:
        self.variants, self.place, self._seat = variants, 0, seat
        self._seeds, self._seeded = Seeds(1, variants.seed, variants.first_row), variants.seed is not None
        self._kept: dict[int, Game] = {}  # the latest to be played is last
        self._begun: set[int] = set()  # those of them that were played since the latest seed
        for place in range(min(len(variants), MADE_AT_ONCE)):
            self._take(place)
        self.game = self._take(0)

    def draw(self, seed: Seed) -> Seed:
        """Choose the next episode's `game`, and return the seed to reset it with."""
        if not self.variants.listed:
            return seed
        row, stream = np.ones(1, bool), np.zeros(1, np.uint64)
        self._seeds.reseed(seed, row)
        if seed is not None:
            self._seeded, self._begun = True, set()
        self._seeds.episode += 1
        self._seeds.open_streams(stream, row, _STREAM)
        place = int(uniform(stream, row)[0] * len(self.variants))
        self.game, self.place = self._take(place), place
        begins = self._seeded and place not in self._begun
        self._begun.add(place)
        return int(stream[0]) if begins else None

    def info(self) -> dict[str, np.int64]:
        return {self.variants.listed: np.int64(self.place)} if self.variants.listed else {}

    def _take(self, place: int) -> Game:
        if place in self._kept:
            game = self._kept.pop(place)
        else:
            with error_context(self.variants.label(place)):
                game = self._seat(self.variants.batch(place, seed=self.variants.seed))
        self._kept[place] = game
        if len(self._kept) > MOST_KEPT:
            oldest = next(iter(self._kept))
            del self._kept[oldest]
            self._begun.discard(oldest)
        return game
