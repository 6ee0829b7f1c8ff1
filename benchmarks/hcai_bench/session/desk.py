"""A study's folder of participants: who may sit down, and withdrawals. Several sessions may use it at once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from hcai_bench.session.notes import END, Opening, opening_of
from hcai_bench.study import Study
from hcai_envs import InputError
from hcai_envs.errors import quote, unknown
from hcai_envs.files import read_text, write_atomically
from hcai_envs.records import Record, RecordWriter, read_whole_record
from hcai_envs.records.reading import read_first_note
from hcai_envs.validation import Settings, blame

WITHDRAWALS = "withdrawals.json"


class Withdrawals(Settings):
    """Counts, and nothing about anyone."""

    format: Literal["hcai-withdrawals"] = "hcai-withdrawals"
    version: Literal[1] = 1
    withdrawn: int = 0
    companions: int = 0  # who shared their games with someone who withdrew

    @classmethod
    def of(cls, folder: Path) -> "Withdrawals":
        with blame(path := folder / WITHDRAWALS):
            return cls.model_validate_json(read_text(path, 10_000)) if path.exists() else cls()


def check_ids(ids: Sequence[str]) -> None:
    for name in ids:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise InputError(f"The id {quote(name)} is not allowed. Use up to 40 letters, digits, - and _.")
    if len({name.lower() for name in ids}) < len(ids):
        raise InputError("Two people have the same id. Give each their own.")


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, ids: Sequence[str], fingerprint: str) -> Path | None:
        """The record that these people would go on with, or None if they are new. Writes nothing."""
        wanted = {name.lower() for name in ids}
        openings = self._openings()
        if any(opening.fingerprint != fingerprint for opening in openings.values()):
            raise InputError(f"{self.folder} holds people who ran another study. Restore it, or choose another --out.")
        for path, opening in openings.items():
            if theirs := wanted & {name.lower() for name in opening.participants}:
                if END in read_whole_record(path).notes:
                    raise InputError(f"{min(theirs)} has finished this study. Give a new participant a new id.")
                if len(theirs) != len(wanted) or len(theirs) != len(opening.participants):
                    raise InputError(
                        f"The unfinished session is that of {' and '.join(opening.participants)}. Give those ids."
                    )
                with self._occupied(opening):
                    return path
        return None

    @contextmanager
    def seat(
        self, ids: Sequence[str], fingerprint: str, study: Study, resuming: bool
    ) -> Iterator[tuple[Record, RecordWriter]]:
        """Open these people's record, and keep every other session out of it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            with FileLock(self.folder / ".desk.lock"):
                path = self.find(ids, fingerprint)
                if bool(path) != resuming:
                    raise InputError(f"Another session has just used the id {ids[0]}. Give each participant their own.")
                path = path or self._enrol(ids, fingerprint, study)
                held.enter_context(self._occupied(self._openings()[path]))
            yield read_whole_record(path), held.enter_context(RecordWriter(path, new=False))

    def withdraw(self, name: str) -> tuple[str, ...]:
        """Delete a participant's record. Returns everyone whose play was in it."""
        if not self.folder.is_dir():
            raise InputError(f"There is no folder {self.folder}. Give the session's --out.")
        with FileLock(self.folder / ".desk.lock"):
            openings = self._openings()
            for path, opening in openings.items():
                if name.lower() in map(str.lower, opening.participants):
                    with self._occupied(opening):
                        counts = Withdrawals.of(self.folder)
                        path.unlink()
                    companions = counts.companions + len(opening.participants) - 1
                    counts = Withdrawals(withdrawn=counts.withdrawn + 1, companions=companions)
                    write_atomically(self.folder / WITHDRAWALS, counts.model_dump_json().encode())
                    return opening.participants
        raise unknown("participant", name, [one for opening in openings.values() for one in opening.participants])

    def _enrol(self, ids: Sequence[str], fingerprint: str, study: Study) -> Path:
        """The first free place, so that a withdrawal's condition is filled again."""
        taken = {opening.place for opening in self._openings().values() if len(opening.participants) == len(ids)}
        place = next(place for place in count() if place not in taken)
        opening = Opening(participants=tuple(ids), place=place, fingerprint=fingerprint, study=study)
        path, draft = self.folder / f"participant-{'+'.join(ids)}.jsonl", self.folder / ".opening"
        if path.exists():
            raise InputError(f"{path} exists and is not a session's record. Move it away.")
        draft.unlink(missing_ok=True)
        with RecordWriter(draft) as writer:
            writer.note(opening.model_dump(mode="json", exclude_none=True))
        return draft.replace(path)

    def _openings(self) -> dict[Path, Opening]:
        found = {path: opening_of([read_first_note(path) or {}]) for path in sorted(self.folder.glob("*.jsonl"))}
        return {path: opening for path, opening in found.items() if opening}

    @contextmanager
    def _occupied(self, opening: Opening) -> Iterator[None]:
        """The lock is named by place, so that no id outlives a withdrawal. A killed process lets go of it."""
        lock = FileLock(self.folder / f".place-{len(opening.participants)}-{opening.place}.lock")
        try:
            lock.acquire(timeout=1)
        except Timeout:
            raise InputError(f"{' and '.join(opening.participants)} is in a session now. Close it first.") from None
        try:
            yield
        finally:
            lock.release()
