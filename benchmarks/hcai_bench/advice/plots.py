"""Predicted rho beside real rho."""

from typing import Any

from matplotlib.axes import Axes

from hcai_bench.report.plots import COLOURS, FAINT, GREY, INK, as_png, figure, legend_above

LONGEST_LABEL = 30
Row = dict[str, Any]


def predicted_and_real(found: Row) -> bytes:
    """A panel for held-out people, and one for held-out conditions if there are any."""
    people, conditions = found["held_out_people"], found["held_out_conditions"]
    real = {"rho": found["rho"], "ci": found["ci"]}
    panels = {"People whom the model had not seen": [(row["model"], row | real) for row in people]}
    if conditions:
        title = f"Conditions that {people[0]['model']} had not seen"
        panels[title] = [(row["condition"], row) for row in conditions]
    heights = [len(rows) + 1 for rows in panels.values()]
    with figure(7, 1.3 + 0.36 * sum(heights)) as plot:
        grid = plot.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axes, (title, rows) in zip(grid, panels.items(), strict=True):
            _draw(axes, title, rows)
        grid[-1].set_xlabel("rho (above 1, the team beats the better of the two alone)")
        legend_above(plot, 2)
        return as_png(plot, dpi=110)


def _draw(axes: Axes, title: str, rows: list[tuple[str, Row]]) -> None:
    places = range(len(rows))
    for place, (_, row) in enumerate(rows):
        if row["ci"]:
            axes.plot(row["ci"], [place, place], color=INK, linewidth=1.5)
    axes.plot([row["rho"] for _, row in rows], places, "o", color=INK, label="real, with its 95% interval")
    predicted = [row["predicted_rho"] for _, row in rows]
    axes.plot(predicted, places, "D", color=COLOURS["human"], alpha=0.85, label="predicted (simulated final answers)")
    axes.axvline(1, color=GREY, linestyle="--", linewidth=1, zorder=0)
    axes.set_yticks(places, [name[:LONGEST_LABEL] for name, _ in rows])
    axes.set(title=title, ylim=(len(rows) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color=FAINT)
