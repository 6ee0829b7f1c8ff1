"""CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from hcai_envs.files import draft_of

ROWS_AT_ONCE = 100_000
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
    return table.to_csv(index=False, header=header)
