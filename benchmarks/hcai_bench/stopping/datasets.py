"""The public data set `guan2020`, from its authors' file to our table of choices."""

from pathlib import Path

import pandas as pd

from hcai_agents.stopping.problems import CONDITION
from hcai_bench.data.sets import NO_LICENCE, DataSet
from hcai_bench.stopping.choices import read_choices

_FILE = "optimalStoppingGuanEtAl2020.mat"


def _convert(folder: Path) -> dict[str, pd.DataFrame]:
    """A row for each problem, in the order played."""
    choices = read_choices(folder / _FILE)
    blocks = choices.groupby(["participant", *CONDITION], sort=False)
    table = choices[["participant"]].assign(
        block=blocks.ngroup().groupby(choices.participant).rank(method="dense").astype(int),
        trial=blocks.cumcount() + 1,
        length=choices.length,
        distribution=choices.distribution,
        choice=choices.stop + 1,
    )
    weights = pd.DataFrame([dict(enumerate(row, 1)) for row in choices.weights]).add_prefix("value")
    return {"choices": table.join(weights.convert_dtypes())}


GUAN2020 = DataSet(
    name="guan2020",
    task="stopping",
    summary="People try to pick the heaviest of four or eight cats, seen one at a time.",
    citation=(
        "Guan, Stokes, Vandekerckhove and Lee (2020). A cognitive modeling analysis of risk in sequential choice "
        "tasks. Judgment and Decision Making 15(5)."
    ),
    licence=NO_LICENCE,
    # The default branch lacks the file. This commit belongs to the repository's first pull request.
    url="https://raw.githubusercontent.com/maimeguan/RiskProject/f51d06c4a516f30ee18e18d56c474602a04502e0",
    originals={f"Data/{_FILE}": "4eedfc2c708f690ff404b6530b7fe353d4477351b434b8edbb0289a5323e493d"},
    convert=_convert,
    tables=("choices",),
)
