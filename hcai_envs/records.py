"""The one record format. A record stores actions, and states come from replaying them.

A record is a JSON Lines file, gzipped if its name ends in `.gz`. The first line names the format. Each episode
is a `start` line, any number of `actions` lines and, if it was played to the end, a `score` line. So a record can
be appended to as play goes on.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from hcai_envs.batch import Batch, as_actions
from hcai_envs.errors import InputError
from hcai_envs.files import write_atomically
from hcai_envs.registry import find_task, make_batch
from hcai_envs.validation import Settings, blame

FORMAT = "hcai-record"
FORMAT_VERSION = 1
LONGEST_LINE = 32_000_000  # bytes
LARGEST_RECORD = 1_000_000_000  # bytes, uncompressed


class Holder(Settings):
    """Who held a seat."""

    kind: Literal["recorded", "live", "simulated", "ai"]
    name: str  # a person's id, or a partner's name


class Start(Settings):
    """All that is needed to set an episode's game up again."""

    task: str
    rules_version: int
    options: dict[str, Any]
    seed: int = Field(ge=0)
    row: int = Field(0, ge=0)
    episode: int = Field(0, ge=0, le=2**40)
    holders: tuple[Holder, ...] = Field(min_length=1)

    @classmethod
    def of(cls, batch: Batch, holders: Iterable[Holder], row: int = 0) -> "Start":
        """The episode that a row of a batch is playing."""
        return cls(
            task=batch.name,
            rules_version=batch.rules_version,
            options=batch.options.model_dump(exclude_none=True),
            seed=int(batch.seeds.seed[row]),
            row=int(batch.seeds.row[row]),
            episode=int(batch.seeds.episode[row]),
            holders=tuple(holders),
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


class _Score(Settings):
    score: float = Field(allow_inf_nan=True)
    rounds: int = Field(ge=1)


@dataclass(frozen=True, eq=False)
class Episode:
    start: Start
    actions: np.ndarray  # (turns, seats)
    score: float | None = None  # None if it was not played to the end
    rounds: int | None = None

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


def write_record(path: str | Path, episodes: Iterable[Episode]) -> None:
    lines: list[dict[str, Any]] = [{"format": FORMAT, "version": FORMAT_VERSION}]
    for episode in episodes:
        lines += [{"start": episode.start.model_dump()}, {"actions": episode.actions.T.tolist()}]
        if episode.score is not None:
            lines.append({"score": episode.score, "rounds": episode.rounds})
    content = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()
    path = Path(path)
    write_atomically(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def read_record(path: str | Path) -> list[Episode]:
    parts: list[tuple[Start, list[np.ndarray], dict[str, Any]]] = []
    with blame(path):
        lines = _lines(Path(path))
        _check_format(next(lines, (1, {}))[1])
        for number, line in lines:
            with blame(f"line {number}"):
                if "start" in line:
                    start = Start.model_validate(line["start"])
                    parts.append((start, [np.zeros((len(start.holders), 0), np.int64)], {}))
                elif not parts or parts[-1][2]:
                    raise InputError("Expected the start of an episode. The record is damaged.")
                elif "actions" in line:
                    parts[-1][1].append(_actions(line["actions"], len(parts[-1][0].holders)))
                else:
                    parts[-1][2].update(_Score.model_validate(line))
    return [Episode(start, np.hstack(actions).T, **end) for start, actions, end in parts]


def _actions(by_seat: Any, seats: int) -> np.ndarray:
    if not (isinstance(by_seat, list) and by_seat and isinstance(by_seat[0], list)):
        raise InputError("actions must hold a list for each seat. The record is damaged.")
    return as_actions(by_seat, (seats, len(by_seat[0]))) if by_seat[0] else np.zeros((seats, 0), np.int64)


def _check_format(header: dict[str, Any]) -> None:
    if header.get("format") != FORMAT:
        raise InputError("This is not an hcai record.")
    if header.get("version") != FORMAT_VERSION:
        raise InputError(f"This record has format version {header.get('version')}. Upgrade hcai-envs to open it.")


def _lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    number = 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
                if len(line) == LONGEST_LINE or file.tell() > LARGEST_RECORD:
                    raise InputError(f"Records are limited to {LARGEST_RECORD:,} bytes, lines to {LONGEST_LINE:,}.")
                if line.strip():
                    yield number, dict(json.loads(line))
    except InputError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"Line {number} is not a line of an hcai record. Is the file damaged?") from None
