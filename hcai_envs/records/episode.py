"""An episode as it is stored: its start, and its actions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.registry import find_task, make_batch
from hcai_envs.validation import Settings


class Holder(Settings):
    """Who held a seat."""

    kind: Literal["recorded", "live", "simulated", "ai"]
    name: str  # a person's id, or a partner's name


class Label(Settings):
    """An episode's place in a study."""

    setting: str
    arm: str
    block: int = Field(ge=0)
    practice: bool = False


class Start(Settings):
    """All that is needed to set an episode's game up again."""

    task: str
    rules_version: int
    options: dict[str, Any]
    seed: int = Field(ge=0)
    row: int = Field(0, ge=0)
    episode: int = Field(0, ge=0, le=2**40)
    holders: tuple[Holder, ...] = Field(min_length=1)
    label: Label | None = None

    @classmethod
    def of(cls, batch: Batch, holders: Iterable[Holder], row: int = 0, label: Label | None = None) -> "Start":
        """The episode that a row of a batch is playing."""
        return cls(
            task=batch.name,
            rules_version=batch.rules_version,
            options=batch.options.model_dump(exclude_none=True),
            seed=int(batch.seeds.seed[row]),
            row=int(batch.seeds.row[row]),
            episode=int(batch.seeds.episode[row]),
            holders=tuple(holders),
            label=label,
        )

    def require_current_rules(self) -> None:
        if (current := find_task(self.task).rules_version) != self.rules_version:
            raise InputError(
                f"This was played by version {self.rules_version} of the {self.task} rules, and this release "
                f"has version {current}. Replay it with the release that recorded it."
            )

    def batch(self, **other_options: Any) -> Batch:
        """A batch of one, at the start of this episode."""
        self.require_current_rules()
        batch = make_batch(self.task, 1, seed=self.seed, first_row=self.row, **self.options | other_options)
        batch.seeds.episode[:] = self.episode - 1
        batch.restart()
        return batch


@dataclass(frozen=True, eq=False)
class Episode:
    start: Start
    actions: np.ndarray  # (turns, seats)
    score: float | None = None  # None if it was not played to the end
    rounds: int | None = None
    ms: np.ndarray | None = None  # (turns, seats) of live play: a person's response time, or NaN
    late: np.ndarray | None = None  # (turns, seats) of live play: an AI was too slow, and stayed put

    @property
    def practice(self) -> bool:
        return bool(self.start.label and self.start.label.practice)

    @property
    def unit(self) -> str:
        """The person or people who played."""
        return " & ".join(sorted(holder.name for holder in self.start.holders if holder.kind != "ai"))

    def replay(self, **other_options: Any) -> Iterator[Batch]:
        """The game at its start and after each turn: the same batch of one, moving on."""
        batch = self.start.batch(**other_options)
        yield batch
        for actions in self.actions:
            batch.advance(actions[None])
            yield batch
