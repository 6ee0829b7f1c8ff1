"""A table of items as text: which column holds what, and each row's options."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

from hcai_bench.advice.items.headers import NAMES, find_roles, notes_on_others, plain_header
from hcai_bench.data.tables.files import open_sheets
from hcai_bench.data.tables.reading import UserTable, Wanted, read_tables
from hcai_bench.ids import tidy
from hcai_envs.errors import InputError, printable, quote
from hcai_envs.trials import MOST_ITEMS, MOST_OPTIONS

_IN_A_SERIES = re.compile(r"(option|choice|chance|answer)_?([a-k]|[0-9]{1,2})|([a-j])")
_SEPARATORS = ("\n", "|", ";", ", ", ",", " / ", "/")  # in a cell of options, the safest first
_ALSO_IN_TEXT = _SEPARATORS[3:]
_LIST = ("['", '["')  # how it begins, as pandas saves one
_LETTERED = re.compile(r"\(?([a-z])[.):] +(.+)", re.IGNORECASE | re.DOTALL)
_MADE_A_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2} 00:00:00")
_WANTED = Wanted(
    layouts=[(name,) for name in ("advice", "ai_answer", "ai answer", "ai_advice", "ai advice", "ai")],
    optional=lambda name: find_roles([name]) or _IN_A_SERIES.fullmatch(plain_header(name)),
    everything=True,
    hint="That column holds the AI's answer to each item. `hcai advise` can ask a language model for it.",
)
_UNADVISED = replace(
    _WANTED, layouts=[(name,) for name in (*NAMES["text"], "prompt", "stem")], hint="That column holds the questions."
)


@dataclass(frozen=True)
class ItemRow:
    line: int
    cells: dict[str, str]  # by the keys of `NAMES`; empty where the table has no such column
    options: list[str]  # of the option columns
    chances: list[str]
    typed: dict[str, str]  # every cell, by its header


class ItemTable:
    """Its cells keep their line breaks.

    Attributes:
        headers: The header of each column that is there, by the keys of `NAMES`.
        first_number: The number in the header of the first option, if that has one.
        notes: On rows and columns that were left out.
    """

    def __init__(self, path: Path, advised: bool = True) -> None:
        (table,) = read_tables(path, _WANTED if advised else _UNADVISED)
        if len(table.cells) > MOST_ITEMS:
            raise InputError(f"A bank holds up to {MOST_ITEMS:,} items; this has {len(table.cells):,}. Use a sample.")
        self.headers = find_roles(table.header)
        options, self.first_number = _series(table.header, ("option", "choice", "answer", ""))
        chances, _ = _series(table.header, ("chance",))
        self.notes = [*table.notes, *notes_on_others(table.header, self.headers, [*options, *chances])]
        _require_columns(self.headers, options, chances, table.header)
        self._is_workbook = bool(table.sheet)
        self.rows = [
            ItemRow(
                line,
                {role: cells.get(self.headers.get(role, ""), "") for role in NAMES},
                [cells[name] for name in options],
                [cells[name] for name in chances],
                cells,
            )
            for line, cells in _as_typed(path, table)
        ]
        listed = [row.cells["options"] for row in self.rows]
        self._separator = next(
            (one for one in _SEPARATORS if 2 * sum(one in cell for cell in listed) > len(listed)), "|"
        )
        plain = [cell for cell in listed if cell and not cell.startswith(_LIST)]
        self._counts = {len(self._split(cell)) for cell in plain} if self._separator in _ALSO_IN_TEXT else ()
        self._padded_with = _padding(self.rows)

    def options_of(self, row: ItemRow) -> list[str]:
        """Raises an `InputError` if they are not from 2 to 10 texts."""
        options = self._split(row.cells["options"]) if "options" in self.headers else list(row.options)
        if len(self._counts) > 1 and len(options) > min(self._counts):
            raise InputError(f"an option may hold {quote(self._separator)}, which also parts them. Part them with |.")
        while options and (not options[-1] or (len(options) > 2 and options[-1] == self._padded_with)):
            options.pop()
        if not 2 <= len(options) <= MOST_OPTIONS:
            fix = f"Give 2 to {MOST_OPTIONS}" + (
                f", parted by {self._separator!r}." if "options" in self.headers else "."
            )
            raise InputError(f"it has {len(options)} option{'' if len(options) == 1 else 's'}. {fix}")
        for letter, option in zip(ascii_lowercase.upper(), options, strict=False):
            if not option:
                raise InputError(f"option {letter} is empty, and a later one is not. Fill it in, or close the gap.")
            if self._is_workbook and _MADE_A_DATE.fullmatch(option):
                raise InputError(
                    f"the spreadsheet has made a date of option {letter}. Format it as text, and retype it."
                )
        return _without_letters(options)

    def _split(self, cell: str) -> list[str]:
        if cell.startswith(_LIST):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return [_clean(str(option)) for option in ast.literal_eval(cell)]
        return [option.strip() for option in cell.split(self._separator)]


def _series(header: list[str], kinds: tuple[str, ...]) -> tuple[list[str], int | None]:
    """The headers of the first of these kinds that the table has, in order, and the number that they count from."""
    matches = [(found, name) for name in header if (found := _IN_A_SERIES.fullmatch(plain_header(name)))]
    for kind in kinds:
        marks = [(found[2] or found[3], name) for found, name in matches if (found[1] or "") == kind]
        if not marks or (not kind and not {"a", "b"} <= dict(marks).keys()):
            continue
        places = sorted((int(mark) if mark.isdecimal() else ascii_lowercase.find(mark), name) for mark, name in marks)
        numbered, first = {mark.isdecimal() for mark, _ in marks}, places[0][0]
        in_order = [place for place, _ in places] == list(range(first, first + len(places)))
        if len(numbered) > 1 or first > (1 if True in numbered else 0) or not in_order:
            names = ", ".join(name for _, name in places)
            raise InputError(f"The columns {names} skip or repeat one. End them in a, b, c or in 1, 2, 3.")
        return [name for _, name in places], first if True in numbered else None
    return [], None


def _require_columns(headers: dict[str, str], options: list[str], chances: list[str], header: list[str]) -> None:
    has = f"The header has {quote(header)}."
    if not {"text", "picture"} & headers.keys():
        raise InputError(f"No column is named question, text or picture. {has} Name the questions' column question.")
    if bool(options) == ("options" in headers):
        raise InputError(
            f"Give the options either in columns option_a, option_b and so on, or in one column named options. {has}"
        )
    if "truth" not in headers and not chances:
        raise InputError(f"No column is named truth. {has} Add it, with the right answer to each item.")


def _as_typed(path: Path, table: UserTable) -> Iterator[tuple[int, dict[str, str]]]:
    """A table's cells are tidied into one line, which would spoil a question's list or a cell of options."""
    typed: dict[int, dict[str, str]] = {}
    with open_sheets(path, lambda _: True) as sheets:
        read = (table.sheet, table.cells.attrs["separator"])
        for line, cells in next(sheet for sheet in sheets if (sheet.name, sheet.separator) == read).rows():
            typed[line] = {tidy(cell): _clean(cell) for cell in cells if "\n" in cell}
    stores_floats = bool(table.sheet) and path.suffix.lower() != ".xlsx"  # where 3 comes back as 3.0
    for line, row in zip(table.cells.index, table.cells.to_numpy(object).tolist(), strict=True):
        cells = [typed[line].get(cell, cell) for cell in row]
        cells = [re.sub(r"^(-?[0-9]+)\.0$", r"\1", cell) for cell in cells] if stores_floats else cells
        yield line, dict(zip(table.cells.columns, cells, strict=True))


def _clean(text: str) -> str:
    return "\n".join(line.rstrip() for line in printable(text).expandtabs(4).strip().split("\n"))


def _padding(rows: list[ItemRow]) -> str | None:
    """NA is an option like any other, unless a program such as R wrote it in every cell that is empty."""
    cells = [cell for row in rows for cell in (*row.options, *row.chances)]
    fills_a_gap = any(row.options[-2:] == ["NA", "NA"] or "NA" in row.chances for row in rows)
    return "NA" if all(cells) and fills_a_gap else None


def _without_letters(options: list[str]) -> list[str]:
    """Screens add the letters, so "A) Paris", "B) Lyon" lose theirs."""
    lettered = [found for option in options if (found := _LETTERED.fullmatch(option))]
    in_order = "".join(found[1].lower() for found in lettered) == ascii_lowercase[: len(options)]
    return [found[2] for found in lettered] if in_order else options
