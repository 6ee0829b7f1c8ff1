"""A table of items, written again with a language model's advice."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from hcai_bench.advice.adviser.asking import Advice, Question
from hcai_bench.advice.items.reading import NO_ADVICE, read_unadvised
from hcai_bench.ids import plain_name
from hcai_envs.errors import InputError, quote
from hcai_envs.files import draft_of

_AI_ROLES = ("advice", "confidence", "explanation", "language_model")
_SET_ASIDE = "ignore_confidence"
_FORMULA = re.compile(r"[=+\-@]")


class AdvisedTable:
    """Making one checks every row, so that a mistake in the table costs no request.

    Attributes:
        questions: All that the model may be told.
        replaced: The headers of another AI's columns, which are not copied.
    """

    def __init__(self, path: str | Path) -> None:
        self._table, self._items = read_unadvised(path)
        if pictured := [item.id for item in self._items if item.picture]:
            raise InputError(f"Item {quote(pictured[0])} has a picture, and the model is sent only text. Leave it out.")
        self.questions = [Question(item.text, item.options) for item in self._items]
        self.replaced = [self._table.headers[role] for role in _AI_ROLES if role in self._table.headers]

    def write(self, path: Path, advice: Sequence[Advice], model: str) -> None:
        """The user's own cells stay as they are, since an apostrophe before "-3" would change the option."""
        own = [name for name in self._table.rows[0].typed if name not in (*self.replaced, _SET_ASIDE)]
        confidence = _SET_ASIDE if lacking_confidence(advice) else "confidence"
        has_letters = any(re.fullmatch(r"\(?[a-jA-J]\W?", option) for item in self._items for option in item.options)
        with draft_of(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*own, "advice", confidence, "explanation", "language_model"])
            for row, item, (option, share, explanation) in zip(self._table.rows, self._items, advice, strict=True):
                if option is None and NO_ADVICE in map(plain_name, item.options):
                    continue  # here -1 would be read as an answer
                answer = NO_ADVICE if option is None else ("option " if has_letters else "") + ascii_uppercase[option]
                percent = "" if share is None else f"{100 * share:.4g}%"
                writer.writerow([*map(row.typed.get, own), answer, percent, _inert(explanation or ""), _inert(model)])

    def summary(self, advice: Sequence[Advice]) -> list[str]:
        """Sentences on how the model did."""
        pairs = zip(self._items, advice, strict=True)
        scores = [
            item.chances[one.option] if item.chances else float(one.option == item.truth)
            for item, one in pairs
            if one.option is not None
        ]
        lines = [f"It answered {len(scores):,} of {len(advice):,} items, and {sum(scores) / len(scores):.0%} rightly."]
        if silent := len(advice) - len(scores):
            lines.append(
                f"For {silent:,}, its replies named no option. Studies leave those out, which may flatter the model: "
                f"of all items, it got {sum(scores) / len(advice):.0%} right."
            )
        if unsure := lacking_confidence(advice):
            lines.append(
                f"It stated no confidence for {unsure:,} of its answers. A bank needs one for all or for none, so that "
                f"column is named {_SET_ASIDE}. To use it, delete those rows and name it confidence."
            )
        if unexplained := sum(one.option is not None and not one.explanation for one in advice):
            lines.append(f"It gave no explanation for {unexplained:,} of its answers.")
        return lines


def lacking_confidence(advice: Sequence[Advice]) -> int:
    return sum(one.option is not None and one.confidence is None for one in advice)


def _inert(text: str) -> str:
    """A model's words must not run as a formula in a spreadsheet. Participants will read them, so no apostrophe."""
    return f"({text})" if _FORMULA.match(text) else text
