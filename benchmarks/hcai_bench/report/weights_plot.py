"""The plot of raters' weights."""

from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hcai_bench.data.ratings.weights import Weights
from hcai_bench.report.plots import COLOURS, FAINT, GREY, INK, as_png, as_svg, figure

MOST_RATERS = 40


def weights_plot(weights: Weights, png: bool = False) -> bytes:
    """A panel for each objective, with a line for each rater, each group and all raters together."""
    lines = len(weights.fits) - max(len(weights.raters) - MOST_RATERS, 0)
    with figure(max(2 + 1.9 * len(weights.ratings.comparisons.objectives), 7), 1.5 + 0.36 * lines) as plot:
        _draw(plot, weights)
        return as_png(plot) if png else as_svg(plot)


def _draw(plot: Figure, weights: Weights) -> None:
    raters, names = weights.raters[:MOST_RATERS], weights.ratings.comparisons.objectives
    fits = [*raters, *weights.fits[len(weights.raters) :]]
    panels = plot.subplots(1, len(names), sharey=True, squeeze=False)[0]
    intervals = np.array([fit.reward.intervals() for fit in fits])
    for place, (name, axes) in enumerate(zip(names, panels, strict=True)):
        for line, fit in enumerate(fits):
            colour, marker = (COLOURS["ai"], "o") if line < len(raters) else (INK, "D")
            if fit.reward.spread[place]:
                axes.plot(intervals[line, place], [line, line], color=colour, linewidth=2)
                axes.plot(fit.reward.weights[place], line, marker, color=colour, markersize=5.5)
            else:
                axes.text(0, line, "never differed", color=GREY, ha="center", va="center", size=8, backgroundcolor="w")
        ends = np.abs(intervals[:, place])
        reach = 1.08 * (ends[np.isfinite(ends)].max(initial=0) or 1)
        axes.axvline(0, color=GREY, linewidth=1, zorder=1)
        axes.set_xlim(-reach, reach)
        axes.set_title(name, size=10, weight="bold")
        axes.xaxis.set_major_locator(MaxNLocator(4, symmetric=True))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", color=FAINT)
    panels[0].set_yticks(range(len(fits)), [fill(fit.label, 32, max_lines=2) for fit in fits])
    panels[0].set_ylim(len(fits) - 0.5, -0.5)
    cut = f". The first {MOST_RATERS} raters are shown" if len(raters) < len(weights.raters) else ""
    plot.suptitle(f"{weights.ratings.task}: {weights.ratings.comparisons.describe()}{cut}", size=11)
    plot.supxlabel("log-odds of preferring a clip, for each unit of the objective, with the 95% interval", size=10)
