"""What each header of a table of items means. No column is passed over in silence."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from hcai_bench.data.tables.reading import ROW_NAMES
from hcai_envs.errors import InputError, quote

# What each column may be called, once its spaces and marks are underscores.
NAMES = {
    "id": ("item", "id", "item_id"),
    "text": ("text", "question"),
    "picture": ("picture", "image"),
    "options": ("options", "choices"),
    "truth": ("truth", "answer", "correct", "correct_answer", "right_answer"),
    "advice": ("advice", "ai_answer", "ai_advice", "ai"),
    "confidence": ("confidence", "advice_confidence", "ai_confidence"),
    "explanation": ("explanation", "ai_explanation", "justification"),
    "language_model": ("language_model",),
    "people_accuracy": ("people_accuracy",),
    "practice": ("practice",),
}
_ROLES = {name: role for role, names in NAMES.items() for name in names}
IGNORE = "ignore"  # a header that starts with this word is the user's own
_AI = "ai s model advice advisor adviser llm of the"
# A header plainly means a role if it has one of the first words, and otherwise only the second.
_WORDS = {
    "text": ("question prompt stem", "text wording item"),
    "picture": (
        "picture pictures image images photo photos photograph img pic",
        "file filename name path item question stimulus",
    ),
    "truth": ("truth correct right true", "answer option choice ground label"),
    "confidence": ("confidence conf certainty", f"{_AI} answer score level in percent percentage pct"),
    "explanation": ("explanation explanations reasoning reason reasons rationale justification", f"{_AI} text"),
    "people_accuracy": ("people human humans", "accuracy s"),
    "practice": ("practice practise warmup", "is for trial item question row round flag"),
}
# With one of these, or of the first words above, it may mean the role.
_HINTS = {
    "text": "text",
    "picture": "figure stimulus file filename screenshot illustration diagram media",
    "confidence": "confident probability prob sure uncertainty likelihood",
    "explanation": "explain why because argument",
    "practice": "training warm tutorial demo",
}
_REMARK = re.compile(r"_(?:optional|required|if_any|y_n|yes_no|true_false|0_(?:to_)?(?:1|100))(?=_|$)")
_AN_OPTION = re.compile(r"(?:answer_)?(?:option|choice)_?(?:[a-k]|[0-9]{1,2})(?:_text)?")


def plain_header(header: str) -> str:
    """`confidence (0-100)` is `confidence`."""
    return _REMARK.sub("", re.sub(r"[\W_]+", "_", header).strip("_"))


def find_roles(header: list[str]) -> dict[str, str]:
    """The header of each role that has one. A usual name comes before another with the same meaning."""
    found: dict[str, str] = {}
    for meaning in (_ROLES.get, _meaning):
        settled = set(found)
        for name in header:
            role = meaning(plain_header(name))
            if not role or role in settled:
                continue
            if role != "id" and role in found:
                both = f"{quote(found[role])} and {quote(name)}"
                raise InputError(f"The columns {both} both name the {role}. Rename one.")
            found.setdefault(role, name)
    return found


def notes_on_others(header: list[str], roles: dict[str, str], series: Collection[str]) -> list[str]:
    """Names the columns that are not used. Raises an `InputError` for one that may hold what the bank lacks.

    Args:
        header: Every column's header.
        roles: What `find_roles` made of them.
        series: The headers of the options and their chances.
    """
    used = {*roles.values(), *series, ROW_NAMES}
    others = [name for name in header if name not in used and plain_header(name).split("_")[0] != IGNORE]
    for name in others:
        if role := _resembled(plain_header(name), roles):
            raise InputError(
                f"Is the column {quote(name)} meant to be {role}? If so, name it so. "
                f"If not, start its header with the word {IGNORE}."
            )
    return [f"These columns are not used, and participants will not see them: {_listed(others)}."] if others else []


def _meaning(plain: str) -> str | None:
    words = set(plain.split("_"))
    for role, (main, beside) in _WORDS.items():
        fits = words & set(main.split()) and words <= {*main.split(), *beside.split()}
        if fits and (role != "people_accuracy" or "accuracy" in words):
            return role
    return None


def _resembled(plain: str, filled: Collection[str]) -> str | None:
    words = re.findall("[a-z]+", plain[:100])
    for role in (role for role in NAMES if role not in filled):
        signs = f"{_WORDS[role][0]} {_HINTS[role]}".split() if role in _HINTS else []
        spellings = [name for name in (*NAMES[role], *signs) if len(name) > 5]
        is_misspelt = any(get_close_matches(text, spellings, n=1, cutoff=0.87) for text in (plain[:40], *words))
        is_joined = any(sign in word for sign in signs if len(sign) > 4 for word in words)
        if role not in ("id", "options") and (set(words) & set(signs) or is_misspelt or is_joined):
            return "question" if role == "text" else role
    option = _AN_OPTION.fullmatch(plain)
    return "an option, such as option_c" if option and "options" not in filled else None


def _listed(names: list[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quote, names[:most])) + more
