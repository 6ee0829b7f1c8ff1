"""Users' tables, as frames of text under their headers. Messages name the line; callers name the file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd

from hcai_bench.data.tables.cells import DECIMAL_MARKS
from hcai_bench.data.tables.files import Row, Sheet, StrayQuoteError, check_cells, open_sheets
from hcai_bench.data.tables.rows import check_alignment, data_rows, has_row_names, left_out, resembles_data
from hcai_bench.ids import tidy
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import error_context

MOST_TITLE_LINES = 50
ROW_NAMES = "unnamed: 0"  # a first column without a header, by pandas' name for it
PERSON_COLUMN = re.compile(
    r"(?:unit|participant|subject|subj|sub|person|worker|respondent|prolific|ppt?|sid|pid)[ _.]?(?:p?id|nr|no|number)?"
)
_MOST_LISTED = 12


@dataclass(frozen=True)
class Wanted:
    """What to read from a file. Columns are named as `column_name` gives them."""

    layouts: Sequence[Sequence[str]]  # the header has every column of one of these
    optional: Callable[[str], object] = lambda _: False  # other columns that are used where they are found
    everything: bool = False  # keep the unused columns too, and refuse an optional one that is there twice
    sheets: Sequence[str] = ()
    decimal: str | None = None  # point or comma, if the user has said
    hint: str = ""  # how to name other columns
    needs: str = ""  # the layouts in words, if they are too many to list
    keeps_lines: Sequence[str] = ()  # columns of prose, which is left as it is written

    def uses(self, name: str) -> bool:
        return any(name in layout for layout in self.layouts) or bool(self.optional(name))


@dataclass
class UserTable:
    cells: pd.DataFrame  # tidy text, indexed by line number (in Parquet, by row from 1)
    header: list[str]  # every named column, read or not
    sheet: str = ""
    notes: list[str] = field(default_factory=list)  # on what was left out


def column_name(text: str) -> str:
    return tidy(text).lower()


def read_tables(path: Path, wanted: Wanted) -> list[UserTable]:
    """The file's one table, or that of each sheet in `wanted.sheets`. The header is the first row that fits."""
    if wanted.decimal not in (None, *DECIMAL_MARKS):
        raise unknown("decimal mark", wanted.decimal, DECIMAL_MARKS)
    with open_sheets(path, lambda name: wanted.everything or wanted.uses(column_name(name) or ROW_NAMES)) as sheets:
        if not sheets or not sheets[0].name:
            return [_tabulate(_likeliest(sheets, wanted), wanted)[0]]
        if not wanted.sheets:
            return [_only_table(sheets, wanted)]
        by_name, tables = {column_name(sheet.name): sheet for sheet in sheets}, []
        for name in dict.fromkeys(map(column_name, wanted.sheets)):
            if name not in by_name:
                raise unknown("sheet", name, [sheet.name for sheet in sheets])
            with error_context(f"Sheet {quote(by_name[name].name)}"):
                tables.append(_tabulate(_likeliest([by_name[name]], wanted), wanted)[0])
        return tables


def columns_lacking(path: Path, choices: Sequence[Wanted]) -> list[int]:
    """For each way to read the file, how many of the columns that it needs are not there."""
    with open_sheets(path, lambda name: any(wanted.uses(column_name(name)) for wanted in choices)) as sheets:
        tops = [_top(sheet) for sheet in sheets] or [[]]
    return [min(len(_closest(top, wanted)[0]) for top in tops) for wanted in choices]


def _only_table(sheets: list[Sheet], wanted: Wanted) -> UserTable:
    """Another sheet that may hold more of the data is never passed over."""
    found = [sheet for sheet in sheets if not _closest(_top(sheet), wanted)[0]]
    if len(found) > 1:
        names = quote([sheet.name for sheet in found])
        raise InputError(f"The sheets {names} each hold such a table. Give --sheet once for each that is to be read.")
    chosen = _likeliest(sheets, wanted)
    table, columns = _tabulate(chosen, wanted)
    for sheet in sheets:
        if sheet is chosen or not (top := _top(sheet)):
            continue
        lacking, layout, _ = _closest(top, wanted)
        if 2 * len(lacking) <= len(layout) or resembles_data(top[-1][1], columns):
            raise InputError(
                f"The sheet {quote(sheet.name)} looks like more data, but its header has no {', '.join(lacking)}. "
                f"Correct the header, or give --sheet {quote(chosen.name)} to read that sheet alone."
            )
        table.notes.append(f"The sheet {quote(sheet.name)} has no such table, and was not read.")
    return table


