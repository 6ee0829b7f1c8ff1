"""Reading users' text files, and writing ours so that a crash leaves no half of one."""

import os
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


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
