from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hcai_bench.cli.common import (
    AllowCode,
    AsJson,
    Assignments,
    interruptible,
    parse_assignments,
    print_json,
    progress_bar,
)
from hcai_bench.study.file import DEFAULT_STUDY
from hcai_envs.validation import whole_number

if TYPE_CHECKING:
    from hcai_bench.study.planning.plan import Plan


def bench(
    study: Annotated[str, typer.Argument(help="A .toml file, or a shipped study's name.")] = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes to play in. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    allow_code: AllowCode = False,
) -> None:
    """Play the arms of a study, print rho, and write a report. Run it again to resume."""
    from hcai_bench.study.planning.from_file import plan_study
    from hcai_bench.study.running.run import MOST_WORKERS
    from hcai_bench.study.running.workers import available_cores

    workers = whole_number("--workers", available_cores() if workers is None else workers, 1, MOST_WORKERS)
    plan = plan_study(study, allow_code=allow_code, options=parse_assignments(assignments))
    run_and_show(plan, out, as_json, workers, scheduler)


def run_and_show(plan: "Plan", out: Path | None, as_json: bool, workers: int = 1, scheduler: str | None = None) -> None:
    from hcai_bench.cli.summary import print_result
    from hcai_bench.report.folder import CHUNKS, claimed_folder, write_results
    from hcai_bench.study.running.run import run_study

    advice = "Finished work is kept: run the same command again."
    notices: list[str] = []
    with interruptible(advice), claimed_folder(plan, out) as folder, progress_bar() as progress:
        result = run_study(plan, progress, workers, scheduler, folder / CHUNKS)
        progress("Writing the report", 1, 1)
        report = write_results(result, folder, notices.append)
    for notice in notices:
        typer.echo(notice, err=as_json)
    if as_json:
        print_json(result.to_dict() | {"report": str(report)})
    else:
        print_result(result)
        print(f"Report: {report}")
