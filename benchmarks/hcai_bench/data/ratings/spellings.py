"""How users' tables of comparisons name their columns and their choices."""

import re

from hcai_bench.data.ratings.answers import PREFERENCES
from hcai_bench.data.tables.reading import PERSON_COLUMN

Sides = tuple[str, str]
PLACED: tuple[Sides, ...] = (("left", "right"), ("a", "b"), ("first", "second"), ("1", "2"))
RANKED: tuple[Sides, ...] = (("chosen", "rejected"), ("winner", "loser"))  # the first was preferred
CHOICE_COLUMNS = ("choice", "preference", "preferred", "winner", "chosen", "answer", "response", "label")
CLIP_IDS = ("clip", "clip_id", "id", "video", "file")
NOT_COUNTS = (*CLIP_IDS, "ai", "agent", "policy", "model", "partner", "name", "seed", "episode")
# Columns of 1 and 0 whose names say what a 1 means: a preference for the first side (0), or for the second (1).
SHARE_COLUMNS = {
    form.format(side): place
    for sides in PLACED[:3]
    for place, side in enumerate(sides)
    for form in ("chose_{}", "prefers_{}", "{}_preferred", "{}_chosen", "{}_won", "{}_wins")
}
_RATER = re.compile(r"(?:rater|annotator|labell?er|judge|user)[ _.]?(?:id|nr|no|number)?")
_WORDS = {
    "left": "left, l, a, first, 1st, a>b",
    "right": "right, r, b, second, 2nd, b>a, a<b",
    "same": "same, the same, about the same, tie, tied, equal, equally good, both, draw, indifferent, no preference, =",
    "cannot tell": "cannot tell, can't tell, cant tell, can not tell, skip, skipped, unsure, not sure, don't know, "
    "dont know, do not know, incomparable",
}
CHOICES = {word: preference for verdict, preference in PREFERENCES.items() for word in _WORDS[verdict].split(", ")}


def plain(column: str) -> str:
    """`Left blocked` and `left.blocked` are `left_blocked`."""
    return "_".join(re.findall(r"[^\W_]+", column))


def plain_choice(cell: str) -> str:
    """`Clip A`, `left_clip` and `Left is better` are `a` and `left`."""
    words = cell.lower().replace("_", " ").replace("\u2019", "'").rstrip(".")
    return re.sub(r"^(?:clip|option|video|model) | (?:clip|video|(?:is )?better)$", "", words)


def is_rater_column(column: str) -> bool:
    return bool(_RATER.fullmatch(column) or PERSON_COLUMN.fullmatch(column))


def stem_of(column: str, side: str) -> str | None:
    """What a column of this side is about: `blocked`, for `left_blocked` or `blocked_left`."""
    name = plain(column)
    match = re.fullmatch(f"{side}_(.+)|(.+)_{side}", name)
    return match[1] or match[2] if match and name not in SHARE_COLUMNS else None
