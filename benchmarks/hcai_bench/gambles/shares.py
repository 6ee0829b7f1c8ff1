"""How often simulated people take the risky option, problem by problem, as the Technion tournament scored models."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from hcai_bench.study.matches import Match, batches
from hcai_envs import make_batch
from hcai_envs.gambles import Gambles, GamblesOptions, Problem, Problems
from hcai_envs.trials import NO_ANSWER

RARE = 0.1


def shares_of_a(problems: Sequence[Problem], partner: Any, paradigm: str, people: int, seed: int = 0) -> pd.DataFrame:
    """Play every problem with every simulated person, alone.

    Args:
        problems: The problems.
        partner: A partner that takes nothing from one problem to the next.
        paradigm: `"description"`, `"sampling"` or `"repeated"`.
        people: How many play.
        seed: The same seed gives the same choices.

    Returns:
        A row for each problem, with the means of the measures `chose_a` and `alternation`.
    """
    options = GamblesOptions.parse({"paradigm": paradigm, "seats": 1, "problems": Problems.parse({"items": problems})})
    match, played = Match("gambles", options, (partner,), seed), []
    for games in batches(range(people * len(problems))):
        team = match.team_before(*np.divmod(np.array(games), len(problems)))
        team.play_episode()
        batch = cast(Gambles, team.batch)
        played.append(pd.DataFrame(batch.measures(), batch.state.item[:, 0])[["chose_a", "alternation"]])
    return pd.concat(played).groupby(level=0).mean()


def generated_problems(count: int, seed: int) -> list[Problem]:
    """Like the tournament's, with the risky option as A."""
    batch = cast(Gambles, make_batch("gambles", count, seed=seed, seats=1, horizon=1, problems="close"))
    batch.restart()
    table = batch.problems
    assert (table.riskier != NO_ANSWER).all()
    return [
        Problem(a=table.gamble(item, risky), b=table.gamble(item, 1 - risky))
        for item, risky in enumerate(table.riskier)
    ]


def by_rarity(problems: Sequence[Problem], shares: Any) -> dict[str, float]:
    """The mean share of A, where its highest outcome is rare, and where its lowest is."""
    lowest, highest = np.array([(one.a[0][1], one.a[-1][1]) for one in problems]).T <= RARE + 1e-9
    return {
        "rare_high": float(np.asarray(shares)[highest].mean()),
        "rare_low": float(np.asarray(shares)[lowest].mean()),
    }
