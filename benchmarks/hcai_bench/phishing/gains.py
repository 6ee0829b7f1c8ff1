"""A study's learning gains, beside those of real people in four conditions."""

from typing import Any, NamedTuple

from hcai_bench.report import plots
from hcai_bench.report.figures import Figure
from hcai_bench.stats.samples import t_reach
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.planning.plan import PlannedArm
from hcai_bench.study.results import StudyResult
from hcai_envs.errors import printable

REAL = "Real people"


class Condition(NamedTuple):
    name: str
    people: int
    pre: float
    post: float
    gain: float
    error: float  # the gain's standard error

    def row(self) -> dict[str, Any]:
        reach = t_reach(self.error, self.people - 1, 0.95)
        labels = {"game": REAL, "arm": self.name, "people": "recorded", "units": self.people}
        scores = {"pre": self.pre, "post": self.post, "gain": self.gain}
        return labels | scores | {"gain_ci": (self.gain - reach, self.gain + reach)}


# A summary of the judgements that Malloy et al. (2024) published, on their human-written, styled emails.
CONDITIONS = (
    Condition("random, points", 56, 0.732, 0.721, -0.011, 0.024),
    Condition("IBL tutor, points", 49, 0.782, 0.793, 0.011, 0.029),
    Condition("random, written", 49, 0.745, 0.804, 0.059, 0.029),
    Condition("IBL tutor, written", 59, 0.815, 0.855, 0.039, 0.022),
)
_CAPTION = (
    "A gain is the share right in the post-test less that in the pre-test, with its 95% interval. Real people are a "
    "stored summary of four conditions of Malloy et al. (2024), on those authors' emails. Their first condition comes "
    "from a separate experiment, and the groups began at different levels, so their differences are not cleanly causal."
)
_SIMULATED = " Simulated learners cannot read written feedback, so compare them with the conditions with points."
_CIRCULAR = " An arm is circular if its tutor's model is its simulated learner's own."


def gains(result: StudyResult) -> Figure:
    """The learning gain in each arm of the games with a tutor, and in the real conditions."""
    ours: list[dict[str, Any]] = []
    for exhibit in result.without_rho:
        arms = {arm.name: arm for arm in result.settings[exhibit.title].setting.arms}
        for row in (row for row in exhibit.rows if row.get("gain") is not None):
            name = row["arm"] + (" (circular)" if _is_circular(arms[row["arm"]]) else "")
            labels = {"game": exhibit.title, "arm": name, "people": row["people"], "units": row["units"]}
            own = {"pre": row["pre"], "post": row["score"], "gain": row["gain"], "gain_ci": row["gain_ci"]}
            ours.append(labels | own | {"over_alone": row.get("over_alone"), "over_alone_ci": row.get("over_alone_ci")})
    rows = [*ours, *(one.row() | {"over_alone": None, "over_alone_ci": None} for one in CONDITIONS)]
    caption = _CAPTION + (_SIMULATED if any(row["people"] == "simulated" for row in ours) else "")
    caption += _CIRCULAR if any(row["arm"].endswith("(circular)") for row in ours) else ""
    note = "Over alone is the post-test less that of the same game's learners alone, whose emails are picked at random."
    return Figure("Learning gains", _plot(rows), caption, [Exhibit("gains", "", rows, note).compact()])


def _is_circular(arm: PlannedArm) -> bool:
    return any(seating.match.team(range(1)).circularities for seating in arm.seatings)


def _plot(rows: list[dict[str, Any]]) -> bytes:
    games = list(dict.fromkeys(row["game"] for row in rows))
    places = [number + 1.3 * (games.index(row["game"]) + 1) for number, row in enumerate(rows)]
    with plots.figure(7.5, 0.9 + 0.21 * places[-1]) as plot:
        axes = plot.subplots()
        axes.axvline(0, color=plots.FAINT)
        ticks, headings = {}, []
        for place, row in zip(places, rows, strict=True):
            colour = plots.COLOURS["ai" if row["people"] in ("simulated", "none") else "human"]
            axes.plot(row["gain_ci"] or (), [place] * len(row["gain_ci"] or ()), color=colour)
            axes.plot(row["gain"], place, "o", color=colour, markersize=5)
            if row["game"] not in headings:
                headings.append(row["game"])
                ticks[place - 1] = row["game"] + ("" if row["game"] == REAL else f" ({row['people']})")
            ticks[place] = row["arm"]
        axes.set_yticks(list(ticks), [printable(label)[: plots.LONGEST_LABEL] for label in ticks.values()])
        for place, label in zip(ticks, axes.get_yticklabels(), strict=True):
            label.set_fontweight("normal" if place in places else "bold")
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=6)
        axes.set(ylim=(places[-1] + 0.8, -0.4), xlabel="Post-test less pre-test, with its 95% interval")
        return plots.as_svg(plot)
