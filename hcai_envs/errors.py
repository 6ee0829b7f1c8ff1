"""Errors that name the cause and the fix."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 80
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]"  # a terminal's whole command, such as a colour
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    r"|[\u202a-\u202e\u2066-\u2069]"  # these reverse the text that follows
    r"|[\ud800-\udfff\ufeff\ufffe\uffff]"
)


class InputError(ValueError):
    """Something that a user gave us is wrong. Commands print the message alone, with no traceback."""


def printable(text: str) -> str:
    """The text without control characters, fit for a terminal, XML or HTML. Tabs and line feeds stay."""
    return _UNPRINTABLE.sub("", text)


def quote(value: object) -> str:
    """A user's value as it should appear in a short message."""
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(str(name).lower()[:LONGEST_QUOTE], by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    choices = ", ".join(by_lower_case.values()) or "(there are none)"
    return InputError(f"Unknown {kind} {quote(name)}.{hint} Choose from: {choices}.")
