"""The plot of one question's answers."""

from textwrap import fill, shorten

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from hcai_bench.report.plots import FAINT, INK, LINE_COLOURS, as_svg, figure
from hcai_bench.study.ratings import Rating

NARROWEST_LABELLED = 6  # percent


def rating_plot(rating: Rating) -> bytes:
    """Each arm's shares of the answers and, for a Likert scale, its mean."""
    answers, lines = list(rating.arms[0].shares), len(rating.arms)
    names = [fill(shorten(answer, 60), 30) for answer in answers]
    with figure(9, 1.1 + 0.42 * lines + (0 if rating.ends else 0.3 * (len(answers) // 4))) as plot:
        panels = plot.subplots(1, 2 if rating.ends else 1, sharey=True, squeeze=False)[0]
        scale = mpl.colormaps["RdBu"](np.linspace(0.12, 0.88, len(answers)))
        colours = [to_hex(colour * [0.96, 0.96, 0.96, 1]) for colour in scale] if rating.ends else LINE_COLOURS
        _draw_shares(panels[0], rating, names, list(colours))
        panels[0].set_yticks(range(lines), [fill(arm.arm, 28) for arm in rating.arms])
        panels[0].set_ylim(lines - 0.5, -0.5)
        if rating.ends:
            _draw_means(panels[1], rating, len(answers))
        columns = len(answers) if max(map(len, names)) < 10 else 3
        plot.legend(loc="outside upper left", ncols=columns, handlelength=1, handletextpad=0.4, columnspacing=1.2)
        return as_svg(plot)


def _draw_shares(axes: Axes, rating: Rating, names: list[str], colours: list[str]) -> None:
    percents = 100 * np.array([list(arm.shares.values()) for arm in rating.arms])
    for name, colour, widths, ends in zip(names, colours, percents.T, percents.cumsum(axis=1).T, strict=False):
        bars = axes.barh(range(len(widths)), widths, 0.7, ends - widths, color=colour, ec="white", label=" " + name)
        labels = [f"{width:.0f}" if width >= NARROWEST_LABELLED else "" for width in widths]
        is_dark = np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) < 0.5
        axes.bar_label(bars, labels, label_type="center", fontsize=9, color="white" if is_dark else INK)
    axes.set(xlim=(0, 100), xlabel="% of answers, with equal weight for each unit")


def _draw_means(axes: Axes, rating: Rating, points: int) -> None:
    for line, arm in enumerate(rating.arms):
        axes.plot(arm.ci or (), [line] * len(arm.ci or ()), color=INK, linewidth=2)
        axes.plot(arm.mean or np.nan, line, "o", color=INK)
    axes.set(xlim=(0.7, points + 0.3), xticks=range(1, points + 1), xlabel="mean rating, with its 95% interval")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=FAINT)
