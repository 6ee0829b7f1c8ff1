"""Errors that name the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 80


class InputError(ValueError):
    """Something that a user gave us is wrong. Commands print the message alone, with no traceback."""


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
