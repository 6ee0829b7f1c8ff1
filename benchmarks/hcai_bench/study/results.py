"""What a study found."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any, Self

import pandas as pd

from hcai_bench.study.comparison import Comparison
from hcai_bench.study.curves import Curve
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.leaderboard import Leaderboard
from hcai_bench.study.planning.plan import Plan, Setting
from hcai_bench.study.scores import Scores, labelled_parts
from hcai_bench.study.summaries import SettingSummary
from hcai_bench.study.without_rho import arms_without_rho

FORMAT = "hcai-results"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class SettingResult:
    scores: Scores
    comparisons: tuple[Comparison, ...]

    @property
    def setting(self) -> Setting:
        return self.scores.setting

    @cached_property
    def summary(self) -> SettingSummary:
        return SettingSummary.of(self.setting, self.scores.arms)


@dataclass(frozen=True, repr=False)
class StudyResult:
    """What a study found. A notebook shows it as a table.

    Attributes:
        plan: The games and arms that the study asked for.
        settings: What was found in each game, by its name.
    """

    plan: Plan
    settings: dict[str, SettingResult]

    @classmethod
    def of_settings(cls, plan: Plan, found: Iterable[SettingResult]) -> Self:
        """Put the games' results in the plan's order.

        Args:
            plan: The study's.
            found: A result for each of its games.
        """
        by_name = {one.setting.name: one for one in found}
        return cls(plan, {setting.name: by_name[setting.name] for setting in plan.settings})

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each episode."""
        return pd.concat(labelled_parts([one.scores for one in self.settings.values()]), ignore_index=True)

    @cached_property
    def comparisons(self) -> tuple[Comparison, ...]:
        """Each team against its baselines. The `result` of each is a `Complementarity`."""
        return tuple(comparison for one in self.settings.values() for comparison in one.comparisons)

    @cached_property
    def summaries(self) -> dict[str, SettingSummary]:
        """For each setting, by its name."""
        return {name: one.summary for name, one in self.settings.items()}

    @cached_property
    def leaderboard(self) -> Leaderboard | None:
        """The AIs side by side, in the games that have no person or that list published leaders."""
        return Leaderboard.of([one.scores for one in self.settings.values()], self.plan.study.total)

    @cached_property
    def without_rho(self) -> list[Exhibit]:
        """A table of the arms of each game in which a team has no rho. Its title is the game's name."""
        return list(filter(None, (arms_without_rho(one.scores) for one in self.settings.values())))

    def of(self, setting: Setting) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.setting is setting]

    @cached_property
    def sweeps(self) -> dict[tuple[str, str], list[Comparison]]:
        """The comparisons of each entry that swept one number, by the entry's name and the option."""
        found: dict[tuple[str, str], list[Comparison]] = {}
        for one in self.comparisons:
            if one.setting.sweep:
                found.setdefault(one.setting.sweep[:2], []).append(one)
        return found

    @cached_property
    def curves(self) -> list[Curve]:
        """For each of those entries, where rho crosses 1."""
        return [Curve(name, option, tuple(found)) for (name, option), found in self.sweeps.items()]

    @property
    def main_comparisons(self) -> list[Comparison]:
        """Beside other games, or with a ceiling, a sweep is shown by its curve and not line by line."""
        unswept = [one for one in self.comparisons if not one.setting.sweep]
        return unswept or [one for one in self.comparisons if not one.ceiling]

    def built_in(self) -> str:
        """What must be said if the players of a team know or can do different things. Otherwise it is empty."""
        unequal = [one for one in self.comparisons if one.seats_differ_in]
        if not unequal:
            return ""
        options = ", ".join(dict.fromkeys(name for one in unequal for name in one.seats_differ_in))
        games = dict.fromkeys(map(_entry_name, unequal))
        is_everywhere = games.keys() == set(map(_entry_name, self.comparisons))
        subject = "The" if is_everywhere else f"In {'; '.join(games)}, the"
        advice = "" if any(one.ceiling for one in unequal) else ' To measure that share, give a study a "ceiling" arm.'
        return (
            f"{subject} seats of a team differ in what they know or can do ({options}), so any gain is built into the "
            f"design. The result is the share of that gain that a team captures.{advice}"
        )

    def headline(self) -> str:
        """The verdict in plain words."""
        reasons = dict.fromkeys(filter(None, (setting.why_no_rho for setting in self.plan.settings)))
        if reasons and self.comparisons:
            return f"{' '.join(reasons)} The other teams have a rho. {self._verdicts()}"
        return " ".join(reasons) or self._verdicts()

    def _verdicts(self) -> str:
        verdicts = Counter(one.result.verdict for one in self.comparisons)
        total, wins = verdicts.total(), verdicts.pop("complementarity", 0)
        if not total and self.leaderboard:
            return " ".join([*self.leaderboard.best_totals(), "This study has no team, and so no rho."])
        if not total:
            return "This study compares pairs, and has no rho."
        if total == 1:
            return self.comparisons[0].result.explanation
        predicted = sum(one.predicted for one in self.comparisons)
        subject = "Simulated people predict that a" if predicted == total else "A"
        sentences = [
            f"{subject} person and an AI together beat the better of the two alone in {wins or 'none'} of {total} "
            "comparisons."
        ]
        if rest := ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common()):
            sentences.append(f"The verdict is {rest}.")
        if 0 < predicted < total:
            sentences.append(f"{predicted} of these are predictions from simulated people.")
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        """A line for each team."""
        return pd.DataFrame([comparison.line() for comparison in self.comparisons])

    def to_dict(self) -> dict[str, Any]:
        """What `results.json` holds."""
        results = [
            one.to_dict() | {"measures": self.summaries[one.setting.name].arms[one.team.name].measures}
            for one in self.comparisons
        ]
        return {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            **{key: results[0][key] for key in ("rho", "ci") if len(results) == 1},
            "results": results,
            "sweeps": [curve.to_dict() for curve in self.curves],
            "built_in": self.built_in() or None,
            "settings": {name: asdict(summary) for name, summary in self.summaries.items()},
            **({"leaderboard": self.leaderboard.to_list()} if self.leaderboard else {}),
            **({"without_rho": {one.title: one.rows for one in self.without_rho}} if self.without_rho else {}),
            "caveats": self.plan.caveats,
            "attendance": self.plan.attendance,
            "ratings": [asdict(rating) for rating in self.plan.ratings],
            "hcai_envs": version("hcai-envs"),
            "study": json.loads(self.plan.study.redact(self.plan.study.model_dump_json(exclude_none=True))),
        }

    def __repr__(self) -> str:
        return self._overview().to_string(index=False, float_format="{:.4g}".format)

    def _repr_html_(self) -> str:
        return self._overview().to_html(index=False, float_format="{:.4g}".format)

    def _overview(self) -> pd.DataFrame:
        if self.leaderboard and not self.comparisons:
            return self.leaderboard.table()
        if self.without_rho and not self.comparisons:
            return pd.DataFrame([{"setting": one.title} | row for one in self.without_rho for row in one.rows])
        shown = "setting team human_seat team_seat human_mean ai_mean team_mean rho rho_low rho_high verdict"
        return self.table().reindex(columns=shown.split())


def _entry_name(comparison: Comparison) -> str:
    setting = comparison.setting
    return setting.sweep[0] if setting.sweep else setting.name
