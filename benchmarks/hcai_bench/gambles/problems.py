"""Gambles in a user's table, in each of the layouts that labs use."""

import re
from pathlib import Path

import pandas as pd

from hcai_bench.data.sets import named_table
from hcai_bench.data.tables.cells import missing, numbers, refuse
from hcai_bench.data.tables.reading import Wanted, read_tables
from hcai_bench.data.tables.rows import is_summary_label
from hcai_envs.errors import InputError
from hcai_envs.gambles import Problems
from hcai_envs.gambles.problems import MOST_PROBLEMS, Pairs, as_gamble
from hcai_envs.validation import error_context

_SIDES = ("a", "b"), ("left", "right")
RISKY_OR_SAFE = ["high", "p_high", "low", "safe"]  # the risky option is A
LAYOUTS = [
    *([f"{side}_{part}" for side in sides for part in "xpy"] for sides in _SIDES),
    *([f"{side}_{part}" for side in sides for part in ("x1", "p1")] for sides in _SIDES),
    RISKY_OR_SAFE,
    *map(list, _SIDES),
]
NEEDS = "a and b, as in 4:0.8 0:0.2; or a_x, a_p, a_y, b_x, b_p, b_y; or a_x1, a_p1, ...; or high, p_high, low, safe"
NUMBERED = re.compile(r"(?:a|b|left|right)_[xp][0-9]+")
_IDS = "problem", "id"


def read_problems(path: str | Path) -> Problems:
    """Read a table with a row for each problem.

    Args:
        path: The table, or the name of a fetched data set, such as `"technion"`.
    """
    file = named_table(path, "gambles", "problems")
    if not file.exists() and not file.suffix:
        raise InputError(f"There are no problems called {file.name}. Give varied, close, or the path of a table.")
    with error_context(file):
        wanted = Wanted(LAYOUTS, lambda name: name in _IDS or NUMBERED.fullmatch(name), everything=True, needs=NEEDS)
        cells = read_tables(file, wanted)[0].cells
        named = next((name for name in _IDS if name in cells), None)
        cells = cells[~is_summary_label(cells[named])] if named else cells
        if len(cells) > MOST_PROBLEMS:
            raise InputError(f"A table has up to {MOST_PROBLEMS:,} problems; this has {len(cells):,}. Use a sample.")
        ids = cells[named] if named else [""] * len(cells)
        items = [{"id": name, "a": a, "b": b} for name, a, b in zip(ids, *gambles_in(cells), strict=True)]
        return Problems.parse({"name": Path(path).name, "items": items})


def layout_of(cells: pd.DataFrame) -> list[str] | None:
    return next((layout for layout in LAYOUTS if set(layout) <= set(cells.columns)), None)


def gambles_in(cells: pd.DataFrame) -> tuple[list[Pairs], list[Pairs]]:
    """Each row's options A and B. The table has one of the layouts."""
    layout = layout_of(cells)
    assert layout
    if layout == RISKY_OR_SAFE:
        return _two_outcomes(cells, "high", "p_high", "low"), _checked(cells, "safe", list(numbers(cells, "safe")))
    if len(layout) == 6:
        return _two_outcomes(cells, *layout[:3]), _two_outcomes(cells, *layout[3:])
    if len(layout) == 4:
        return _numbered(cells, layout[0].removesuffix("_x1")), _numbered(cells, layout[2].removesuffix("_x1"))
    return _written(cells, layout[0]), _written(cells, layout[1])


def chances(cells: pd.DataFrame, column: str) -> pd.Series:
    values = numbers(cells, column, below_thousand=True)
    refuse(cells, ~values.between(0, 1), column, "Write a number from 0 to 1, or a percentage with its % sign.")
    return values


def _two_outcomes(cells: pd.DataFrame, outcome: str, chance: str, otherwise: str) -> list[Pairs]:
    """A sure outcome needs no other."""
    likely = chances(cells, chance)
    given = (likely < 1) | ~missing(cells[otherwise])
    others = numbers(cells[given], otherwise).reindex(cells.index, fill_value=0.0) if given.any() else 0 * likely
    rows = zip(numbers(cells, outcome), likely, others, strict=True)
    return _checked(cells, outcome, [((x, p), (y, round(1 - p, 12))) for x, p, y in rows])


def _numbered(cells: pd.DataFrame, side: str) -> list[Pairs]:
    """A gamble with fewer outcomes leaves the later columns empty."""
    pairs: dict[int, list[tuple[float, float]]] = {line: [] for line in cells.index}
    own = (name for name in cells.columns if NUMBERED.fullmatch(name) and name.startswith(f"{side}_"))
    for number in dict.fromkeys(name[len(side) + 2 :] for name in own):
        outcome, chance = f"{side}_x{number}", f"{side}_p{number}"
        if lacking := [name for name in (outcome, chance) if name not in cells]:
            raise InputError(f"No column is named {lacking[0]}. Give each outcome a column for its chance.")
        if len(given := cells[~(missing(cells[outcome]) & missing(cells[chance]))]):
            for line, *pair in zip(given.index, numbers(given, outcome), chances(given, chance), strict=True):
                pairs[line].append((pair[0], pair[1]))
    return _checked(cells, side, [tuple(one) for one in pairs.values()])


def _written(cells: pd.DataFrame, column: str) -> list[Pairs]:
    """A comma between digits is a decimal mark only in a cell with no point, and never before exactly three digits."""
    texts = cells[column]
    has_comma = texts.str.contains("[0-9],[0-9]")
    doubtful = has_comma & (texts.str.contains(".", regex=False) | texts.str.contains(r"[1-9][0-9]*,[0-9]{3}(?::|$)"))
    refuse(cells, doubtful, column, "Write decimals with a point, no mark for thousands, and a space between outcomes.")
    return _checked(cells, column, list(texts.str.replace("([0-9]),([0-9])", r"\1.\2", regex=True)))


def _checked(cells: pd.DataFrame, column: str, given: list) -> list[Pairs]:
    """People mostly meet the same few gambles, so each is checked once."""
    gambles: dict[object, Pairs] = {}
    for line, one in zip(cells.index, given, strict=True):
        if one not in gambles:
            with error_context(f"Line {line}: {column}"):
                gambles[one] = as_gamble(one)
    return [gambles[one] for one in given]
