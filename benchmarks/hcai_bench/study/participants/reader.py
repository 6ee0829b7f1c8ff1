"""Finding, reading and checking the records that a command or a study names."""

from collections.abc import Sequence
from pathlib import Path

from hcai_bench.study.file import LARGEST_FILE, find_study, parse_study
from hcai_bench.study.participants.attendance import count_attendance, describe_attendance
from hcai_bench.study.participants.notes import opening_of, rater_opening_of
from hcai_bench.study.participants.sample import (
    admitted_episodes,
    describe_corrected,
    require_each_person_once,
    require_every_episode,
)
from hcai_bench.study.participants.withdrawals import require_no_unfinished_withdrawal
from hcai_bench.study.protocol import Protocol
from hcai_envs import InputError
from hcai_envs.errors import unknown
from hcai_envs.files import read_text
from hcai_envs.records import Episode, Record, read_whole_record, require_true_scores
from hcai_envs.records.reading import records_in
from hcai_envs.registry import shipped_records
from hcai_envs.validation import error_context


class RecordReader:
    """Reads each record and checks a user's once, however many arms use it.

    `protocol` replaces the records' own copies.
    """

    def __init__(self, folder: Path, protocol: Protocol | None = None) -> None:
        self.folder, self.protocol = folder, protocol
        self._read: dict[Path, Record] = {}
        self._checked: set[tuple[Path, str | None]] = set()
        self._uses_corrected = False

    def records(self, names: Sequence[str], task: str | None = None) -> dict[Path, Record]:
        """Everyone's, by resolved path. Damage is refused: in the episodes of `task`, or by default in any."""
        paths = {path.resolve(): path for name in names for path in self._files(name)}
        for resolved, path in paths.items():
            if resolved not in self._read:
                self._read[resolved] = read_whole_record(path)
            if (resolved, task) not in self._checked and resolved not in _shipped_paths():
                _check(self._read[resolved], task, path)
                self._checked.add((resolved, task))
        records = {resolved: self._read[resolved] for resolved in paths}
        require_each_person_once(records.values())
        return records

    def episodes(self, names: Sequence[str], task: str, corrected: bool = False) -> list[Episode]:
        """Without practice, and without dropouts or anyone else whom their study excludes."""
        admitted = admitted_episodes(self.records(names, task).values(), self.protocol, corrected)
        found, self._uses_corrected = [episode for episode in admitted if episode.start.task == task], corrected
        if names and not found:
            advice = " ".join(self.remarks()[:1]) or "Check the path and the task."
            raise InputError(f"There is no {task} episode to use in {', '.join(names)}. {advice}")
        return found

    def sources(self) -> tuple[Path, ...]:
        """The user's own records among those read."""
        return tuple(path for path in self._read if path not in _shipped_paths())

    def remarks(self) -> list[str]:
        """Who is scored and who is left out, in the sessions that were read."""
        sessions = {path: record for path, record in self._read.items() if opening_of(record.notes)}
        remarks = list(describe_attendance(count_attendance(sessions, self.protocol))) if sessions else []
        return remarks if self._uses_corrected else remarks + describe_corrected(self._read.values())

    def _files(self, name: str) -> list[Path]:
        shipped, path = shipped_records(), self.folder / name
        if name in shipped:
            return [shipped[name].load()]
        if path.is_dir():
            require_no_unfinished_withdrawal(path)
            return records_in(path)
        if not path.suffix:
            raise InputError(f"{unknown('record', name, shipped)} Or give the path of a file or a folder.")
        return [path]


def _shipped_paths() -> set[Path]:
    return {entry.load().resolve() for entry in shipped_records().values()}


def _check(record: Record, task: str | None, path: Path) -> None:
    if rater_opening_of(record.notes):
        raise InputError(
            f"{path} holds ratings of clips, and no game that a person played. Give it to `hcai preferences`, or to "
            "`hcai train --ratings`."
        )
    with error_context(path):
        require_true_scores([episode for episode in record.episodes if task in (None, episode.start.task)])
        require_every_episode(record)


def protocol_of(study_file: str | None) -> Protocol | None:
    """The session table of the study that `--study` names, if it names one."""
    if study_file is None:
        return None
    with error_context(study_file):
        protocol = parse_study(read_text(find_study(study_file), LARGEST_FILE)).session
        if protocol is None:
            raise InputError("This study has no [session] table. Give the study that the participants ran.")
    return protocol


def is_record(name: str | Path) -> bool:
    return name in shipped_records() or Path(name).is_dir() or is_record_file(name)


def is_record_file(name: str | Path) -> bool:
    return str(name).endswith((".jsonl", ".jsonl.gz"))
