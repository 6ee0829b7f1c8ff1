"""Reading records."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from hcai_envs.batch import as_actions
from hcai_envs.errors import InputError
from hcai_envs.records.episode import Episode, Start
from hcai_envs.validation import Settings, error_context

FORMAT = "hcai-record"
FORMAT_VERSION = 1
LONGEST_LINE = 32_000_000  # bytes
LARGEST_RECORD = 1_000_000_000  # bytes, uncompressed


class _Score(Settings):
    score: float = Field(allow_inf_nan=True)
    rounds: int = Field(ge=1)


@dataclass(frozen=True)
class Record:
    episodes: list[Episode]
    notes: list[dict[str, Any]]  # what a study session adds: its plan, answers, its end


def read_record(path: str | Path) -> list[Episode]:
    """Read a record's episodes, finished or not.

    Args:
        path: A `.jsonl` or `.jsonl.gz` file.
    """
    return read_whole_record(path).episodes


def records_in(folder: Path) -> list[Path]:
    found = (path for path in folder.glob("*.jsonl*") if path.name.endswith((".jsonl", ".jsonl.gz")))
    return sorted(found, key=str)


def read_first_note(path: Path) -> dict[str, Any] | None:
    """The note that follows the first line, without reading the rest."""
    return _second_line(path).get("note")


def record_key(path: Path) -> str:
    """A digest of how a record begins, which stays the same when the record grows or moves."""
    return hashlib.sha256(json.dumps(_second_line(path)).encode()).hexdigest()[:32]


def _second_line(path: Path) -> dict[str, Any]:
    with error_context(path):
        lines = _lines(path)
        _check_format(next(lines, (1, {}))[1])
        return next(lines, (2, {}))[1]


def read_whole_record(path: str | Path) -> Record:
    """Read a record's episodes, and the notes that a session added.

    Args:
        path: A `.jsonl` or `.jsonl.gz` file.
    """
    return _read(Path(path), with_turns=True)


def read_outline(path: Path) -> Record:
    """A record's notes, starts and scores. It passes over the turns, and so is quick for a long game."""
    return _read(path, with_turns=False)


def _read(path: Path, with_turns: bool) -> Record:
    parts: list[tuple[Start, list[np.ndarray], dict[str, Any]]] = []
    notes = []
    with error_context(path):
        lines = _lines(path, with_turns)
        _check_format(next(lines, (1, {}))[1])
        for number, line in lines:
            with error_context(f"line {number}"):
                if "start" in line:
                    start = Start.model_validate(line["start"])
                    parts.append((start, [np.zeros((4, len(start.holders), 0))], {}))
                elif isinstance(line.get("note"), dict):
                    notes.append(line["note"])
                elif not parts or parts[-1][2]:
                    raise InputError("Expected the start of an episode. The record is damaged.")
                elif "actions" in line:
                    parts[-1][1].append(_columns(line, len(parts[-1][0].holders)))
                else:
                    parts[-1][2].update(_Score.model_validate(line))
    return Record([_episode(*part) for part in parts], notes)


def _columns(line: dict[str, Any], seats: int) -> np.ndarray:
    """(4, seats, turns): actions, response times, lateness and corrections."""
    actions = _actions(line["actions"], seats)
    try:
        flags = (line.get(name, actions * 0) for name in ("late", "corrected"))
        return np.array([actions, line.get("ms", actions * np.nan), *flags], float)
    except (ValueError, TypeError, OverflowError):
        raise InputError("corrected, ms and late must be numbers, like actions. The record is damaged.") from None


def _episode(start: Start, columns: list[np.ndarray], end: dict[str, Any]) -> Episode:
    actions, ms, late, corrected = np.concatenate(columns, axis=2).swapaxes(1, 2)
    kinds = {holder.kind for holder in start.holders}
    if kinds & {"live", "corrected"}:
        end = end | {"ms": ms, "late": late > 0, "corrected": corrected > 0 if "corrected" in kinds else None}
    return Episode(start, actions.clip(-1, 2**31).astype(np.int64), **end)


def _actions(by_seat: Any, seats: int) -> np.ndarray:
    if not (isinstance(by_seat, list) and by_seat and isinstance(by_seat[0], list)):
        raise InputError("actions must hold a list for each seat. The record is damaged.")
    return as_actions(by_seat, (seats, len(by_seat[0]))) if by_seat[0] else np.zeros((seats, 0), np.int64)


def _check_format(header: dict[str, Any]) -> None:
    if header.get("format") != FORMAT:
        raise InputError("This is not an hcai record.")
    if header.get("version") != FORMAT_VERSION:
        raise InputError(f"This record has format version {header.get('version')}. Upgrade hcai-envs to open it.")


def _lines(path: Path, with_turns: bool = True) -> Iterator[tuple[int, dict[str, Any]]]:
    number = 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
                if len(line) == LONGEST_LINE or file.tell() > LARGEST_RECORD:
                    raise InputError(f"Records are limited to {LARGEST_RECORD:,} bytes, lines to {LONGEST_LINE:,}.")
                if not with_turns and line.startswith(b'{"actions"'):
                    continue
                try:
                    content = dict(json.loads(line)) if line.strip() else None
                except ValueError:
                    if line.endswith(b"\n"):
                        raise
                    return  # a crash tore the last line
                if content is not None:
                    yield number, content
    except InputError:
        raise
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
    except (ValueError, TypeError, RecursionError):
        raise InputError(f"Line {number} is not a line of an hcai record. Is the file damaged?") from None
