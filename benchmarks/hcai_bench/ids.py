"""The names of people, pairs and runs: one person has one name, however a program stored it."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

from hcai_envs.errors import InputError, printable, quote

# What R, pandas, SPSS, Stata, databases, spreadsheets and people write where there is no value.
_MISSING = re.compile(
    r"|na|nan|nat|<na>|n/a|n\.a\.|null|none|missing|undefined|\\n|[.?]|[-\u2013\u2014]+"
    r"|#(?:n/a|nv|n/d|n/b|[^\W\d]+(?:/0)?[!?]|[¡¿].*)|err:\d+",
    re.IGNORECASE,
)
_GIVEN_NAMES = ("Na", "Nan", "Nat")
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0{0,2}")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2,3}")
_LEADING_ZEROS = re.compile(r"(?<![0-9.,])0+(?=[0-9])")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type them
_ROUNDED_FROM = 10**11  # spreadsheets save longer numbers in a CSV file as 1.23457E+11


def is_missing(text: str) -> bool:
    return text not in _GIVEN_NAMES and bool(_MISSING.fullmatch(text))


def tidy(text: str) -> str:
    """Text without control characters, extra spaces, or differences in how a letter is stored."""
    return " ".join(unicodedata.normalize("NFC", printable(text)).translate(_FULL_WIDTH).replace("\u200b", "").split())


def plain_name(text: str) -> str:
    """A tidy name, in which a whole number has one spelling: `1.0` is `1`, and R's `1e+05` is `100000`."""
    text = tidy(text)
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if abs(number) < _ROUNDED_FROM and number == int(number):
            return str(int(number))
    return text


def read_ids(column: pd.Series, noun: str = "unit") -> pd.Series:
    """A column of any dtype as text, with the same index.

    Refuses missing ids, ids that have lost digits, and ids that differ only in case or in leading zeros.
    """
    try:
        codes, values = pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise InputError(f"Each {noun} must be one name or number, not a list or a mapping.") from None
    if column.dtype.kind in "iu" and (codes >= 0).all():
        return pd.Series(np.asarray(values).astype(str).astype(object)[codes], column.index)
    names = [_name(value) for value in np.asarray(values)]
    place = "Line" if column.index.name == "line" else "Row"
    missing = np.array([*map(is_missing, names), True])[codes]  # a null has the code -1
    if missing.any():
        count = f" In all, {missing.sum():,} {noun}s are missing." if missing.sum() > 1 else ""
        raise InputError(
            f"{place} {column.index[int(missing.argmax())]} has no {noun}.{count} Fill it in or remove the row."
        )
    for code, name in enumerate(names):
        if _EXPONENT.fullmatch(name):
            raise InputError(
                f"{place} {column.index[int((codes == code).argmax())]}: the {noun} {quote(name)} has been rounded, "
                "which can merge people. Store long ids as text."
            )
    refuse_lookalikes(names, noun)
    return pd.Series(np.array(names, dtype=object)[codes], column.index)


def refuse_lookalikes(names: Iterable[str], noun: str = "unit") -> None:
    """Only the user knows whether `p7`, `P7` and `p07` are one person."""
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(_LEADING_ZEROS.sub("", name.casefold().rstrip(".")), name)
        if other != name:
            difference = "case" if other.casefold() == name.casefold() else "leading zeros"
            difference = "a full stop" if other.endswith(".") != name.endswith(".") else difference
            raise InputError(
                f"The {noun}s {quote(other)} and {quote(name)} differ only in {difference}. "
                "Spell them alike if they are one, or give them clearly different names."
            )


def _name(value: object) -> str:
    if isinstance(value, float | np.floating):
        exact = abs(value) < 2 ** (np.finfo(type(value)).nmant + 1)
        if not exact:
            return f"{value:e}"
        return str(int(value)) if value == int(value) else str(value)
    return plain_name(value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value))
