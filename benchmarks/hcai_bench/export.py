"""Tables for R or a spreadsheet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hcai_bench.session.notes import answers_in, reason_to_exclude
from hcai_envs.files import draft_of
from hcai_envs.records import Episode, Record

ROWS_AT_ONCE = 100_000
COLUMNS = (
    *("kind", "participant", "excluded", "task", "setting", "arm", "block", "practice", "episode", "finished"),
    *("turn", "round", "seat", "held_by", "name", "action", "action_name", "ms", "late", "reward", "score"),
    *("question", "answer"),
)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with draft_of(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for first in range(0, max(len(table), 1), ROWS_AT_ONCE):
            part = table.iloc[first : first + ROWS_AT_ONCE].copy()
            for name in part.select_dtypes(exclude=["number", "bool"]):
                cells = part[name].astype("string")
                part[name] = cells.mask(cells.str.match(r"\s*[=+\-@]|[\t\r]", na=False), "'" + cells)
            part.to_csv(file, index=False, header=not first)


def tidy(records: Iterable[Record]) -> pd.DataFrame:
    """A line for each action of each seat, for each episode's end, and for each answer."""
    lines = []
    for record in records:
        shared = {"excluded": reason_to_exclude(record) is not None}
        for episode in record.episodes:
            lines += [shared | line for line in _lines_of(episode)]
        labels = {label.block: label for episode in record.episodes if (label := episode.start.label)}
        for answer in answers_in(record):
            about = labels[answer.block].model_dump(exclude={"practice"}) if answer.block in labels else {}
            said = {"question": answer.question, "answer": str(answer.value), "ms": answer.ms}
            lines.append(shared | about | {"kind": "answer", "participant": answer.participant} | said)
    return pd.DataFrame(lines, columns=list(COLUMNS)).convert_dtypes()


def _lines_of(episode: Episode) -> Iterator[dict[str, Any]]:
    start = episode.start
    about = {
        "participant": episode.unit,
        "task": start.task,
        "episode": start.episode,
        "finished": episode.score is not None,
    }
    about |= start.label.model_dump() if start.label else {}
    turns = episode.replay()
    batch = next(turns)
    for turn, actions in enumerate(episode.actions.tolist()):
        acting, played = np.flatnonzero(batch.ledger.to_act[0]).tolist(), int(batch.ledger.round[0])
        next(turns)
        for seat in acting:
            holder, action = start.holders[seat], actions[seat]
            yield about | {
                "kind": "action",
                "turn": turn,
                "round": played,
                "seat": seat,
                "held_by": holder.kind,
                "name": holder.name,
                "action": action,
                "action_name": batch.action_names[seat][action],
                "ms": None if episode.ms is None else episode.ms[turn, seat],
                "late": episode.late is not None and bool(episode.late[turn, seat]),
                "reward": batch.ledger.reward[0, seat],
            }
    yield about | {"kind": "episode", "round": int(batch.ledger.round[0]), "score": episode.score}
