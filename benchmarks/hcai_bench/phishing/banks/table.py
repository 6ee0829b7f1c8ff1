"""A user's table of emails, and a table of their embeddings."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_bench.data.tables.cells import numbers, refuse
from hcai_bench.data.tables.reading import Wanted
from hcai_bench.ids import plain_name
from hcai_bench.phishing.banks.columns import LABEL, SIGN_SPELLINGS, labelled, read_cells, renamed
from hcai_bench.phishing.banks.inert import LONGEST_MARKUP, inert, plain_text
from hcai_envs.errors import InputError, quote
from hcai_envs.phishing.emails import MINILM, MOST_EMAILS

EMAIL = ("email", "email_id", "email id", "emailid", "id")
BODY = ("body", "text", "email text", "email_text", "message", "content")
SPELLINGS = {"email": EMAIL, "phishing": LABEL, "body": BODY, "sender": ("sender", "from")} | SIGN_SPELLINGS
COLUMNS = {"subject", "family", "base"}.union(*SPELLINGS.values())
_MINILM_SIZE = 384
_DIMENSION = re.compile(r"e[0-9]{1,4}")


def read_email_table(path: Path) -> pd.DataFrame:
    """A row for each email, with inert text. Without a column of ids, emails are numbered from 1."""
    layouts = [(body, label) for body in BODY for label in LABEL]
    table = read_cells(path, Wanted(layouts, COLUMNS.__contains__, needs="body, phishing", keeps_lines=BODY))
    cells = renamed(table.cells, SPELLINGS)
    if "email" not in cells:
        cells["email"] = np.arange(1, len(cells) + 1).astype(str)
    refuse(cells, email_ids(cells).duplicated(), "email", "An earlier email has that id. Give each its own.")
    emails = as_emails(cells)
    emails.attrs["notes"] = [f"{path.name}: {note}" for note in table.notes]
    return emails


def as_emails(cells: pd.DataFrame) -> pd.DataFrame:
    """From cells under our names for the columns."""
    if len(cells) > MOST_EMAILS:
        raise InputError(f"A bank may have {MOST_EMAILS:,} emails; this has {len(cells):,}. Give a sample of them.")
    headers = {name: cells[name].str[:10_000].map(inert) if name in cells else "" for name in ("sender", "subject")}
    emails = cells.assign(email=email_ids(cells), body=cells.body.str[:LONGEST_MARKUP].map(plain_text), **headers)
    refuse(cells, (emails.body == "") & (emails.subject == ""), "body", "Give the email some text, or remove the row.")
    return labelled(emails).reset_index(drop=True)


def email_ids(cells: pd.DataFrame) -> pd.Series:
    refuse(cells, cells.email == "", "email", "Fill in the email's id, or remove the row.")
    refuse(cells, cells.email.str.len() > 200, "email", "This column is for short ids. Put the text under body.")
    return cells.email.map(plain_name)


def read_embeddings(path: Path, ids: pd.Series) -> tuple[np.ndarray, str]:
    """These emails' vectors, and the name of the model. With no column `model`, 384 numbers are taken for MiniLM's."""
    layouts = [(name, "e0") for name in EMAIL]
    wanted = Wanted(layouts, lambda name: name == "model" or _DIMENSION.fullmatch(name), needs="email, e0, e1, ...")
    cells = renamed(read_cells(path, wanted).cells, {"email": EMAIL})
    known = pd.Index(names := email_ids(cells))
    refuse(cells, names.duplicated(), "email", "That email has two embeddings. Remove one.")
    if ((places := known.get_indexer(pd.Index(ids))) < 0).any():
        lacking = quote(ids.iloc[int(places.argmin())])
        raise InputError(f"The email {lacking} has no embedding. Add it, or remove this file to have all embedded.")
    columns = sorted(filter(_DIMENSION.fullmatch, cells.columns), key=lambda name: int(name[1:]))
    try:
        vectors = cells[columns].to_numpy(object).astype(float)
    except ValueError:  # the slow reader takes decimal commas, and names a wrong cell
        vectors = np.column_stack([numbers(cells, column, below_thousand=True) for column in columns])
    unnamed = MINILM if len(columns) == _MINILM_SIZE else f"an unnamed model of {len(columns)} dimensions"
    return vectors[places], cells.model.iloc[0] if "model" in cells else unnamed
