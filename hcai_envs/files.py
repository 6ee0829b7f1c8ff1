"""Reading users' text files, and writing ours so that a crash leaves no half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hcai_envs.errors import InputError


def read_text(path: Path, largest: int) -> str:
    """The text of a UTF-8 file of at most `largest` bytes."""
    try:
        if path.stat().st_size > largest:
            raise InputError(f"The file is larger than the limit of {largest:,} bytes.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError("This is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        replace_durably(draft, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Check the path and free space.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def replace_durably(draft: Path, path: Path) -> None:
    """After a power cut, `path` holds either all of its old content or all of the draft's."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Put the folder's new, renamed and deleted names on the disk."""
    with suppress(OSError):  # Windows and some network drives cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_atomically(path: Path, content: bytes) -> None:
    with draft_of(path) as draft:
        draft.write_bytes(content)
