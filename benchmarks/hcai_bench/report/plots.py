"""The report's plots. Each says whether its human seats were recorded, live or simulated."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from hcai_bench.names import NOT_STATED
from hcai_bench.report.chart import AXIS, INK, Axis, Chart
from hcai_bench.stats.inference import learning_curve
from hcai_bench.stats.samples import Interval
from hcai_bench.study.comparison import Comparison
from hcai_bench.study.curves import Curve, swept_value
from hcai_bench.study.planning.plan import PlannedArm, Setting, pairing
from hcai_envs.errors import printable

COLOURS = {"human": "#E69F00", "ai": "#0072B2", "team": "#009E73", "ceiling": "#57606a"}
GREY, FAINT = "#57606a", "#d5d9de"
OUTLINE = "#D55E00"
LINE_COLOURS = ("#E69F00", "#0072B2", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#22272e", "#999933", "#882255")
TEAM_COLOURS = LINE_COLOURS[2:]  # beside the baselines' own
DASHES = {"human": "1.5 2.5", "ai": "5.5 2.5", "ceiling": "9 2.5"}
MOST_DOTS = 200
LONGEST_LABEL = 90  # letters in a line; more would leave the forest plot no room
CHART_WIDTH = 460  # points
_STYLE: Any = {
    "text.parse_math": False,  # a name with $ in it stays text
    "svg.fonttype": "none",  # the viewer draws the text, in any script
    "svg.hashsalt": "hcai",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": AXIS,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}

Point = tuple[float | None, Interval | None]  # an estimate and its interval


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(width, height))


def legend_above(plot: Figure, columns: int) -> None:
    """One legend for all panels, from the first."""
    plot.legend(*plot.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=columns)


def as_svg(plot: Figure) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return printable(content.getvalue().decode()).encode()


def as_png(plot: Figure, dpi: int = 150) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot.savefig(content, format="png", dpi=dpi, metadata={"Software": None})
    return content.getvalue()


def arm_label(arm: PlannedArm) -> str:
    if arm.human_seat == NOT_STATED:
        return arm.name
    who = {"ai": "", "ceiling": "", "human": f" ({arm.human_seat})", "team": f" ({arm.human_seat} person)"}
    return arm.name + who[arm.role]


def forest(comparisons: Sequence[Comparison]) -> bytes:
    """Each team's rho with its interval, under the name of its scale."""
    by_scale: dict[str | None, list[Comparison]] = {}
    for comparison in comparisons:
        by_scale.setdefault(comparison.result.scale, []).append(comparison)
    with figure(9, 0.6 + 0.36 * len(comparisons) + 0.4 * len(by_scale)) as plot:
        heights = [len(group) for group in by_scale.values()]
        panels = plot.subplots(len(by_scale), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axes, (scale, group) in zip(panels, by_scale.items(), strict=True):
            _draw_rhos(axes, group)
            axes.set_title(f"Scale: {scale or NOT_STATED}", loc="left", fontsize=10, color=GREY, wrap=True)
        axes.set_xlim(min(0.5, axes.get_xlim()[0]), max(1.2, axes.get_xlim()[1]))
        axes.set_xlabel("rho, with its 95% interval")
        return as_svg(plot)


def _draw_rhos(axes: Axes, comparisons: Sequence[Comparison]) -> None:
    for line, comparison in enumerate(comparisons):
        result = comparison.result
        if result.rho is None or result.ci is None:
            axes.annotate(" undefined", (1, line), va="center", color=GREY)
        else:
            axes.plot(result.ci, [line, line], color=COLOURS["team"], linewidth=2.5)
            axes.plot(result.rho, line, "o", color=COLOURS["team"], markersize=7)
        if (real := comparison.setting.real) and real.rho is not None:
            axes.plot(real.ci or (), [line + 0.28] * len(real.ci or ()), color=COLOURS["human"], linewidth=1.5)
            axes.plot(real.rho, line + 0.28, "D", color=COLOURS["human"], markersize=4.5, label="real people")
    if labelled := axes.get_legend_handles_labels()[0]:
        axes.legend(handles=labelled[:1], loc="center left")
    axes.axvline(1, color=INK, linewidth=1)
    labels = [fill(f"{one.setting.name}: {arm_label(one.team)}", LONGEST_LABEL) for one in comparisons]
    axes.set_yticks(range(len(comparisons)), labels)
    axes.set_ylim(len(comparisons) - 0.5, -0.5)
    axes.grid(axis="x", color=FAINT)


def sweep(curve: Curve) -> bytes:
    """Each team's rho against a swept option. With a ceiling, the arms' means stand beside it."""
    teams = [[*own.values()] for own in curve.teams.values()]
    with figure(9, 4.4 if curve.has_ceiling else 3.8) as plot:
        axes, *beside = plot.subplots(1, 1 + curve.has_ceiling, squeeze=False)[0]
        for own, colour in zip(teams, cycle(TEAM_COLOURS if beside else LINE_COLOURS)):
            rhos = [(one.result.rho, one.result.ci) for one in own]
            _draw_curve(axes, own, rhos, colour, "o-", arm_label(own[0].team))
            for means in beside:
                _draw_curve(means, own, _means_of(own, "team"), colour, "o-")
        for means in beside:
            _draw_ceiling(axes, means, [*curve.teams[curve.best_team].values()])
            means.set(xlabel=curve.option, ylabel="mean " + ("loss" if teams[0][0].setting.scale.negated else "score"))
        axes.axhline(1, color=INK, linewidth=1)
        axes.set(xlabel=curve.option, ylabel="rho, with its 95% interval")
        plot.suptitle(curve.name)
        if beside:
            plot.legend(loc="outside lower center", ncols=2)
        elif axes.get_legend_handles_labels()[0]:
            plot.legend(loc="outside right center")
        return as_svg(plot)


def _draw_ceiling(rhos: Axes, means: Axes, best: Sequence[Comparison]) -> None:
    """With the best team's baselines."""
    shares = [one.ceiling.shares for one in best if one.ceiling]
    _draw_curve(rhos, best, [(one.rho, one.rho_ci) for one in shares], COLOURS["ceiling"], "--")
    _draw_curve(
        means, best, [(one.mean, None) for one in shares], COLOURS["ceiling"], "--", "ceiling: AI told everything"
    )
    _draw_curve(means, best, _means_of(best, "ai"), COLOURS["ai"], "s-.", "AI alone")
    people = f"people alone ({best[0].human.human_seat})"
    _draw_curve(means, best, _means_of(best, "human"), COLOURS["human"], "^:", people)


def _means_of(comparisons: Sequence[Comparison], role: str) -> list[Point]:
    return [(one.result.arms[role].mean, one.result.arms[role].ci) for one in comparisons]


def _draw_curve(
    axes: Axes, comparisons: Sequence[Comparison], points: Sequence[Point], colour: str, style: str, label: str = ""
) -> None:
    """Without the points that are undefined."""
    rows = [
        (swept_value(one), value, *(ci or (value, value)))
        for one, (value, ci) in zip(comparisons, points, strict=True)
        if value is not None
    ]
    if rows:
        across, values, low, high = np.transpose(rows)
        axes.plot(across, values, style, color=colour, markersize=4, label=label and " " + label)
        axes.fill_between(across, low, high, color=colour, alpha=0.15, lw=0)


def arm_scores(arms: Sequence[PlannedArm], scores: Mapping[str, pd.DataFrame]) -> bytes:
    """A bar for each arm's mean, and a dot for each unit."""
    units = [scores[arm.name].score.groupby(scores[arm.name].unit, sort=False).mean().to_numpy() for arm in arms]
    across = Axis.around(np.concatenate([[0], *([*own[:MOST_DOTS], own.mean()] for own in units)]))
    down = Axis(len(arms) - 0.45, -0.55, [(line, fill(arm_label(arm), 34)) for line, arm in enumerate(arms)])
    chart = Chart(CHART_WIDTH, 14 + 30 * len(arms), across, down, "score (a dot for each unit)")
    for line, (arm, own) in enumerate(zip(arms, units, strict=True)):
        chart.area([0, own.mean()], line - 0.35, line + 0.35, COLOURS[arm.role], 0.4)
        chart.dots(own[:MOST_DOTS], line + np.linspace(-0.25, 0.25, len(own[:MOST_DOTS])), COLOURS[arm.role])
    return chart.svg()


def training_curve(curve: Sequence[tuple[int, float]], title: str) -> bytes:
    with figure(6.4, 3.6) as plot:
        axes = plot.subplots()
        axes.plot([steps / 1e6 for steps, _ in curve], [score for _, score in curve], "o-", color=COLOURS["ai"])
        axes.set(title=title, xlabel="million steps of training", ylabel="mean score")
        axes.grid(color=FAINT)
        return as_svg(plot)


def learning_curves(arms: Sequence[PlannedArm], scores: Mapping[str, pd.DataFrame]) -> bytes:
    limits = (0, 1) if all(table.score.between(0, 1).all() for table in scores.values()) else (-np.inf, np.inf)
    curves = [learning_curve(scores[arm.name]) for arm in arms]
    # Our own episodes count from 0.
    episodes = [curve.index.to_numpy() + (arm.options is not None) for arm, curve in zip(arms, curves, strict=True)]
    bands = [np.clip([curve["mean"] - curve.reach, curve["mean"] + curve.reach], *limits) for curve in curves]
    up = Axis.around(np.concatenate([*(curve["mean"] for curve in curves), *(band.ravel() for band in bands)]))
    across = Axis.around(np.concatenate(episodes), whole=True)
    chart = Chart(CHART_WIDTH, 190, across, up, "episode", "mean score, with its 95% interval")
    for number, (arm, curve, when, band) in enumerate(zip(arms, curves, episodes, bands, strict=True)):
        colour, dashes = LINE_COLOURS[number % len(LINE_COLOURS)], DASHES.get(arm.role, "none")
        chart.area(when, band[0], band[1], colour, 0.15)
        chart.line(when, curve["mean"], colour, dashes)
        chart.legend(arm_label(arm), colour, dashes)
    return chart.svg()


def crossplay(setting: Setting, means: dict[str, dict[str, float]]) -> bytes:
    simulated = {arm.name for arm in setting.arms if arm.human_seat == "simulated"}
    names = [f"{name}\n(simulated)" if pairing(name, name) in simulated else name for name in means]
    names = [name.replace(":", ":\n", 1) for name in names]
    values = np.array([list(row.values()) for row in means.values()])
    with figure(2.2 + 0.95 * len(names), 1.2 + 0.55 * len(names)) as plot:
        axes = plot.subplots()
        axes.imshow(values, cmap="cividis", aspect="auto")
        for (row, column), value in np.ndenumerate(values):
            colour = INK if value > (values.min() + values.max()) / 2 else "white"
            axes.text(column, row, f"{value:.3g}", ha="center", va="center", color=colour)
        for seeds in setting.crossplay_seeds:
            corner, size = setting.crossplay.index(seeds[0]) - 0.5, len(seeds)
            axes.add_patch(Rectangle((corner, corner), size, size, fill=False, color=OUTLINE, lw=2.5, clip_on=False))
        axes.set_xticks(range(len(names)), names, fontsize=9)
        axes.set_yticks(range(len(names)), names, fontsize=9)
        axes.set(xlabel="in seat 1", ylabel="in seat 0", title="Mean score of each pair")
        return as_svg(plot)
