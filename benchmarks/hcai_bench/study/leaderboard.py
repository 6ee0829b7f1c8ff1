"""AIs side by side, in the games that have no person or that list published leaders."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import pandas as pd

from hcai_bench.stats.inference import ALPHA
from hcai_bench.stats.rho import estimate
from hcai_bench.stats.samples import Interval, samples_in
from hcai_bench.study.scores import Scores


@dataclass(frozen=True)
class Total:
    """The sum of a player's means. It has an interval if the same runs played every game here."""

    score: float
    ci: Interval | None = None


@dataclass(frozen=True)
class Standing:
    name: str
    published: bool  # and so not played here
    means: dict[str, float]  # by game
    total: Total | None  # if the study asks for it, and no game is missing


@dataclass(frozen=True)
class Leaderboard:
    games: tuple[str, ...]
    standings: tuple[Standing, ...]

    @classmethod
    def of(cls, settings: Sequence[Scores], with_total: bool) -> Self | None:
        listed = [one for one in settings if one.setting.is_on_leaderboard]
        played: dict[str, dict[str, pd.Series]] = {}
        leaders: dict[str, dict[str, float]] = {}
        for one in listed:
            for arm in one.setting.arms_with("ai"):
                means = one.arms[arm.name].groupby("unit").score.mean()
                by_name = means.set_axis(one.units.names(means.index.to_series()))
                played.setdefault(arm.name, {})[one.setting.name] = by_name
            for name, mean in one.setting.leaders.items():
                leaders.setdefault(name, {})[one.setting.name] = mean
        standings = []
        for name, units in played.items():
            total = _total(list(units.values())) if with_total and len(units) == len(listed) else None
            standings.append(Standing(name, False, {game: float(own.mean()) for game, own in units.items()}, total))
        for name, scores in leaders.items():
            total = Total(sum(scores.values())) if with_total and len(scores) == len(listed) else None
            standings.append(Standing(name, True, scores, total))
        return cls(tuple(one.setting.name for one in listed), tuple(standings)) if listed else None

    def lines(self) -> list[list[str]]:
        """A label, and a cell for each player: for each game, and then for the total and its interval."""
        lines = [[game, *(_shown(one.means.get(game)) for one in self.standings)] for game in self.games]
        totals = [one.total for one in self.standings]
        if any(totals):
            lines.append(["Total", *(_shown(total.score if total else None) for total in totals)])
        intervals = [total.ci if total else None for total in totals]
        for end, label in enumerate(("95% from", "95% to") if any(intervals) else ()):
            lines.append([label, *(_shown(ci[end] if ci else None) for ci in intervals)])
        return lines

    def to_list(self) -> list[dict[str, Any]]:
        return [asdict(one) for one in self.standings]

    def table(self) -> pd.DataFrame:
        """A line for each player."""
        return pd.DataFrame(
            {"player": one.name, "published": one.published, **one.means}
            | ({"total": one.total.score} if one.total else {})
            for one in self.standings
        )

    def best_totals(self) -> list[str]:
        """A sentence on the AIs that played here, and one on the published ones."""
        sentences = []
        for published, words in ((False, "The best total here"), (True, "The best published total")):
            totals = {one.name: one.total for one in self.standings if one.total and one.published == published}
            if totals:
                name, best = max(totals.items(), key=lambda item: item[1].score)
                sentences.append(f"{words} is {estimate(best.score, best.ci, '.4g')}, by {name}.")
        return sentences


def _total(games: list[pd.Series]) -> Total:
    """A run has one seed in all games, so its scores are not independent. The interval is over each run's own sum."""
    by_unit, score = pd.concat(games, axis=1), float(sum(game.mean() for game in games))
    if len(by_unit) < 2 or by_unit.isna().any(axis=None):
        return Total(score)
    (sample,) = samples_in([pd.DataFrame({"unit": by_unit.index, "score": by_unit.sum(axis=1).to_numpy()})], [True])
    return Total(score, sample.interval(1 - ALPHA))


def _shown(score: float | None) -> str:
    return "" if score is None else f"{score + 0.0:.2f}"
