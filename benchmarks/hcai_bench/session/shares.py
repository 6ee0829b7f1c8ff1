"""Sharing a bank's items out among a participant's blocks, so that they meet none twice."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from hcai_bench.session.assignment import Block
from hcai_envs import InputError, Options
from hcai_envs.options import ItemPool

MOST_SPARE_EPISODES = 100  # in a block, to take the place of interrupted ones
Stage = tuple[int, bool]  # a block's number, and whether it is the block's practice


class Share(NamedTuple):
    """What one stage may deal."""

    options: Options
    games: int  # how many episodes its items are enough for, spare ones included


class _Need(NamedTuple):
    stage: Stage
    bank: str
    items: dict[bytes, int]
    options: Options
    episodes: int
    per_episode: int

    @property
    def total(self) -> int:
        return self.episodes * self.per_episode


class ItemShares:
    """Two banks that hold the same question, perhaps with different advice, share it out too.

    Args:
        practice: The study's practice episodes before each block.
    """

    def __init__(self, practice: int) -> None:
        self.practice = practice
        self._pools: dict[str, ItemPool | None] = {}

    def require_enough(self, blocks: Sequence[Block]) -> None:
        """Refuse blocks that could run out of items, in whatever order they are played."""
        needs = [need for need in self._needs(blocks) if need.episodes]
        for need in needs:
            rivals = [one for one in needs if one is not need and not need.items.keys().isdisjoint(one.items)]
            taken = sum(min(one.total, len(one.items.keys() & need.items.keys())) for one in rivals)
            if need.total + taken > len(need.items):
                raise InputError(_shortage(need, rivals))

    def deal(self, blocks: Sequence[Block], seed: Sequence[int]) -> dict[Stage, Share]:
        """The share of each stage that has a bank. The same seed gives the same shares, so a session can resume."""
        needs, chance, taken = list(self._needs(blocks)), np.random.default_rng(seed), set[bytes]()
        orders = [_shuffled(need.items, chance) for need in needs]
        places: list[list[int]] = [[] for _ in needs]

        def take(number: int, count: int) -> None:
            free = (key for key in orders[number] if key not in taken)
            if len(keys := list(islice(free, count))) == count:
                taken.update(keys)
                places[number] += (needs[number].items[key] for key in keys)

        for number, need in enumerate(needs):
            take(number, need.total)
        for _ in range(MOST_SPARE_EPISODES):
            for number, need in enumerate(needs):
                take(number, need.per_episode if need.episodes else 0)
        return {
            need.stage: Share(need.options.with_items(own), len(own) // need.per_episode)
            for need, own in zip(needs, places, strict=True)
        }

    def _needs(self, blocks: Sequence[Block]) -> Iterator[_Need]:
        for number, block in enumerate(blocks):
            match = block.seating.match
            if (key := match.options.model_dump_json()) not in self._pools:
                self._pools[key] = match.options.item_pool()
            if pool := self._pools[key]:
                each = pool.per_episode or match.options.rounds or 1
                yield _Need((number, False), pool.name, pool.scored, match.options, match.episodes, each)
                episodes = self.practice if pool.practice else 0
                yield _Need((number, True), pool.name, pool.practice, match.options, episodes, each)


def _shuffled(items: dict[bytes, int], chance: np.random.Generator) -> Iterator[bytes]:
    keys = list(items)
    return (keys[place] for place in chance.permutation(len(keys)))


def _shortage(need: _Need, rivals: list[_Need]) -> str:
    counts = [one.total for one in (need, *rivals)]
    parts = f" ({' + '.join(f'{count:,}' for count in counts)}, as its blocks share them)" if rivals else ""
    kind, fix = ("practice item", "Lower practice in [session]") if need.stage[1] else ("item", "Lower episodes")
    return (
        f"Each participant needs {sum(counts):,} different {kind}s{parts}, and {need.bank} has {len(need.items):,}"
        f"{'' if need.stage[1] else ' to be scored'}. Nobody may see an item twice. {fix}, or add {kind}s."
    )
