"""Finding a table's confidences under other headers than the usual ones."""

import re
from collections.abc import Iterable

from hcai_envs.errors import quote

LIKE_CONFIDENCE = re.compile(r"confiden(?:ce|t)|certainty|(?<![a-z])(?:conf|sure|sureness|prob|probability)(?![a-z])")
_PLAIN = {"confidence", "conf", "certainty"}
_SIDES = {
    "first": {"first", "initial", "pre", "before", "prior", "1"},
    "advice": {"advice", "ai", "model", "advisor", "adviser", "algorithm", "machine", "llm"},
    "final": {"final", "post", "after", "second", "revised", "2"},
}
_PERSON = {"human", "person", "participant", "subject", "self", "user"}
_FILLERS = {"s", "of", "in", "the", "answer", "score", "level", "percent", "percentage", "pct"}
_RANGE = re.compile(r"0 ?(?:-|to|_) ?(?:100|1)\b")


def find_confidences(columns: Iterable[str], headers: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """The header of each confidence that one column plainly holds, and notes on those and on any that is not used.

    Args:
        columns: The table's headers.
        headers: The header that is expected for each of our columns.
    """
    columns = list(columns)
    spare = {name: _side(name, headers) for name in columns if LIKE_CONFIDENCE.search(name)}
    spare = {name: side for name, side in spare.items() if name not in headers.values()}
    found, notes = {}, []
    for name, side in spare.items():
        key = f"{side}_confidence"
        if side and headers[key] not in columns and list(spare.values()).count(side) == 1:
            found[key] = name
            whose = "the AI's confidence" if side == "advice" else f"the person's confidence in the {side} answer"
            others = _flags(one for one in _SIDES if one != side)
            notes.append(f"The column {quote(name)} is taken as {whose}. If it is not, give it as {others}.")
        else:
            free = [one for one in _SIDES if headers[f"{one}_confidence"] not in columns]
            flags = _flags([side] if side in free else free or _SIDES)
            notes.append(f"The column {quote(name)} looks like a confidence, and was not used. {flags} uses it.")
    return found, notes


def _side(name: str, headers: dict[str, str]) -> str | None:
    """Whose confidence it plainly is. With no other word, it is the person's in the first answer."""
    words = _words(_RANGE.sub("", name))
    if not words & _PLAIN:
        return None
    rest = words - _PLAIN - _FILLERS
    for side, own in _SIDES.items():
        if rest and rest == _words(headers[side]) - _FILLERS:
            return side
        beside = set() if side == "advice" else _PERSON | {"advice"}
        if rest & own and rest <= own | beside:
            return side
    return "first" if rest <= _PERSON else None


def _words(header: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", header.replace("confidence", " confidence ")))


def _flags(sides: Iterable[str]) -> str:
    return " or ".join(f"--{side}-confidence-column" for side in sides)
