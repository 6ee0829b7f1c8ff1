"""The stopping task's part in `hcai fit`: its reader, its models and its plot."""

import pandas as pd

from hcai_agents.models.fits import Fits, with_estimates
from hcai_agents.models.fitter import fit_models
from hcai_agents.stopping.models import MODELS
from hcai_bench.fitting import Findings, Fitting
from hcai_bench.stopping import plots
from hcai_bench.stopping.choices import read_choices
from hcai_envs.progress import Progress, silently


def fit_choices(choices: pd.DataFrame, progress: Progress = silently) -> pd.DataFrame:
    """Fit BFO and IBL to each person. For other models and more tables, see `hcai_agents.models.fitter.fit_models`.

    Args:
        choices: A frame that is laid out as `read_choices` gives it.
        progress: Called now and then with what is being fitted, the people done, and the people in all.

    Returns:
        A row for each person and condition, with both models' parameters, and the held-out agreement of both models
        and of the optimal rule.
    """
    fits = fit_models(MODELS, choices, ["bfo", "ibl"], progress)
    table = fits.people()
    for model in fits.models:
        table = with_estimates(table, model, fits.by_name[model.name].estimates)
    return table.join(fits.agreements()[["bfo_held_out", "ibl_held_out", "optimal_held_out"]])


def plot_fits(fits: Fits) -> dict[str, bytes]:
    """The published model's thresholds if it was fitted, or else the wobbly one's. IBL has none to draw."""
    for name, label in (("bfo", "BFO"), ("wobbly", "Wobbly BFO")):
        if name in fits.by_name:
            return {"thresholds.png": plots.thresholds({plots.PEOPLE: fits.by_name[name].estimates}, label)}
    return {}


FITTING = Fitting(read_choices, MODELS, lambda fits, choices, progress: Findings(pictures=plot_fits(fits)))
