"""CSV files that are safe to open in a spreadsheet."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hcai_envs.files import draft_of

ROWS_AT_ONCE = 100_000
_FEWEST_FOR_ARROW = 1000  # rows
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    starts = range(0, max(len(table), 1), ROWS_AT_ONCE)
    write_parts((table.iloc[first : first + ROWS_AT_ONCE] for first in starts), path)


def write_parts(parts: Iterable[pd.DataFrame], path: Path) -> int:
    """One table, of which only a part is in memory at a time. Returns the number of rows."""
    rows = 0
    with draft_of(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, part in enumerate(parts):
            file.write(csv_text(part, header=not number))
            rows += len(part)
    return rows


def csv_text(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    for name in table.select_dtypes(exclude=["number", "bool"]):
        if formulas := [cell for cell in table[name].unique() if isinstance(cell, str) and _FORMULA.match(cell)]:
            cells = table[name].astype("string")
            table = table.assign(**{str(name): cells.mask(cells.isin(formulas), "'" + cells)})
    if len(table) < _FEWEST_FOR_ARROW or table.shape[1] < 2 or not all(_is_plain(one) for _, one in table.items()):
        return table.to_csv(index=False, header=header)
    lines = pc.binary_join_element_wise(*(_cells(column) for _, column in table.items()), ",").to_pylist()
    return table.head(0).to_csv(index=False, header=header) + os.linesep.join([*lines, ""])


def _is_plain(column: pd.Series) -> bool:
    return column.dtype.name in ("int64", "float64", "bool") or pd.api.types.infer_dtype(column) == "string"


def _cells(column: pd.Series) -> pa.Array:
    """As pandas writes them, but each distinct value is formatted only once."""
    if column.dtype.name == "float64":  # by its bits, since -0.0 equals 0.0
        places, bits = pd.factorize(column.to_numpy().view(np.int64))
        texts = ["" if math.isnan(number) else repr(number) for number in bits.view(float).tolist()]
    else:
        places, values = pd.factorize(column)
        texts = [_quoted(str(value)) for value in values.tolist()]
    return pa.array([*texts, ""]).take(places % (len(texts) + 1))  # a missing value has the place -1


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
