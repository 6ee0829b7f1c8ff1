"""From a user's file to sheets of text cells: delimited text, workbooks and Parquet."""

import csv
import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hcai_bench.data.tables.cells import MAYBE_THOUSANDS
from hcai_envs.errors import InputError
from hcai_envs.files import decoded, read_text

LARGEST_FILE = 100_000_000  # bytes, after unpacking
MOST_CELLS = 20_000_000
SEPARATORS = ",;\t| "
NUMBER = re.compile(r"[+-]?[.,]?[0-9][0-9.,]*(?:[eE][+-]?[0-9]+)?%?")

Row = tuple[int, list[str]]  # a line number and its cells

_ZIP, _OLD_OFFICE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_EXPORT_FIRST = {".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata", ".rds": "R", ".rdata": "R", ".numbers": "Numbers"}
_GZIPPED = (".csv.gz", ".tsv.gz", ".txt.gz")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')


class StrayQuoteError(InputError):
    """A quotation mark opens a cell that runs on into other rows."""


@dataclass
class Sheet:
    """A sheet of a workbook or a Parquet file, or a text file as one separator would split it."""

    rows: Callable[[], Iterator[Row]]
    name: str = ""  # only a workbook's have one
    separator: str = ""
    quoted: bool = False  # the file starts with a quotation mark, as R's do
    numbers_as_text: bool = True  # if not, 1.234 was stored as a number and is a decimal


@contextmanager
def open_sheets(path: Path, wanted: Callable[[str], bool]) -> Iterator[list[Sheet]]:
    """The content decides the format, as many programs give text the suffix .xls. Parquet reads `wanted` columns."""
    suffix = path.suffix.lower()
    if suffix in _EXPORT_FIRST:
        raise InputError(f"This is {_EXPORT_FIRST[suffix]}'s own format. Export the table as CSV or xlsx.")
    if path.name.lower().endswith(_GZIPPED):
        yield _delimited(decoded(_gunzipped(path)))
        return
    if suffix in (".zip", ".gz"):
        raise InputError("This is an archive. Unpack it, and give the table inside.")
    signature = b""
    with suppress(OSError):  # `read_text` reports it
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                signature = file.read(4)
    if signature in (_ZIP, _OLD_OFFICE):
        with _workbook(path, zipped=signature == _ZIP) as sheets:
            yield sheets
    elif signature == _PARQUET:
        yield [_parquet(path, wanted)]
    else:
        yield _delimited(read_text(path, LARGEST_FILE))


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise InputError(f"The table is past the limit of {MOST_CELLS:,} cells. Split it.")


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"Unpacked, the file is larger than the limit of {LARGEST_FILE:,} bytes. Split it.")


def _gunzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(LARGEST_FILE + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("It is not a whole gzip file. Get it again, or take .gz off its name.") from None
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from None
    _check_size(len(content))
    return content


def _delimited(text: str) -> list[Sheet]:
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_FILE))
    separators, quoted = SEPARATORS, text.startswith('"')
    if stated := re.match(r'"?sep=([^"\n])"?[,;\t]*\n', text, re.IGNORECASE):  # Excel's way to name the separator
        separators, text = stated[1] + separators, text[stated.end() - 1 :]
    if quoted and re.search(r'\\"[^,;\t|\n"]', text):  # R's write.table puts a backslash before a quotation mark
        text = text.replace('\\"', '""')
    return [Sheet(partial(_split, text, separator), separator=separator, quoted=quoted) for separator in separators]


def _split(text: str, separator: str) -> Iterator[Row]:
    lines: list[str] = []  # of the row being read

    def remembered() -> Iterator[str]:
        for line in re.finditer(r"[^\n]*\n|[^\n]+", text):
            lines.append(line[0].strip(" \n") + "\n" if separator == " " else line[0])
            yield lines[-1]

    number = 1
    for cells in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
        if separator == " " and cells[:1] == ["#"] and len(cells) > 1:  # a comment's mark is no cell
            cells[:2] = [f"# {cells[1]}"]
        yield number, cells
        if len(lines) > 1 and _swallows_rows(lines, separator):
            raise StrayQuoteError(
                f"Line {number}: a quoted cell runs on into the next rows. Check its quotation marks."
            )
        number += len(lines)
        lines.clear()


