"""A study's folder of results."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pydantic import Field

from hcai_bench.data.safe_csv import write_csv, write_parts
from hcai_bench.names import DEFAULT_PARENT
from hcai_bench.report.page import Section, render_report
from hcai_bench.study.file import Study
from hcai_bench.study.participants.outputs import digest_of, register_output, registering
from hcai_bench.study.planning.plan import Plan
from hcai_bench.study.results import FORMAT, FORMAT_VERSION, StudyResult
from hcai_bench.study.scores import labelled_parts
from hcai_envs import InputError
from hcai_envs.files import draft_of, replace_durably, sync_folder, write_atomically
from hcai_envs.records.reading import record_key
from hcai_envs.validation import Settings

MARKER, LOCK, CHUNKS, PLOTS, REPORT = "study.json", ".lock", "chunks", "plots", "report.html"
_FILES = (REPORT, "results.json", "results.csv", "results.parquet", "scores.csv", "scores.parquet")


class ResultsMarker(Settings):
    """Whose folder it is. Release 0.1.0 wrote only the first three."""

    format: str
    version: int
    fingerprint: str
    design: str = ""  # a digest of the study, whoever took part in it
    records: tuple[str, ...] = ()  # the `record_key` of each that was scored
    files: dict[str, str] = Field(default_factory=dict)  # a digest of each, as it was written

    @classmethod
    def of(cls, folder: Path) -> "ResultsMarker | None":
        with suppress(OSError, ValueError):
            marker = cls.model_validate_json((folder / MARKER).read_bytes())
            return marker if marker.format == FORMAT else None
        return None

    def write(self, folder: Path) -> None:
        write_atomically(folder / MARKER, self.model_dump_json().encode())


@contextmanager
def claimed_folder(plan: Plan, folder: Path | None) -> Iterator[Path]:
    """Make the folder this study's, before any work. People may have joined or left since it last wrote there."""
    marker = ResultsMarker(
        format=FORMAT,
        version=FORMAT_VERSION,
        fingerprint=plan.fingerprint(),
        design=_design(plan.study, from_file=bool(plan.text)),
        records=tuple(map(record_key, plan.sources)),
    )
    folder = folder or DEFAULT_PARENT / f"{plan.name}-{marker.fingerprint[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=1):
            earlier = ResultsMarker.of(folder)
            if not (earlier and earlier.fingerprint == marker.fingerprint):
                if (found := _work_in(folder)) and not (earlier and _continues(marker, earlier, plan, folder)):
                    raise InputError(
                        f"{folder} holds another study's results ({found[0]}). Choose another folder with --out."
                    )
                if found and (folder / CHUNKS).exists():
                    shutil.rmtree(folder / CHUNKS)
            marker.model_copy(update={"files": earlier.files if earlier else {}}).write(folder)
            (folder / CHUNKS).mkdir(exist_ok=True)
            yield folder
    except Timeout:
        raise InputError(f"A study is running in {folder}. Wait for it, or choose another --out.") from None


def _design(study: Study, from_file: bool) -> str:
    """Records may be scored by their own copy of a study or by its file, and the two share only a few keys."""
    keys = None if from_file else {"title", "seed", "session"}
    return hashlib.sha256(study.model_dump_json(include=keys, exclude={"session": {"exclude"}}).encode()).hexdigest()


def _continues(marker: ResultsMarker, earlier: ResultsMarker, plan: Plan, folder: Path) -> bool:
    """Whether this is the same study of some of the same people."""
    if earlier.design:
        return earlier.design == marker.design and not set(marker.records).isdisjoint(earlier.records)
    with suppress(OSError, ValueError, KeyError, TypeError):
        study = Study.parse(json.loads((folder / "results.json").read_bytes())["study"])
        return bool(plan.sources) and _design(study, from_file=bool(plan.text)) == marker.design
    return False


def _work_in(folder: Path) -> list[str]:
    """A study that failed before it stored anything leaves only its marker, and has no claim on the folder."""
    found = [name for name in (PLOTS, *_FILES) if (folder / name).exists()]
    if any(folder.glob(f"{CHUNKS}/*")):
        found.append(CHUNKS)
    if (folder / MARKER).exists() and FORMAT.encode() not in (folder / MARKER).read_bytes():
        found.append(MARKER)
    return found


def write_results(
    result: StudyResult,
    folder: Path,
    tell: Callable[[str], None],
    sections: Mapping[str, Section],
    scores_csv: bool,
) -> Path:
    """Into a claimed folder. Returns the report's path. The chunks go last, once nothing more can fail."""
    page, plots = render_report(result, sections)
    if gone := [path for path in result.plan.sources if not path.exists()]:
        raise InputError(f"{gone[0]} was withdrawn or moved while the study ran. Run the command again.")
    marker = ResultsMarker.of(folder)
    assert marker
    contents = {f"{PLOTS}/{name}.svg": content for name, content in plots.items()}
    contents |= {"results.json": json.dumps(result.to_dict(), indent=2).encode(), REPORT: page.encode()}
    names = [name for name in dict.fromkeys([*_FILES, *contents]) if scores_csv or name != "scores.csv"]
    with registering(folder, "report", result.plan.sources) as written:
        _make_way(folder, marker, names, result.plan, tell)
        _write_tables(result, folder, scores_csv)
        (folder / PLOTS).mkdir(exist_ok=True)
        for name, content in contents.items():
            write_atomically(folder / name, content)
        marker.model_copy(update={"files": {name: digest_of(folder / name) for name in names}}).write(folder)
        written += [folder / name for name in names]
    shutil.rmtree(folder / CHUNKS)
    sync_folder(folder)
    return folder / REPORT


def _write_tables(result: StudyResult, folder: Path, scores_csv: bool) -> None:
    scores, teams = [one.scores for one in result.settings.values()], result.table()
    _write_parquet(labelled_parts(scores), folder / "scores.parquet")
    with draft_of(folder / "results.parquet") as draft:
        teams.to_parquet(draft, index=False)
    write_csv(teams, folder / "results.csv")
    if scores_csv:
        write_parts(labelled_parts(scores), folder / "scores.csv")


def _write_parquet(parts: Iterator[pd.DataFrame], path: Path) -> None:
    """One table, of which only a part is in memory at a time."""
    first = pa.Table.from_pandas(next(parts), preserve_index=False)
    schema = pa.schema(
        (field.with_type(pa.string()) if field.type == pa.null() else field for field in first.schema),
        first.schema.metadata,
    )
    with draft_of(path) as draft, pq.ParquetWriter(draft, schema) as file:
        file.write_table(first.cast(schema))
        for part in parts:
            file.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def _make_way(folder: Path, marker: ResultsMarker, names: list[str], plan: Plan, tell: Callable[[str], None]) -> None:
    """Only files that are known to be as we wrote them are replaced. Others in the way are moved aside."""
    plots = [f"{PLOTS}/{plot.name}" for plot in folder.glob(f"{PLOTS}/*.svg")]
    present = {name: digest_of(folder / name) for name in (*_FILES, *plots) if (folder / name).exists()}
    ours = {name for name, digest in present.items() if marker.files.get(name) == digest}
    if others := [name for name in present if name not in ours and (name in names or not marker.files)]:
        aside = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
        register_output(aside, "report", plan.sources)
        for name in others:
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            replace_durably(folder / name, aside / name)
        tell(f"Moved earlier results to {aside}, because they were edited or are from an earlier release.")
    for name in ours.difference(names):
        (folder / name).unlink()
    if ours:
        tell(f"Replaced the earlier results in {folder}.")
