"""A lab's table of judgements: a row for each email that a person judged."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, Wanted, column_name
from hcai_bench.ids import read_ids
from hcai_bench.phishing.banks import table
from hcai_bench.phishing.banks.columns import read_cells, renamed, verdicts
from hcai_envs.errors import InputError, quote

SAID = ("said_phishing", "said phishing", "answer", "response", "decision", "judgement", "judgment")
_EMAIL = ("email", "email_id", "email id", "emailid")
_OPTIONAL = {"condition", "phase", "trial", "confidence", "fold", *table.COLUMNS} - {"id"}
_PHASES = {"pre": "pre", "pretest": "pre", "pretraining": "pre", "train": "train", "training": "train"}
_PHASES |= {"post": "post", "posttest": "post", "posttraining": "post"}


def read_answers(
    path: Path, unit_column: str | None = None, sheets: Sequence[str] = (), decimal: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The judgements in the order played, and the emails if the table holds their text too.

    The judgements have the columns `participant`, `condition`, `phase`, `email`, `said_phishing` and `confidence`, and
    perhaps `fold`. Their index is the line, and their `attrs["caveats"]` say what was assumed.
    """
    unit = column_name(unit_column) if unit_column else None
    wanted = Wanted(
        [(email, said, *filter(None, [unit])) for email in _EMAIL for said in SAID],
        lambda name: name in _OPTIONAL or PERSON_COLUMN.fullmatch(name),
        sheets=sheets,
        decimal=decimal,
        needs=f"{unit or 'person'}, email, said_phishing",
        keeps_lines=table.BODY,
    )
    read = read_cells(path, wanted)
    cells, notes = renamed(read.cells, table.SPELLINGS | {"email": _EMAIL, "said_phishing": SAID}), read.notes
    unit = unit or _person_column(read.header)
    if (unanswered := missing(cells.said_phishing)).any():
        notes.append(f"Left out {unanswered.sum():,} row(s) without an answer.")
        cells = cells[~unanswered]
    if cells.empty:
        raise InputError("No row has an answer. Fill in said_phishing.")
    answers = pd.DataFrame(
        {
            "participant": read_ids(cells[unit], "person"),
            "condition": cells.get("condition", ""),
            "phase": _phases(cells, notes),
            "email": table.email_ids(cells),
            "said_phishing": verdicts(cells, "said_phishing"),
            "confidence": _confidences(cells),
        }
    )
    if "fold" in cells:
        answers["fold"] = read_ids(cells.fold, "fold")
    answers = answers.iloc[_order(cells, answers)]
    answers.attrs = {"caveats": notes}
    return answers, _emails_within(cells) if {"body", "phishing"} <= set(cells) else None


def places_in(answers: pd.DataFrame, ids: Sequence[str], bank: str) -> np.ndarray:
    """The place of each judgement's email among these."""
    places = pd.Index(ids).get_indexer(pd.Index(answers.email))
    refuse(answers, pd.Series(places < 0), "email", f"No email of {bank} has that id. Check the ids.")
    return places


def _person_column(header: Sequence[str]) -> str:
    """`subject` is also an email's subject line, so any other name comes first."""
    found = [name for name in header if PERSON_COLUMN.fullmatch(name)]
    found = [name for name in found if name != "subject"] or ([] if set(table.BODY) & set(header) else found)
    if len(found) != 1 and "person" not in found:
        which = f"The columns {quote(found)} could each name the person." if found else "No column is named person."
        raise InputError(f"{which} Name the people's column with --unit-column.")
    return "person" if "person" in found else found[0]


def _phases(cells: pd.DataFrame, notes: list[str]) -> pd.Series | str:
    if "phase" not in cells:
        notes.append("The table has no column phase, so every trial is taken to have had feedback.")
        return "train"
    phases = cells.phase.str.lower().str.replace(r"[ _-]", "", regex=True).map(_PHASES)
    refuse(cells, phases.isna(), "phase", "Write pre, train or post. Only train has feedback.")
    return phases


def _confidences(cells: pd.DataFrame) -> pd.Series | float:
    if "confidence" not in cells or (blank := missing(cells.confidence)).all():
        return np.nan
    return numbers(cells[~blank], "confidence", below_thousand=True).reindex(cells.index)


def _order(cells: pd.DataFrame, answers: pd.DataFrame) -> np.ndarray:
    """Trials may be numbered through the whole session, or afresh in each condition and phase."""
    keys = pd.DataFrame({"person": pd.factorize(answers.participant)[0]}, cells.index)
    if "trial" in cells:
        trial = numbers(cells, "trial")
        afresh = keys.assign(trial=trial).duplicated().groupby(keys.person).transform("any")
        keys["condition"] = answers.groupby(["participant", "condition"], sort=False).ngroup().where(afresh, 0)
        keys["phase"] = answers.phase.map({"pre": 0, "train": 1, "post": 2}).where(afresh, 0)
        keys["trial"] = trial
        refuse(cells, keys.duplicated(), "trial", "This person has that trial twice. Remove one, or renumber them.")
    return np.lexsort(keys.to_numpy().T[::-1])


def _emails_within(cells: pd.DataFrame) -> pd.DataFrame:
    own = cells[[name for name in cells if name in table.COLUMNS]].drop_duplicates()
    advice = "An earlier row gives that email another text or label. Give each version its own id."
    refuse(own, table.email_ids(own).duplicated(), "email", advice)
    return table.as_emails(own)
