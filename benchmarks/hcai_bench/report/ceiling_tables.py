"""Teams beside their ceiling, as the report and the terminal both show them."""

from collections.abc import Sequence

from hcai_bench.stats.rho import estimate
from hcai_bench.study.comparison import Comparison, percent
from hcai_bench.study.curves import swept_value

Table = list[list[str]]  # the headings, and then the rows


def ceiling_tables(comparisons: Sequence[Comparison], option: str = "") -> list[Table]:
    """What played alone, and then the teams. Their rows are games, or the values of a swept `option`."""
    first = comparisons[0]
    alone = [[option or "Game", f"People alone\n({first.human.human_seat})", "AI alone", "Ceiling", "Its rho [95%]"]]
    teams = [
        [
            option or "Game",
            f"Team\n({first.team.human_seat} person)",
            "Mean",
            "rho [95%]",
            "Share of\nthe ceiling",
            "Gain\ncaptured",
        ]
    ]
    for one in comparisons:
        if not one.ceiling:
            continue
        place, shares, result = f"{swept_value(one):g}" if option else one.setting.name, one.ceiling.shares, one.result
        human, ai, team = (estimate(result.arms[role].mean, None, ".4g") for role in ("human", "ai", "team"))
        row = [place, human, ai, estimate(shares.mean, None, ".4g"), estimate(shares.rho, shares.rho_ci, ".2f")]
        alone += [] if row in alone else [row]
        rho = estimate(result.rho, result.ci, ".2f") + ("*" if result.verdict == "complementarity" else "")
        taken = percent(shares.share, shares.share_ci), percent(shares.captured, shares.captured_ci)
        teams.append([place, one.team.name, team, rho, *taken])
    return [alone, teams]


def ceiling_arms(comparisons: Sequence[Comparison]) -> str:
    """The arms that were the best in some row."""
    ceilings = [one.ceiling for one in comparisons if one.ceiling]
    ais = " or ".join(dict.fromkeys(one.ai.name for one in comparisons))
    return f"AI alone: {ais}. Ceiling: {' or '.join(dict.fromkeys(one.arm.name for one in ceilings))}."


def ceiling_key(comparisons: Sequence[Comparison]) -> str:
    """What their columns mean, which needs saying once."""
    ceilings = [one.ceiling for one in comparisons if one.ceiling]
    sentences = [
        "The ceiling is an AI that is told all that the person knows, and is no baseline. A team's share of it is",
        "measured from the scale's zero. The gain captured is (team - better alone) / (ceiling - better alone).",
        "A star marks complementarity.",
    ]
    if any(one.shares.captured is None for one in ceilings):
        sentences.append("The gain captured is undefined where the ceiling is not shown to beat the better alone.")
    return " ".join(sentences) if ceilings else ""
