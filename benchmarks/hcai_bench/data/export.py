"""Records as one tidy table, for R or a spreadsheet. It is made a part at a time, from batches of replayed games."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import pandas as pd

from hcai_bench.data.turns import SAW, turn_tables
from hcai_bench.live.controls import RealTimeControls, find_controls
from hcai_bench.study.participants.notes import answers_in
from hcai_bench.study.participants.sample import reasons_to_exclude, scored_episodes
from hcai_bench.study.protocol import Protocol
from hcai_envs.records import Episode, Record

CELLS_AT_ONCE = 1_000_000
COLUMNS = (
    *("kind", "participant", "excluded", "task", "setting", "arm", "block", "practice", "episode", "finished"),
    *("turn", "round", "seat", "held_by", "name", "action", "action_name", "ms", "late", "reward", "score"),
    *("question", "answer", "why_excluded", "scored", "key_ms"),
)


def tidy_parts(records: Collection[Record], protocol: Protocol | None = None) -> Iterator[pd.DataFrame]:
    """A row for each action of each seat, for each episode's end, and for each answer. All have the same columns."""
    games = {episode.start.batch_key(): episode.start for record in records for episode in record.episodes}
    batches = (start.batch() for start in games.values())
    seen = (SAW + name for batch in batches for seat in range(batch.seats) for name in batch.situation(seat))
    columns = [*COLUMNS, *dict.fromkeys(seen)]
    scored = set(scored_episodes(records, protocol))
    for record, reason in zip(records, reasons_to_exclude(records, protocol), strict=True):
        for part in _parts_of(record, scored, rows=max(CELLS_AT_ONCE // len(columns), 1)):
            yield part.assign(excluded=reason is not None, why_excluded=reason).reindex(columns=columns)


def _parts_of(record: Record, scored: set[Episode], rows: int) -> Iterator[pd.DataFrame]:
    for episodes in _batches(record.episodes, rows):
        about = pd.DataFrame([_about(episode) | {"scored": episode in scored} for episode in episodes])
        for table in turn_tables(episodes, rows):
            if table.ms.notna().any() and _is_real_time(episodes[0].start.task):
                table = table.rename(columns={"ms": "key_ms"})
            yield table.join(about, on="game")
    labels = {label.block: label for episode in record.episodes if (label := episode.start.label)}
    answers = [
        {"kind": "answer", "participant": answer.participant, "question": answer.question, "answer": str(answer.value)}
        | {"ms": answer.ms}
        | (labels[answer.block].model_dump(exclude={"practice"}) if answer.block in labels else {})
        for answer in answers_in(record)
    ]
    if answers:
        yield pd.DataFrame(answers).convert_dtypes()


def _batches(episodes: Sequence[Episode], rows: int) -> Iterator[list[Episode]]:
    """Runs of episodes of one game that fit in a part. A longer episode is alone."""
    for _, run in groupby(episodes, lambda episode: episode.start.batch_key()):
        alike = list(run)
        longest = max(len(episode.actions) for episode in alike) + 1
        size = max(rows // (longest * len(alike[0].start.holders)), 1)
        yield from (alike[first : first + size] for first in range(0, len(alike), size))


def _about(episode: Episode) -> dict[str, Any]:
    start = episode.start
    about = {"participant": episode.unit, "task": start.task, "episode": start.episode}
    return about | {"finished": episode.score is not None} | (start.label.model_dump() if start.label else {})


@cache
def _is_real_time(task: str) -> bool:
    """There the clock asks nothing of the player, so the time of a key press is no response time."""
    return issubclass(find_controls(task), RealTimeControls)
