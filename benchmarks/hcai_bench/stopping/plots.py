"""Thresholds and learning curves, with a column for each condition."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hcai_agents.stopping import bfo
from hcai_agents.stopping.problems import CONDITION
from hcai_bench.report.plots import COLOURS, FAINT, INK, MOST_DOTS, as_png, figure, legend_above
from hcai_envs.stopping import optimal_thresholds

PEOPLE, IBL, OPTIMAL = "people", "IBL (simulated)", "optimal"
OUTCOMES = {"right": "accuracy", "early": "early stops", "late": "late stops"}
BLOCK = 5
MOST_PANELS = 24  # the conditions with the most people
_COLOURS = {PEOPLE: COLOURS["human"], IBL: COLOURS["ai"], OPTIMAL: INK}


def thresholds(groups: Mapping[str, pd.DataFrame], model: str = "BFO") -> bytes:
    """Each group's BFO thresholds: a faint line for each member, and their median. The last cat has none."""
    conditions = sorted(next(iter(groups.values())).groupby(CONDITION).size().nlargest(MOST_PANELS).index)
    columns = min(len(conditions), 4)
    rows = -(-len(conditions) // columns)
    with figure(max(2.6 * columns, 5), 0.5 + 3 * rows) as plot:
        for panel, (length, distribution) in enumerate(conditions, 1):
            axes, cats = plot.add_subplot(rows, columns, panel), np.arange(1, length)
            for name, fits in groups.items():
                own = fits[(fits.length == length) & (fits.distribution == distribution)]
                bars = bfo.thresholds(own.beta, own.gamma, length, distribution)[:, :-1]
                axes.plot(cats, bars[:MOST_DOTS].T, color=_COLOURS[name], alpha=0.18, linewidth=0.8)
                median = np.median(bars, axis=0)
                axes.plot(cats, median, "o-", color=_COLOURS[name], linewidth=2.5, zorder=3, label=f"{name}, median")
            optimal = optimal_thresholds(length, distribution)[:-1]
            axes.plot(cats, optimal, ".--", color=INK, zorder=4, label=OPTIMAL)
            axes.set(title=f"{length} cats, {distribution}", xlabel="cat", ylim=(0, 100))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        plot.supylabel(f"{model} threshold (weight)", fontsize=10)
        return _with_legend(plot)


def learning(outcomes: Mapping[str, pd.DataFrame]) -> bytes:
    """Each frame is one of choices, with a column for each of the `OUTCOMES`."""
    with figure(10.4, 7) as plot:
        conditions = next(iter(outcomes.values())).groupby(CONDITION).ngroups
        grid = plot.subplots(len(OUTCOMES), conditions, sharex=True, sharey="row", squeeze=False)
        for name, frame in outcomes.items():
            for column, ((length, distribution), own) in zip(grid.T, frame.groupby(CONDITION), strict=True):
                means = own.groupby(1 + own.groupby("participant").cumcount() // BLOCK)[list(OUTCOMES)].mean()
                for axes, outcome in zip(column, OUTCOMES, strict=True):
                    axes.plot(means[outcome], ".--" if name == OPTIMAL else "o-", color=_COLOURS[name], label=name)
                    axes.grid(axis="y", color=FAINT)
                column[0].set(title=f"{length} cats, {distribution}")
                column[-1].set(xlabel=f"block of {BLOCK} problems", xticks=means.index)
        for axes, label in zip(grid[:, 0], OUTCOMES.values(), strict=True):
            axes.set(ylabel=label, ylim=(0, 0.8))
        return _with_legend(plot)


def _with_legend(plot: Figure) -> bytes:
    legend_above(plot, 3)
    return as_png(plot, dpi=110)
