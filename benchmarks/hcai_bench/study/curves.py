"""rho against a swept number, and where it crosses 1."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from hcai_bench.stats.rho import estimate
from hcai_bench.study.comparison import Comparison, percent


class Crossing(NamedTuple):
    """Two neighbouring values, at only one of which the team shows complementarity."""

    lower: float
    upper: float
    rises: bool  # it shows it at the upper one


@dataclass(frozen=True)
class Curve:
    """Of an entry that swept one number."""

    name: str
    option: str
    comparisons: tuple[Comparison, ...]

    @cached_property
    def teams(self) -> dict[str, dict[float, Comparison]]:
        """Each team's comparisons, from the lowest value to the highest."""
        teams: dict[str, dict[float, Comparison]] = {}
        for one in sorted(self.comparisons, key=swept_value):
            teams.setdefault(one.team.name, {})[swept_value(one)] = one
        return teams

    @property
    def has_ceiling(self) -> bool:
        return any(one.ceiling for one in self.comparisons)

    @cached_property
    def best_team(self) -> str:
        """It shows complementarity at the most values. Among equals, it has the highest mean rho."""

        def merit(team: str) -> tuple[int, float]:
            return len(self.above_one(team)), fmean(one.result.rho or 0 for one in self.teams[team].values())

        return max(self.teams, key=merit)

    @property
    def peak(self) -> Comparison:
        """Where the best team's rho is highest."""
        own = self.teams[self.best_team].values()
        return max(own, key=lambda one: -math.inf if one.result.rho is None else one.result.rho)

    def above_one(self, team: str) -> list[float]:
        return [value for value, one in self.teams[team].items() if one.result.verdict == "complementarity"]

    def crossings(self, team: str) -> list[Crossing]:
        above = self.above_one(team)
        steps = pairwise(self.teams[team])
        return [
            Crossing(lower, upper, upper in above) for lower, upper in steps if (lower in above) != (upper in above)
        ]

    def statement(self) -> str:
        """Where the best team's rho crosses 1, and how high it gets."""
        team, peak = self.best_team, self.peak
        if crossings := self.crossings(team):
            places = ", and ".join(
                f"{'comes' if one.rises else 'ceases'} to lie above 1 between {one.lower:g} and {one.upper:g}"
                for one in crossings
            )
            where = f"rho crosses 1 for the best team, {team}. As {self.option} grows, its interval {places}."
        elif self.above_one(team):
            where = f"rho does not cross 1 for the best team, {team}: its interval lies above 1 at every value."
        else:
            where = f"rho does not cross 1: at no value does a team's interval lie above 1. The best team is {team}."
        if peak.result.rho is None:
            return where
        rho = estimate(peak.result.rho, peak.result.ci, ".2f")
        sentences = [where, f"Its rho is highest at {self.option} {swept_value(peak):g}, with {rho}."]
        if (shares := peak.ceiling and peak.ceiling.shares) and shares.share is not None:
            gain = "" if shares.captured is None else percent(shares.captured, shares.captured_ci)
            sentences.append(
                f"There it takes {percent(shares.share, shares.share_ci)} of the ceiling's score"
                + (f", and captures {gain} of the built-in gain." if gain else ", and no built-in gain is shown.")
            )
        return " ".join(sentences)

    def to_dict(self) -> dict[str, Any]:
        teams = {
            team: {"above_one": self.above_one(team), "crossings": [one._asdict() for one in self.crossings(team)]}
            for team in self.teams
        }
        return {
            "name": self.name,
            "option": self.option,
            "settings": {one.setting.name: value for value, one in self.teams[self.best_team].items()},
            "best_team": self.best_team,
            "peak": self.peak.setting.name,
            "statement": self.statement(),
            "teams": teams,
        }


def swept_value(comparison: Comparison) -> float:
    assert comparison.setting.sweep
    return comparison.setting.sweep[2]
