from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hcai_bench.cli.common import AsJson, Decimal, Sheets, console, print_json, table
from hcai_envs import InputError
from hcai_envs.files import write_atomically
from hcai_envs.validation import whole_number

if TYPE_CHECKING:
    from hcai_bench.data.ratings.weights import Fit, Weights

MOST_GROUPS = 20


def preferences(
    ratings: Annotated[list[Path], typer.Argument(help="Folders or records from `hcai rate`, or tables.")],
    task: Annotated[str | None, typer.Option(help="The task, for a table that does not name it.")] = None,
    groups: Annotated[int | None, typer.Option(metavar="N", help="Also sort the raters into this many groups.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new .svg or .png file for a plot.")] = None,
    sheets: Sheets = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Show what raters want: each one's weights for the task's objectives."""
    from hcai_bench.data.ratings.reading import gather_ratings
    from hcai_bench.data.ratings.weights import fit_weights
    from hcai_bench.study.participants.outputs import registering

    if out and out.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"--out names the plot's file, which must end in .svg or .png; got {out}.")
    if out and out.exists():
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    if groups is not None:
        whole_number("--groups", groups, 1, MOST_GROUPS)
    weights = fit_weights(gather_ratings(ratings, task, sheets or (), decimal), groups)
    if out:
        from hcai_bench.report.weights_plot import weights_plot

        out.parent.mkdir(parents=True, exist_ok=True)
        with registering(out, "plot", weights.ratings.sources) as written:
            write_atomically(out, weights_plot(weights, png=out.suffix.lower() == ".png"))
            written.append(out)
    if as_json:
        print_json(weights.to_dict())
        return
    _print(weights)
    if out:
        print(f"Plot: {out}")


def _print(weights: "Weights") -> None:
    ratings = weights.ratings
    print(*ratings.remarks, f"{ratings.task}: {ratings.comparisons.describe()}.", sep="\n")
    print("A weight is what one unit of an objective adds to the log-odds that a clip is preferred.")
    for fit in weights.raters:
        conduct = ratings.raters[fit.name]
        unsure = f" Could not tell in {conduct.cannot_tell:,} more." if conduct.cannot_tell else ""
        repeats = f" Consistent in {conduct.consistent} of {conduct.repeats} repeats." if conduct.repeats else ""
        _print_fit(fit, f"{unsure}{repeats}")
    for fit in weights.groups:
        _print_fit(fit, f" Its raters: {', '.join(fit.raters)}.")
    if weights.everyone:
        _print_fit(weights.everyone, "")
    for rater, reason in weights.not_fitted.items():
        print(f"\nNot fitted: {rater}{' (simulated)' if ratings.raters[rater].simulated else ''}. {reason}")


def _print_fit(fit: "Fit", more: str) -> None:
    unseen = "raters" if len(fit.raters) > 1 else "pairs"
    print(f"\n{fit.label}: {fit.comparisons:,} comparisons.{more}")
    print(f"Agreement with the choices of held-out {unseen}: {fit.held_out_agreement:.0%}.")
    shown = table("objective", "weight", "95% interval", "")
    for name, found in fit.to_dict()["weights"].items():
        if found:
            low, high = found["ci"]
            leaning = "wants more" if low > 0 else "wants less" if high < 0 else ""
            shown.add_row(name, f"{found['weight']:+.3g}", f"[{low:+.3g}, {high:+.3g}]", leaning)
        else:
            shown.add_row(name, "unknown", "", "never differed")
    console().print(shown)
