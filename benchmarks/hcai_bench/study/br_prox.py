"""BR-Prox (Wang et al. 2024): how near an AI comes to the best response to partners that it has never met."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import trim_mean

from hcai_agents.policy.loading import require_training_extra
from hcai_agents.training.best_scores import BestScores, shipped_best_scores, train_best_scores
from hcai_agents.training.recipe import recipe_for
from hcai_bench.study.matches import MOST_EPISODES, Match
from hcai_bench.study.roles import RoleOptions
from hcai_envs import InputError, Options
from hcai_envs.progress import Progress, silently
from hcai_envs.registry import find_task
from hcai_envs.validation import whole_number

TRIMMED = 0.25  # of the ratios, at each end
HOPELESS = 0.1  # a case is left out if its best response gains less than this share of the best case's gain
_TOO_WEAK = "The AI equals or beats the best response in {beaten} of {cases} cases, so BR-Prox may be too high."


@dataclass(frozen=True)
class BRProx:
    """The result of `br_prox`.

    Attributes:
        value: The interquartile mean of the cases' ratios, from 0 to 1.
        cases: A row for each `partner` and each `seat` of the AI, with its `score`, the `best_response`'s, and their
            `ratio`, capped at 1. The ratio is NaN where even the best response hardly scores.
        caveats: What must be said beside it.
    """

    value: float
    cases: pd.DataFrame
    caveats: tuple[str, ...] = ()


def br_prox(
    task: str,
    ai: Any,
    episodes: int = 100,
    seed: int = 0,
    *,
    partners: Sequence[str] | None = None,
    best_responses: Path | str | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silently,
    **options: Any,
) -> BRProx:
    """Play an AI in each seat beside each evaluation partner, and compare it with that partner's best response.

    Args:
        task: The task's name, such as `"kitchen"`.
        ai: The partner to evaluate.
        episodes: How many episodes it plays in each case.
        seed: The same seed gives the same games.
        partners: The names of the evaluation partners. By default, the task's.
        best_responses: A folder in which to train and keep the best responses, for a game whose scores do not ship.
        settings: Settings of the method `best_response`, for that training.
        progress: To be told how far that training has come.
        **options: The task's options. Where they are given by role, the evaluation partners get the person's values.
    """
    by_role = RoleOptions(find_task(task).options_type, options)
    by_role.require_no_lists()
    game = by_role.ai.for_ai_alone()
    batch, others = find_task(task).create(game, 1), partners or recipe_for(task, game).evaluation_partners
    if batch.seats == 1:
        raise InputError("BR-Prox is about partners, and this game has one seat. Use `hcai match`.")
    if not others:
        raise InputError(f"No evaluation partners ship for {task}. Name some with --with.")
    whole_number("episodes", episodes, 1, MOST_EPISODES)
    seats = range(batch.seats)
    games = [by_role.seated(set(seats) - {seat}, batch.seats).for_ai_alone() for seat in seats]  # by the AI's seat
    rows, caveats = [], dict[str, None]()
    for other in dict.fromkeys(others):
        for seat in seats:
            team = tuple(ai if place == seat else other for place in seats)
            match = Match(task, games[seat], team, seed)
            rows.append((other, seat, match.play_all(episodes).score.mean()))
            caveats |= dict.fromkeys(match.team(range(1)).caveats)
    if games[0] == games[1]:
        best = [_best_scores(task, games[0], others, best_responses, settings or {}, progress)] * batch.seats
    else:
        folders = [None if best_responses is None else Path(best_responses, f"seat-{seat}") for seat in seats]
        best = [_best_scores(task, games[seat], others, folders[seat], settings or {}, progress) for seat in seats]
    cases = pd.DataFrame(rows, columns=["partner", "seat", "score"])
    cases["best_response"] = [best[seat][other][seat] for other, seat, _ in rows]
    return proximity(cases, batch.zero_score(), list(caveats))


def proximity(cases: pd.DataFrame, zero: float, caveats: Sequence[str] = ()) -> BRProx:
    """From each case's `score` and `best_response`, measured from the scale's zero."""
    gain, best = cases.score - zero, cases.best_response - zero
    if best.max() <= 0:
        raise InputError("No best response scores beside these partners. Train them for longer, or name others.")
    ratio = (gain / best.where(best >= HOPELESS * best.max())).clip(0, 1)
    if (beaten := (ratio == 1).sum()) > TRIMMED * ratio.count():
        caveats = *caveats, _TOO_WEAK.format(beaten=beaten, cases=ratio.count())
    return BRProx(float(trim_mean(ratio.dropna(), TRIMMED)), cases.assign(ratio=ratio), tuple(caveats))


def _best_scores(
    task: str,
    game: Options,
    partners: Sequence[str],
    folder: Path | str | None,
    settings: Mapping[str, Any],
    progress: Progress,
) -> BestScores:
    if folder is not None:
        require_training_extra()
        return train_best_scores(task, game, partners, Path(folder), settings, progress)
    shipped = shipped_best_scores(task, game)
    if settings or not shipped.keys() >= set(partners):
        raise InputError(
            "The best responses for this game and these partners must be trained, which takes some minutes. "
            "Name a folder for them with --best-responses."
        )
    return shipped
