"""The list of what was made from a participants' folder, so that a withdrawal can find it.

The list is in the folder, which may be shared. So it names no participant, and gives a path only for an output that is
beside the folder. Other paths go in a second list, among the user's own settings.
"""

import hashlib
import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Literal

import typer
from filelock import FileLock

from hcai_bench.names import DEFAULT_PARENT
from hcai_bench.study.participants.notes import enrolment_in
from hcai_envs import InputError
from hcai_envs.files import read_text, write_atomically
from hcai_envs.records.reading import record_key, records_in
from hcai_envs.validation import Settings, error_context

SHARED_LIST = ".outputs.json"
LARGEST_LIST = 100_000_000  # bytes
Kind = Literal["report", "export", "fit", "partner", "plot"]


class Output(Settings):
    id: str
    kind: Kind
    made: date
    records: tuple[str, ...]  # the `record_key` of each
    files: dict[str, str]  # a digest for each that may be deleted, by its path from `path`
    path: Path | None = None  # of a folder, or of one file
    source: Path | None = None  # the participants' folder; only in the user's own list


class _OutputList(Settings):
    format: Literal["hcai-outputs"] = "hcai-outputs"
    version: Literal[1] = 1
    outputs: tuple[Output, ...] = ()


def register_output(
    path: Path, kind: Kind, sources: Iterable[str | Path], files: Iterable[str] = (), parents: Iterable[Path] = ()
) -> None:
    """Note that `path` was made from these records, or folders of them. Other sources are ignored.

    A withdrawal deletes `files`, which are named from `path`. If there are none, it only names the output.
    `parents` are the earlier outputs that it was made from, whose records count as its own.
    """
    with registering(path, kind, sources, parents) as written:
        written += [path / name for name in files]


@contextmanager
def registering(
    path: Path, kind: Kind, sources: Iterable[str | Path], parents: Iterable[Path] = ()
) -> Iterator[list[Path]]:
    """Lists the output before the block, in case it crashes, and afterwards each file that it added to the list."""
    records = list(_sessions_in(sources))
    keys: dict[Path, set[str]] = defaultdict(set)
    for record in records:
        keys[record.parent].add(record_key(record))
    for parent in parents:
        for folder, output in _listings_of(parent.resolve()):
            keys[folder].update(output.records)
    outputs = {folder: _announce(folder, path.resolve(), kind, own) for folder, own in keys.items()}
    written: list[Path] = []
    yield written
    files = {file.relative_to(path).as_posix(): digest_of(file) for file in written} if outputs else {}
    for folder, output in outputs.items():
        _store(folder, output.model_copy(update={"files": files, "records": tuple(sorted(keys[folder]))}))
    if not all(record.exists() for record in records):
        for file in written:
            file.unlink(missing_ok=True)
        raise InputError(f"A participant withdrew while {path} was being made. Run the command again.")


def outputs_of(folder: Path) -> list[Output]:
    """Each has an absolute path, or none if only another user's list has it."""
    folder = folder.resolve()
    found = {}
    for output in _read(folder / SHARED_LIST):
        path = output.path and Path(os.path.normpath(folder / output.path))
        found[output.id] = output.model_copy(update={"path": path if path and _is_beside(path, folder) else None})
    return list(
        (found | {one.id: one for one in _read(_own_list()) if one.id in found or one.source == folder}).values()
    )


def forget_output(folder: Path, output: Output) -> None:
    for path in (folder / SHARED_LIST, _own_list()):
        if any(one.id == output.id for one in _read(path)):
            _edit(path, lambda outputs: [one for one in outputs if one.id != output.id])


def digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _sessions_in(sources: Iterable[str | Path]) -> Iterator[Path]:
    """Only a session's participants and raters can withdraw."""
    for source in map(Path, sources):
        for path in records_in(source) if source.is_dir() else [source]:
            if path.name.endswith((".jsonl", ".jsonl.gz")) and enrolment_in(path):
                yield path.resolve()


def _listings_of(path: Path) -> Iterator[tuple[Path, Output]]:
    """Each participants' folder that lists this path, with its entry. Those that it is beside are searched for."""
    above = [path.parent, *([path.parent.parent] if path.parent.name == DEFAULT_PARENT.name else [])]
    folders = {path.parent} | {found.parent for place in above for found in place.glob(f"*/{SHARED_LIST}")}
    folders |= {one.source for one in _read(_own_list()) if one.source and one.path == path}
    for folder in sorted(folders):
        yield from ((folder, output) for output in outputs_of(folder) if output.path == path)


def _announce(folder: Path, path: Path, kind: Kind, keys: Iterable[str]) -> Output:
    """Until it has been written anew, the output may still hold what it held."""
    earlier = next((one for one in outputs_of(folder) if (one.path, one.kind) == (path, kind)), None)
    output = Output(
        id=earlier.id if earlier else secrets.token_hex(8),
        kind=kind,
        made=date.today(),
        records=tuple(sorted({*keys, *(earlier.records if earlier else ())})),
        files=earlier.files if earlier else {},
        path=path,
        source=folder,
    )
    _store(folder, output)
    return output


def _store(folder: Path, output: Output) -> None:
    def put(entry: Output) -> Callable[[list[Output]], list[Output]]:
        return lambda outputs: [*(one for one in outputs if one.id != entry.id), entry]

    assert output.path
    beside = _is_beside(output.path, folder)
    writable = os.access(folder, os.W_OK) and bool(folder.stat().st_mode & 0o222)  # even root leaves an archive be
    if writable:
        path = Path(os.path.relpath(output.path, folder)) if beside else None
        _edit(folder / SHARED_LIST, put(output.model_copy(update={"path": path, "source": None})))
    if not (beside and writable):
        _edit(_own_list(), put(output))


def _is_beside(path: Path, folder: Path) -> bool:
    """Whether the way from the folder to it shows no name but its own."""
    return path == folder or path.parent in (folder, folder.parent, folder.parent / DEFAULT_PARENT)


def _own_list() -> Path:
    return Path(typer.get_app_dir("hcai"), "outputs.json")


def _read(path: Path) -> list[Output]:
    try:
        with error_context(path):
            return list(_OutputList.model_validate_json(read_text(path, LARGEST_LIST)).outputs) if path.exists() else []
    except InputError as error:
        raise InputError(f"{error} Delete this list to go on; a withdrawal will then miss what it named.") from None


def _edit(path: Path, change: Callable[[list[Output]], list[Output]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        changed = _OutputList(outputs=tuple(change(_read(path))))
        write_atomically(path, changed.model_dump_json(exclude_none=True).encode())
