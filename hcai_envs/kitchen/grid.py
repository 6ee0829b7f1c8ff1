"""A layout's grid of letters, and what makes one playable."""

from typing import Any

from hcai_envs.errors import InputError, quote
from hcai_envs.kitchen.codes import TILE_LETTERS

LARGEST_SIDE = 32
MOST_COOKS = 4
_DIGITS = "123456789"
_LEGEND = "X counter, P pot, O onions, T tomatoes, D dishes, S window, a space for floor, 1-4 for cooks"
_NEEDED = {"P": "pot (P)", "D": "dish supply (D)", "S": "serving window (S)", "OT": "ingredients (O or T)"}


def checked_rows(grid: Any) -> tuple[str, ...]:
    """The rows of a grid that is given as one text or as a list."""
    lines = grid.splitlines() if isinstance(grid, str) else grid
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise InputError(f"Write the grid as text with one row on each line; got {quote(grid)}.")
    rows = tuple(line.strip() for line in lines if line.strip())
    _check_shape(rows)
    _check_letters(rows)
    return rows


def start_cells(rows: tuple[str, ...]) -> list[tuple[int, int]]:
    """(x, y) of each digit, in the digits' order."""
    found = {letter: (x, y) for y, row in enumerate(rows) for x, letter in enumerate(row) if letter in _DIGITS}
    return [found[digit] for digit in sorted(found)]


def letter_at(rows: tuple[str, ...], position: tuple[int, int]) -> str:
    """The tile at (x, y), where a digit is floor."""
    x, y = position
    if not (0 <= y < len(rows) and 0 <= x < len(rows[0])):
        raise InputError(f"({x}, {y}) is outside the {len(rows[0])} x {len(rows)} grid; (0, 0) is the top left.")
    return " " if rows[y][x] in _DIGITS else rows[y][x]


def check_standing_room(rows: tuple[str, ...], positions: list[tuple[int, int]]) -> None:
    for position in positions:
        if letter_at(rows, position) != " ":
            raise InputError(f"A cook cannot start at {position}, which is not floor.")
        if positions.count(position) > 1:
            raise InputError(f"Two cooks start at {position}. Give each a cell of their own.")


def _check_shape(rows: tuple[str, ...]) -> None:
    if not rows:
        raise InputError(f"The grid is empty. Draw it with {_LEGEND}.")
    width = max(map(len, rows))
    if max(width, len(rows)) > LARGEST_SIDE:
        raise InputError(f"The grid is {width} x {len(rows)}; the largest is {LARGEST_SIDE} x {LARGEST_SIDE}.")
    for number, row in enumerate(rows, 1):
        if len(row) < width:
            raise InputError(
                f"The grid is ragged: row {number} ({row!r}) has {len(row)} cells and the longest has {width}. "
                "Make the rows equally long, with no floor at either end."
            )


def _check_letters(rows: tuple[str, ...]) -> None:
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            place = f"row {y + 1}, column {x + 1}"
            if letter not in TILE_LETTERS + _DIGITS:
                hint = f" Did you mean {letter.upper()!r}?" if letter.upper() in TILE_LETTERS else ""
                raise InputError(f"Unknown letter {letter!r} at {place}.{hint} Use {_LEGEND}.")
            if letter in " " + _DIGITS and (y in (0, len(rows) - 1) or x in (0, len(row) - 1)):
                raise InputError(f"The grid is not closed: {place} is floor on the border. Put an X there.")
    letters = "".join(rows)
    digits = "".join(sorted(letter for letter in letters if letter in _DIGITS))
    if not 1 <= len(digits) <= MOST_COOKS or digits != _DIGITS[: len(digits)]:
        found = ", ".join(digits[:9]) or "none"
        raise InputError(f"Mark 1 to {MOST_COOKS} cooks with the digits from 1 up, each once; found {found}.")
    for any_of, name in _NEEDED.items():
        if not set(any_of) & set(letters):
            raise InputError(f"The grid has no {name}. Add one.")
