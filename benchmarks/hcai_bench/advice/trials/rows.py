"""The rows of a user's tables of trials, still as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from hcai_bench.advice.trials.form import MARKS, TrialForm, with_underscores
from hcai_bench.data.score_rows import label_key, label_keys
from hcai_bench.data.tables.cells import TRUTH_VALUES, numbers, refuse
from hcai_bench.data.tables.reading import PERSON_COLUMN, UserTable, read_tables
from hcai_bench.data.tables.rows import left_out, summary_rows
from hcai_bench.ids import is_missing, tidy
from hcai_envs.errors import InputError, quote
from hcai_envs.validation import error_context

_SOURCE = " source"  # no header starts with a space
_YES_OR_NO = TRUTH_VALUES | {"1": "1", "y": "1", "x": "1", "0": "0", "n": "0"}
_PHASES = {"practice": "1", "test": "0", "main": "0"}


@dataclass
class Rows:
    """Columns go by our names, such as `first`, or else by their headers. Messages use the user's headers."""

    cells: pd.DataFrame  # indexed by line
    headers: dict[str, str]
    formats: list[dict[Any, Any]]  # how each table writes its numbers
    codes: set[str]  # the user's own, for an empty cell
    notes: list[str]

    @classmethod
    def read(cls, paths: Sequence[Path], form: TrialForm) -> Self:
        tables: dict[str, UserTable] = {}
        for path in paths:
            with error_context(path):
                for table in read_tables(path, form.wanted()):
                    name = tidy(path.name if len({one.name for one in paths}) == len(paths) else str(path))
                    tables[f"{name}, sheet {quote(table.sheet)}" if len(form.sheets) > 1 else name] = table
        parts, notes = list[pd.DataFrame](), list[str]()
        for number, (name, table) in enumerate(tables.items()):
            with error_context(name):
                person = form.named().get("participant") or _person_column(table)
                part = table.cells[~summary_rows(table.cells[person], pd.Series("", table.cells.index))]
            table.notes += left_out("of means or totals", table.cells.index.difference(part.index).tolist())
            notes += [f"{name}: {note}" for note in table.notes]
            if not parts:
                headers = form.headers() | {"participant": person}
            part = part.assign(**{headers["participant"]: part[person]}).assign(**{_SOURCE: number})
            parts.append(part.set_axis([f"{line} of {name}" for line in part.index]) if len(tables) > 1 else part)
        cells = pd.concat(parts).fillna("").rename_axis("line")
        spelled = {with_underscores(name): name for name in cells.columns}
        headers = {key: name if name in cells else spelled.get(name, name) for key, name in headers.items()}
        formats = [table.cells.attrs for table in tables.values()]
        rows = cls(cells, headers, formats, set(map(label_key, form.missing)), notes)
        rows._exclude(form)
        rows._drop_marked()
        return rows

    def __contains__(self, key: str) -> bool:
        return self.header(key) in self.cells

    def __getitem__(self, key: str) -> pd.Series:
        return self.cells[self.header(key)]

    def header(self, key: str) -> str:
        return self.headers.get(key, key)

    def gaps(self, key: str, labels: Sequence[str] = ()) -> np.ndarray:
        """Which cells hold no value. `labels` are values here, though they usually mark a gap, as `none` does."""
        keys = {cell: label_key(cell) for cell in self[key].unique().tolist()}
        empty = [cell for cell, key in keys.items() if key in self.codes or (is_missing(cell) and key not in labels)]
        return self[key].isin(empty).to_numpy()

    def numbers(self, key: str, below_thousand: bool = False) -> np.ndarray:
        """With NaN for a gap."""
        values, filled = np.full(len(self.cells), np.nan), ~self.gaps(key)
        for number, attrs in enumerate(self.formats):
            own = filled & (self.cells[_SOURCE] == number).to_numpy()
            if own.any():
                distinct = self[key][own].drop_duplicates().to_frame()
                distinct.attrs = attrs
                read = numbers(distinct, self.header(key), below_thousand).to_numpy()
                values[own] = read[pd.factorize(self[key][own])[0]]
        return values

    def refuse(self, wrong: np.ndarray, key: str, advice: str) -> None:
        """Names the first wrong cell, if there is one."""
        refuse(self.cells, pd.Series(wrong), self.header(key), advice)

    def drop(self, unwanted: np.ndarray, reason: str) -> None:
        self.notes += left_out(reason, self.cells.index[unwanted].tolist())
        self.cells = self.cells[~unwanted]
        if self.cells.empty:
            raise InputError(f"No trial is left without the rows {reason}. Check the columns and the options given.")

    def people_in_several_tables(self) -> int:
        return int((self.cells[_SOURCE].groupby(self["participant"].to_numpy()).nunique() > 1).sum())

    def _exclude(self, form: TrialForm) -> None:
        everyone = self.cells
        for column, value in form.exclusions():
            if not (label_keys(everyone[column]) == label_key(value)).any():
                raise InputError(f"--leave-out: no row's {column} is {quote(value)}. Check the spelling.")
            met = label_keys(self.cells[column]) == label_key(value)
            self.drop(met.to_numpy(), f"where {column} is {quote(value)}")

    def _drop_marked(self) -> None:
        """Leaves out practice, and what is not to be scored. A column that has another job marks nothing."""
        for name in self.cells.columns.difference(list(self.headers.values()), sort=False):
            if (unwanted := MARKS.get(with_underscores(name).rstrip("?"))) is None:
                continue
            marks = label_keys(self[name]).map(_YES_OR_NO | _PHASES if "practice" in name else _YES_OR_NO)
            filled = ~self.gaps(name)
            unclear = filled & marks.isna().to_numpy()
            if 2 * unclear.sum() > filled.sum():
                self.notes.append(
                    f"The column {quote(name)} does not hold yes or no, so it left no row out. "
                    "--leave-out COLUMN=VALUE does."
                )
                continue
            self.refuse(unclear, name, "Write yes or no, or rename the column if it does not mark rows to leave out.")
            marked = (marks == ("1" if unwanted else "0")).to_numpy()
            self.drop(marked, f"where {name} is {'true' if unwanted else 'false'}")


def _person_column(table: UserTable) -> str:
    """`subject` may be a school subject, so `person` comes first."""
    if "person" in table.cells:
        return "person"
    found = [name for name in table.cells.columns if PERSON_COLUMN.fullmatch(name)]
    if len(found) != 1:
        raise InputError(f"Give --unit-column, to say which of {quote(found or table.header)} names the person.")
    table.notes.append(f"The people are those of the column {quote(found[0])}.")
    return found[0]
