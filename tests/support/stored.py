"""Searching stored files for what should not be in them."""

import base64
import re
from pathlib import Path


def readable(path):
    """A file with its embedded pictures decoded: base64 hides a plot's words, and spells others by chance."""
    return re.sub(rb";base64,([\w+/=]+)", lambda found: base64.b64decode(found[1]), Path(path).read_bytes())


def files_in(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def everything_in(folder):
    return b"".join(map(readable, files_in(folder))).decode(errors="replace")


def files_naming(name, folder="."):
    return [str(path) for path in files_in(folder) if name in path.name or name.encode() in readable(path)]
