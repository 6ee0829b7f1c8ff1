"""Names that records, results and commands share."""

import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

DEFAULT_PARENT = Path("hcai-results")
NOT_STATED = "not stated"
_SEED_NUMBER = re.compile(r"(:\w+=|[-_ ])?[\d.]*\d(?![A-Za-z])(?=\D*$)")  # the last, unless inside a word as in e3t


def without_folders(text: str) -> str:
    """The last part of a path, which may be a setting in a partner's name. Folders can give away who ran a study."""
    if re.match(r"\w+:\w+=", text):
        return re.sub(r"=[^:]*[/\\](?=[^:])", "=", text)
    return PureWindowsPath(text).name or text  # it splits at either slash


def told_apart(names: Sequence[str]) -> list[str]:
    """A name that comes more than once gets its place in the list, from 1."""
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def seat_name(seat: str | Sequence[str]) -> str:
    """Of a partner, or of a list of training seeds: `cook-0` and `cook-1` are `cook (2 seeds)`."""
    if isinstance(seat, str):
        return without_folders(seat)
    names = [without_folders(partner) for partner in seat]
    stems = {_SEED_NUMBER.sub("", name) for name in names}
    return f"{min(stems)} ({len(names)} seeds)" if len(stems) == 1 and min(stems) else f"[{', '.join(names)}]"
