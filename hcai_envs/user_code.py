"""Partners named `FILE.py:NAME`, which are defined in a user's own file."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from hcai_envs.crashes import located_crashes
from hcai_envs.errors import InputError, unknown


def code_file(partner: str) -> Path | None:
    """The file that a partner's name would run, if it has the form `FILE.py:NAME`."""
    found = re.fullmatch(r"(.+\.py):\w+", partner, re.DOTALL)
    return Path(found[1]) if found else None


def load_code(partner: str) -> Any:
    """Run the file, once for each version of it, and return what it defines under that name."""
    file, _, name = partner.rpartition(":")
    try:
        source = Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    with located_crashes(f"Importing {file}"):
        defined = vars(_module(Path(file).resolve(), source))
    if name not in defined:
        own = [key for key, value in defined.items() if getattr(value, "__module__", "") == defined["__name__"]]
        raise unknown(f"name in {file}", name, own)
    return defined[name]


@cache
def _module(path: Path, source: bytes) -> ModuleType:
    """It can import the files beside it, as a script can. Python's own cache could miss a quick edit."""
    module = ModuleType(f"user_code_{hashlib.sha256(bytes(path) + source).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # so that its partners can be pickled
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(source, str(path), "exec"), vars(module))
    return module
