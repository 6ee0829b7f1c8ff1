"""Fit the advice task's simulated people and deciding rules to the public data sets, and check them.

Usage: python scripts/fit_advice_people.py FOLDER

The folder holds cards/trials.csv.gz, quiz/trials.csv.gz and houses/trials.csv.gz. The people are fitted by the
likelihood of their answers alone: rho plays no part.
"""

import json
import sys
from pathlib import Path

import pandas as pd

from hcai_agents.advice.combining import Rules
from hcai_agents.advice.fitted import FORECASTER, SHIPPED_FITS, People, ShippedFits
from hcai_agents.advice.models import MODELS
from hcai_agents.advice.recorded import as_choices
from hcai_agents.advice.table import Trials
from hcai_agents.models.fitter import fit_models
from hcai_bench.advice import checks
from hcai_bench.advice.fit import held_out_people
from hcai_envs.advice.cards import PILE
from hcai_envs.files import write_atomically

CREDIT = "the trials collected by Corvelo Benz and Gomez Rodriguez (2025) and by Zhang (2023); see NOTICE.md"


def people(trials: Trials, simulated: pd.DataFrame) -> People:
    everyone, rows = checks.Refitted(trials), held_out_people(fit_models(MODELS, as_choices(trials)), trials)
    return People(
        count=everyone.count,
        switch=everyone.switch,
        first_answers=everyone.first_answers,
        rho=rows[0]["rho"],
        predicted_rho={row["model"]: row["predicted_rho"] for row in rows},
        largest_miss=simulated.error.abs().max(),
    )


def rules_for_each_ai(trials: Trials) -> dict[str, Rules]:
    return {str(cards or FORECASTER): checks.fit_for_ai(trials, cards) for cards in (None, *range(1, PILE + 1))}


def main(folder: Path) -> None:
    cards, quiz, _ = checks.Recorded.read(folder)
    conditions = cards.frame.groupby("condition").indices
    shipped = ShippedFits(
        fitted_to=CREDIT,
        cards=people(cards, checks.simulated_cards(cards)),
        quiz=people(quiz, checks.simulated_quiz(quiz)),
        card_rules={name: rules_for_each_ai(cards.where(rows)) for name, rows in conditions.items()},
    )
    rounded = json.loads(shipped.model_dump_json(), parse_float=lambda text: round(float(text), 5))
    write_atomically(SHIPPED_FITS, json.dumps(rounded, separators=(",", ":")).encode() + b"\n")
    print(json.dumps({name: rounded[name] for name in ("cards", "quiz")}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
