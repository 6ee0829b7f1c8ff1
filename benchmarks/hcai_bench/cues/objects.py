"""From a user's table to the objects of a world."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hcai_bench.data.tables.cells import TRUTH_VALUES, missing, numbers, refuse
from hcai_bench.data.tables.reading import ROW_NAMES, Wanted, column_name, read_tables
from hcai_bench.data.tables.rows import is_summary_label
from hcai_envs.cues import MOST_CUES, Cue, Objects
from hcai_envs.cues.objects import LONGEST_LABEL, MOST_LEVELS, MOST_OBJECTS
from hcai_envs.errors import InputError, quote, unknown
from hcai_envs.validation import error_context

_NAME = re.compile(rf"(?:.*[ _.])?(?:name|id)|object|item|label|row|index|no|nr|{ROW_NAMES}")
_RECOGNISED = ("recognised", "recognized")
_SIGNS = {"+": "1", "-": "0", "\N{MINUS SIGN}": "0", "y": "1", "n": "0"}
_FEWEST_FOR_ROW_NUMBERS = 10


def read_objects(
    path: str | Path,
    criterion: str = "criterion",
    columns: Sequence[str] = (),
    sheets: Sequence[str] = (),
    decimal: str | None = None,
    like: Objects | None = None,
) -> Objects:
    """Read a table with a row for each object.

    Args:
        path: The file.
        criterion: The column that is to be judged: numbers, or two classes.
        columns: The columns that are cues. By default, all but the criterion, names, and `recognised`.
        sheets: In a workbook, the sheet to read.
        decimal: `"point"` or `"comma"`: the decimal mark, where it is in doubt.
        like: Another table, whose cues and classes this one shares. Use it to test on new objects.
    """
    criterion, cues = column_name(criterion), [column_name(name) for name in columns]
    hint = "Name the column that is to be judged as the criterion."
    wanted = Wanted([[criterion]], lambda _: True, everything=True, sheets=sheets[:1], decimal=decimal, hint=hint)
    with error_context(path):
        [table] = read_tables(Path(path), wanted)
        cells = table.cells.loc[:, (table.cells != "").any() | (table.cells.columns == criterion)]
        if len(cells) > MOST_OBJECTS:
            raise InputError(f"A table holds up to {MOST_OBJECTS:,} objects; this has {len(cells):,}. Use a sample.")
        if like:
            cues = [cue.name for cue in like.cues]
        labels = [name for name in cells.columns if name not in (criterion, *cues) and _names_objects(cells, name)]
        for label in labels:
            refuse(cells, is_summary_label(cells[label]) & (cells.index == cells.index[-1]), label, "Remove summaries.")
        cues = cues or [name for name in cells.columns if name not in (criterion, *labels, *_RECOGNISED)]
        _check_cues(cues, cells, criterion)
        classes, scores = _coded(cells, criterion, (like.classes or ()) if like else None)
        if not (classes or like) and scores.nunique() == 2:  # as with 1 and 2, or -1 and 1
            words = cells[criterion].str.lower().str[:LONGEST_LABEL]
            high = scores == scores.max()
            classes, scores = (words[~high].iloc[0], words[high].iloc[0]), high.astype(float)
        if len(classes) > 2:
            raise InputError(
                f"{quote(criterion)} must be numbers or two classes; it has {len(classes)} different texts."
            )
        coded = [_coded(cells, name, like.cues[place].levels if like else None) for place, name in enumerate(cues)]
        fields = {
            "name": Path(path).name,
            "criterion": criterion[:LONGEST_LABEL],
            "classes": classes if len(classes) == 2 else None,
            "cues": [
                Cue(name=name[:LONGEST_LABEL], levels=levels) for name, (levels, _) in zip(cues, coded, strict=True)
            ],
            "scores": scores.tolist(),
            "values": list(zip(*(values.tolist() for _, values in coded), strict=True)),
        }
        return Objects.parse(fields | {"names": _names(cells, labels), "recognised": _recognised(cells)})


def _check_cues(cues: list[str], cells: pd.DataFrame, criterion: str) -> None:
    for name in cues:
        if name not in cells:
            raise unknown("column", name, cells.columns)
        if name == criterion or cues.count(name) > 1:
            raise InputError(f"{quote(name)} is named twice among the criterion and the cues. Name it once.")
    if not 1 <= len(cues) <= MOST_CUES:
        raise InputError(f"A table needs 1 to {MOST_CUES} cues, and this has {len(cues)}. Choose them with columns.")


def _is_numeric(cells: pd.Series) -> bool:
    """Most cells are, so that a slip among numbers is refused and does not turn them into categories."""
    return bool(
        cells.str.fullmatch(r"[-+\u2212$€£¥ ]*[0-9.,][0-9.,' \u2019]*(?:[eE][-+]?[0-9]+)?[ %$€£¥]*").mean() > 0.5
    )


def _names_objects(cells: pd.DataFrame, name: str) -> bool:
    """By its header, or because it is text that never repeats, or because it counts the rows."""
    column = cells[name]
    if not column.is_unique:
        return name in ("name", "id")
    if _NAME.fullmatch(name):
        return True
    if _is_numeric(column):
        counts = ([str(number + first) for number in range(len(column))] for first in (0, 1))
        return len(column) >= _FEWEST_FOR_ROW_NUMBERS and column.tolist() in counts
    return len(column) > 2


def _names(cells: pd.DataFrame, labels: list[str]) -> list[str]:
    """Numbers are never shown as names, since a sorted table's would give the answer away."""
    worded = [name for name in labels if not _is_numeric(cells[name])]
    return cells[worded[0]].str[:LONGEST_LABEL].replace("", "-").tolist() if worded else []


def _recognised(cells: pd.DataFrame) -> list[float]:
    for name in (name for name in _RECOGNISED if name in cells):
        shares = numbers(cells, name, below_thousand=True)
        refuse(cells, ~shares.between(0, 1), name, "Give 0 or 1, or the share of people who recognise the object.")
        return shares.tolist()
    return []


def _coded(cells: pd.DataFrame, name: str, levels: tuple[str, ...] | None) -> tuple[tuple[str, ...], pd.Series]:
    """A column's levels, which are none for a number, and its values."""
    words = cells[name].str.lower()
    truths = words.map(TRUTH_VALUES | _SIGNS | {"0": "0", "1": "1"})
    if truths.notna().all() and levels in (None, ("no", "yes")) and set(words) != {"f"}:
        return ("no", "yes"), truths.astype(float)
    if levels == () or _is_numeric(words):
        values = numbers(cells, name)
        if levels is None:
            return ("no", "yes") if values.isin([0, 1]).all() else (), values
        if levels in ((), ("no", "yes")):
            refuse(cells, ~values.isin([0, 1]) & bool(levels), name, "The other table has only 0 and 1 there.")
            return levels, values
    refuse(cells, missing(words) & (words != "none"), name, "Fill it in, remove the row, or leave the column out.")
    words = words.str[:LONGEST_LABEL]
    levels = levels or tuple(sorted(set(words)))
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{quote(name)} has {len(levels):,} different texts, and a cue may have {MOST_LEVELS}. "
            "Merge some, or choose the cues with columns."
        )
    refuse(cells, ~words.isin(levels), name, f"The other table has only {quote(list(levels))} there.")
    return levels, words.map(levels.index).astype(float)