def _likeliest(sheets: list[Sheet], wanted: Wanted) -> Sheet:
    nearest = []
    for sheet in sheets:
        lacking, layout, names = _closest(_top(sheet), wanted)
        if not lacking:
            return sheet
        nearest.append((lacking, layout, [name for name in names if name]))
    lacking, layout, names = min(nearest, key=lambda one: len(one[0]), default=(wanted.layouts[0], (), []))
    shown = ", ".join(map(quote, names[:_MOST_LISTED])) + (", ..." if len(names) > _MOST_LISTED else "")
    found = f" The header has {shown}." if len(lacking) < len(layout) or len(names) > 1 else ""
    needs = wanted.needs or "; or ".join(", ".join(layout) for layout in wanted.layouts)
    raise InputError(f"No column is named {', '.join(lacking)}.{found} It needs: {needs}. {wanted.hint}".strip())


def _filled(sheet: Sheet) -> Iterator[Row]:
    seen = 0
    for line, cells in sheet.rows():
        check_cells(seen := seen + len(cells))
        cells = [
            cell.strip() if cell.isascii() and cell.isprintable() and "  " not in cell else tidy(cell) for cell in cells
        ]
        if any(cells):
            yield line, cells


def _top(sheet: Sheet) -> list[Row]:
    top: list[Row] = []
    with suppress(StrayQuoteError):  # with a wrong separator, quotation marks look misplaced
        top.extend(islice(_filled(sheet), MOST_TITLE_LINES + 1))
    return top


def _closest(top: list[Row], wanted: Wanted) -> tuple[Sequence[str], Sequence[str], list[str]]:
    """The columns that the likeliest header lacks, the layout that they are from, and that header."""
    fits = [
        ([name for name in layout if name not in names], layout, names)
        for names in [_names(cells, wanted) for _, cells in top] or [[]]
        for layout in wanted.layouts
    ]
    return min(fits, key=lambda fit: len(fit[0]))


def _names(cells: list[str], wanted: Wanted) -> list[str]:
    names = [cell.lower() for cell in cells]
    if not wanted.uses(names[0]):
        names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    return names


def _tabulate(sheet: Sheet, wanted: Wanted) -> tuple[UserTable, dict[int, pd.Series]]:
    """Also the required columns, by their place in a row."""
    rows, notes = list(_filled(sheet)), list[str]()
    start = next(place for place, row in enumerate(rows) if not _closest([row], wanted)[0])
    _, layout, header = _closest([rows[start]], wanted)
    counts = Counter(header)
    for name, count in counts.items():
        if count > 1 and (name in layout or (wanted.everything and wanted.uses(name))):
            raise InputError(f"Line {rows[start][0]}: {count} columns are named {quote(name)}. Rename or remove one.")
    body = data_rows(rows[start + 1 :], header, notes)
    if not body:
        raise InputError("There are no rows below the header.")
    if has_row_names(body, len(header), sheet):
        header = ["", *header]
    if not header[0] and ROW_NAMES not in header:
        header[0] = ROW_NAMES
    used = {name: place for place, name in enumerate(header) if wanted.uses(name) and counts[name] < 2}
    if sheet.separator:
        check_alignment(body, header, max(used.values()), sheet)
    places = {name: place for place, name in enumerate(header) if name} if wanted.everything else used
    check_cells(len(body) * len(places))
    frame = pd.DataFrame(
        {name: [cells[k] if k < len(cells) else "" for _, cells in body] for name, k in places.items()},
        pd.Index([line for line, _ in body], name="line"),
        dtype=str,
    )
    if prose := [name for name in wanted.keeps_lines if name in places]:
        written = dict(sheet.rows())
        for name in prose:
            frame[name] = ["".join(written[line][places[name] : places[name] + 1]) for line, _ in body]
    stored = None if sheet.numbers_as_text else "."
    frame.attrs = {"separator": sheet.separator, "decimal": stored or DECIMAL_MARKS.get(wanted.decimal or "")}
    required = {places[name]: frame[name] for name in layout}
    for line, cells in rows[:start]:
        if resembles_data(cells, required):
            raise InputError(f"Line {line} looks like data, but is above the header. Move the header to the top.")
    notes[:0] = left_out("above the header", [line for line, _ in rows[:start]])
    return UserTable(frame, [name for name in header if name], sheet.name, notes), required


def person_column(cells: pd.DataFrame) -> str:
    """In a table of choices. A column `id` that never repeats numbers the rows, and names nobody."""
    named = [str(name) for name in cells.columns if PERSON_COLUMN.fullmatch(name)]
    if "participant" in named:
        return "participant"
    if not named and "id" in cells and not cells["id"].is_unique:
        return "id"
    if len(named) != 1:
        found = f"The columns {quote(named)} may each name the person" if named else "No column names the person"
        raise InputError(f"{found}. Give --unit-column, or if this is one person, add a column person with one name.")
    return named[0]
