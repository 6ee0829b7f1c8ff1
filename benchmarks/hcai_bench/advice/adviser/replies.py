"""Reading a model's reply to an item. What it does not plainly say is None, and is never guessed."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from hcai_bench.advice.items.answers import TEXT, AnswerCell
from hcai_bench.language.client import Completion

LONGEST_EXPLANATION = 1000  # characters
_LABEL = re.compile(
    r"""(?:^|(?<=[\s{,]))["']?(?:(?:final|correct|my)\ )?(answer|confidence|explanation)["']?\ ?:""", re.IGNORECASE
)
_BOLD = re.compile(r"\*\*((?:Final )?(?:Answer|Confidence|Explanation):?|[A-J](?:[.)][^*\n]*)?|[0-9]+%?)\*\*", re.I)
_ANSWER_IS = re.compile(
    r"\A(?:the|my) (?:(?:correct|right|best|final|letter of \w+) )?(?:answer|option|choice|letter) is:?\s*", re.I
)
_QUOTED = re.compile(r"[\"'\u201c](.+)[\"'\u201d]\.?")
_LETTER = re.compile(r"(?:(?:option|choice|letter) )?[(\[]?([A-J])(?:[)\].:,]+(?: |$)| [-\u2013(] ?|$)(.*)", re.I)
_ANOTHER_LETTER = re.compile(r"(?:^|\b(?:or|and) )\(?[A-J](?:[).,]|$| or )")
_CONFIDENCE = re.compile(
    r"(?:I am |I'm |(?:the|my) (?:chance|confidence)(?: that \w+ answer is \w+)? is:? )?"
    r"(?:about |around )?([0-9]{1,3}(?:\.[0-9]+)?) ?(%|percent|/ ?100|out of 100)?"
    r"(?: (?:sure|confident|certain)\b[^0-9]*)?[.!]?",
    re.IGNORECASE,
)
_SENTENCES = re.compile(r".*[.!?](?= |$)")


def option_in(reply: Completion, options: Sequence[str]) -> int | None:
    """The option on its line "Answer:", or with which it begins. If it gives several, they must agree."""
    fields = _fields(reply)
    named = {_option(text, options) for text in fields.get("answer") or fields[""]}
    return named.pop() if len(named) == 1 else None


def confidence_in(reply: Completion, alone: bool = False) -> float | None:
    """From 0 to 1. With `alone`, only the confidence was asked for, so it needs no label."""
    fields = _fields(reply)
    stated = {_share(_first_line(text)) for text in fields.get("confidence") or (fields[""] if alone else ())}
    return stated.pop() if len(stated) == 1 else None


def explanation_in(reply: Completion, alone: bool = False) -> str | None:
    """One paragraph. One that is cut off, or is too long, ends at its last whole sentence."""
    fields = _fields(reply)
    text = " ".join((fields.get("explanation") or (fields[""] if alone else [""]))[0].split())
    if reply.cut_off or len(text) > LONGEST_EXPLANATION:
        text = whole[0] if (whole := _SENTENCES.match(text[:LONGEST_EXPLANATION])) else ""
    return text if re.search(r"\w", text) and not re.fullmatch("<.*>", text) else None


def _fields(reply: Completion) -> dict[str, list[str]]:
    """The texts after each label. What comes before any label is under ""."""
    text = _BOLD.sub(r"\1", reply.text)
    is_json = bool(re.match(r"(?:```(?:json)?\s*)?\{", text))
    before, *rest = _LABEL.split(text)
    fields = {"": [before.strip()]}
    for label, value in zip(rest[::2], rest[1::2], strict=True):
        fields.setdefault(label.lower(), []).append(value.strip(" \n\t\"',}`" if is_json else None))
    return fields


def _first_line(text: str) -> str:
    return text.partition("\n")[0].strip()


def _option(text: str, options: Sequence[str]) -> int | None:
    first, *others = [line.strip() for line in _ANSWER_IS.sub("", text).split("\n") if line.strip()] or [""]
    if (quoted := _QUOTED.fullmatch(first)) and _with_text(first, options) is None:
        first = quoted[1]
    by_text = _with_text(first, options)
    if not (lettered := _LETTER.fullmatch(first)):
        return by_text
    place, rest = ascii_uppercase.index(lettered[1].upper()), lettered[2].strip()
    if rest and by_text is not None:  # an option such as "E. coli"
        return by_text
    beside = _with_text(rest, options)
    is_a_list = bool(others and _LETTER.fullmatch(others[0])) or (beside is None and _ANOTHER_LETTER.search(rest))
    return place if place < len(options) and beside in (None, place) and not is_a_list else None


def _with_text(text: str, options: Sequence[str]) -> int | None:
    for spelling in (text, text.rstrip("."), text.rstrip(".)")):
        if len(places := AnswerCell(spelling, options).readings().get(TEXT, set())) == 1:
            return min(places)
    return None


def _share(text: str) -> float | None:
    """A percent was asked for. A bare 1 may mean 1% or certainty, and a bare 7 may be out of 10."""
    if not (found := _CONFIDENCE.fullmatch(text)):
        return None
    number = float(found[1])
    if not found[2] and number <= 10:
        return number if "." in found[1] and number <= 1 else None
    return number / 100 if number <= 100 else None
