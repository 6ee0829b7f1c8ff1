"""Public data sets: fetched on request from their authors, converted to our tables, and cached."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from hcai_envs.errors import InputError, unknown
from hcai_envs.files import write_atomically
from hcai_envs.progress import Progress, silently

if TYPE_CHECKING:
    import pandas as pd

CACHE_VARIABLE = "HCAI_DATA"
TIMEOUT = 30  # seconds of silence from the server
NO_LICENCE = "None is stated. Ask the authors before you pass the data on."
_MANIFEST = "hcai-data-set.json"


def cache_folder() -> Path:
    """The folder that `HCAI_DATA` names, or else the user's cache. Each data set has a folder in it."""
    import pooch

    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("hcai") / "data").expanduser().absolute()


@dataclass(frozen=True)
class DataSet:
    """A public data set. Name it in the entry point group `hcai.datasets`.

    Only the converted tables are cached. The originals may identify people, so they are deleted once converted.

    Args:
        name: The name of its entry point.
        task: The task that its people played.
        summary: What it holds, in a sentence.
        citation: The work to cite.
        licence: Its terms of use, with any notice that they require.
        url: The address of the authors' repository at one commit, to which each original's path is added.
        originals: The SHA-256 of each of the authors' files, by its path there. The files' names must differ.
        convert: From a folder that holds the originals, each under its file's name, to the tables by their names.
        tables: The tables' names. The first is the main one.
        version: Raise it when `convert` gives other tables than before, so that cached ones are not used.
    """

    name: str
    task: str
    summary: str
    citation: str
    licence: str
    url: str
    originals: Mapping[str, str]
    convert: Callable[[Path], Mapping[str, "pd.DataFrame"]]
    tables: tuple[str, ...] = ("trials",)
    version: int = 1

    @property
    def folder(self) -> Path:
        """Where its tables are cached."""
        return cache_folder() / self.name

    @property
    def inbox(self) -> Path:
        """Where copies of the originals may be put by hand."""
        return self.folder / "to-convert"

    def is_fetched(self) -> bool:
        """Whether the cache holds all of its tables, undamaged and up to date."""
        try:
            return (self.folder / _MANIFEST).read_bytes() == self._manifest()
        except OSError:
            return False

    def path(self, table: str | None = None) -> Path:
        """The CSV file of a converted table. This never fetches anything.

        Args:
            table: One of `tables`. By default, the main one.

        Raises:
            InputError: The set is not fetched, or its cached copy is damaged.
        """
        if table is not None and table not in self.tables:
            raise unknown(f"table of {self.name}", table, self.tables)
        if self.is_fetched():
            return self._file(table or self.tables[0])
        if os.path.exists(self.folder / _MANIFEST):  # noqa: PTH110 (it never raises)
            raise InputError(
                f"The data set {self.name} in {self.folder} is damaged, edited or out of date. "
                f"Run `hcai data {self.name}` to replace it."
            )
        raise InputError(f"The data set {self.name} has not been fetched. Run `hcai data {self.name}` first.")

    def fetch(self, progress: Progress = silently) -> Path:
        """Download, check and convert the originals, unless the tables are cached. Returns the main table's path.

        An original that lies in `inbox` is checked and used in place of a download, and then deleted.

        Args:
            progress: Called before each download.
        """
        if not self.is_fetched():
            self._store(self._converted(progress))
        for original, digest in self.originals.items():
            if self._place(original).is_file() and _sha256(self._place(original)) == digest:
                self._place(original).unlink()
        return self.path()

    def _converted(self, progress: Progress) -> Mapping[str, "pd.DataFrame"]:
        try:
            self.inbox.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make {self.inbox}: {error.strerror}. Set {CACHE_VARIABLE} to a folder that you can write to."
            ) from None
        placed = [original for original in self.originals if self._place(original).exists()]
        wanted = [original for original in self.originals if original not in placed]
        with tempfile.TemporaryDirectory(prefix="hcai-") as scratch:
            for original in placed:
                self._copy(original, Path(scratch))
            for done, original in enumerate(wanted):
                progress(f"Fetching {original}", done, len(wanted))
                self._download(original, Path(scratch), wanted)
            return self.convert(Path(scratch))

    def _store(self, tables: Mapping[str, "pd.DataFrame"]) -> None:
        files = {self._file(name): tables[name].to_csv(index=False, lineterminator="\n") for name in self.tables}
        files[self.folder / "NOTICE.txt"] = (
            f"{self.summary}\n\nCite: {self.citation}\n\nLicence: {self.licence}\n\nConverted from {self.url}\n"
        )
        is_ours = (self.folder / _MANIFEST).exists()
        for file, text in files.items():
            if not is_ours and file.exists() and file.read_bytes() != text.encode():
                raise InputError(
                    f"{file} is in the way of the data set {self.name}. Move it, or set {CACHE_VARIABLE} to another "
                    "folder."
                )
        for file, text in files.items():
            write_atomically(file, text.encode())
        write_atomically(self.folder / _MANIFEST, self._manifest())  # last, so that half a set is never used

    def _file(self, table: str) -> Path:
        return self.folder / f"{table}.csv"

    def _place(self, original: str) -> Path:
        return self.inbox / PurePosixPath(original).name

    def _manifest(self) -> bytes:
        """What the tables were made from, and what they hold now."""
        tables = {table: _sha256(self._file(table)) for table in self.tables}
        content = {"format": "hcai-data-set", "version": self.version, "originals": dict(self.originals)}
        return json.dumps(content | {"tables": tables}, indent=2, sort_keys=True).encode()

    def _copy(self, original: str, scratch: Path) -> None:
        file = self._place(original)
        if not file.is_file() or _sha256(file) != self.originals[original]:
            raise InputError(
                f"{file} is not the authors' file: its SHA-256 differs. Remove it, or replace it with "
                f"{self.url}/{original}, saved as it is. A spreadsheet or an editor may change a file."
            )
        (scratch / file.name).write_bytes(file.read_bytes())

    def _download(self, original: str, scratch: Path, wanted: list[str]) -> None:
        import pooch
        import requests

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(
                f"{self.url}/{original}",
                known_hash=f"sha256:{self.originals[original]}",
                fname=PurePosixPath(original).name,
                path=scratch,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT),
            )
        except requests.HTTPError as error:
            assert error.response is not None
            cause = f"the server answered with error {error.response.status_code}"
        except requests.RequestException:
            cause = "there is no connection to the server, or it broke off"
        except ValueError:
            cause = "what arrived is not the authors' file (its SHA-256 differs)"
        else:
            return
        addresses = "".join(f"\n  {self.url}/{file}" for file in wanted)
        raise InputError(
            f"Cannot fetch {self.name}: {cause}. Try again, or download these elsewhere:{addresses}\n"
            f"Put a copy of each, under the same name, in\n  {self.inbox}\n"
            f"and run `hcai data {self.name}` again. It checks and converts the copies, and then deletes them."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="hcai.datasets")}


def data_set_names() -> list[str]:
    """The names of the installed data sets, fetched or not."""
    return sorted(_entries())


def find_data_set(name: str) -> DataSet:
    """A public data set, fetched or not.

    Args:
        name: Its name, as `hcai data` lists it.
    """
    if name not in data_set_names():
        raise unknown("data set", name, data_set_names())
    return _entries()[name].load()


def named_table(path: str | Path, task: str, table: str | None = None) -> Path:
    """The file that a user means: their own if that path exists, or else the data set's of that name.

    Args:
        path: A path, or the name of a data set.
        task: The task whose data is wanted.
        table: Which of a data set's tables. By default, the main one.
    """
    if str(path) not in data_set_names():
        return Path(path)
    data_set = find_data_set(str(path))
    if Path(path).exists() and Path(path).resolve() != data_set.folder.resolve():
        return Path(path)
    if data_set.task != task:
        raise InputError(f"The data set {path} is of the task {data_set.task}, not {task}. See `hcai data`.")
    return data_set.path(table)
