"""Taking a withdrawn participant out of what was made from their record."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hcai_bench.report.folder import CHUNKS, LOCK, MARKER, PLOTS
from hcai_bench.session.unlisted import erase_unlisted
from hcai_bench.study.participants.outputs import Output, digest_of, forget_output, outputs_of
from hcai_envs.files import sync_folder
from hcai_envs.records.reading import record_key

UNREACHABLE = (
    "Copies that you made, and outputs of release 0.1.0 that are not in hcai-results or beside the participants' "
    "folder, cannot be reached. Delete those yourself."
)


def erase_outputs(record: Path) -> Iterator[str]:
    """Delete the outputs that hold this record, and yield a line on each, deleted or not. It may be repeated."""
    key, outputs = record_key(record), outputs_of(record.parent)
    for output in outputs:
        if key in output.records:
            yield from _erase(output, record.parent)
    yield from erase_unlisted(record, listed={output.path for output in outputs if output.path})


def _erase(output: Output, folder: Path) -> Iterator[str]:
    path, what = output.path, f"the {output.kind}"
    if path is None:
        yield f"Cannot reach {what} that was made on {output.made} under another account. Ask its maker to delete it."
        return
    for draft in _drafts_of(path):
        draft.unlink()
    if not path.exists():
        yield f"Cannot find {what} {path}. If it was moved, delete it yourself."
    elif not output.files:
        yield f"Not deleted: {what} {path}, which was made with their data. Delete it yourself, or make it again."
    elif kept := [line for name, digest in output.files.items() if (line := _delete(path, name, digest))]:
        yield f"Deleted the unchanged files of {what} {path}." if len(kept) < len(output.files) else kept.pop(0)
        yield from kept
    else:
        if output.kind == "report":
            _remove_scaffolding(path)
        with suppress(OSError):  # it is a file, or holds files of the user's own
            path.rmdir()
        sync_folder(path.parent)
        yield f"Deleted {what} {path}."
        forget_output(folder, output)


def _delete(path: Path, name: str, digest: str) -> str | None:
    """Returns why the file was kept, if it was."""
    file = path / name
    try:
        if not file.exists():
            return None
        if not file.resolve().is_relative_to(path) or digest_of(file) != digest:
            return f"Not deleted: {file}, which has changed since it was written. Remove their data from it yourself."
        file.unlink()
    except OSError as error:
        return f"Not deleted: {file} ({error.strerror}). Delete it yourself."
    sync_folder(file.parent)
    return None


def _drafts_of(path: Path) -> list[Path]:
    """What a killed process left half written."""
    inside = [folder.glob(".*.[0-9]*.part") for folder in (path, path / PLOTS)]
    return [draft for found in (path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.part"), *inside) for draft in found]


def _remove_scaffolding(report: Path) -> None:
    """Unless a study is being run there again."""
    with suppress(OSError):
        (report / PLOTS).rmdir()
    if not (report / CHUNKS).exists():
        (report / MARKER).unlink(missing_ok=True)
        (report / LOCK).unlink(missing_ok=True)
