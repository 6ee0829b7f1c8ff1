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
from hcai_envs import InputError
from hcai_envs.validation import error_context, whole_number

if TYPE_CHECKING:
    from hcai_bench.study.planning.plan import Plan
    from hcai_bench.study.results import StudyResult
    from hcai_bench.study.running.workers import Workers


def _for_planning(words: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(help=words, metavar=metavar, rich_help_panel="For planning a study with people")


def bench(
    study: Annotated[str, typer.Argument(help="A .toml file, or a shipped study's name.")] = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes to play in. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    allow_code: AllowCode = False,
    csv: Annotated[bool, typer.Option("--csv", help="Write scores.csv even if the study leaves it out.")] = False,
    power: Annotated[float | None, _for_planning("Print how many participants give this power, such as 0.8.")] = None,
    pilot: Annotated[
        list[str] | None, _for_planning("Records or a table, in place of a rehearsal. May be repeated.", "PATH")
    ] = None,
    rho: Annotated[float | None, _for_planning("The rho to plan for, with the rehearsal's or pilot's spread.")] = None,
    effect: Annotated[float | None, _for_planning("The effect to plan for, in sds. Nothing is played.")] = None,
    correlation: Annotated[
        float | None, _for_planning("Of a person's scores alone and in a team, if each plays both.")
    ] = None,
) -> None:
    """Play the arms of a study, print rho, and write a report. Run it again to resume."""
    from hcai_bench.study.running.workers import MOST_WORKERS, Workers, available_cores

    workers = whole_number("--workers", available_cores() if workers is None else workers, 1, MOST_WORKERS)
    options = parse_assignments(assignments)
    if power is None:
        for name, value in {
            "--pilot": pilot or None,
            "--rho": rho,
            "--effect": effect,
            "--correlation": correlation,
        }.items():
            if value is not None:
                raise InputError(f"{name} is for planning a study. Add --power 0.8.")
        with Workers(workers, scheduler) as players:
            players.get_ready(study)
            from hcai_bench.study.planning.from_file import plan_study

            plan = plan_study(study, allow_code=allow_code, options=options, check_people=workers == 1)
            return run_and_show(plan, out, as_json, players, csv)

    from hcai_bench.cli.power import plan_pilot, print_size
    from hcai_bench.study.planning.from_file import plan_study
    from hcai_bench.study.running.run import run_study
    from hcai_bench.study.sizing.design import Design
    from hcai_bench.study.sizing.goal import Goal
    from hcai_bench.study.sizing.sizes import size_for_effect, size_from

    goal = Goal(power, rho, effect, correlation)
    if pilot and effect is not None:
        raise InputError("--effect needs no pilot. To state an effect with the pilot's spread, use --rho.")
    if pilot and options:
        raise InputError("--set cannot change the game that a pilot played. Put the option in the study file.")
    if out and effect is not None:
        raise InputError("With --effect nothing is played, so there is no report to write. Leave out --out.")
    plan = plan_study(study, live=bool(pilot) or effect is not None, allow_code=allow_code, options=options)
    design = Design.of(plan)
    if correlation is not None and not design.has_paired_people:
        raise InputError('--correlation is for people who play both alone and in a team. Set arms = "within".')
    if effect is not None:
        size = size_for_effect(design, goal)
    else:
        with error_context("--pilot" if pilot else ""):
            played = plan_pilot(pilot, study, design, allow_code) if pilot else plan
        if out:
            with Workers(workers, scheduler) as players:
                result, _ = _run_and_write(played, out, as_json, players, csv)
        else:
            with interruptible("To keep finished work, add --out."), progress_bar() as progress:
                result = run_study(played, progress, workers, scheduler)
        size = size_from(design, goal, result, "pilot" if pilot else "rehearsal")
    return print_json(size.to_dict()) if as_json else print_size(plan.study.title, size)


def run_and_show(
    plan: "Plan", out: Path | None, as_json: bool, workers: "Workers | None" = None, csv: bool = False
) -> None:
    from hcai_bench.cli.summary import print_result
    from hcai_bench.study.running.workers import Workers

    result, report = _run_and_write(plan, out, as_json, workers or Workers(1, None), csv)
    if as_json:
        print_json(result.to_dict() | {"report": str(report)})
    else:
        print_result(result)
        print(f"Report: {report}")


def _run_and_write(
    plan: "Plan", out: Path | None, as_json: bool, workers: "Workers", csv: bool
) -> tuple["StudyResult", Path]:
    from hcai_bench.report.folder import CHUNKS, claimed_folder, write_results
    from hcai_bench.report.page import section_of
    from hcai_bench.study.results import StudyResult
    from hcai_bench.study.running.run import play_settings

    advice = "Finished work is kept: run the same command again."
    notices: list[str] = []
    settings, sections = [], {}
    with interruptible(advice), claimed_folder(plan, out) as folder, progress_bar() as progress:
        with workers:
            for found in play_settings(plan, workers, progress, folder / CHUNKS):
                settings.append(found)
                sections[found.setting.name] = section_of(found, plan)
        result = StudyResult.of_settings(plan, settings)
        progress("Writing the report", 1, 1)
        report = write_results(result, folder, notices.append, sections, csv or plan.study.scores_csv)
    for notice in notices:
        typer.echo(notice, err=as_json)
    return result, report
