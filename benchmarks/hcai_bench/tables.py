"""Users' tables: CSV, TSV, xlsx and Parquet. Messages name the line; callers name the file, with `blame`."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from hcai_envs.errors import InputError, quote
from hcai_envs.files import read_text

LARGEST_FILE = 100_000_000  # bytes, after unpacking
MOST_CELLS = 20_000_000
MOST_COLUMNS = 2_000
MOST_TITLE_LINES = 50
SEPARATORS = ",;\t"

Row = tuple[int, list[str]]  # a line number and its cells

_NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_MAYBE_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def read_table(path: Path, required_columns: Sequence[str]) -> pd.DataFrame:
    """Text cells under lower-case headers, indexed by line number (in Parquet, by row from 1).

    The header is the first row that names every required column. Below it only empty rows are left out.
    """
    match path.suffix.lower():
        case ".xlsx" | ".xlsm":
            frame = _read_workbook(path, required_columns)
        case ".parquet":
            frame = _read_parquet(path, required_columns)
        case ".xls" | ".ods":
            raise InputError("This kind of spreadsheet cannot be read. Save it as xlsx or CSV.")
        case _:
            frame = _read_delimited(path, required_columns)
    if frame.empty:
        raise InputError("There are no rows below the header.")
    return frame


def numbers(frame: pd.DataFrame, column: str) -> pd.Series:
    """A column's cells as finite numbers, written with a decimal point or a decimal comma."""
    cells = frame[column].str.replace("\N{MINUS SIGN}", "-")
    refuse(frame, cells == "", column, "Fill it in, or remove the row.")
    refuse(frame, ~cells.str.fullmatch(_NUMBER), column, "Write a plain number, with no unit or thousands separator.")
    doubtful = cells.str.fullmatch(_MAYBE_THOUSANDS)
    comma, point = cells.str.contains(",", regex=False), cells.str.contains(".", regex=False)
    # 1,234 is a decimal only if the column shows that it has decimal commas. So is 1.234, where commas are likely.
    unclear = comma & bool(point.any() or not (comma & ~doubtful).any())
    if comma.any() or (frame.attrs.get("separator") == ";" and not (point & ~doubtful).any()):
        unclear |= point
    advice = "That could be thousands or a decimal. Remove the separator, or add a 0 after the decimals."
    refuse(frame, doubtful & unclear, column, advice)
    values = cells.str.replace(",", ".").astype(float)
    refuse(frame, values.abs() == np.inf, column, "That is too large.")
    return values


def refuse(frame: pd.DataFrame, wrong: pd.Series, column: str, advice: str) -> None:
    """Raise an `InputError` that names the first wrong cell of a column, if there is one."""
    if wrong.any():
        line = wrong[wrong].index[0]
        cell = frame[column][line]
        raise InputError(f"Line {line}: {column} is {quote(cell) if cell else 'empty'}. {advice}")


def _read_delimited(path: Path, required: Sequence[str]) -> pd.DataFrame:
    text = read_text(path, LARGEST_FILE)
    tops: dict[str, list[Row]] = {separator: [] for separator in SEPARATORS}
    for separator, top in tops.items():
        with suppress(InputError):  # a cell is too long with this separator
            top.extend(islice(_split(text, separator, strict=False), MOST_TITLE_LINES + 1))
    separator = min(tops, key=lambda one: len(_missing(tops[one], required)))
    _require(tops[separator], required)
    frame = _tabulate(_split(text, separator, strict=True), required)
    frame.attrs["separator"] = separator
    return frame


def _split(text: str, separator: str, strict: bool) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line}: {error}. Check its quotation marks.") from None


def _read_workbook(path: Path, required: Sequence[str]) -> pd.DataFrame:
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            for sheet in book:
                sheet.reset_dimensions()  # some writers state too few rows
            tops = {sheet.title: list(islice(_as_text(sheet.values), MOST_TITLE_LINES + 1)) for sheet in book}
            found = [title for title, top in tops.items() if not _missing(top, required)]
            if len(found) > 1:
                raise InputError(f"The sheets {quote(found)} each hold such a table. Keep one, or join them.")
            if not found:
                _require([row for top in tops.values() for row in top], required)
            return _tabulate(_as_text(book[found[0]].values), required, ragged=True)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror or error}. Check the path.") from None
    except Exception:  # openpyxl has no error type of its own for a damaged file
        raise InputError("This is not a readable xlsx workbook. Save it again.") from None


def _as_text(rows: Iterable[Sequence[object]]) -> Iterator[Row]:
    return ((line, ["" if cell is None else str(cell) for cell in cells]) for line, cells in enumerate(rows, 1))


def _read_parquet(path: Path, required: Sequence[str]) -> pd.DataFrame:
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet as pq  # type: ignore[import-untyped, unused-ignore]

    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            about = file.metadata
            _check_size(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
            _check_shape(about.num_rows * about.num_columns, about.num_columns)
            cells = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True).astype("string").fillna("")
    except (OSError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole Parquet file"
        raise InputError(f"Cannot read it: {cause}. Check the file.") from None
    rows = list(enumerate([list(cells.columns), *cells.to_numpy().tolist()]))
    _require(rows[:1], required)
    return _tabulate(iter(rows), required)


def _tabulate(rows: Iterator[Row], required: Sequence[str], ragged: bool = False) -> pd.DataFrame:
    start, names = next((line, _names(cells)) for line, cells in rows if not _missing([(line, cells)], required))
    width = max(place for place, name in enumerate(names, 1) if name)
    _check_shape(0, width)
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"Line {start}: {count} columns are named {quote(name)}. Rename or remove one.")
    body, short, padded, seen = {}, [], False, 0
    for line, cells in rows:
        _check_shape(seen := seen + max(width, len(cells)), width)
        cells = [cell.strip() for cell in cells]
        if any(cells[width:]):
            raise InputError(f"Line {line} has more cells than the header. Quote any cell that holds the separator.")
        if any(cells):
            short += [line] * (len(cells) < width)
            padded |= len(cells) >= width and not cells[-1]
            body[line] = cells[:width] + [""] * (width - len(cells))
    if short and padded and not ragged:  # a file that writes out its empty cells has lost some here
        raise InputError(f"Line {short[0]} is cut short: it has fewer than {width} cells. Complete or remove it.")
    frame = pd.DataFrame(list(body.values()), pd.Index(body, name="line"), names[:width], dtype=str)
    return frame.loc[:, frame.columns != ""]


def _names(cells: list[str]) -> list[str]:
    return [" ".join(cell.lower().split()) for cell in cells]


def _missing(top: list[Row], required: Sequence[str]) -> list[str]:
    """The columns that the likeliest header lacks."""
    headers = (set(_names(cells)) for _, cells in top)
    return min(([name for name in required if name not in names] for names in headers), key=len, default=[*required])


def _require(top: list[Row], required: Sequence[str]) -> None:
    if missing := _missing(top, required):
        raise InputError(f"No column is named {', '.join(missing)}. The header needs: {', '.join(required)}.")


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"Unpacked, the file is larger than the limit of {LARGEST_FILE:,} bytes. Split it.")


def _check_shape(cells: int, columns: int) -> None:
    if cells > MOST_CELLS or columns > MOST_COLUMNS:
        raise InputError(f"The table is past the limit of {MOST_CELLS:,} cells or {MOST_COLUMNS:,} columns. Split it.")
