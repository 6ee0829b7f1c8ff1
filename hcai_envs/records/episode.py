"""An episode as it is stored: its start, and its actions."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from hcai_envs.batch import Batch
from hcai_envs.errors import InputError
from hcai_envs.registry import find_task
from hcai_envs.validation import Settings


class Holder(Settings):
    """Who held a seat."""

    kind: Literal["recorded", "live", "simulated", "ai", "corrected"]
    name: str  # a person's id, or a partner's name
    # In a corrected seat, the partner that played whenever the person did not.
    partner: str | None = Field(default=None, exclude_if=lambda name: name is None, repr=False)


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
    row: int = Field(0, ge=0, le=2**62)
    episode: int = Field(0, ge=0, le=2**40)
    holders: tuple[Holder, ...] = Field(min_length=1)
    label: Label | None = None

    @classmethod
    def of(cls, batch: Batch, holders: Iterable[Holder], row: int = 0, label: Label | None = None) -> "Start":
        """The episode that a row of a batch is playing."""
        return cls(
            task=batch.name,
            rules_version=batch.rules_version,
            options=batch.recorded_options(row),
            seed=int(batch.seeds.seed[row]),
            row=int(batch.seeds.row[row]),
            episode=int(batch.seeds.episode[row]),
            holders=tuple(holders),
            label=label,
        )

    def batch_key(self) -> str:
        """Episodes with the same key can be replayed as one batch."""
        shared = find_task(self.task).options_type.shared_by_records(self.options)
        return json.dumps([self.task, self.rules_version, len(self.holders), shared])

    def require_current_rules(self) -> None:
        if (current := find_task(self.task).rules_version) != self.rules_version:
            raise InputError(
                f"This was played by version {self.rules_version} of the {self.task} rules, and this release "
                f"has version {current}. Replay it with the release that recorded it."
            )

    def batch(self, **other_options: Any) -> Batch:
        """A batch of one, at the start of this episode."""
        batch = batch_before([self], **other_options)
        batch.restart()
        return batch


def batch_before(starts: Sequence[Start], /, **other_options: Any) -> Batch:
    """A row for each of some starts that have the same `batch_key`. Its next reset begins their episodes."""
    first = starts[0]
    first.require_current_rules()
    task = find_task(first.task)
    options = task.options_type.join_records([start.options for start in starts]) | other_options
    batch = task.create(task.options_type.parse(options), len(starts), [start.seed for start in starts])
    if batch.seats != len(first.holders):
        raise InputError(f"The game has {batch.seats} seats, but {len(first.holders)} holders. The record is damaged.")
    batch.seeds.row[:], batch.seeds.episode[:] = [s.row for s in starts], [s.episode - 1 for s in starts]
    return batch


@dataclass(frozen=True, eq=False)
class Episode:
    """One episode as it is stored.

    Attributes:
        start: The task, options, seed and who held each seat.
        actions: (turns, seats) what was played.
        score: The score, or None if the episode was not played to its end.
        rounds: How many rounds it lasted.
        ms: (turns, seats) in live play, a person's response time, or NaN.
        late: (turns, seats) in live play, whether an AI was too slow and stayed put.
        corrected: (turns, seats) in corrected play, whether the action was the person's and not the partner's.
    """

    start: Start
    actions: np.ndarray
    score: float | None = None
    rounds: int | None = None
    ms: np.ndarray | None = None
    late: np.ndarray | None = None
    corrected: np.ndarray | None = None

    @property
    def is_corrected(self) -> bool:
        """Whether a person and a partner shared a seat, so that the episode is neither's own play."""
        return any(holder.kind == "corrected" for holder in self.start.holders)

    @property
    def practice(self) -> bool:
        return bool(self.start.label and self.start.label.practice)

    @property
    def unit(self) -> str:
        """The person or people who played."""
        return " & ".join(sorted(holder.name for holder in self.start.holders if holder.kind != "ai"))

    def replay(self, **other_options: Any) -> Iterator[Batch]:
        """The game at its start and after each turn: the same batch of one, moving on.

        Args:
            **other_options: Options to change for the replay, such as `observation`.
        """
        return _replay([self], other_options)


def replay_together(episodes: Sequence[Episode], **other_options: Any) -> Iterator[tuple[list[int], Iterator[Batch]]]:
    """For each set of episodes with one `batch_key`: their places in the list, and their replay as one batch."""
    groups: dict[str, list[int]] = {}
    for number, episode in enumerate(episodes):
        groups.setdefault(episode.start.batch_key(), []).append(number)
    for numbers in groups.values():
        yield numbers, _replay([episodes[number] for number in numbers], other_options)


def _replay(episodes: Sequence[Episode], other_options: dict[str, Any]) -> Iterator[Batch]:
    batch = batch_before([episode.start for episode in episodes], **other_options)
    batch.restart()
    lengths = np.array([len(episode.actions) for episode in episodes])
    actions = np.zeros((lengths.max(), batch.games, batch.seats), np.int64)
    for row, episode in enumerate(episodes):
        actions[: lengths[row], row] = episode.actions
    yield batch
    for turn, chosen in enumerate(actions):
        batch.advance(chosen, turn < lengths)
        yield batch
