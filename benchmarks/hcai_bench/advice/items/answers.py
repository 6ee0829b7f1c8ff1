"""Which option a cell of a table of items names: by its text, its letter or its number."""

import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from hcai_bench.ids import plain_name, tidy
from hcai_envs.errors import InputError, quote

TEXT, LETTER, FROM_ZERO, FROM_ONE = "text", "letter", "number from 0", "number from 1"
_NUMBERS = frozenset((FROM_ZERO, FROM_ONE))
_LABEL = re.compile(r"(?:(?:option|choice)[ _]?)?\(?([a-j]|[0-9]{1,2})(?:[.):]|[.):] (.+))?", re.IGNORECASE)

Readings = dict[str, set[int]]  # the options that a cell names, in each way to read it


class AnswerCell(NamedTuple):
    text: str
    options: Sequence[str]

    def readings(self) -> Readings:
        found: Readings = {TEXT: self._named(self.text)}
        if label := _LABEL.fullmatch(plain_name(self.text)):
            mark, words = label[1].lower(), label[2]
            places = {LETTER: ascii_lowercase.find(mark)}
            if mark.isdecimal():
                places = {FROM_ZERO: int(mark), FROM_ONE: int(mark) - 1}
            allowed = self._named(words) if words else set(range(len(self.options)))  # in "B. Lyon", both must agree
            found |= {way: {place} & allowed for way, place in places.items()}
        return {way: places for way, places in found.items() if places}

    def _named(self, text: str) -> set[int]:
        """Case counts only where it tells two options apart, as in Co and CO."""
        spellings: tuple[Callable[[str], str], ...] = (tidy, lambda words: plain_name(words).casefold())
        for spell in spellings:
            wanted = spell(text)
            if places := {place for place, option in enumerate(self.options) if spell(option) == wanted}:
                return places
        return set()


def read_answers(
    columns: dict[str, dict[int, AnswerCell]], first_number: int | None
) -> dict[str, dict[int, int | InputError]]:
    """The option that each cell names, or what is wrong with it, by column and line.

    A column is read as a whole, since one cell seldom shows whether 2 is an option's text, the second or the third.

    Args:
        columns: The filled cells of each column of answers, by line.
        first_number: The number in the first option's header, if it has one.
    """
    ways = {TEXT, LETTER, *{0: [FROM_ZERO], 1: [FROM_ONE], None: _NUMBERS}[first_number]}
    readings = {name: {line: cell.readings() for line, cell in cells.items()} for name, cells in columns.items()}
    likely = {name: _likeliest(list(own.values()), ways) for name, own in readings.items()}
    numbered = [own & _NUMBERS for own in likely.values() if own & _NUMBERS and TEXT not in own]
    if numbered and not (shared := set.intersection(*numbered)):
        raise InputError(f"One of {' and '.join(columns)} counts from 0, and the other from 1. Write letters in both.")
    answers = {}
    for name, cells in columns.items():
        own = likely[name] - (_NUMBERS - shared) if numbered else likely[name]
        is_mixed = any(own.isdisjoint(found) for found in readings[name].values())
        answers[name] = {
            line: _answer(name, cell, readings[name][line], own | _also_in_a_mixture(cell) if is_mixed else own)
            for line, cell in cells.items()
        }
    return answers


def _likeliest(readings: list[Readings], ways: set[str]) -> set[str]:
    """The ways that fit most cells. Text that fits over half stays in doubt, as one slip may be all that it lacks."""
    fits = {way: sum(way in found for found in readings) for way in ways}
    best = {way for way, count in fits.items() if count and count == max(fits.values())}
    return best | {TEXT} if 2 * fits[TEXT] > len(readings) else best


def _also_in_a_mixture(cell: AnswerCell) -> set[str]:
    """Never a number, nor a letter among options that are letters: either may be a mistyped option."""
    return {TEXT} if any(len(option) == 1 and option.isalpha() for option in cell.options) else {TEXT, LETTER}


def _answer(column: str, cell: AnswerCell, readings: Readings, ways: set[str]) -> int | InputError:
    meant = {place: way for way in sorted(ways) for place in readings.get(way, ())}
    if len(meant) == 1:
        return min(meant)
    said = f"{column} is {quote(cell.text)}, which"
    if not meant:
        letters = f"A to {ascii_lowercase[len(cell.options) - 1].upper()}"
        return InputError(
            f"{said} is none of {quote(list(cell.options))}. Give an option's text, or a letter, {letters}."
        )
    either = " or ".join(f"{ascii_lowercase[place].upper()} (as a {way})" for place, way in sorted(meant.items()))
    fix = '"option A", "option B" and so on' if LETTER in meant.values() else "letters"
    return InputError(f"{said} could mean option {either}. Write this column as {fix}.")
