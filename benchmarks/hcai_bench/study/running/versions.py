"""The code and files that a team's scores depend on, so that one result comes from one version of them."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Self

from hcai_agents.models.folder import FITS
from hcai_envs import InputError
from hcai_envs.registry import partner_entries, task_entries
from hcai_envs.user_code import code_file

OUR_PACKAGES = ("hcai_envs", "hcai_agents", "hcai_bench")
_BY_PRODUCTS = re.compile(r"(^|/)(\.|__pycache__/)|\.(log|pyc)$")
_imported: dict[Path, str] = {}  # a process keeps running the code that it first met, whatever happens to the file
_data_files: dict[str, list[tuple[Path, str]]] = {}  # of each version whose code this process runs

File = tuple[str, str]  # a top-level package and a path within it, or "" and a path


@dataclass(frozen=True)
class Version:
    files: dict[File, str]  # the digest of each
    digest: str  # of the files, and of the versions of the libraries beneath them
    is_ours: bool  # neither the task nor a partner is another package's

    @classmethod
    def of(cls, task: str, partners: tuple[str, ...], read: Callable[[str], dict[File, str]] | None = None) -> Self:
        """`read` is `package_digests`, cached for as long as a study runs."""
        entries, files = [task_entries()[task]], set[File]()
        for text in (part for partner in partners for part in _parts(partner)):
            if entry := partner_entries(task).get(text):
                entries.append(entry)
            else:
                files |= {("", str(path)) for path in saved_files(Path(text))}
        packages = {entry.module.partition(".")[0] for entry in entries} | set(OUR_PACKAGES)
        digests = _digests(sorted(files))
        for package in sorted(packages):
            digests |= (read or package_digests)(package)
        libraries = [(entry.value, entry.dist and _libraries(entry.dist.name)) for entry in entries]
        whole = hashlib.sha256(repr((digests, libraries, _libraries("hcai-envs"))).encode()).hexdigest()
        return cls(digests, whole, packages == set(OUR_PACKAGES) and not any(map(code_file, partners)))

    def require_unchanged(self) -> None:
        """Call it wherever games are played, before and after."""
        if self.digest not in _data_files:
            _data_files[self.digest] = self._check_code()
        for path, digest in _data_files[self.digest]:
            _require_same(path, _digest(path), digest)

    def _check_code(self) -> list[tuple[Path, str]]:
        """Returns the other files, each with its digest."""
        others = []
        for file, digest in self.files.items():
            if (path := _path(file)).suffix == ".py":
                _require_same(path, _imported.setdefault(path, _digest(path)), digest)
            else:
                others.append((path, digest))
        return others


def _require_same(path: Path, found: str, digest: str) -> None:
    if found != digest:
        raise InputError(
            f"{path} is not as it was when the study began, and a result must come from one version. "
            "Run the same command again. On a cluster, first update and restart the workers."
        )


def package_digests(package: str) -> dict[File, str]:
    return _digests([(package, name) for name in sorted(_files_in(package))])


def _digests(files: list[File]) -> dict[File, str]:
    digests = {file: _digest(_path(file)) for file in files}
    _imported.update({_path(file): digest for file, digest in digests.items() if file[1].endswith(".py")})
    return digests


def saved_files(path: Path) -> list[Path]:
    """What a path that names a saved partner stands for. Nothing, if it names none."""
    with suppress(OSError, ValueError):  # most of a partner's settings are no path at all
        if path.is_dir() or path.stem == "partner":
            folder = (path if path.is_dir() else path.parent).resolve()
            return sorted([*folder.glob("partner.*"), *folder.glob(FITS)])
        if path.is_file():
            return [path.resolve()]
    return []


def _parts(partner: str) -> Iterator[str]:
    """A partner's settings may name other partners, or files."""
    yield str(code_file(partner) or partner)
    name, *settings = partner.split(":")
    if settings and not code_file(partner):
        yield name
        yield from filter(None, (setting.partition("=")[2] for setting in settings))


@cache
def _home(package: str) -> Path:
    """A package's folder, or a lone module's file."""
    module = import_module(package)
    return Path(next(iter(getattr(module, "__path__", [module.__file__]))))


def _files_in(package: str) -> list[str]:
    home = _home(package)
    if not home.is_dir():
        return [home.name]
    names = (path.relative_to(home).as_posix() for path in home.rglob("*"))
    return [name for name in names if not _BY_PRODUCTS.search(name) and (home / name).is_file()]


def _path(file: File) -> Path:
    package, name = file
    if not package:
        return Path(name)
    return _home(package) / name if _home(package).is_dir() else _home(package)


def _digest(path: Path) -> str:
    try:
        status = path.stat()
        return _read_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return "missing"


@cache
def _read_digest(path: Path, *status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def _libraries(distribution: str) -> list[str]:
    """Its version, and those of the installed libraries that it requires."""
    required = [line for line in metadata.requires(distribution) or () if "extra ==" not in line]
    found = []
    for name in (distribution, *(re.split(r"[^\w.-]", line)[0] for line in required)):
        with suppress(metadata.PackageNotFoundError):
            found.append(f"{name} {metadata.version(name)}")
    return found
