"""What each team's AI gives people besides the score, and what that costs in rho."""

from collections.abc import Sequence
from itertools import cycle, product

import numpy as np

from hcai_bench.report.chart import AXIS, Axis, Chart
from hcai_bench.report.plots import CHART_WIDTH, LINE_COLOURS, arm_label
from hcai_bench.study.comparison import Comparison
from hcai_bench.study.results import SettingResult

_DASHES = ("none", "4 2", "1 2")


def trade_offs(found: SettingResult) -> dict[str, bytes]:
    """By name, a plot for each objective in which a setting's teams differ."""
    task, plots = found.setting.task, {}
    teams = [one for one in found.comparisons if one.result.rho is not None]
    for name in task.objective_meanings if task else ():
        means = [found.summary.arms[one.team.name].measures.get(name, np.nan) for one in teams]
        if len(set(means)) > 1 and np.isfinite(means).all():
            plots[name] = _plot(name, means, teams)
    return plots


def _plot(objective: str, means: Sequence[float], teams: Sequence[Comparison]) -> bytes:
    intervals = [one.result.ci or (np.nan, np.nan) for one in teams]
    rhos = np.array([one.result.rho for one in teams], float)
    across, up = Axis.around(means), Axis.around([*rhos, *np.ravel(intervals)])
    label = f"{objective.replace('_', ' ')}, in an episode"
    chart = Chart(CHART_WIDTH * 0.7, 140, across, up, label, "rho, with its 95% interval")
    if up.start < 1 < up.end:
        chart.line([across.start, across.end], [1, 1], AXIS, "3 3")
    styles = cycle(product(_DASHES, LINE_COLOURS))
    for team, mean, rho, interval, (dashes, colour) in zip(teams, means, rhos, intervals, styles, strict=False):
        chart.line(mean, interval, colour, dashes)
        chart.dots([mean], [rho], colour, size=8)
        chart.legend(arm_label(team.team), colour, dashes)
    return chart.svg()
