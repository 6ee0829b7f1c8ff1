from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from hcai_bench.cli.common import AsJson, console, print_json, progress_bar, table
from hcai_bench.study import DEFAULT_STUDY
from hcai_envs.validation import whole_number

if TYPE_CHECKING:
    from hcai_bench.findings import Findings
    from hcai_bench.plan import Plan
    from hcai_bench.results import Comparison, StudyResult


def bench(
    study: Annotated[str, typer.Argument(help="A .toml file, or a shipped study's name.")] = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes to play in. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play the arms of a study, print rho, and write a report. Run it again to resume."""
    from hcai_bench.plan import plan_study
    from hcai_bench.run import MOST_WORKERS
    from hcai_bench.workers import available_cores

    workers = whole_number("--workers", available_cores() if workers is None else workers, 1, MOST_WORKERS)
    run_and_show(plan_study(study), out, as_json, workers, scheduler)


def run_and_show(plan: "Plan", out: Path | None, as_json: bool, workers: int = 1, scheduler: str | None = None) -> None:
    from hcai_bench.output import PIECES, claimed_folder, write_results
    from hcai_bench.run import run_study

    with claimed_folder(plan, out) as folder, progress_bar() as progress:
        result = run_study(plan, progress, workers, scheduler, folder / PIECES)
        progress("Writing the report", 1, 1)
        report = write_results(result, folder)
    if as_json:
        print_json(result.to_dict() | {"report": str(report)})
    else:
        print_result(result)
        print(f"Report: {report}")


def print_result(result: "StudyResult") -> None:
    """A table of teams for each game that has several; games with one like team share a table."""
    from hcai_bench.report.page import headline

    groups: dict[tuple[str | None, ...], list[Comparison]] = {}
    for one in result.comparisons:
        heading = one.team.name if len(result.of(one.setting)) == 1 else one.setting.name
        labels = heading, one.human.human_seat, one.team.human_seat, one.result.scale, one.result.alone
        groups.setdefault(labels, []).append(one)
    screen = console()
    screen.print(f"{result.plan.study.title}\n", style="bold")
    for comparisons in groups.values():
        _print_group(screen, comparisons, by_team=len(result.of(comparisons[0].setting)) > 1)
    for name, findings in result.findings.items():
        if findings.crossplay:
            _print_crossplay(screen, name, findings)
    screen.print(headline(result), *result.plan.caveats, sep="\n")


def _print_crossplay(screen: Console, name: str, findings: "Findings") -> None:
    from hcai_bench.plan import pairing

    rows = table("Seat 0, by seat 1", *findings.crossplay)
    for first, means in findings.crossplay.items():
        simulated = findings.arms[pairing(first, first)].human_seat == "simulated"
        rows.add_row(first + " (simulated)" * simulated, *(f"{mean:.3g}" for mean in means.values()))
    screen.print(f"Cross-play: {name}", style="bold")
    screen.print(rows, "")


def _print_group(screen: Console, comparisons: list["Comparison"], by_team: bool) -> None:
    from hcai_bench.rho import estimate

    def mean(one: "Comparison", role: str) -> str:
        return estimate(one.result.arms[role].mean, None, ".4g")

    first = comparisons[0]
    columns = {
        "human": f"People alone\n({first.human.human_seat})",
        "ai": "AI\nalone",
        "team": f"Person\nwith AI\n({first.team.human_seat})",
    }
    if by_team:
        del columns["human"], columns["ai"]
        screen.print(first.setting.name, style="bold")
        screen.print(f"People alone ({first.human.human_seat}): {mean(first, 'human')}")
        screen.print(f"AI alone ({first.ai.name}): {mean(first, 'ai')}")
    rows = table("Team" if by_team else "Game", *columns.values(), "rho [95%]", "Verdict")
    for column in rows.columns[1:-1]:
        column.no_wrap = True
    for one in comparisons:
        name, rho = one.team.name if by_team else one.setting.name, estimate(one.result.rho, one.result.ci, ".2f")
        rows.add_row(name, *(mean(one, role) for role in columns), rho, one.result.verdict)
    screen.print(rows)
    zero = f" ({first.result.zero:.4g})" if first.result.zero else ""
    screen.print(
        f"Scale: {first.result.scale}{zero}. Alone: {first.result.alone}."
        + f" Team: {first.team.name}." * (not by_team)
    )
    for one in comparisons:
        if one.result.undefined:
            screen.print(f"{one.setting.name}, {one.team.name}: {one.result.undefined}")
    screen.print()
