"""Records as one tidy table, for R or a spreadsheet. It is made a part at a time, from batches of replayed games."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from hcai_bench.data.passages import PASSAGE_COLUMNS, passages_in
from hcai_bench.data.turns import SAW, turn_tables
from hcai_bench.study.participants.connections import connections_in, is_real_time
from hcai_bench.study.participants.notes import Answer, QuizAnswer, answers_in, episode_at, opening_of, quiz_answers_in
from hcai_bench.study.participants.sample import reasons_to_exclude, scored_episodes
from hcai_bench.study.protocol import Protocol
from hcai_envs.records import Episode, Record

CELLS_AT_ONCE = 1_000_000
COLUMNS = (
    *("kind", "participant", "excluded", "task", "setting", "arm", "block", "practice", "episode", "finished"),
    *("turn", "round", "seat", "held_by", "name", "action", "action_name", "ms", "late", "reward", "score"),
    *("question", "answer", "why_excluded", "scored", "key_ms"),
    *("attempt", "right", "consented", "front_end", "round_trip_ms", "hidden", "blurred", "dropped"),
)


def tidy_parts(records: Collection[Record], protocol: Protocol | None = None) -> Iterator[pd.DataFrame]:
    """A row for each action of each seat, and for each episode's end, answer and try at a quiz, in the same columns."""
    games = {episode.start.batch_key(): episode.start for record in records for episode in record.episodes}
    batches = (start.batch() for start in games.values())
    seen = (SAW + name for batch in batches for seat in range(batch.seats) for name in batch.situation(seat))
    has_passages = any(next(passages_in(record), None) for record in records)
    columns = [*COLUMNS, *(PASSAGE_COLUMNS if has_passages else ()), *dict.fromkeys(seen)]
    scored = set(scored_episodes(records, protocol))
    for record, reason in zip(records, reasons_to_exclude(records, protocol), strict=True):
        about = _about_session(record) | {"excluded": reason is not None, "why_excluded": reason}
        for part in _parts_of(record, scored, rows=max(CELLS_AT_ONCE // len(columns), 1)):
            yield part.assign(**about).reindex(columns=columns)


def _parts_of(record: Record, scored: set[Episode], rows: int) -> Iterator[pd.DataFrame]:
    connections = connections_in(record)
    for episodes in _batches(record.episodes, rows):
        about = pd.DataFrame([_about(episode) | {"scored": episode in scored} for episode in episodes])
        fared = pd.DataFrame([connections.get(episode, {}) for episode in episodes], dtype="Int64")
        for table in turn_tables(episodes, rows):
            if table.ms.notna().any() and is_real_time(episodes[0].start.task):
                table = table.rename(columns={"ms": "key_ms"})  # the clock asked nothing, so it is no response time
            ends = table.game[table.kind == "episode"]
            yield table.join(about, on="game").join(fared.reindex(ends).set_axis(ends.index))
    passages = (_about(episode) | cells | {"scored": episode in scored} for episode, cells in passages_in(record))
    if answers := [*passages, *_answer_rows(record), *_quiz_rows(record)]:
        yield pd.DataFrame(answers).convert_dtypes()


def _answer_rows(record: Record) -> Iterator[dict[str, Any]]:
    blocks = _blocks_of(record)
    for answer in answers_in(record):
        episode = {} if answer.episode is None else _about(episode_at(record, answer.episode))
        yield episode | blocks.get(answer.block, {}) | _given(answer)


def _quiz_rows(record: Record) -> Iterator[dict[str, Any]]:
    blocks, tries = _blocks_of(record), Counter[tuple[str, str, int | None]]()
    for answer in quiz_answers_in(record.notes):
        tries[key := (answer.participant, answer.question, answer.block)] += 1
        yield blocks.get(answer.block, {}) | _given(answer) | {"attempt": tries[key], "right": answer.right}


def _given(answer: Answer | QuizAnswer) -> dict[str, Any]:
    return answer.model_dump(include={"kind", "participant", "question", "ms"}) | {"answer": str(answer.value)}


def _blocks_of(record: Record) -> dict[int | None, dict[str, Any]]:
    """A block's quiz comes before its episodes, so the opening may be all that names it."""
    opening = opening_of(record.notes)
    cells = dict(enumerate(opening.assigned if opening else ()))
    cells |= {label.block: (label.setting, label.arm) for episode in record.episodes if (label := episode.start.label)}
    return {block: {"setting": setting, "arm": arm, "block": block} for block, (setting, arm) in cells.items()}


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


def _about_session(record: Record) -> dict[str, Any]:
    if not (opening := opening_of(record.notes)):
        return {}
    return {"consented": " & ".join(sorted(set(opening.consented.values()))) or None, "front_end": opening.front_end}
