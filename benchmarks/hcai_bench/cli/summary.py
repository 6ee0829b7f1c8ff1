"""A study's result, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table

from hcai_bench.cli.common import console, table
from hcai_bench.report.ceiling_tables import ceiling_arms, ceiling_key, ceiling_tables
from hcai_bench.stats.rho import estimate, p_value
from hcai_bench.study.comparison import Comparison
from hcai_bench.study.curves import Curve
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.leaderboard import Leaderboard
from hcai_bench.study.planning.plan import pairing
from hcai_bench.study.ratings import ArmRating, Rating
from hcai_bench.study.results import StudyResult
from hcai_bench.study.summaries import SettingSummary


def print_result(result: StudyResult) -> None:
    """A table of teams for each game that has several; games with one like team share a table."""
    groups: dict[tuple[str | None, ...], list[Comparison]] = {}
    for one in result.main_comparisons:
        heading = one.team.name if len(result.of(one.setting)) == 1 else one.setting.name
        labels = heading, one.human.human_seat, one.team.human_seat, one.result.scale, one.result.alone
        groups.setdefault(labels, []).append(one)
    screen = console()
    screen.print(f"{result.plan.study.title}\n", style="bold")
    _print_without_rho(screen, result.without_rho)
    for comparisons in groups.values():
        print_group = _print_teams if len(result.of(comparisons[0].setting)) > 1 else _print_games
        print_group(screen, comparisons)
        for line in _notes(comparisons):
            screen.print(line)
        screen.print()
        for one in comparisons:
            _print_exhibits(screen, one, named=len(comparisons) > 1)
        if with_ceiling := [one for one in comparisons if one.ceiling]:
            _print_ceilings(screen, with_ceiling)
            screen.print()
    for curve in result.curves:
        _print_curve(screen, curve, is_listed=any(one is curve.comparisons[0] for one in result.main_comparisons))
    if key := ceiling_key(result.comparisons):
        screen.print(key, "", sep="\n")
    for name, summary in result.summaries.items():
        if summary.crossplay:
            screen.print(f"Cross-play: {name}", style="bold")
            screen.print(_crossplay(summary), *map(str, summary.crossplay_seeds), "", sep="\n")
    if result.leaderboard:
        _print_leaderboard(screen, result.leaderboard, result.plan.study.source)
    if result.plan.ratings:
        _print_ratings(screen, result.plan.ratings)
    screen.print(result.headline(), *filter(None, [result.built_in()]), *result.plan.caveats, sep="\n")


def _print_without_rho(screen: Console, exhibits: Sequence[Exhibit]) -> None:
    for exhibit in (one.compact() for one in exhibits):
        rows = table("Arm, and units", *map(str.capitalize, exhibit.columns[3:]))
        for arm, people, units, *cells in exhibit.cells:
            who = f"{arm}\n{units} {'runs' if people == 'none' else people}"
            rows.add_row(who, *(cell.replace(" [", "\n[").replace(", ", ",") for cell in cells))
        screen.print(exhibit.title, style="bold")
        screen.print(rows, "", sep="\n")
    for note in dict.fromkeys(exhibit.note for exhibit in exhibits):
        screen.print(note, "", sep="\n")


def _print_teams(screen: Console, comparisons: list[Comparison]) -> None:
    first = comparisons[0]
    screen.print(first.setting.name, style="bold")
    if first.human.measure:  # each team has baselines of its own
        screen.print(_rhos(screen, "Team", {one.team.name: one for one in comparisons}, ["human", "ai", "team"]))
        screen.print(_scale(comparisons))
        return
    screen.print(f"People alone ({first.human.human_seat}): {_mean(first, 'human')}")
    by_ai: dict[str, list[Comparison]] = {}
    for one in comparisons:
        by_ai.setdefault(one.ai.name, []).append(one)
    for name, teams in by_ai.items():
        against = f", for {', '.join(one.team.name for one in teams)}" if len(by_ai) > 1 else ""
        screen.print(f"AI alone ({name}): {_mean(teams[0], 'ai')}{against}")
    screen.print(_rhos(screen, "Team", {one.team.name: one for one in comparisons}, ["team"]))
    screen.print(_scale(comparisons))


def _print_games(screen: Console, comparisons: list[Comparison]) -> None:
    screen.print(_rhos(screen, "Game", {one.setting.name: one for one in comparisons}, ["human", "ai", "team"]))
    ais = ", ".join(dict.fromkeys(one.ai.name for one in comparisons))
    screen.print(f"{_scale(comparisons)} Team: {comparisons[0].team.name}. AI alone: {ais}.")


def _rhos(screen: Console, heading: str, lines: dict[str, Comparison], roles: list[str]) -> Table:
    first = next(iter(lines.values()))
    headings = {
        "human": f"People alone\n({first.human.human_seat})",
        "ai": "AI\nalone",
        "team": f"Person\nwith AI\n({first.team.human_seat})",
    }
    columns = {headings[role]: [_mean(one, role) for one in lines.values()] for role in roles}
    if any(one.controls for one in lines.values()):
        columns["Person adds\nover idle,\nrandom"] = [
            ", ".join(estimate(control.person_adds, None, ".3g") for control in one.controls) for one in lines.values()
        ]
    columns["rho [95%]"] = [_rho(one) for one in lines.values()]
    verdict = "Predicted verdict" if first.predicted else "Verdict"
    columns[verdict] = [one.result.verdict for one in lines.values()]
    if _width({heading: list(lines)} | columns) > screen.width:  # the verdict then goes under rho
        rhos, verdicts = columns.pop("rho [95%]"), columns.pop(verdict)
        columns[f"rho [95%]\n{verdict}"] = [f"{rho}\n{word}" for rho, word in zip(rhos, verdicts, strict=True)]
    rows = table(heading, *columns)
    for column in rows.columns[1:]:
        column.no_wrap = True
    for cells in zip(lines, *columns.values(), strict=True):
        rows.add_row(*cells)
    return rows


def _width(columns: dict[str, list[str]]) -> int:
    return sum(2 + max(map(len, "\n".join([header, *cells]).splitlines())) for header, cells in columns.items())


def _rho(one: Comparison) -> str:
    real = one.setting.real
    rho = estimate(one.result.rho, one.result.ci, ".3f" if real or one.exhibits else ".2f")
    if real:
        rho += f"\nreal: {estimate(real.rho, None, '.3f')}"
    return f"{rho}\nloss ratio {estimate(one.as_losses.rho, None, '.2f')}" if one.as_losses else rho


def _print_curve(screen: Console, curve: Curve, is_listed: bool) -> None:
    """If it `is_listed`, each of its games has been printed."""
    screen.print(curve.name, style="bold")
    if curve.has_ceiling:
        _print_ceilings(screen, curve.comparisons, curve.option)
        screen.print(_scale(curve.comparisons))
    elif not is_listed:
        _print_sweep(screen, curve.option, curve.comparisons)
    screen.print(curve.statement(), "", sep="\n")


def _print_ceilings(screen: Console, comparisons: Sequence[Comparison], option: str = "") -> None:
    for headings, *lines in ceiling_tables(comparisons, option):
        rows = table(*headings)
        for cells in lines:
            rows.add_row(*cells)
        screen.print(rows, "", sep="\n")
    screen.print(ceiling_arms(comparisons))


def _print_sweep(screen: Console, option: str, comparisons: Sequence[Comparison]) -> None:
    by_value: dict[float, dict[str, str]] = {}
    for one in comparisons:
        assert one.setting.sweep
        star = "*" if one.result.verdict == "complementarity" else ""
        by_value.setdefault(one.setting.sweep[2], {})[one.team.name] = estimate(one.result.rho, None, ".3f") + star
    rows = table(option, *next(iter(by_value.values())))
    for value, rhos in by_value.items():
        rows.add_row(f"{value:g}", *rhos.values())
    screen.print(rows)
    kind = "rho, predicted from simulated people" if comparisons[0].predicted else "rho"
    screen.print(f"Each figure is {kind}. A star marks complementarity.")


def _print_exhibits(screen: Console, one: Comparison, named: bool) -> None:
    for exhibit in one.exhibits:
        rows = table(*exhibit.columns)
        for cells in exhibit.cells:
            rows.add_row(*cells)
        screen.print(f"{exhibit.title} ({one.setting.name}, {one.team.name})" if named else exhibit.title, style="bold")
        screen.print(rows, *filter(None, [exhibit.note]), "", sep="\n")


def _print_leaderboard(screen: Console, board: Leaderboard, source: str) -> None:
    names = [f"{one.name}*" if one.published else one.name for one in board.standings]
    if _width({"Mean score": list(board.games)} | {name: [] for name in names}) > screen.width:
        names = [name.replace(" ", "\n", 1) for name in names]
    rows = table("Mean score", *names)
    for column in rows.columns[1:]:
        column.justify = "right"
    for number, cells in enumerate(board.lines()):
        rows.add_row(*cells, style="bold" if number == len(board.games) else None)
    notes = [f"* Published, and not played here. {source}"] if any(one.published for one in board.standings) else []
    screen.print(rows, *notes, "", sep="\n")


def _print_ratings(screen: Console, ratings: Sequence[Rating]) -> None:
    several_games = len({rating.setting for rating in ratings} - {None}) > 1
    rows = table("Question", "Arm", "Units", "Mean [95%], or counts", "Arms differ?")
    for rating in ratings:
        question = f"{rating.question} ({rating.setting})" if several_games and rating.setting else rating.question
        p = "" if rating.p_holm is None else f"p {p_value(rating.p_holm)}"
        for arm in rating.arms:
            rows.add_row(question, arm.arm, str(arm.units), _answers(arm), p)
            question = p = ""
    tests = sum(rating.test is not None for rating in ratings)
    correction = [f"Each p is corrected for {tests} tests (Holm). The report names them."] if tests > 1 else []
    screen.print("Ratings", style="bold")
    screen.print(rows, *correction, "", sep="\n")


def _answers(arm: ArmRating) -> str:
    if arm.mean is not None:
        return estimate(arm.mean, arm.ci, ".2f")
    return "; ".join(f"{choice}: {count}" for choice, count in arm.counts.items() if count)


def _notes(comparisons: list[Comparison]) -> Iterator[str]:
    """Each once, with the rows that it is about unless it is about them all."""
    by_game = len({one.setting.name for one in comparisons}) > 1
    about: dict[str, list[str]] = {}
    for one in comparisons:
        for note in (*one.pairing(), *one.seeds(), *one.basis(), *one.remarks()):
            about.setdefault(note, []).append(one.setting.name if by_game else one.team.name)
    for note, names in about.items():
        yield note if len(names) == len(comparisons) else f"{'; '.join(names)}: {note}"


def _crossplay(summary: SettingSummary) -> Table:
    simulated = {name for name, arm in summary.arms.items() if arm.human_seat == "simulated"}
    labels = {name: f"{name} (simulated)" if pairing(name, name) in simulated else name for name in summary.crossplay}
    rows = table("Seat 0, by seat 1", *labels.values())
    for name, means in summary.crossplay.items():
        rows.add_row(labels[name], *(estimate(mean, None, ".3g") for mean in means.values()))
    return rows


def _mean(one: Comparison, role: str) -> str:
    return estimate(one.result.arms[role].mean, None, ".4g")


def _scale(comparisons: Sequence[Comparison]) -> str:
    """Each game may have its own zero."""
    result, zeros = comparisons[0].result, [one.result.zero for one in comparisons]
    shown = zeros if len(set(zeros)) > 1 else zeros[:1]
    zero = f" ({', '.join(f'{zero:.4g}' for zero in shown)})" if any(zeros) else ""
    return f"Scale: {result.scale}{zero}. Alone: {result.alone}."
