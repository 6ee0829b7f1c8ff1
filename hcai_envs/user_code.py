"""Partners named `FILE.py:NAME`, which are defined in a user's own file."""

import ast
import hashlib
import pkgutil
import re
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from hcai_envs.crashes import located_crashes
from hcai_envs.errors import InputError, unknown

_folders: list[Path] = []  # that were added to the path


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
    _refuse_shared_names(path, source)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
        _folders.append(path.parent)
    exec(compile(source, str(path), "exec"), vars(module))
    return module


def _refuse_shared_names(path: Path, source: bytes) -> None:
    """Python imports a name once, so two agents with a `helper.py` each would both get the first."""
    wanted = set(sys.modules)
    for node in ast.walk(ast.parse(source, path)):
        if isinstance(node, ast.Import):
            wanted |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            wanted.add(node.module.partition(".")[0])
    for folder in (folder for folder in _folders if folder != path.parent and str(folder) in sys.path):
        if shared := _names_in(folder) & _names_in(path.parent) & wanted:
            raise InputError(
                f"{path.parent} and {folder} each have a module {min(shared)}, and Python can import only one. "
                "Rename one of them."
            )


def _names_in(folder: Path) -> set[str]:
    return {module.name for module in pkgutil.iter_modules([str(folder)])}
