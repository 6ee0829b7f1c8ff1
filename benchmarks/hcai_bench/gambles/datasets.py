"""Public data sets of choices between gambles, from their sources' files to our tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io

from hcai_bench.data.sets import NO_LICENCE, DataSet
from hcai_envs.gambles.problems import as_text

_WORKBOOK = "HumanRawDataSampleTbyTGrp1Gp2AndFinalChoiceComp&Est.xlsx"
_PROBLEMS = {
    "Problem": "problem",
    "High": "high",
    "P(High)": "p_high",
    "Low": "low",
    "Medium": "safe",
    "Prisky_Description": "description",
    "Prisky_E-Sampling": "sampling",
    "Prisky_E-repeated": "repeated",
    "Avg samples": "mean_samples",
}
_SAMPLES = {
    "ID": "person",
    "CorrProb": "problem",
    "Order": "order",
    "Trial": "draw",
    "RiskySampleChoice": "risky",
    "Payoff": "outcome",
    "Risky Final Choice": "final_risky",
}


def _convert_technion(folder: Path) -> dict[str, pd.DataFrame]:
    """Only the estimation set."""
    sheets = pd.read_excel(folder / _WORKBOOK, ["Estimation", "Problems"], engine="calamine")
    draws, problems = sheets["Estimation"], sheets["Problems"].query("Set == 'Est'")
    samples = draws[list(_SAMPLES)].rename(columns=_SAMPLES).assign(person=draws.groupby(["Group", "ID"]).ngroup() + 1)
    return {
        "samples": samples.sort_values(["person", "problem", "draw"]),
        "problems": problems[list(_PROBLEMS)].rename(columns=_PROBLEMS).astype({"problem": int}),
    }


def _convert_guan(folder: Path) -> dict[str, pd.DataFrame]:
    study = io.loadmat(folder / "Gambling.mat", simplify_cells=True)["Gambling"]
    decisions = study["decisions"].transpose(0, 2, 1)
    person, domain, problem = np.indices(decisions.shape).reshape(3, -1)
    shown = study["stimuli"].transpose(0, 2, 1, 3).reshape(-1, 8).round(10)
    columns = {"person": person + 1, "domain": np.array(["gain", "loss"])[domain], "problem": problem + 1}
    for first, side in ((0, "left"), (4, "right")):
        columns |= {f"{side}_{part}": shown[:, first + place] for place, part in enumerate("xpy")}
    return {"choices": pd.DataFrame(columns | {"chose_right": decisions.ravel()})}


def _convert_choices13k(folder: Path) -> dict[str, pd.DataFrame]:
    """The problems with neither feedback nor unstated chances."""
    rows = pd.read_csv(folder / "c13k_selections.csv").query("not Feedback and not Amb")
    gambles = json.loads((folder / "c13k_problems.json").read_bytes())
    sides = {
        side.lower(): [as_text((x, round(p, 10)) for p, x in gambles[str(row)][side] if p > 0) for row in rows.index]
        for side in "AB"
    }
    return {"problems": pd.DataFrame({"problem": rows.Problem, **sides, "people": rows.n, "b_rate": rows.bRate})}


TECHNION = DataSet(
    name="technion",
    task="gambles",
    summary="People choose between a risky and a sure option in 60 problems: described, sampled or repeated.",
    citation=(
        "Erev, Ert, Roth et al. (2010). A choice prediction competition: choices from experience and from "
        "description. Journal of Behavioral Decision Making 23(1). The file is a third party's copy."
    ),
    licence=NO_LICENCE,
    url="https://raw.githubusercontent.com/suj97/decisions-from-experience/eb4941f51980946350f8e7ef577a93fed216192a",
    originals={f"data/{_WORKBOOK}": "83dae82832237064f809cd71d3689abb98bd093072f9158305aa94dc0ad7edc5"},
    convert=_convert_technion,
    tables=("samples", "problems"),
)
GUAN_GAMBLES = DataSet(
    name="guan_gambles",
    task="gambles",
    summary="People make 80 choices between two described gambles, half of gains and half of losses.",
    citation=(
        "Guan, Stokes, Vandekerckhove and Lee (2020). A cognitive modeling analysis of risk in sequential choice "
        "tasks. Judgment and Decision Making 15(5)."
    ),
    licence=NO_LICENCE,
    url="https://raw.githubusercontent.com/maimeguan/RiskProject/12bf8595acf29e27a5562c853bb0bc04ecfcd2bb",
    originals={"Data/Gambling.mat": "6ce91505e34b92c79c2885346ef7ec26c03c696dc7197a7c3da1afd03a073825"},
    convert=_convert_guan,
    tables=("choices",),
)
CHOICES13K = DataSet(
    name="choices13k",
    task="gambles",
    summary="Groups of people choose between two described gambles, some of which have many outcomes.",
    citation=(
        "Peterson, Bourgin, Agrawal, Reichman and Griffiths (2021). Using large-scale experiments and machine "
        "learning to discover theories of human decision-making. Science 372."
    ),
    licence=NO_LICENCE,
    url="https://raw.githubusercontent.com/jcpeterson/choices13k/582d85521f3b0f246401ddb5cbb2682c84257652",
    originals={
        "c13k_selections.csv": "e21941718b83fd97a5997545489a66ce27bec3b3f62700a0774fb5f997fea5c7",
        "c13k_problems.json": "c6bdb0ae7e0d0ca127b649b4996a7a49b3d0c4c43e5f9a851677fe4527276632",
    },
    convert=_convert_choices13k,
    tables=("problems",),
)
