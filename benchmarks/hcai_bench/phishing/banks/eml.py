"""A folder of `.eml` files and their labels, as a table of emails."""

import os
from pathlib import Path

import pandas as pd

from hcai_bench.data.tables.cells import refuse
from hcai_bench.data.tables.reading import Wanted
from hcai_bench.phishing.banks.columns import LABEL, LABELS, SIGN_SPELLINGS, beside, labelled, read_cells, renamed
from hcai_bench.phishing.banks.mime import read_eml
from hcai_envs.errors import InputError, quote
from hcai_envs.phishing.emails import MOST_EMAILS
from hcai_envs.validation import error_context

_LABELLED = {"email": ("file", "filename", "email", "id"), "phishing": LABEL} | SIGN_SPELLINGS


def eml_files(folder: Path) -> list[Path]:
    """Hidden files and links to folders are passed over."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if name.lower().endswith(".eml") and not name.startswith(".")]
        if len(files) > MOST_EMAILS:
            raise InputError(f"{folder} has more than {MOST_EMAILS:,} .eml files. Give a folder with fewer.")
    return sorted(file for file in files if file.is_file())


def read_eml_folder(folder: Path, files: list[Path]) -> pd.DataFrame:
    """A row for each file. Its id is its path in the folder, without `.eml`."""
    rows = []
    for file in files:
        with error_context(file):
            rows.append({"email": file.relative_to(folder).as_posix()[: -len(".eml")]} | read_eml(file)._asdict())
    emails = pd.DataFrame(rows)
    if table := beside(folder, "labels"):
        with error_context(table):
            emails = emails.join(_from_table(table, emails.email))
    else:
        emails["phishing"] = [_from_folders(folder, file) for file in files]
    lacks = {
        "have no text to show": (emails.body == "").sum(),
        "have an attachment or an attached email, which is not shown": emails.has_attachment.sum(),
    }
    emails.attrs["notes"] = [f"{count:,} email(s) {words}." for words, count in lacks.items() if count]
    return emails


def _from_folders(folder: Path, file: Path) -> bool:
    for name in reversed(file.relative_to(folder).parts[:-1]):
        if name.lower() in LABELS:
            return LABELS[name.lower()]
    raise InputError(
        f"{file} has no label. Put each email in a subfolder named phishing or ham, or add labels.csv with the "
        "columns file and phishing."
    )


def _from_table(table: Path, ids: pd.Series) -> pd.DataFrame:
    """A file is named by its path in the folder or, if no other has it, by its name alone."""
    layouts = [(file, label) for file in _LABELLED["email"] for label in LABEL]
    wanted = Wanted(layouts, {"family"}.union(*SIGN_SPELLINGS.values()).__contains__, needs="file, phishing")
    cells = renamed(read_cells(table, wanted).cells, _LABELLED)
    names = cells.email.str.replace("\\", "/").str.replace(r"(?i)^\./|\.eml$", "", regex=True)
    short = ids.str.rpartition("/")[2]
    names = names.where(names.isin(ids), names.map(ids.set_axis(pd.Index(short))[~short.duplicated(False).to_numpy()]))
    refuse(cells, names.isna(), "email", "No one file has that name. Give its path in the folder, or remove the row.")
    refuse(cells, names.duplicated(), "email", "That file is listed twice. Remove one row.")
    if len(unlisted := ids[~ids.isin(names)]):
        raise InputError(f"It has no row for {quote(unlisted.iloc[0] + '.eml')}. Add one, or remove the file.")
    return labelled(cells).drop(columns="email").set_axis(pd.Index(names)).loc[ids].reset_index(drop=True)
