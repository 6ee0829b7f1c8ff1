"""Who joined in a browser, and how each left. Recruiters' ids are here, in files of their own, and in no record."""

import secrets
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from hcai_bench.study.recruitment import Outcome
from hcai_envs.files import draft_of, sync_folder
from hcai_envs.validation import Settings, error_context

PRIVATE = "private"  # within the participants' folder


class Entry(Settings):
    format: Literal["hcai-roster"] = "hcai-roster"
    version: Literal[1] = 1
    name: str  # the random id that their record has
    recruiter_id: str = ""
    keys: tuple[str, ...]  # digests of the secrets that let them in: their browser's, then that of a link
    consented: str  # the date
    party: int  # how many people they were drawn to play among
    notes: tuple[dict[str, Any], ...] = ()  # answers given before the waiting room, until they have a record
    episodes: int = 0  # finished when they were last seen
    outcome: Outcome | None = None
    bonus: Decimal | None = None  # it outlives a record that a partner withdraws


class Roster:
    """Only the folder's owner can read it."""

    def __init__(self, participants: Path) -> None:
        self.folder = participants / PRIVATE / "roster"

    def lock(self) -> FileLock:
        """A server holds it for as long as it runs."""
        return FileLock(self.folder.with_name("server.lock"), blocking=False)

    def entries(self) -> list[Entry]:
        return [entry for name in sorted(self.names()) if (entry := self.get(name))]

    def names(self) -> set[str]:
        return {path.stem for path in self.folder.glob("[!.]*.json")}

    def get(self, name: str) -> Entry | None:
        path = self.path_of(name)
        try:
            with error_context(path):
                return Entry.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None

    def find(self, either_id: str) -> Entry | None:
        wanted = either_id.lower()
        return next((one for one in self.entries() if wanted in (one.name, one.recruiter_id.lower() or None)), None)

    def create(self) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)

    def add(self, entry: Entry) -> None:
        write_privately(self.path_of(entry.name), entry.model_dump_json().encode())

    def update(self, entry: Entry) -> None:
        """Unless they have been withdrawn meanwhile."""
        if self.path_of(entry.name).exists():
            self.add(entry)

    def delete(self, name: str) -> None:
        for path in (*self.folder.glob(f".{name}.json.*.part"), self.path_of(name)):
            path.unlink(missing_ok=True)
        sync_folder(self.folder)

    def path_of(self, name: str) -> Path:
        return self.folder / f"{name}.json"


def write_privately(path: Path, content: bytes) -> None:
    """Write a file, durably, that only its owner can read."""
    with draft_of(path) as draft:
        draft.touch(mode=0o600)
        draft.write_bytes(content)


def kept_secret(path: Path) -> str:
    """128 random bits in hexadecimal, drawn at the first call. The caller must hold a lock on the folder."""
    if not path.exists():
        write_privately(path, secrets.token_hex(16).encode())
    return path.read_text(encoding="utf-8").strip()