def _swallows_rows(lines: list[str], separator: str) -> bool:
    """A stray quotation mark joins rows into one cell, up to the next mark or the end of the file."""
    try:
        list(csv.reader(io.StringIO("".join(lines)), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    first, last = ([bool(NUMBER.fullmatch(cell.strip())) for cell in lines[end].split(separator)] for end in (0, -1))
    return any(first) and first == last


@contextmanager
def _workbook(path: Path, zipped: bool) -> Iterator[list[Sheet]]:
    import openpyxl  # type: ignore[import-untyped, unused-ignore]

    with _damage_reported():
        _check_size(path.stat().st_size)
        if zipped:
            with zipfile.ZipFile(path) as archive:
                _check_size(sum(part.file_size for part in archive.infolist()))
                zipped = "xl/workbook.xml" in archive.namelist()
    if not zipped:
        with _damage_reported():
            sheets = _other_workbook(path)
        yield sheets
        return
    with path.open("rb") as file, zipfile.ZipFile(path) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions that openpyxl skips
        with _damage_reported():
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [_xlsx_sheet(sheet, archive) for sheet in book.worksheets]
        with closing(book):
            yield sheets


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # the libraries have no one error type for a damaged file
        raise InputError("This is not a readable workbook. Save it again, without a password.") from None


def _xlsx_sheet(sheet: Any, archive: zipfile.ZipFile) -> Sheet:
    from openpyxl.utils import range_boundaries  # type: ignore[import-untyped, unused-ignore]

    sheet.reset_dimensions()  # some writers state too few rows
    # In read-only mode, the one that needs little memory, openpyxl does not list merged cells.
    ranges = (range_boundaries(found.decode()) for found in _MERGED.findall(archive.read(sheet._worksheet_path)))
    return _typed_sheet(sheet.title, lambda: sheet.values, [(top, bottom, left - 1) for left, top, _, bottom in ranges])


def _other_workbook(path: Path) -> list[Sheet]:
    """ods, xls and xlsb."""
    from python_calamine import CalamineWorkbook, MergedCellsNotSupported

    def read(name: str) -> Sheet:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merged = [(top + 1, bottom + 1, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()]
        except MergedCellsNotSupported:  # in ods, where the rows below a merged cell are then refused as empty
            sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
        last_row, last_column = sheet.end or (0, 0)
        check_cells((last_row + 1) * (last_column + 1))
        rows = sheet.to_python(skip_empty_area=False)
        return _typed_sheet(name, lambda: rows, merged)

    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        return [read(name) for name in book.sheet_names]


def _typed_sheet(
    name: str, values: Callable[[], Iterable[Sequence[object]]], merged: Sequence[tuple[int, ...]]
) -> Sheet:
    """`merged` has the first line, last line and column of each merged cell, which counts on each of its lines."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for top, bottom, column in merged:
        starts.setdefault(top, []).append((bottom, column))
    doubtful = re.compile(MAYBE_THOUSANDS).fullmatch

    def rows() -> Iterator[Row]:
        spanning: list[tuple[int, int, str]] = []
        with _damage_reported():
            for line, stored in enumerate(values(), 1):
                sheet.numbers_as_text |= any(isinstance(cell, str) and doubtful(cell.strip()) for cell in stored)
                cells = [_as_text(cell) for cell in stored]
                spanning = [span for span in spanning if span[0] >= line]
                for _, column, cell in spanning if any(cells) else ():
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = cell
                spanning += [
                    (end, column, cells[column]) for end, column in starts.get(line, ()) if column < len(cells)
                ]
                yield line, cells

    sheet = Sheet(rows, name, numbers_as_text=False)
    return sheet


def _as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float) and abs(cell) >= 1e15:  # a spreadsheet keeps 15 digits, so a longer id is rounded
        return f"{cell:.16e}"
    return "" if cell is None else str(cell)


def _parquet(path: Path, wanted: Callable[[str], bool]) -> Sheet:
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
    import pyarrow.parquet as pq  # type: ignore[import-untyped, unused-ignore]

    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream)
            about, stored = file.metadata, file.schema_arrow.names
            header = {name: "" if name == "__index_level_0__" else name for name in stored}
            names = [field.name for field in file.schema_arrow if not field.type.num_fields]
            names = [name for name in names if wanted(header[name])]
            groups = map(about.row_group, range(about.num_row_groups))
            parts = (group.column(place) for group in groups for place in range(about.num_columns))
            _check_size(sum(part.total_uncompressed_size for part in parts if part.path_in_schema in names))
            check_cells(about.num_rows * len(names))
            table = file.read(list(dict.fromkeys(names)))
    except (OSError, pa.ArrowException):
        raise InputError("This is not a whole Parquet file. Save it again.") from None

    def values() -> Iterator[Sequence[object]]:
        yield [header[name] for name in (*table.column_names, *(name for name in stored if name not in names))]
        for batch in table.to_batches(10_000):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    sheet = _typed_sheet("", values, [])
    from_one = sheet.rows
    sheet.rows = lambda: ((line - 1, cells) for line, cells in from_one())  # the header is no row
    return sheet
