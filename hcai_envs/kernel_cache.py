"""Compiled kernels on disk, never stale and never damaged.

Numba's own cache watches only the kernel's file, and hands whatever bytes it finds to LLVM, which may abort. This one
replaces it through private parts of Numba, which is why pyproject.toml bounds Numba's version.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps

from hcai_envs.errors import InputError
from hcai_envs.files import write_atomically
from hcai_envs.fingerprint import Fingerprints, enclosed

_FORMAT = 2
_VERSIONS = _FORMAT, sys.version, numba.__version__, llvmlite.__version__, np.__version__

PATIENCE = 30.0  # seconds to wait for another process that is compiling the same kernel

_first_seen: dict[FunctionType, str] = {}


class KernelCache(FunctionCache):
    """Each signature has a data file, and an index with one checksum of the data and of what it was compiled from."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function)
        self._function, self._options = function, options
        self._locks: list[ExitStack] = []  # for each compilation under way

    def attach(self, dispatcher: Any) -> None:
        dispatcher._cache, dispatcher.compile = self, partial(self._compile_and_unlock, dispatcher.compile)

    def _compile_and_unlock(self, load_or_compile: Callable[[Any], Any], signature: Any) -> Any:
        with global_compiler_lock:
            self._locks.append(ExitStack())
            try:
                return load_or_compile(signature)
            finally:
                with suppress(OSError):
                    self._locks.pop().close()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """If there is nothing to load, wait for any process that is compiling it, or else keep the others waiting."""
        context.typing_context.refresh()
        if not (source := self._source()):
            return None
        index, data = self._files(signature, context.codegen())
        if not (content := _read(index, data, source)):
            self._lock(data.with_suffix(".lock"))
            if not (content := _read(index, data, source)):
                return None
        needed, reduced = pickle.loads(content)
        if not all(map(llvmlite.binding.address_of_symbol, needed)):
            context.refresh()  # slow: it imports all of Numba's library, and parts of SciPy
        return self._impl.rebuild(context, reduced)

    def _lock(self, path: Path) -> None:
        """The system frees the lock of a process that dies. Without a lock, the only loss is compiling twice."""
        from filelock import FileLock

        with suppress(OSError, NotImplementedError):  # a timeout, or a folder that has no locks
            self._locks[-1].enter_context(FileLock(path, timeout=PATIENCE))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if (source := self._source()) and self._impl.check_cachable(compiled):
            index, data = self._files(signature, compiled.codegen)
            content = dumps((_outside_symbols(compiled.library), self._impl.reduce(compiled)))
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


def _outside_symbols(library: Any) -> list[str]:
    """What the machine code expects to find in the process. LLVM aborts if one is missing."""
    module = library._final_module
    declared = [one.name for one in (*module.functions, *module.global_variables) if one.is_declaration]
    return [name for name in declared if not name.startswith("llvm.")]


def _read(index: Path, data: Path, source: str) -> bytes | None:
    with suppress(OSError):
        content = data.read_bytes()
        if index.read_bytes() == _checksum(source, content):
            return content
    return None


def _checksum(source: str, content: bytes) -> bytes:
    return hashlib.sha256(source.encode() + content).digest()
