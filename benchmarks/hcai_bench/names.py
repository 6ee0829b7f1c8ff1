"""Names that records, results and commands share."""

import re
from pathlib import Path, PureWindowsPath

DEFAULT_PARENT = Path("hcai-results")
NOT_STATED = "not stated"


def without_folders(text: str) -> str:
    """The last part of a path, which may be a setting in a partner's name. Folders can give away who ran a study."""
    if re.match(r"\w+:\w+=", text):
        return re.sub(r"=[^:]*[/\\](?=[^:])", "=", text)
    return PureWindowsPath(text).name or text  # it splits at either slash
