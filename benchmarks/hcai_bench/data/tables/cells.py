"""From a column of a user's table to numbers. Messages name the line; callers name the file, with `error_context`."""

import numpy as np
import pandas as pd

from hcai_bench.ids import is_missing
from hcai_envs.errors import InputError, quote

DECIMAL_MARKS = {"point": ".", "comma": ","}
MAYBE_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"

# Spreadsheets write truth values in the language of their menus.
_TRUE = "true t yes correct wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz истина"
_FALSE = "false f no incorrect falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"
TRUTH_VALUES = dict.fromkeys(_TRUE.split(), "1") | dict.fromkeys(_FALSE.split(), "0")
_NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?"
_SPACED = "[+-]?[1-9][0-9]{0,2}(?:[ '\u2019][0-9]{3})+(?:[.,][0-9]+)?"
_GROUPED = {  # by the decimal mark that they prove: 1,234.5 or 1,234,567
    ".": r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+\.[0-9]+|(?:,[0-9]{3}){2,})",
    ",": r"[+-]?[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})+,[0-9]+|(?:\.[0-9]{3}){2,})",
}
_DATE = r"[0-9]+[-/.:][0-9]+[-/.:][0-9].*|[0-9]+[-. ]+[a-z]{3}.*|[a-z]{3}[-. ]+[0-9]+"
_OTHER_MARK = {".": ",", ",": "."}
_FAR_ABOVE = 5  # beside a whole number this many times as large, 1.234 looks like thousands


def numbers(frame: pd.DataFrame, column: str, below_thousand: bool = False) -> pd.Series:
    """A column's cells as finite numbers. Truth values are 1 and 0, and 85% is 0.85.

    `below_thousand` is for a column in which 1,234 can only be a decimal.
    """
    refuse(frame, missing(frame[column]), column, "Fill it in, or remove the row.")
    cells = frame[column].str.lower().str.replace("\N{MINUS SIGN}", "-")
    truth = cells.isin(TRUTH_VALUES)
    if not (~truth & ~cells.str.fullmatch(r"[01](?:[.,]0+)?")).any():
        cells = cells.mask(truth, cells.map(TRUTH_VALUES))
    percent = cells.str.endswith("%")
    if percent.any():
        refuse(frame, ~percent, column, "Other cells have a % sign. Write them all alike.")
    for sign in "%$€£¥":
        if cells.str.contains(sign, regex=False).any():
            cells = cells.str.replace(f"^(-?)[{sign}] ?| ?[{sign}]$", r"\1", regex=True)
            break  # a second kind of sign is refused below
    cells = cells.mask(cells.str.fullmatch(_SPACED), cells.str.replace("[ '\u2019]", "", regex=True))
    grouped = {mark: cells.str.fullmatch(pattern) for mark, pattern in _GROUPED.items()}
    wrong = ~(cells.str.fullmatch(_NUMBER) | grouped["."] | grouped[","])
    advice = "That looks like a date or a time, which a spreadsheet may have made of a number. Enter the number."
    refuse(frame, wrong & cells.str.fullmatch(_DATE), column, advice)
    refuse(frame, wrong, column, "Write a plain number.")
    for mark, other in _OTHER_MARK.items():
        cells = cells.mask(grouped[mark], cells.str.replace(other, ""))
    if not below_thousand:
        stated = frame.attrs.get("decimal")
        proved = [mark for mark in grouped if grouped[mark].any()]
        cells = _settle_thousands(frame, column, cells, stated or (proved[0] if len(proved) == 1 else None))
    values = cells.str.replace(",", ".").astype(float)
    refuse(frame, values.abs() == np.inf, column, "That is too large.")
    return values / 100 if percent.any() else values


def missing(cells: pd.Series) -> pd.Series:
    wordy = cells[~cells.str.fullmatch(_NUMBER)]
    return cells.isin([cell for cell in wordy.unique().tolist() if is_missing(cell)])


def refuse(frame: pd.DataFrame, wrong: pd.Series, column: str, advice: str) -> None:
    """Raise an `InputError` that names the first wrong cell of a column, if there is one."""
    if wrong.any():
        place = int(wrong.to_numpy().argmax())
        cell = frame[column].iloc[place]
        raise InputError(f"Line {frame.index[place]}: {column} is {quote(cell) if cell else 'empty'}. {advice}")


def _settle_thousands(frame: pd.DataFrame, column: str, cells: pd.Series, decimal: str | None) -> pd.Series:
    """Take the mark out of 1,234 and 1.234 where it means thousands, and refuse them where nothing shows which."""
    doubtful = cells.str.fullmatch(MAYBE_THOUSANDS)
    marked = {mark: cells.str.contains(mark, regex=False) for mark in _OTHER_MARK}
    if decimal:
        other = _OTHER_MARK[decimal]
        return cells.mask(doubtful & marked[other], cells.str.replace(other, ""))
    sizes = cells.str.replace(",", ".").astype(float).abs()
    usual = "," if frame.attrs.get("separator") == ";" else "."
    whole = sizes[~marked["."] & ~marked[","]]
    for mark, other in _OTHER_MARK.items():
        shown = (marked[mark] & ~doubtful).any()  # by a cell such as 0.125 or 7.5
        likely = mark == usual and not whole.max() > _FAR_ABOVE * sizes[doubtful].min()
        if marked[other].any() or not (shown or likely):
            advice = "That could be thousands or a decimal. Give --decimal point or --decimal comma."
            refuse(frame, doubtful & marked[mark], column, advice)
    return cells
