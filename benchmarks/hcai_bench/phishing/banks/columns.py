"""What the tables of emails, labels and judgements share."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from hcai_bench.data.tables.cells import TRUTH_VALUES, missing, refuse
from hcai_bench.data.tables.reading import UserTable, Wanted, read_tables
from hcai_envs.errors import InputError
from hcai_envs.phishing.emails import SIGNS

LABEL = ("phishing", "is_phishing", "label", "type", "email type", "email_type", "truth")
LABELS = dict.fromkeys(("phishing", "phish", "phishing email"), True) | dict.fromkeys(
    ("ham", "legitimate", "legit", "genuine", "safe", "benign", "safe email", "not phishing", "not_phishing"), False
)
SIGN_SPELLINGS: dict[str, tuple[str, ...]] = {sign: (sign, sign.replace("_", " ")) for sign in SIGNS}
_SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".parquet", ".xlsx", ".ods")
_VERDICTS = (
    LABELS
    | {word: value == "1" for word, value in TRUTH_VALUES.items() if "correct" not in word}
    | {"1": True, "0": False, "1.0": True, "0.0": False, "1,0": True, "0,0": False, "y": True, "n": False}
)


def beside(folder: Path, name: str) -> Path | None:
    """The folder's table of that name, in whichever format."""
    found = [file for suffix in _SUFFIXES if (file := folder / f"{name}{suffix}").is_file()]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def read_cells(path: Path, wanted: Wanted) -> UserTable:
    first, *others = read_tables(path, wanted)
    if others:
        raise InputError("One sheet can be read. Put all the rows in it, or give --sheet once.")
    return first


def renamed(cells: pd.DataFrame, spellings: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Each column under our name for it. Of several spellings, the earliest listed is read."""
    for name, others in spellings.items():
        if found := [other for other in dict.fromkeys(others) if other in cells]:
            cells = cells.drop(columns=found[1:]).rename(columns={found[0]: name})
    return cells


def verdicts(cells: pd.DataFrame, column: str) -> pd.Series:
    """A column of 1 and 0, yes and no, or phishing and ham, as booleans."""
    words = cells[column].str.lower()
    refuse(cells, ~words.isin(_VERDICTS), column, "Write 1 or 0, yes or no, or phishing or ham.")
    return words.map(_VERDICTS).astype(bool)


def labelled(cells: pd.DataFrame) -> pd.DataFrame:
    """With the labels and warning signs as booleans, and the families checked. A blank sign is absent."""
    for name in ("family", "base"):
        if name in cells:
            refuse(cells, missing(cells[name]), name, "Fill it in, or remove the column to have families found.")
    signs = {sign: verdicts(cells.replace({sign: {"": "0"}}), sign) for sign in SIGNS if sign in cells}
    return cells.assign(phishing=verdicts(cells, "phishing"), **signs)
