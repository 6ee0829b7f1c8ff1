"""A study's result, for the terminal."""

from rich.console import Console
from rich.table import Table

from hcai_bench.cli.common import console, table
from hcai_bench.findings import Findings
from hcai_bench.plan import pairing
from hcai_bench.results import Comparison, StudyResult
from hcai_bench.rho import estimate


def print_result(result: StudyResult) -> None:
    """A table of teams for each game that has several; games with one like team share a table."""
    groups: dict[tuple[str | None, ...], list[Comparison]] = {}
    for one in result.comparisons:
        heading = one.team.name if len(result.of(one.setting)) == 1 else one.setting.name
        labels = heading, one.human.human_seat, one.team.human_seat, one.result.scale, one.result.alone
        groups.setdefault(labels, []).append(one)
    screen = console()
    screen.print(f"{result.plan.study.title}\n", style="bold")
    for comparisons in groups.values():
        print_group = _print_teams if len(result.of(comparisons[0].setting)) > 1 else _print_games
        print_group(screen, comparisons)
        for one in comparisons:
            if one.result.undefined:
                screen.print(f"{one.setting.name}, {one.team.name}: {one.result.undefined}")
        screen.print()
    for name, findings in result.findings.items():
        if findings.crossplay:
            screen.print(f"Cross-play: {name}", style="bold")
            screen.print(_crossplay(findings), "")
    screen.print(result.headline(), *result.plan.caveats, sep="\n")


def _print_teams(screen: Console, comparisons: list[Comparison]) -> None:
    first = comparisons[0]
    screen.print(first.setting.name, style="bold")
    screen.print(f"People alone ({first.human.human_seat}): {_mean(first, 'human')}")
    screen.print(f"AI alone ({first.ai.name}): {_mean(first, 'ai')}")
    screen.print(_rhos("Team", {one.team.name: one for one in comparisons}, ["team"]))
    screen.print(_scale(comparisons))


def _print_games(screen: Console, comparisons: list[Comparison]) -> None:
    screen.print(_rhos("Game", {one.setting.name: one for one in comparisons}, ["human", "ai", "team"]))
    screen.print(f"{_scale(comparisons)} Team: {comparisons[0].team.name}.")


def _rhos(heading: str, lines: dict[str, Comparison], roles: list[str]) -> Table:
    first = next(iter(lines.values()))
    headings = {
        "human": f"People alone\n({first.human.human_seat})",
        "ai": "AI\nalone",
        "team": f"Person\nwith AI\n({first.team.human_seat})",
    }
    rows = table(heading, *(headings[role] for role in roles), "rho [95%]", "Verdict")
    for column in rows.columns[1:-1]:
        column.no_wrap = True
    for name, one in lines.items():
        rho = estimate(one.result.rho, one.result.ci, ".2f")
        rows.add_row(name, *(_mean(one, role) for role in roles), rho, one.result.verdict)
    return rows


def _crossplay(findings: Findings) -> Table:
    simulated = {name for name, arm in findings.arms.items() if arm.human_seat == "simulated"}
    labels = {name: name + " (simulated)" * (pairing(name, name) in simulated) for name in findings.crossplay}
    rows = table("Seat 0, by seat 1", *labels.values())
    for name, means in findings.crossplay.items():
        rows.add_row(labels[name], *(estimate(mean, None, ".3g") for mean in means.values()))
    return rows


def _mean(one: Comparison, role: str) -> str:
    return estimate(one.result.arms[role].mean, None, ".4g")


def _scale(comparisons: list[Comparison]) -> str:
    """Each game may have its own zero."""
    result, zeros = comparisons[0].result, [one.result.zero for one in comparisons]
    shown = zeros if len(set(zeros)) > 1 else zeros[:1]
    zero = f" ({', '.join(f'{zero:.4g}' for zero in shown)})" if any(zeros) else ""
    return f"Scale: {result.scale}{zero}. Alone: {result.alone}."
