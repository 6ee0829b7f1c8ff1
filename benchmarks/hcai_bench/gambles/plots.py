"""The description-experience gap, and curves of probability weighting."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hcai_agents.gambles.prospect import weight
from hcai_bench.report.plots import COLOURS, FAINT, GREY, INK, MOST_DOTS, as_png, as_svg, figure, legend_above

_CHANCES = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2  # closer together at the ends, where curves are steep
_TITLES = {"rare_high": "The high outcome is rare", "rare_low": "The low outcome is rare"}


def gap(shares: pd.DataFrame) -> bytes:
    """`shares` has a row for each `paradigm` and `who`: people, proxy, or a classic model."""
    paradigms = list(dict.fromkeys(shares.paradigm))
    kinds = np.where(shares.who.isin(["people", "proxy"]), shares.who, "classic")
    bars = {
        "people": ("people", COLOURS["human"]),
        "proxy": ("proxy (simulated)", COLOURS["ai"]),
        "classic": ("classic model (simulated)", "#56B4E9"),
    }
    with figure(8.6, 3.6) as plot:
        for axes, (column, title) in zip(plot.subplots(1, 2, sharey=True), _TITLES.items(), strict=True):
            for place, (kind, (label, colour)) in enumerate(bars.items()):
                own = shares[kinds == kind]
                drawn = axes.bar(np.arange(len(own)) + 0.27 * (place - 1), own[column], 0.25, color=colour, label=label)
                axes.bar_label(drawn, fmt="%.2f", fontsize=8)
            axes.axhline(0.5, color=FAINT, zorder=0)
            axes.set(title=title, xticks=range(len(paradigms)), xticklabels=paradigms, ylim=(0, 1))
        plot.axes[0].set(ylabel="share of risky choices")
        legend_above(plot, 3)
        return as_svg(plot)


def weighting(gammas: Mapping[str, tuple[float, float]]) -> bytes:
    """For each paradigm, the gamma of people and of the proxy."""
    with figure(8.6, 3.5) as plot:
        for axes, (paradigm, (real, simulated)) in zip(plot.subplots(1, len(gammas)), gammas.items(), strict=True):
            _frame(axes, paradigm)
            axes.plot(_CHANCES, _curve(real), color=COLOURS["human"], linewidth=3.5, label="people")
            axes.plot(_CHANCES, _curve(simulated), "--", color=COLOURS["ai"], label="proxy (simulated)")
        plot.axes[0].set(ylabel="weight")
        legend_above(plot, 2)
        return as_svg(plot)


def fitted_weighting(estimates: pd.DataFrame) -> bytes:
    """A faint curve for each person, and the median person's."""
    groups = estimates.groupby("paradigm", sort=False).gamma
    with figure(1.4 + 3.2 * len(groups), 3.9) as plot:
        for axes, (paradigm, gammas) in zip(plot.subplots(1, len(groups), squeeze=False)[0], groups, strict=True):
            _frame(axes, f"{paradigm}: median gamma {gammas.median():.2f}")
            for gamma in gammas[:MOST_DOTS]:
                axes.plot(_CHANCES, _curve(gamma), color=COLOURS["human"], alpha=0.3, linewidth=0.8)
            axes.plot(_CHANCES, _curve(gammas.median()), color=INK, linewidth=2)
            axes.set(xlabel="chance" if paradigm == "description" else "share of the outcomes seen")
        plot.axes[0].set(ylabel="weight (a line for each person)")
        return as_png(plot)


def _frame(axes: Axes, title: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    axes.set(title=title, xlabel="true chance", xlim=(0, 1), ylim=(0, 1), aspect="equal")


def _curve(gamma: float) -> list[float]:
    return [weight(chance, gamma) for chance in _CHANCES]
