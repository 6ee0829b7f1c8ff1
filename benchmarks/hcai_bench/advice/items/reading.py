"""From a user's table of items to a bank. Every bad row is named."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from hcai_bench.advice.items.answers import AnswerCell, read_answers
from hcai_bench.advice.items.pictures import find_picture
from hcai_bench.advice.items.table import ItemRow, ItemTable
from hcai_bench.data.sets import data_set_names, find_data_set
from hcai_bench.data.tables.cells import TRUTH_VALUES
from hcai_bench.data.tables.rows import left_out
from hcai_bench.ids import is_missing, plain_name
from hcai_envs.errors import InputError, quote
from hcai_envs.trials import Bank, Item
from hcai_envs.validation import error_context

MOST_NAMED = 20  # bad rows in one message
NO_ADVICE = "-1"
_SHARE = re.compile(r"([0-9]*[.,]?[0-9]+(?:e-[0-9]+)?) ?(%?)", re.IGNORECASE)
_HIGHEST_RATING = 10  # a column that goes no higher is a rating scale, and not percents
_PRACTICE = TRUTH_VALUES | {"1": "1", "x": "1", "y": "1", "practice": "1", "0": "0", "n": "0", "test": "0", "main": "0"}


def read_items(path: str | Path) -> Bank:
    """Read a table with a row for each item. The task's option `items` calls this.

    Args:
        path: A CSV, workbook or Parquet file, or the name of a fetched data set that has items, such as "quiz".

    Raises:
        InputError: It names each bad row by its line.
    """
    name = Path(path).name
    with _reading(path) as file:
        reader = _Reader(ItemTable(file), file.absolute().parent.resolve())
        bank = Bank.parse({"name": name, "items": reader.items(), "language_model": reader.language_model()})
    for note in reader.notes:
        _say_once(f"{name}: {note}")
    return bank


def read_unadvised(path: str | Path) -> tuple[ItemTable, list[Item]]:
    """A table whose AI is still to be asked, and an item for each of its rows. Their AI answers mean nothing."""
    with _reading(path) as file:
        table = ItemTable(file, advised=False)
        for row in table.rows:
            row.cells.update(advice="option A", confidence="", explanation="")
        items = _Reader(table, file.absolute().parent.resolve()).items()
        Bank.parse({"items": items})
    return table, items


@contextmanager
def _reading(path: str | Path) -> Iterator[Path]:
    name, file = Path(path).name, Path(path)
    if str(path) in data_set_names() and not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        file = find_data_set(str(path)).path("items")
    with error_context(name or quote(str(path))):
        if not os.path.isfile(file):  # noqa: PTH113
            raise InputError("There is no such file. Give cards, quiz, or the path of your table of items.")
        yield file


@cache
def _say_once(note: str) -> None:
    """Each arm of a study reads the table again."""
    logging.getLogger(__name__).warning(note)


class _Reader:
    def __init__(self, table: ItemTable, folder: Path) -> None:
        self.table, self.folder, self.notes = table, folder, list(table.notes)
        self.faults: dict[int, str] = {}  # the first of each line
        self.options: dict[int, list[str]] = {}
        for row in table.rows:
            with self._checking(row):
                self.options[row.line] = table.options_of(row)
        self.rows = self._advised([row for row in table.rows if row.line in self.options])
        cells = {role: self._answer_cells(role) for role in ("truth", "advice")}
        self.answers = read_answers(cells, table.first_number)
        self.shares = {
            role: _Shares(role, [row.cells[role] for row in self.rows]) for role in ("confidence", "people_accuracy")
        }
        self.chances = _Shares("a chance", [cell for row in self.rows for cell in row.chances])
        self._first_lines: dict[Any, int] = {}

    def items(self) -> list[Item]:
        items = []
        for number, row in enumerate(self.rows, 1):
            with self._checking(row):
                items.append(self._unrepeated(self._item(row, number), row))
        if self.faults:
            named = [self.faults[line] for line in sorted(self.faults)[:MOST_NAMED]]
            more = [f"And {len(self.faults) - MOST_NAMED:,} more."] if len(self.faults) > MOST_NAMED else []
            count = [f"{len(self.faults):,} rows need mending."] if len(self.faults) > 1 else []
            raise InputError("\n".join([*count, *named, *more]))
        return items

    def language_model(self) -> str:
        names = (row.cells["language_model"] for row in self.rows)
        return " and ".join(dict.fromkeys(name for name in names if not is_missing(name)))

    @contextmanager
    def _checking(self, row: ItemRow) -> Iterator[None]:
        """A cell with line breaks makes a text file's lines outnumber its rows, so the row is also quoted."""
        try:
            with error_context(None):
                yield
        except InputError as error:
            words = " ".join((row.cells["id"] or row.cells["text"] or row.cells["picture"]).split())
            shown = f" ({quote(words if len(words) <= 30 else words[:27] + '...')})" if words else ""
            self.faults[row.line] = f"Line {row.line}{shown}: {error}"

    def _advised(self, rows: list[ItemRow]) -> list[ItemRow]:
        """Unless it is an option, -1 says that the AI named none."""
        silent = {
            row.line
            for row in rows
            if plain_name(row.cells["advice"]) == NO_ADVICE and NO_ADVICE not in map(plain_name, self.options[row.line])
        }
        self.notes += left_out("whose advice is -1, for no answer", silent)
        return [row for row in rows if row.line not in silent]

    def _answer_cells(self, role: str) -> dict[int, AnswerCell]:
        """None and NA are answers where they are options."""
        cells = {row.line: AnswerCell(row.cells[role], self.options[row.line]) for row in self.rows}
        return {line: cell for line, cell in cells.items() if not is_missing(cell.text) or cell.readings()}

    def _answer(self, role: str, row: ItemRow) -> int:
        answer = self.answers[role].get(row.line)
        if answer is None:
            raise InputError(f"{role} is missing. Give the {'right' if role == 'truth' else 'advised'} option.")
        if isinstance(answer, InputError):
            raise answer
        return answer

    def _item(self, row: ItemRow, number: int) -> Item:
        cells = row.cells
        chances = [self.chances.read(cell) for cell in row.chances if not is_missing(cell)]
        if chances and row.line in self.answers["truth"]:
            raise InputError("it has both a truth and chances. Keep one of them.")
        fields = {
            "id": plain_name(cells["id"]) or str(number),
            "text": cells["text"],
            "options": self.options[row.line],
            "truth": None if chances else self._answer("truth", row),
            "chances": chances or None,
            "ai_answer": self._answer("advice", row),
            "ai_confidence": self.shares["confidence"].read(cells["confidence"]),
            "explanation": "" if is_missing(cells["explanation"]) else cells["explanation"],
            "practice": _is_practice(cells["practice"]),
            "picture": None if is_missing(cells["picture"]) else find_picture(cells["picture"], self.folder),
        }
        if not (fields["practice"] and is_missing(cells["people_accuracy"])):
            fields["people_accuracy"] = self.shares["people_accuracy"].read(cells["people_accuracy"])
        return Item.model_validate(fields)

    def _unrepeated(self, item: Item, row: ItemRow) -> Item:
        looks = item.text, item.picture and item.picture.digest, tuple(sorted(item.options))
        for key, fault in ((item.id, "has the id of"), (looks, "asks the same as")):
            if (first := self._first_lines.setdefault(key, row.line)) != row.line:
                raise InputError(f"it {fault} line {first}. Change or remove one of them.")
        return item


