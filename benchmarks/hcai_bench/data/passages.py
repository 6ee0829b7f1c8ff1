"""The written feedback that a record's people were shown, as rows of an export."""

from collections.abc import Iterator
from typing import Any

from hcai_bench.live.passages import PassageNote
from hcai_envs import InputError
from hcai_envs.records import Episode, Record

PASSAGE_COLUMNS = ("item", "written_by", "language_model", "fallback", "text")


def passages_in(record: Record) -> Iterator[tuple[Episode, dict[str, Any]]]:
    episodes = {(episode.start.row, episode.start.episode): episode for episode in record.episodes}
    for note in (PassageNote.parse(note) for note in record.notes if note.get("kind") == "feedback"):
        if (note.row, note.episode) not in episodes:
            raise InputError("Some feedback is about an episode that its record lacks. The record is damaged.")
        cells = note.model_dump(include={"kind", "seat", "turn", "ms", *PASSAGE_COLUMNS})
        yield episodes[note.row, note.episode], cells | {"name": note.participant}
