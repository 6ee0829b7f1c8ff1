"""Outputs that are on no list, because release 0.1.0 made them or the user copied them. Nearby ones are found."""

import csv
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hcai_bench.data.safe_csv import csv_text
from hcai_bench.names import DEFAULT_PARENT
from hcai_bench.report.folder import ResultsMarker
from hcai_bench.study.participants.notes import require_enrolment_in
from hcai_bench.study.participants.outputs import register_output
from hcai_bench.study.participants.sample import first_attempts
from hcai_envs.files import sync_folder
from hcai_envs.records import read_whole_record

_EXPORT_HEADERS = ("kind,participant,excluded,", "task,rater,simulated,")
_NOT_OURS = (OSError, ValueError, KeyError, TypeError, AttributeError, IndexError, csv.Error)  # raised on reading it


def erase_unlisted(record: Path, listed: Collection[Path]) -> Iterator[str]:
    """Yields a line on each that names these participants."""
    ids, folder = set(require_enrolment_in(record).participants), record.parent.resolve()
    places = {place / inner for place in (Path.cwd(), folder.parent) for inner in (".", DEFAULT_PARENT)} | {folder}
    for path in sorted({path for place in places for path in place.glob("*")} - set(listed)):
        if not _names(path, ids):
            continue
        if _is_their_default_report(path, record):
            register_output(path, "report", [folder])  # so that later withdrawals name what is left
            for name in ("scores.csv", "scores.parquet"):
                (path / name).unlink(missing_ok=True)
            sync_folder(path)
            yield f"Deleted the tables of scores in {path}. Its other files rest on them too: delete those yourself."
        else:
            yield f"Not deleted: {path}, which names this participant but is on no list. If it is theirs, delete it."


def _names(path: Path, ids: set[str]) -> bool:
    """Whether this is a report, a fit, a partner or an export with one of these ids in it."""
    return any(ids.intersection(str(unit).split(" & ")) for unit in _units_in(path))


def _units_in(path: Path) -> set[str]:
    units: set[str] = set()
    with suppress(*_NOT_OURS):
        scores = pd.read_parquet(path / "scores.parquet")
        units.update(scores.unit[scores.human_seat == "live"])
    with suppress(*_NOT_OURS):
        tables = [table for table in json.loads((path / "fits.json").read_bytes()).values() if isinstance(table, list)]
        units.update(str(row["participant"]) for table in tables for row in table if "participant" in row)
    with suppress(*_NOT_OURS):
        about = json.loads((path / "partner.json").read_bytes())
        units.update(about["people"], about.get("trained_on", ()))
    if path.suffix == ".csv" and path.is_file():
        with suppress(*_NOT_OURS), path.open(encoding="utf-8-sig", newline="") as file:
            if file.readline(1000).startswith(_EXPORT_HEADERS):
                units.update(row[1] for row in csv.reader(file))
    return units


def _is_their_default_report(path: Path, record: Path) -> bool:
    """Whether we named this folder, and its two tables of scores still agree with each other and with the record."""
    marker = ResultsMarker.of(path)
    if not (marker and path.parent.name == DEFAULT_PARENT.name and path.name.endswith(f"-{marker.fingerprint[:8]}")):
        return False
    with suppress(*_NOT_OURS):
        scores, played = pd.read_parquet(path / "scores.parquet"), first_attempts(read_whole_record(record))
        theirs = scores[scores.unit.isin({episode.unit for episode in played})]
        recorded = [(episode.score, episode.rounds) for episode in played if episode.score is not None]
        unchanged = (
            not (path / "scores.csv").exists() or (path / "scores.csv").read_bytes() == csv_text(scores).encode()
        )
        return (
            unchanged and bool(recorded) and sorted(zip(theirs.score, theirs.rounds, strict=True)) == sorted(recorded)
        )
    return False