class _Shares:
    """A column of numbers from 0 to 1, or of percents. Most of its cells decide which."""

    def __init__(self, name: str, cells: list[str]) -> None:
        self.name, self.is_used = name, not all(map(is_missing, cells))
        bare = [_number(found) for cell in cells if (found := _SHARE.fullmatch(cell)) and not found[2]]
        above, below = sum(value > 1 for value in bare), sum(0 < value < 1 for value in bare)
        self.in_percent = above > below and max(bare) > _HIGHEST_RATING

    def read(self, cell: str) -> float | None:
        if not self.is_used:
            return None
        if is_missing(cell):
            raise InputError(f"{self.name} is missing. Give it for every item, or for none.")
        found = _SHARE.fullmatch(cell)
        value = _number(found) if found else -1.0
        if found and self.in_percent and not found[2] and 0 < value <= 1:
            raise InputError(f"{self.name} is {cell}, and other rows have percents. Write them alike, or add a % sign.")
        share = round(value / 100, 12) if found and (found[2] or self.in_percent) else value
        if not 0 <= share <= 1:
            raise InputError(f"{self.name} is {quote(cell)}. Give a number from 0 to 1, or from 0% to 100%.")
        return share


def _number(found: re.Match[str]) -> float:
    return float(found[1].replace(",", "."))


def _is_practice(cell: str) -> bool:
    mark = "0" if is_missing(cell) else _PRACTICE.get(plain_name(cell).lower())
    if mark is None:
        raise InputError(f"practice is {quote(cell)}. Write yes, or leave it empty.")
    return mark == "1"
