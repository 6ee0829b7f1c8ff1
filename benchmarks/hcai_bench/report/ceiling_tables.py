"""Teams beside their ceiling, as the report and the terminal both show them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hcai_bench.stats.ceiling import CeilingShares
from hcai_bench.stats.rho import estimate
from hcai_bench.study.comparison import Comparison, percent
from hcai_bench.study.curves import swept_value
from hcai_bench.study.file import CEILING_MARK

Table = list[list[str]]  # the headings, and then the rows


def ceiling_tables(comparisons: Sequence[Comparison], option: str = "") -> list[Table]:
    """What played alone, and then the teams. Their rows are games, or the values of a swept `option`."""
    ordered = sorted(comparisons, key=swept_value) if option else comparisons
    rows = [
        _Row(f"{swept_value(one):g}" if option else one.setting.name, one, one.ceiling.shares)
        for one in ordered
        if one.ceiling
    ]
    return [_alone(rows, option or "Game"), _teams(rows, option or "Game")]


class _Row(NamedTuple):
    place: str
    comparison: Comparison
    shares: CeilingShares


def _alone(rows: list[_Row], heading: str) -> Table:
    """Where teams have different AI baselines, each has a row, and is named."""
    distinct = {(row.place, row.comparison.ai.name): row for row in rows}.values()
    counts = Counter(row.place for row in distinct)
    people = f"People alone\n({rows[0].comparison.human.human_seat})"
    table = [[heading, people, "AI alone", "Ceiling", "The ceiling's\nrho [95%]"]]
    for place, one, shares in distinct:
        ai = _mean(one, "ai") + (f" ({one.ai.name})" if counts[place] > 1 else "")
        ceiling = estimate(shares.mean, None, ".4g"), estimate(shares.rho, shares.rho_ci, ".2f")
        table.append([place, _mean(one, "human"), ai, *ceiling])
    return table


def _teams(rows: list[_Row], heading: str) -> Table:
    team = f"Team\n({rows[0].comparison.team.human_seat} person)"
    table = [[team, heading, "Mean", "rho [95%]", "Share of\nthe ceiling", "Gain\ncaptured"]]
    for name in dict.fromkeys(row.comparison.team.name for row in rows):
        own = (row for row in rows if row.comparison.team.name == name)
        for number, (place, one, shares) in enumerate(own):
            star = "*" if one.result.verdict == "complementarity" else ""
            rho = estimate(one.result.rho, one.result.ci, ".2f") + star
            taken = percent(shares.share, shares.share_ci), percent(shares.captured, shares.captured_ci)
            table.append(["" if number else name, place, _mean(one, "team"), rho, *taken])
    return table


def _mean(one: Comparison, role: str) -> str:
    return estimate(one.result.arms[role].mean, None, ".4g")


def ceiling_arms(comparisons: Sequence[Comparison]) -> str:
    """The arms that were the best in some row."""
    ais = dict.fromkeys(one.ai.name for one in comparisons)
    ceilings = dict.fromkeys(one.ceiling.arm.name.removesuffix(CEILING_MARK) for one in comparisons if one.ceiling)
    return f"AI alone: {', or '.join(ais)}. Ceiling: {', or '.join(ceilings)}."


def ceiling_key(comparisons: Sequence[Comparison]) -> str:
    """What their columns mean, which needs saying once."""
    ceilings = [one.ceiling for one in comparisons if one.ceiling]
    sentences = [
        "The ceiling is an AI that is told everything and has no limits. It is no baseline. A team's share of it is",
        "measured from the scale's zero. The gain captured is (team - better alone) / (ceiling - better alone).",
        "A star marks complementarity.",
    ]
    if any(one.shares.captured is None for one in ceilings):
        sentences.append("The gain captured is undefined where the ceiling is not shown to beat the better alone.")
    return " ".join(sentences) if ceilings else ""
