from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hcai_bench.cli.common import AsJson, console, print_json, progress_bar, table
from hcai_bench.study import DEFAULT_STUDY

if TYPE_CHECKING:
    from hcai_bench.results import StudyResult


def bench(
    study: Annotated[str, typer.Argument(help="A .toml file, or a shipped study's name.")] = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play the arms of a study, print rho, and write a report."""
    from hcai_bench.output import claim_folder, write_results
    from hcai_bench.plan import plan_study
    from hcai_bench.run import run_study

    plan = plan_study(study)
    folder = claim_folder(plan, out)
    with progress_bar() as progress:
        result = run_study(plan, progress)
        progress("Writing the report", 1, 1)
        report = write_results(result, folder)
    if as_json:
        print_json(result.to_dict() | {"report": str(report)})
    else:
        print_result(result)
        print(f"Report: {report}")


def print_result(result: "StudyResult") -> None:
    """A table for each group of comparisons whose labels agree."""
    from hcai_bench.report.page import headline
    from hcai_bench.results import Comparison
    from hcai_bench.rho import estimate

    groups: dict[tuple[str | None, ...], list[Comparison]] = {}
    for one in result.comparisons:
        labels = one.human.human_seat, one.team.human_seat, one.result.scale, one.result.alone
        groups.setdefault(labels, []).append(one)
    screen = console()
    screen.print(f"{result.plan.study.title}\n", style="bold")
    for (human_seat, team_seat, scale, alone), comparisons in groups.items():
        teams = {one.team.name for one in comparisons}
        arms = f"People alone\n({human_seat})", "AI\nalone", f"Person with AI\n({team_seat})"
        rows = table("Game", *arms, "rho [95%]", "Verdict")
        for column in rows.columns[1:5]:
            column.no_wrap = True
        for one in comparisons:
            means = (estimate(one.result.arms[role].mean, None, ".4g") for role in ("human", "ai", "team"))
            name = one.setting.name if len(teams) == 1 else f"{one.setting.name}: {one.team.name}"
            rows.add_row(name, *means, estimate(one.result.rho, one.result.ci, ".2f"), one.result.verdict)
        screen.print(rows)
        screen.print(f"Scale: {scale}. Alone: {alone}." + (f" Team: {min(teams)}." if len(teams) == 1 else ""))
        for one in comparisons:
            if one.result.undefined:
                screen.print(f"{one.setting.name}, {one.team.name}: {one.result.undefined}")
        screen.print()
    screen.print(headline(result))
