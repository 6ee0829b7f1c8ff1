"""A study's folder of results."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hcai_bench.export import write_csv
from hcai_bench.names import DEFAULT_PARENT
from hcai_bench.plan import Plan
from hcai_bench.report import render_report
from hcai_bench.results import FORMAT, FORMAT_VERSION, StudyResult
from hcai_envs import InputError
from hcai_envs.files import draft_of, write_atomically

MARKER, PIECES, PLOTS, REPORT = "study.json", "pieces", "plots", "report.html"
_RESULTS = (PLOTS, REPORT, "results.json", "results.csv", "results.parquet", "scores.csv", "scores.parquet")


@contextmanager
def claimed_folder(plan: Plan, folder: Path | None) -> Iterator[Path]:
    """Make the folder this study's, before any work. Only the same study may write over what is there."""
    fingerprint = plan.fingerprint()
    folder = folder or DEFAULT_PARENT / f"{plan.name}-{fingerprint[:8]}"
    marker = json.dumps({"format": FORMAT, "version": FORMAT_VERSION, "fingerprint": fingerprint}).encode()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=1):
            ours = (folder / MARKER).is_file() and (folder / MARKER).read_bytes() == marker
            if not ours and (found := _work_in(folder)):
                raise InputError(
                    f"{folder} holds another study's results ({found[0]}). Choose another folder with --out."
                )
            write_atomically(folder / MARKER, marker)
            (folder / PIECES).mkdir(exist_ok=True)
            yield folder
    except Timeout:
        raise InputError(f"A study is running in {folder}. Wait for it, or choose another --out.") from None


def _work_in(folder: Path) -> list[str]:
    """A study that failed before it stored anything leaves only its marker, and has no claim on the folder."""
    found = [name for name in _RESULTS if (folder / name).exists()]
    if any(folder.glob(f"{PIECES}/*")):
        found.append(PIECES)
    if (folder / MARKER).exists() and FORMAT.encode() not in (folder / MARKER).read_bytes():
        found.append(MARKER)
    return found


def write_results(result: StudyResult, folder: Path) -> Path:
    """Returns the report's path. The pieces go last, once nothing more can fail."""
    for name, table in (("scores", result.scores), ("results", result.table())):
        with draft_of(folder / f"{name}.parquet") as draft:
            table.to_parquet(draft, index=False)
        write_csv(table, folder / f"{name}.csv")
    write_atomically(folder / "results.json", json.dumps(result.to_dict(), indent=2).encode())
    page, plots = render_report(result)
    (folder / PLOTS).mkdir(exist_ok=True)
    for name, content in plots.items():
        write_atomically(folder / PLOTS / f"{name}.svg", content)
    write_atomically(folder / REPORT, page.encode())
    shutil.rmtree(folder / PIECES)
    return folder / REPORT
