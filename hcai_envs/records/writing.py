"""Writing records: whole, or as play goes on."""

import gzip
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.errors import InputError
from hcai_envs.files import sync_folder, write_atomically
from hcai_envs.records.episode import Episode, Start
from hcai_envs.records.reading import FORMAT, FORMAT_VERSION

_HEADER: dict[str, Any] = {"format": FORMAT, "version": FORMAT_VERSION}


class RecordWriter:
    """Appends to a record. Each line reaches the operating system at once, so a killed process loses none."""

    def __init__(self, path: Path, new: bool = True) -> None:
        self.path = path
        self._file = path.open("xb" if new else "r+b", buffering=0)
        if not new:
            self._file.seek(self._file.truncate(self._file.read().rfind(b"\n") + 1))  # drop a torn last line
        if not self._file.tell():
            self._append(_HEADER, durably=True)
            sync_folder(path.parent)

    def start(self, start: Start) -> None:
        """It reaches the disk at once, so that not even a power cut hides which games a person has seen."""
        self._append({"start": start.model_dump(exclude_none=True)}, durably=True)

    def turn(self, actions: ArrayLike, ms: ArrayLike, late: ArrayLike, corrected: ArrayLike | None = None) -> None:
        """Each has an entry for each seat."""
        columns = (np.asarray(column)[None] for column in (actions, ms, late, corrected) if column is not None)
        self._append(_turns(*columns))

    def finish(self, score: float, rounds: int) -> None:
        self._append({"score": float(score), "rounds": int(rounds)}, durably=True)

    def unfinished_episode(self, episode: Episode) -> None:
        """All of it at once. It reaches the disk with the next note."""
        self._append({"start": episode.start.model_dump(exclude_none=True)})
        self._append(_turns(episode.actions, episode.ms, episode.late))

    def note(self, content: dict[str, Any]) -> None:
        self._append({"note": content}, durably=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _append(self, line: dict[str, Any], durably: bool = False) -> None:
        rest = _encoded(line)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
            if durably:
                os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. Play up to here is kept. Free some space."
            ) from None


def write_record(path: str | Path, episodes: Iterable[Episode]) -> None:
    """Write episodes as a record, in place of any file that is there.

    Args:
        path: A `.jsonl` file, or `.jsonl.gz` to compress it.
        episodes: The episodes, in order.
    """
    lines = [_HEADER]
    for episode in episodes:
        lines += [
            {"start": episode.start.model_dump(exclude_none=True)},
            _turns(episode.actions, episode.ms, episode.late, episode.corrected),
        ]
        if episode.score is not None:
            lines.append({"score": episode.score, "rounds": episode.rounds})
    content, path = b"".join(map(_encoded, lines)), Path(path)
    write_atomically(path, gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def _encoded(line: dict[str, Any]) -> bytes:
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"


def _turns(
    actions: np.ndarray, ms: np.ndarray | None, late: np.ndarray | None, corrected: np.ndarray | None = None
) -> dict[str, Any]:
    line = {"actions": actions.T.tolist()}
    if ms is not None:
        line["ms"] = [[None if np.isnan(one) else round(one) for one in seat] for seat in ms.T.astype(float).tolist()]
    for name, flags in (("late", late), ("corrected", corrected)):
        if flags is not None and flags.any():
            line[name] = flags.T.astype(int).tolist()
    return line
