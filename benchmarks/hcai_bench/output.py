"""A study's folder of results."""

import json
from pathlib import Path

from hcai_bench.plan import Plan
from hcai_bench.report import render_report
from hcai_bench.results import FORMAT, FORMAT_VERSION, StudyResult
from hcai_envs import InputError
from hcai_envs.files import write_atomically

DEFAULT_PARENT = Path("hcai-results")
MARKER, RESULTS, SCORES, REPORT = "study.json", "results.json", "scores.parquet", "report.html"


def claim_folder(plan: Plan, folder: Path | None) -> Path:
    """Make the folder this study's, before any work. Only the same study may write over what is there."""
    fingerprint = plan.fingerprint()
    folder = folder or DEFAULT_PARENT / f"{plan.name}-{fingerprint[:8]}"
    marker = json.dumps({"format": FORMAT, "version": FORMAT_VERSION, "fingerprint": fingerprint}).encode()
    folder.mkdir(parents=True, exist_ok=True)
    ours = (folder / MARKER).is_file() and (folder / MARKER).read_bytes() == marker
    if not ours and any((folder / name).exists() for name in (MARKER, RESULTS, SCORES, REPORT)):
        raise InputError(f"{folder} holds another study's results. Choose another folder with --out.")
    write_atomically(folder / MARKER, marker)
    return folder


def write_results(result: StudyResult, folder: Path) -> Path:
    """Returns the report's path."""
    write_atomically(folder / SCORES, result.scores.to_parquet(index=False))
    write_atomically(folder / RESULTS, json.dumps(result.to_dict(), indent=2).encode())
    write_atomically(folder / REPORT, render_report(result).encode())
    return folder / REPORT
