"""The report's plots. Each says whether its human seats were recorded, live or simulated."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hcai_bench.plan import PlannedArm
from hcai_bench.results import Comparison

COLOURS = {"human": "#E69F00", "ai": "#0072B2", "team": "#009E73"}
INK, FAINT = "#22272e", "#d5d9de"
MOST_DOTS = 200
_STYLE: Any = {
    "text.parse_math": False,  # a name with $ in it stays text
    "svg.hashsalt": "hcai",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8b939c",
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(width, height))


def as_svg(plot: Figure) -> bytes:
    content = io.BytesIO()
    plot.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()


def arm_label(arm: PlannedArm) -> str:
    who = {"ai": "", "human": f" ({arm.human_seat})", "team": f" ({arm.human_seat} person)"}
    return arm.name + who[arm.role]


def forest(comparisons: Sequence[Comparison]) -> bytes:
    """Each team's rho with its interval."""
    with figure(9, 0.9 + 0.36 * len(comparisons)) as plot:
        axes = plot.subplots()
        for line, comparison in enumerate(comparisons):
            result = comparison.result
            if result.rho is None or result.ci is None:
                axes.annotate(" undefined", (1, line), va="center", color="#666")
            else:
                axes.plot(result.ci, [line, line], color=COLOURS["team"], linewidth=2.5)
                axes.plot(result.rho, line, "o", color=COLOURS["team"], markersize=7)
        axes.axvline(1, color=INK, linewidth=1)
        axes.set_yticks(range(len(comparisons)), [f"{c.setting.name}: {arm_label(c.team)}" for c in comparisons])
        axes.set_ylim(len(comparisons) - 0.5, -0.5)
        axes.set_xlim(min(0.5, axes.get_xlim()[0]), max(1.2, axes.get_xlim()[1]))
        axes.set_xlabel("rho, with its 95% interval; above 1 the team is best")
        axes.grid(axis="x", color=FAINT)
        return as_svg(plot)


def arm_scores(arms: Sequence[PlannedArm], scores: pd.DataFrame) -> bytes:
    """A bar for each arm's mean, and a dot for each unit."""
    with figure(6.4, 0.8 + 0.42 * len(arms)) as plot:
        axes = plot.subplots()
        for line, arm in enumerate(arms):
            units = scores[scores.arm == arm.name].groupby("unit").score.mean()
            axes.barh(line, units.mean(), height=0.7, color=COLOURS[arm.role], alpha=0.4)
            dots = units.iloc[:MOST_DOTS]
            axes.plot(dots, line + np.linspace(-0.25, 0.25, len(dots)), ".", color=COLOURS[arm.role])
        axes.set_yticks(range(len(arms)), [fill(arm_label(arm), 34) for arm in arms])
        axes.invert_yaxis()
        axes.set_xlabel("score (a dot for each unit)")
        return as_svg(plot)


def training_curve(curve: Sequence[tuple[int, float]], title: str) -> bytes:
    with figure(6.4, 3.6) as plot:
        axes = plot.subplots()
        axes.plot([steps / 1e6 for steps, _ in curve], [score for _, score in curve], "o-", color=COLOURS["ai"])
        axes.set(title=title, xlabel="million steps of training", ylabel="mean score")
        axes.grid(color=FAINT)
        return as_svg(plot)
