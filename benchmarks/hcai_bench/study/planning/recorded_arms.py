"""An arm whose scores come from records."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hcai_bench.study.file import LARGEST_FILE, Arm, Role, find_study, parse_study
from hcai_bench.study.participants.attendance import count_attendance, describe_attendance
from hcai_bench.study.participants.notes import opening_of
from hcai_bench.study.participants.sample import admitted_episodes, require_each_person_once, require_every_episode
from hcai_bench.study.participants.withdrawals import require_no_unfinished_withdrawal
from hcai_bench.study.planning.plan import PlannedArm
from hcai_bench.study.protocol import Protocol
from hcai_envs import InputError, Options
from hcai_envs.errors import unknown
from hcai_envs.files import read_text
from hcai_envs.records import Episode, Record, Start, read_whole_record, replay_together, require_true_scores
from hcai_envs.records.reading import records_in
from hcai_envs.registry import find_task, shipped_records
from hcai_envs.validation import blame

LENGTH_TOLERANCE = 0.1  # play speeds up or tires, so even a score per round depends on the length


class RecordShelf:
    """Reads and checks each record once, however many arms use it. `protocol` replaces the records' own copies."""

    def __init__(self, folder: Path, protocol: Protocol | None = None) -> None:
        self.folder, self.protocol = folder, protocol
        self._read: dict[Path, Record] = {}
        self._checked: set[tuple[Path, str | None]] = set()

    def records(self, names: Sequence[str], task: str | None = None) -> dict[Path, Record]:
        """Everyone's, by resolved path. Damage is refused: in the episodes of `task`, or by default in any."""
        paths = {path.resolve(): path for name in names for path in self._files(name)}
        for resolved, path in paths.items():
            if resolved not in self._read:
                self._read[resolved] = read_whole_record(path)
            if (resolved, task) not in self._checked:
                _check(self._read[resolved], task, path)
                self._checked.add((resolved, task))
        records = {resolved: self._read[resolved] for resolved in paths}
        require_each_person_once(records.values())
        return records

    def episodes(self, names: Sequence[str], task: str) -> list[Episode]:
        """Without practice, and without dropouts or anyone else whom their study excludes."""
        records = self.records(names, task)
        found = [
            episode for episode in admitted_episodes(records.values(), self.protocol) if episode.start.task == task
        ]
        if names and not found:
            advice = " ".join(self.remarks()[:1]) or "Check the path and the task."
            raise InputError(f"There is no {task} episode to use in {', '.join(names)}. {advice}")
        return found

    def sources(self) -> tuple[Path, ...]:
        """The user's own records among those read."""
        shipped = {entry.load().resolve() for entry in shipped_records().values()}
        return tuple(path for path in self._read if path not in shipped)

    def remarks(self) -> list[str]:
        """Who is scored and who is left out, in the sessions that were read."""
        sessions = {path: record for path, record in self._read.items() if opening_of(record.notes)}
        return list(describe_attendance(count_attendance(sessions, self.protocol))) if sessions else []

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


def _check(record: Record, task: str | None, path: Path) -> None:
    with blame(path):
        require_true_scores([episode for episode in record.episodes if task in (None, episode.start.task)])
        require_every_episode(record)


def protocol_of(study_file: str | None) -> Protocol | None:
    """The session table of the study that `--study` names, if it names one."""
    if study_file is None:
        return None
    with blame(study_file):
        protocol = parse_study(read_text(find_study(study_file), LARGEST_FILE)).session
        if protocol is None:
            raise InputError("This study has no [session] table. Give the study that the participants ran.")
    return protocol


def is_record(name: str | Path) -> bool:
    return name in shipped_records() or Path(name).is_dir() or str(name).endswith((".jsonl", ".jsonl.gz"))


def role_of(episode: Episode) -> Role:
    is_ai = {holder.kind == "ai" for holder in episode.start.holders}
    return "team" if len(is_ai) == 2 else "ai" if True in is_ai else "human"


def ais_in(episode: Episode) -> tuple[str, ...]:
    return tuple(sorted({holder.name for holder in episode.start.holders if holder.kind == "ai"}))


def changed_options(start: Start) -> dict[str, Any]:
    """What was left at its default stays unset, since AI alone may have other defaults."""
    changed = find_task(start.task).options_type.parse(start.options).model_dump(exclude_defaults=True)
    return {key: value for key, value in start.options.items() if key in changed}


def select_episodes(episodes: list[Episode], options: Options, arm: Arm) -> list[Episode]:
    """The finished episodes of this game and of the arm's role, and beside its AI."""
    candidates = [e for e in episodes if e.score is not None and role_of(e) == arm.role]
    wanted = options.game()
    games = [type(options).parse(episode.start.options).game() for episode in candidates]
    differences = [[key for key in wanted if game[key] != wanted[key]] for game in games]
    chosen = [episode for episode, keys in zip(candidates, differences, strict=True) if not keys]
    if not chosen:
        nearest: list[str] = min(differences, key=len, default=[])
        hint = f" The nearest differs in {', '.join(nearest)}." if nearest else ""
        raise InputError(f"The records hold no finished {arm.role} episode of this game.{hint}")
    partners = {" + ".join(ais_in(episode)): None for episode in chosen}
    if arm.ai is None and len(partners) > 1:
        raise InputError(f"The records have games with {', '.join(partners)}. Set ai to one of them.")
    if arm.ai not in (None, *partners):
        raise unknown("recorded ai", arm.ai, partners)
    return [episode for episode in chosen if arm.ai in (None, " + ".join(ais_in(episode)))]


def recorded_arm(name: str, episodes: list[Episode], options: Options, per_rounds: int | None) -> PlannedArm:
    """From finished episodes of one role, which a shelf has checked."""
    for episode in episodes:
        _check_length(episode, options, per_rounds)
    kinds = {holder.kind for episode in episodes for holder in episode.start.holders} - {"ai"}
    if len(kinds) > 1:
        raise InputError(f"The records mix {' and '.join(sorted(kinds))} people. Keep one kind in an arm.")
    units = [episode.unit or f"run {number}" for number, episode in enumerate(episodes)]
    if len(set(units)) < 2:
        raise InputError(f"The records hold only {units[0]}, and an interval needs two. Add more people.")
    scores = _replayed(episodes).assign(unit=units)
    scores["episode"] = scores.groupby("unit").cumcount()
    role, kind, seats = role_of(episodes[0]), min(kinds, default="none"), len(episodes[0].start.holders)
    return PlannedArm(name, role, kind, seats, options, recorded=scores, episodes=tuple(episodes))


def _replayed(episodes: list[Episode]) -> pd.DataFrame:
    """Scores and measures, from playing the actions again."""
    tables = []
    for numbers, turns in replay_together(episodes):
        *_, batch = turns
        ledger = batch.ledger
        tables.append(pd.DataFrame({"score": ledger.score, "rounds": ledger.round, **batch.measures()}, numbers))
    return pd.concat(tables).sort_index()


def _check_length(episode: Episode, options: Options, per_rounds: int | None) -> None:
    horizon, recorded = getattr(options, "horizon", None), episode.start.options.get("horizon")
    if horizon and recorded and abs(recorded - horizon) > (LENGTH_TOLERANCE * horizon if per_rounds else 0):
        raise InputError(
            f"A recorded episode has {recorded} rounds and the horizon is {horizon}. "
            f"Set horizon to the recorded length; with per_rounds they may differ by {LENGTH_TOLERANCE:.0%}."
        )
