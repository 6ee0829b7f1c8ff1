"""Compiled kernels on disk, never stale and never damaged.

Numba's own cache watches only the kernel's file, and hands whatever bytes it finds to LLVM, which may abort. This one
replaces it through private parts of Numba, which is why pyproject.toml bounds Numba's version.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from hcai_envs.errors import InputError
from hcai_envs.files import write_atomically
from hcai_envs.fingerprint import Fingerprints, enclosed

_VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__

_first_seen: dict[FunctionType, str] = {}


class KernelCache(FunctionCache):
    """Each signature has a data file, and an index with one checksum of the data and of what it was compiled from."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function)
        self._function, self._options = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if source := self._source():
            index, data = self._files(signature, context.codegen())
            with suppress(OSError):
                content = data.read_bytes()
                if index.read_bytes() == _checksum(source, content):
                    return self._impl.rebuild(context, pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if (source := self._source()) and self._impl.check_cachable(compiled):
            index, data = self._files(signature, compiled.codegen)
            content = dumps(self._impl.reduce(compiled))
            with suppress(OSError, InputError):  # a full disk only costs compiling again
                self._impl.locator.ensure_cache_path()
                write_atomically(data, content)
                write_atomically(index, _checksum(source, content))

    def _source(self) -> str | None:
        """None once the program has changed a constant: a helper that is already compiled keeps the old value."""
        fingerprints = Fingerprints()
        source = fingerprints.of((self._function, self._options, _VERSIONS))
        unchanged = [_first_seen.setdefault(one, digest) == digest for one, digest in fingerprints.functions.items()]
        return source if all(unchanged) else None

    def _files(self, signature: Any, codegen: Any) -> tuple[Path, Path]:
        """Variants that may be wanted side by side get files of their own. An edited kernel replaces its old ones."""
        function = self._function
        machine = codegen.magic_tuple(), sys.implementation.cache_tag, numba.config.BOUNDSCHECK
        variant = Fingerprints().of(
            (function.__module__, function.__qualname__, enclosed(function), signature, machine)
        )
        stem = Path(self.cache_path, f"{function.__name__}-{variant[:24]}")
        return stem.with_suffix(".nbi"), stem.with_suffix(".nbc")


def _checksum(source: str, content: bytes) -> bytes:
    return hashlib.sha256(source.encode() + content).digest()
