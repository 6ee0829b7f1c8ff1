"""The advice task's simulated people and deciding rules, beside the real people of three public data sets.

Usage: python benchmarks/quality/advice.py FOLDER

The folder holds cards/trials.csv.gz, quiz/trials.csv.gz and houses/trials.csv.gz.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_agents.advice.combining import RULES
from hcai_agents.advice.fitted import shipped_fits
from hcai_agents.advice.models import MODELS
from hcai_agents.advice.recorded import as_choices
from hcai_agents.advice.table import Trials
from hcai_agents.models.fitter import fit_models
from hcai_bench.advice import checks
from hcai_bench.advice.fit import deciding_rules, held_out_conditions, held_out_people

SAMPLES = (3, 5, 9, 15, 21, 41)


def show(title: str, rows: pd.DataFrame | list[dict]) -> None:
    table = pd.DataFrame(rows)
    if "ci" in table:
        table["ci"] = [np.round(interval, 4).tolist() for interval in table.ci]
    print(f"\n{title}\n{table.round(4).to_string(index=not isinstance(rows, list))}", flush=True)


def from_recorded_first_answers(name: str, trials: Trials) -> None:
    choices = as_choices(trials)
    fits = fit_models(MODELS, choices)
    model = fits.models[0]
    show(
        f"{name}: {model.name}, fitted to everyone", fits.estimates(model.name)[[one.name for one in model.parameters]]
    )
    show(f"{name}: held-out people", held_out_people(fits, trials))
    if conditions := held_out_conditions(fits, choices):
        show(f"{name}: held-out conditions", conditions)
    show(f"{name}: the AI decides", deciding_rules(trials, fits.folds))


def main(folder: Path) -> None:
    recorded = checks.Recorded.read(folder)
    for name, trials in recorded._asdict().items():
        from_recorded_first_answers(name, trials)
    show("cards: wholly simulated people, fitted without the condition", checks.simulated_cards(recorded.cards))
    show("quiz: wholly simulated people, fitted to the other fold", checks.simulated_quiz(recorded.quiz))

    games, fair = (
        checks.COPIES * shipped_fits().cards.count,
        recorded.cards.where(recorded.cards.frame.condition == "fair"),
    )
    rows = [
        {
            "condition": condition,
            "proxy decides": checks.play(["proxy", "heuristic"], games, condition=condition)["rho"],
        }
        | {rule: checks.play(["proxy", rule], games, condition=condition, decider="ai")["rho"] for rule in RULES}
        for condition in shipped_fits().card_rules
    ]
    show("cards: the shipped partners' rho, with simulated people", rows)
    rows = [
        {"ai_cards": cards}
        | checks.weaker_ai(fair, cards, to_outcomes=True)
        | {"rho, fitted to chances": checks.weaker_ai(fair, cards, to_outcomes=False)["rho"]}
        | {"simulated rho": checks.play(["proxy", "pool"], games, ai_cards=cards, decider="ai")["rho"]}
        for cards in SAMPLES
    ]
    show("cards, fair: a weaker AI pools real people's first answers", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
