"""A study's folder of participants: enrolment, resuming and withdrawals. Several sessions may use it at once."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from hcai_bench.study.participants.notes import (
    END,
    UNFINISHED,
    Enrolment,
    Excluded,
    Opening,
    enrolment_in,
    noted_exclusion,
    reason_to_exclude,
    require_enrolment_in,
)
from hcai_bench.study.participants.withdrawals import (
    Withdrawals,
    begin_withdrawal,
    count_withdrawal,
    unfinished_withdrawals,
)
from hcai_envs import InputError
from hcai_envs.errors import quote, unknown
from hcai_envs.files import replace_durably, sync_folder
from hcai_envs.records import Record, RecordWriter, read_whole_record
from hcai_envs.records.reading import read_outline, records_in

FirstNotes = Callable[[int], Sequence[dict[str, Any]]]  # of the record in a place, beginning with its opening
_DRAFT = ".opening"
_LOCK = ".desk.lock"  # every release must take the same lock


def check_ids(ids: Sequence[str]) -> None:
    for name in ids:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise InputError(f"The id {quote(name)} is not allowed. Use up to 40 letters, digits, - and _.")
    if len({name.lower() for name in ids}) < len(ids):
        raise InputError("Two people have the same id. Give each their own.")


class ParticipantFolder:
    """The records of a study's sessions, or of a task's raters.

    Args:
        folder: Where they are. It is made when the first participant consents.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: tuple[Withdrawals, dict[str, Enrolment | None]] = Withdrawals(), {}  # openings, by file name
        self._among_threads = Lock()  # they would poll for the lock on the file

    def path_of(self, ids: Sequence[str]) -> Path:
        return self.folder / f"participant-{'+'.join(ids)}.jsonl"

    def openings_of(self, fingerprint: str) -> dict[Path, Opening]:
        """Those of all sessions, which must be of this study."""
        return {path: one for path, one in self._enrolments_in(fingerprint).items() if isinstance(one, Opening)}

    def find(self, ids: Sequence[str], fingerprint: str) -> Path | None:
        """The record that these people would go on with, or None if they are new. Writes nothing."""
        wanted = {name.lower() for name in ids}
        for path, opening in self._enrolments_in(fingerprint).items():
            if theirs := wanted & {name.lower() for name in opening.participants}:
                if path.suffix == ".gz":
                    raise InputError(f"{path} has the id {min(theirs)}. Give a new id, or unzip it to go on.")
                if END in read_whole_record(path).notes:
                    raise InputError(f"{min(theirs)} has finished this study. Give a new participant a new id.")
                if len(theirs) != len(wanted) or len(theirs) != len(opening.participants):
                    raise InputError(
                        f"The unfinished session is that of {' and '.join(opening.participants)}. Give those ids."
                    )
                with self._locked(opening):
                    return path
        return None

    @contextmanager
    def open_record(
        self, ids: Sequence[str], fingerprint: str, first_notes: FirstNotes | None
    ) -> Iterator[tuple[Record, RecordWriter]]:
        """Open these people's record, and keep every other session out of it. Only a new one has `first_notes`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            with self._among_threads, FileLock(self.folder / _LOCK):
                path = self.find(ids, fingerprint)
                if first_notes and not path:
                    path = self._enrol(ids, first_notes)
                elif first_notes or not path:
                    raise InputError(f"Another session has just used the id {ids[0]}. Give each participant their own.")
                held.enter_context(self._locked(require_enrolment_in(path)))
            yield read_whole_record(path), held.enter_context(RecordWriter(path, new=False))

    def add_note(self, path: Path, note: dict[str, Any]) -> None:
        """To a record that no session has open."""
        opening = require_enrolment_in(path)
        with self._among_threads, self._locked(opening), RecordWriter(path, new=False) as writer:
            if note != END or END not in read_outline(path).notes:
                writer.note(note)

    def has_record_of(self, name: str) -> bool:
        """Even one whose withdrawal was interrupted."""
        leaving = [require_enrolment_in(path) for path in unfinished_withdrawals(self.folder)]
        return any(_holds(opening, name) for opening in (*self._openings().values(), *leaving))

    def teammates(self, name: str) -> list[str]:
        """Whoever else has play in this participant's record."""
        others = {one for opening in self._openings().values() if _holds(opening, name) for one in opening.participants}
        return sorted(one for one in others if one.lower() != name.lower())

    def withdraw(self, name: str, delete_outputs: Callable[[Path], None] = lambda _: None) -> tuple[str, ...]:
        """Delete a participant's record, and finish any interrupted withdrawal. Returns everyone whose play went.

        `delete_outputs` is given each record just before it goes, and again if a crash comes between the two.
        """
        if not self.folder.is_dir():
            raise InputError(f"There is no folder {self.folder}. Give the session's --out.")
        with FileLock(self.folder / _LOCK):
            gone = [one for path in unfinished_withdrawals(self.folder) for one in self._delete(path, delete_outputs)]
            openings = self._openings()
            theirs = [path for path, opening in openings.items() if _holds(opening, name)]
            if not theirs and name.lower() not in map(str.lower, gone):
                raise unknown("participant", name, [one for found in openings.values() for one in found.participants])
            for path in theirs:
                self._keep_exclusions(openings[path], {one: openings[one] for one in openings if one not in theirs})
            for path in theirs:
                with self._locked(openings[path]):
                    if path == theirs[-1]:
                        gone += self._delete(begin_withdrawal(path), delete_outputs)
                    else:  # one person is counted once, however many records they have
                        gone += self._delete(path, delete_outputs)
        return tuple(dict.fromkeys(gone))

    def _keep_exclusions(self, leaving: Enrolment, staying: dict[Path, Enrolment]) -> None:
        """A record's copy of the study may be the only one that excludes somebody. Their own record then says so."""
        protocol = leaving.study.session if isinstance(leaving, Opening) else None
        copies = [opening.study.session for opening in staying.values() if isinstance(opening, Opening)]
        if protocol is None or protocol in copies:
            return
        for path, opening in staying.items():
            record = read_whole_record(path)
            reason = reason_to_exclude(record, protocol) if opening.fingerprint == leaving.fingerprint else None
            if reason and reason not in (UNFINISHED, reason_to_exclude(record), noted_exclusion(record)):
                if path.suffix == ".gz":
                    raise InputError(f"{path} must be marked as excluded first. Unzip it, and withdraw again.")
                with self._locked(opening), RecordWriter(path, new=False) as writer:
                    writer.note(Excluded(reason=reason).model_dump())

    def _delete(self, record: Path, delete_outputs: Callable[[Path], None]) -> tuple[str, ...]:
        participants = require_enrolment_in(record).participants
        count_withdrawal(record, companions=len(participants) - 1)
        delete_outputs(record)
        (self.folder / _DRAFT).unlink(missing_ok=True)
        record.unlink()
        sync_folder(self.folder)
        return participants

    def _enrol(self, ids: Sequence[str], first_notes: FirstNotes) -> Path:
        """The first free place, so that a withdrawal's condition is filled again."""
        taken = {opening.place for opening in self._openings().values() if len(opening.participants) == len(ids)}
        place = next(place for place in count() if place not in taken)
        path, draft = self.path_of(ids), self.folder / _DRAFT
        if path.exists():
            raise InputError(f"{path} exists and is not a session's record. Move it away.")
        draft.unlink(missing_ok=True)
        with RecordWriter(draft) as writer:
            for note in first_notes(place):
                writer.note(note)
        replace_durably(draft, path)
        sync_folder(self.folder.absolute().parent)  # the folder itself may be new
        return path

    def _enrolments_in(self, fingerprint: str) -> dict[Path, Enrolment]:
        openings = self._openings()
        if any(opening.fingerprint != fingerprint for opening in openings.values()):
            raise InputError(f"{self.folder} holds people who ran another study. Restore it, or choose another --out.")
        return openings

    def _openings(self) -> dict[Path, Enrolment]:
        """Each is read once, unless a withdrawal has since freed a name."""
        if (withdrawals := Withdrawals.of(self.folder)) != self._known[0]:
            self._known = withdrawals, {}
        known, paths = self._known[1], records_in(self.folder)
        known |= {path.name: enrolment_in(path) for path in paths if path.name not in known}
        return {path: opening for path in paths if (opening := known[path.name])}

    @contextmanager
    def _locked(self, opening: Enrolment) -> Iterator[None]:
        """The lock is named by place, so that no id outlives a withdrawal. A killed process lets go of it."""
        lock = FileLock(self.folder / f".place-{len(opening.participants)}-{opening.place}.lock", thread_local=False)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            raise InputError(f"{' and '.join(opening.participants)} is in a session now. Close it first.") from None
        try:
            yield
        finally:
            lock.release()


def _holds(opening: Enrolment, name: str) -> bool:
    return name.lower() in map(str.lower, opening.participants)
