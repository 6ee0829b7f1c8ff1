"""The figure `phishing.pooled`: real people pooled with a classifier, against the classifier's amount of training."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure as Plot

from hcai_agents.phishing.fitted import shipped_fits
from hcai_agents.phishing.models import MODELS
from hcai_bench.data.sets import find_data_set
from hcai_bench.phishing.choices import read_choices
from hcai_bench.phishing.pooling import METHOD, Row, pooled_rho
from hcai_bench.report.figures import Figure
from hcai_bench.report.plots import COLOURS, FAINT, GREY, as_svg, figure
from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.results import StudyResult
from hcai_envs.errors import InputError

TITLE = "Real people pooled with a classifier"


def pooled(result: StudyResult) -> Figure:
    """It needs no network. Until the rows are fetched and can be embedded, it shows the summary that ships."""
    rows, source = _rows(result.plan.study.seed)
    caption = f"The people are real, from Malloy, Ferreira, Fang and Gonzalez (2024). {source} {METHOD}"
    return Figure(TITLE, draw_pooled(rows, as_svg), caption, [Exhibit("pooled", "Share right, and rho", rows)])


def _rows(seed: int) -> tuple[Sequence[Row], str]:
    shipped, data_set = shipped_fits(), find_data_set("phishing")
    summary = f"These are the summary figures that ship, for {shipped.people} of them."
    if not data_set.is_fetched():
        return shipped.pooled, f'{summary} After "hcai data phishing", they are computed from everyone\'s rows.'
    try:
        choices = read_choices(data_set.path(), download=False)
    except InputError:
        return shipped.pooled, f'{summary} Run "hcai fit phishing phishing" once, to embed the fetched emails.'
    rows = pooled_rho(choices, MODELS.held_out.folds(choices), seed)
    return rows, f"These figures are computed from the fetched rows of {choices.participant.nunique():,} people."


def draw_pooled(rows: Sequence[Row], save: Callable[[Plot], bytes]) -> bytes:
    places = range(len(rows))
    with figure(8.4, 3.6) as plot:
        scores, ratios = plot.subplots(1, 2)
        lines = ("people", "human", "People alone", ":"), ("classifier", "ai", "Classifier alone", "s--")
        for key, role, label, style in (*lines, ("pooled", "team", "Pooled", "o-")):
            scores.plot(places, [row[key] for row in rows], style, color=COLOURS[role], label=label, linewidth=2)
        scores.legend(loc="best", frameon=True, edgecolor="none", framealpha=1)
        ratios.vlines(places, [row["ci"][0] for row in rows], [row["ci"][1] for row in rows], color=COLOURS["team"])
        ratios.plot(places, [row["rho"] for row in rows], "o", color=COLOURS["team"])
        ratios.axhline(1, color=GREY, linestyle="--", linewidth=1)
        for axes, label in ((scores, "Share right"), (ratios, "rho, with its 95% interval")):
            axes.set_xticks(places, [str(row["training_emails"]) for row in rows])
            axes.set(xlabel="Emails that the classifier was trained on", ylabel=label, axisbelow=True)
            axes.grid(axis="y", color=FAINT)
        plot.suptitle("Recorded answers pooled with a classifier; nobody saw its advice", fontsize=11)
        return save(plot)
