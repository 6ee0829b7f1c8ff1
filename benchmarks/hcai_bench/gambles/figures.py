"""Figures for a study's report, in which simulated people stand beside those of the Technion tournament."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy import stats

from hcai_agents.gambles.fitted import shipped_fits
from hcai_agents.gambles.models import prospect_of_shares
from hcai_bench.data.sets import find_data_set
from hcai_bench.gambles import plots
from hcai_bench.gambles.problems import read_problems
from hcai_bench.gambles.shares import by_rarity, generated_problems, shares_of_a
from hcai_bench.report.figures import Figure
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.results import StudyResult

CLASSIC = {"description": "cpt", "sampling": "ibl", "repeated": "ibl"}
PLAYERS = {"description": 440, "sampling": 390, "repeated": 60}  # of each problem
GENERATED = 120
_PEOPLE = (
    "The people are those of the Technion tournament's estimation set (Erev et al. 2010), which proxy was fitted to."
)


class _Comparison(NamedTuple):
    rows: pd.DataFrame
    source: str


def gap(result: StudyResult) -> Figure:
    """The share of risky choices where an outcome is rare, in each paradigm."""
    rows, source = _compared(result)
    caption = (
        "An outcome is rare if its chance is 10% or less. From a description, people act as if it were likelier than "
        "it is, and from experience as if it were less likely. The classic model is cumulative prospect theory (cpt) "
        "for description, and Instance-Based Learning (ibl) for experience. Alternation is the share of choices that "
        f"differ from the one before. {source}"
    )
    table = rows.drop(columns="gamma").dropna(axis=1, how="all")
    return Figure("The description-experience gap", plots.gap(rows), caption, [_exhibit("gap", table)])


def weighting(result: StudyResult) -> Figure:
    """The weighting of chances that the choices in each paradigm imply."""
    rows, source = _compared(result)
    gammas = rows.pivot_table("gamma", "paradigm", "who", sort=False)[["people", "proxy"]]
    caption = (
        "Each curve is prospect theory's, fitted to the shares of risky choices and the true chances. It describes the "
        f"choices, and is not how anyone learns from experience. {source}"
    )
    curves = {str(paradigm): (real, simulated) for paradigm, real, simulated in gammas.itertuples()}
    table = gammas.add_prefix("gamma_of_").reset_index()
    return Figure("The weighting of chances", plots.weighting(curves), caption, [_exhibit("weighting", table)])


def advisers(result: StudyResult) -> Figure:
    """In each game, how much more every other team scores than the first, person by person."""
    rows = []
    for name, game in result.settings.items():
        scores = result.scores[(result.scores.setting == name) & (result.scores.role == "team")]
        first, *others = [arm.name for arm in game.setting.arms_with("team")] or [""]
        for other in others:
            means = scores.pivot_table("score", "unit", "arm", observed=True)
            gains = (means[other] - means[first]).dropna()
            ends = stats.ttest_1samp(gains, 0).confidence_interval() if gains.nunique() > 1 else None
            row = {"game": name, "teams": f"{other} minus {first}", "people": len(gains)}
            interval = ends and (float(ends.low), float(ends.high))
            rows.append(row | {"difference_in_score": float(gains.mean()), "difference_in_score_ci": interval})
    caption = (
        "A difference above 0 favours the team that is named first. Brackets hold paired 95% t intervals over the "
        "people who played in both. Simulated people take advice as people did in another task, a card game."
    )
    return Figure("Which advice does better?", None, caption, [Exhibit("advisers", "", rows).compact()])


def _compared(result: StudyResult) -> _Comparison:
    technion = find_data_set("technion")
    return _compare(technion.path("problems") if technion.is_fetched() else None, result.plan.study.seed)


@lru_cache(maxsize=1)
def _compare(fetched: Path | None, seed: int) -> _Comparison:
    problems = list(read_problems(fetched).items) if fetched else generated_problems(GENERATED, seed)
    real, pairs, rows = pd.read_csv(fetched) if fetched else None, [(one.a, one.b) for one in problems], []
    for paradigm, classic in CLASSIC.items():
        summary = shipped_fits().real[paradigm]
        people = summary.model_dump(include={"rare_high", "rare_low", "gamma", "alternation"})
        if real is not None:
            people |= by_rarity(problems, real[paradigm])
            people["gamma"] = prospect_of_shares(pairs, real[paradigm].to_numpy())["gamma"]
        rows.append({"paradigm": paradigm, "who": "people"} | people)
        for partner in ("proxy", classic):
            played = shares_of_a(problems, partner, paradigm, PLAYERS[paradigm], seed)
            shares = played.chose_a.to_numpy()
            rows.append(
                {"paradigm": paradigm, "who": partner, "alternation": played.alternation.mean()}
                | by_rarity(problems, shares)
                | {"gamma": prospect_of_shares(pairs, shares)["gamma"] if partner == "proxy" else None}
                | {"mean_squared_deviation": None if real is None else ((shares - real[paradigm]) ** 2).mean()}
            )
    if fetched:
        return _Comparison(pd.DataFrame(rows), f"{_PEOPLE} The others are simulated, on the same problems.")
    source = (
        f"{_PEOPLE} Theirs is a stored summary. The others are simulated, on {GENERATED} problems from the "
        "tournament's recipe. After \"hcai data technion\", they play the people's own problems."
    )
    return _Comparison(pd.DataFrame(rows), source)


def _exhibit(key: str, table: pd.DataFrame) -> Exhibit:
    shown = table.round(3).astype(object)
    return Exhibit(
        key,
        "",
        [
            {str(name): cell for name, cell in row.items()}
            for row in shown.where(table.notna(), None).to_dict("records")
        ],
    )
