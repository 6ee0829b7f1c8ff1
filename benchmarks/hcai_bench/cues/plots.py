"""Plots of fitted people, of strategies' accuracy, and of teams."""

from collections.abc import Mapping
from itertools import cycle
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import MaxNLocator

from hcai_agents.cues.strategies import STRATEGIES
from hcai_bench.report.plots import COLOURS, FAINT, LINE_COLOURS, as_png, as_svg, figure, legend_above

MOST_PANELS = 12


def strategies_of_people(people: pd.DataFrame) -> bytes:
    """A dot for each person, at their likeliest strategy and their error rate."""
    with figure(7, 3.4) as plot:
        axes, spread = plot.subplots(), np.random.default_rng(0).uniform(-0.25, 0.25, len(people))
        height = people.strategy.map(STRATEGIES.index) + spread
        conditions = (
            people.condition if people.condition.nunique() <= len(LINE_COLOURS) else np.full(len(people), "all")
        )
        for (name, own), colour in zip(people.groupby(conditions), LINE_COLOURS, strict=False):
            axes.plot(own.error, height[own.index], "o", color=colour, alpha=0.75, label=name)
        counts = people.strategy.value_counts()
        axes.set_yticks(range(len(STRATEGIES)), [f"{name} ({counts.get(name, 0)})" for name in STRATEGIES])
        axes.set(xlabel="error rate", xlim=(0, 0.32), ylim=(len(STRATEGIES) - 0.5, -0.5))
        axes.set_title("Each person's likeliest strategy")
        plot.legend(loc="outside right upper")
        return as_png(plot)


def learning_curves(curves: pd.DataFrame) -> bytes:
    conditions = list(curves.groupby("condition"))[:MOST_PANELS]
    columns = min(len(conditions), 4)
    rows = -(-len(conditions) // columns)
    with figure(max(3.4 * columns, 6), 0.6 + 3 * rows) as plot:
        for panel, (name, own) in enumerate(conditions, 1):
            axes = plot.add_subplot(rows, columns, panel)
            axes.plot(own.block, own.people, "o-", color=COLOURS["human"], label="people")
            axes.plot(own.block, own.ssl, "s-", color=COLOURS["ai"], markersize=4, label="SSL (simulated)")
            axes.plot(own.block, own.ssl_held_out, "x:", color=COLOURS["ai"], label="SSL, fitted to other people")
            axes.set(title=fill(str(name), 30), xlabel="block", ylim=(0, 1))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        plot.supylabel("share agreeing with take-the-best", fontsize=10)
        legend_above(plot, 3)
        return as_png(plot)


def accuracy_curves(worlds: Mapping[str, pd.DataFrame]) -> bytes:
    """Each frame has a row for each number of training objects, and a column for each strategy."""
    tables = list(worlds.values())
    alike: dict[bytes, list[str]] = {}  # strategies that would hide each other share a line
    for strategy, shares in pd.concat(tables).items():
        alike.setdefault(shares.to_numpy().tobytes(), []).append(str(strategy))
    with figure(max(4.4 * len(worlds), 7), 4.6) as plot:
        panels = plot.subplots(1, len(worlds), squeeze=False, sharey=True)[0]
        for axes, name, table in zip(panels, worlds, tables, strict=True):
            for same, colour, marker in zip(alike.values(), cycle(LINE_COLOURS), cycle("os^vD<>P"), strict=False):
                axes.plot(table[same[0]], marker=marker, markersize=4, color=colour, label=" and ".join(same))
            axes.set(title=fill(name, 48), xlabel="training objects", xscale="log")
            axes.set_xticks(table.index, table.index.astype(str))
            axes.minorticks_off()
            axes.grid(axis="y", color=FAINT)
        plot.supylabel("share right, on other objects", fontsize=10)
        legend_above(plot, 4)
        return as_svg(plot)


def rho_grid(rho: pd.DataFrame, labels: pd.DataFrame) -> bytes:
    """A row for each game, and a column for each team."""
    with figure(4 + 1.3 * rho.shape[1], 1 + 0.42 * len(rho)) as plot:
        axes, reach = plot.subplots(), max(np.nan_to_num(np.abs(rho.to_numpy(float) - 1)).max(), 0.01)
        axes.imshow(rho.to_numpy(float), cmap="PuOr", norm=CenteredNorm(1, 2 * reach), aspect="auto")
        for (row, column), words in np.ndenumerate(labels.fillna("").to_numpy()):
            axes.text(column, row, words, ha="center", va="center")
        axes.set_xticks(range(rho.shape[1]), [fill(name, 14) for name in rho.columns])
        axes.set_yticks(range(len(rho)), [fill(name, 45) for name in rho.index])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        return as_svg(plot)
