"""Fitting any number of buttons, with labels of any length, into a grid."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

from hcai_bench.window.page import wrapped
from hcai_envs.drawing import Box

GAP = 8
_GROUP_GAP = 28
_SIZES = (36, 30, 27, 25, 22, 20, 18, 16, 14, 12)
_EASY_SIZE = 25  # a grid grows taller only for as long as its labels are smaller than this
_TRIMMINGS = 50  # of a button's width: its margins, and the picture of its key


class Grid(NamedTuple):
    """It is read row by row."""

    columns: int
    rows: int
    width: float  # of a button, with its gap
    height: float  # likewise
    size: int  # of the labels

    def boxes(self, groups: Sequence[str], middle: float, top: float) -> list[Box]:
        """A box for each button. In a single row, a wider gap parts the groups."""
        changes = (self.rows == 1 and before != after for before, after in pairwise(groups))
        shifts = [_GROUP_GAP * count for count in accumulate(changes, initial=0)]
        squeeze = shifts[-1] / self.columns
        left, width = middle - (self.columns * self.width - GAP) / 2, self.width - squeeze
        places = (divmod(number, self.columns) for number in range(len(groups)))
        return [
            (left + column * width + shift, top + row * self.height, width - GAP, self.height - GAP)
            for (row, column), shift in zip(places, shifts, strict=True)
        ]


@lru_cache(maxsize=32)
def grid_for(
    labels: tuple[str, ...], width: float, most_height: float, largest: int = 36, widest: float = 1280
) -> Grid:
    """The lowest grid whose labels are easy to read or, failing that, the one with the largest labels."""
    grids = []
    for rows in range(1, len(labels) + 1):
        columns = ceil(len(labels) / rows)
        if ceil(len(labels) / columns) < rows:
            continue
        across, down = min((width + GAP) / columns, widest), min(most_height / rows, 72 if rows < 3 else 56)
        grids.append(Grid(columns, rows, across, down, _label_size(labels, largest, across - GAP, down - GAP)))
        if grids[-1].size >= min(_EASY_SIZE, largest) and across >= 64:
            return grids[-1]
    return max(grids, key=lambda grid: (grid.size, min(grid.width, grid.height)))


def _label_size(labels: tuple[str, ...], largest: int, width: float, height: float) -> int:
    """Labels stay on one line if they are still easy to read there."""
    sizes = [size for size in _SIZES if size <= largest]
    on_one_line = (size for size in sizes if size >= _EASY_SIZE and _fit(labels, size, width, min(size + 4, height)))
    return next(on_one_line, 0) or next((size for size in sizes if _fit(labels, size, width, height)), 10)


def _fit(labels: tuple[str, ...], size: int, width: float, height: float) -> bool:
    """Whether every label fits, with no word broken."""
    room = max(round(width - _TRIMMINGS), 1)
    wrappings = ((label, wrapped(label, size, room)) for label in labels)
    return all(
        len(lines) * size <= height - 4 and (size < _EASY_SIZE or " ".join(lines).split() == label.split())
        for label, lines in wrappings
    )
