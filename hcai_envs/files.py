"""Reading users' text files, and writing ours so that a crash leaves no half of one."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from hcai_envs.errors import InputError

# What spreadsheets and editors write, commonest first.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "mac_roman", "cp932", "gb18030", "cp1251"]
_MOST_CHAOS = 0.1  # charset-normalizer's measure of how unlike text a reading is


def read_text(path: Path, largest: int) -> str:
    """The text of a file of at most `largest` bytes, with every line ending in a line feed."""
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from None
    if len(content) > largest:
        raise InputError(f"The file is larger than the limit of {largest:,} bytes.")
    return decoded(content)


def decoded(content: bytes) -> str:
    """A text file's content, in its likeliest encoding."""
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return str(min(readings, key=_rank)).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _rank(reading: CharsetMatch) -> tuple[bool, bool, int]:
    """A few accented names say too little about their language, so the commonest plausible encoding wins."""
    place = min(map(_ENCODINGS.index, reading.could_be_from_charset))
    return place > _ENCODINGS.index("utf_16"), reading.chaos > _MOST_CHAOS, place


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
