"""How to read a table that has a row for each trial of answer, advice and answer again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hcai_bench.advice.trials.confidence_headers import LIKE_CONFIDENCE
from hcai_bench.data.tables.reading import PERSON_COLUMN, Wanted, column_name
from hcai_envs.errors import InputError, quote, unknown

KINDS = ("categorical", "numeric", "probability")
ANY_OPTIONS = "any"
# The headers of columns that mark rows to leave out, and whether it is yes or no that does so.
MARKS = {"practice": True, "is_practice": True, "practice_trial": True, "excluded": True, "scored": False}
_OPTIONAL = ("condition", "item", "fold", "own_advice", "own_confidence")
_CONFIDENCES = ("first_confidence", "advice_confidence", "final_confidence")


def with_underscores(header: str) -> str:
    """`first confidence` and R's `first.confidence` are `first_confidence`."""
    return re.sub("[ .-]", "_", header)


@dataclass(frozen=True)
class TrialForm:
    """A table's headers, and how to read its cells. A header that is None is found under its usual name.

    Args:
        unit: The column that names the person: `person`, or one such as `subject` or `participant_id`.
        truth: The column of right answers.
        first: The column of the person's answers before the advice.
        advice: The column of the advice that was shown.
        final: The column of the answers after it.
        condition: The column of conditions.
        item: The column that names the question or case.
        first_confidence: The column of the person's confidence in the first answer.
        advice_confidence: The column of the AI's confidence in its advice.
        final_confidence: The column of the person's confidence in the final answer.
        answers: `categorical`, `numeric`, or `probability` for chances that the truth is 1. By default the cells
            decide, and a table that could be either is refused.
        options: Every answer that was allowed, or `["any"]`. By default, a rare answer that is never the truth is
            refused as a likely slip. Only `["any"]` lets a column pass that seems to be coded otherwise than the truth.
        leave_out: Rows to leave out, each as `COLUMN=VALUE`.
        missing: Your own codes for an empty cell.
        drop_missing: Whether to leave out the trials that lack a person, a truth or an answer, and not refuse them.
        sheets: The sheets of a workbook to read.
        decimal: The decimal mark, `point` or `comma`.
    """

    unit: str | None = None
    truth: str | None = None
    first: str | None = None
    advice: str | None = None
    final: str | None = None
    condition: str | None = None
    item: str | None = None
    first_confidence: str | None = None
    advice_confidence: str | None = None
    final_confidence: str | None = None
    answers: str | None = None
    options: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    missing: Sequence[str] = ()
    drop_missing: bool = False
    sheets: Sequence[str] = ()
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.answers not in (None, *KINDS):
            raise unknown("kind of answers", self.answers, KINDS)
        if self.options and self.answers not in (None, "categorical"):
            raise InputError("--options is for categorical answers. Leave out --options or --answers.")
        if loose := [text for text in self.leave_out if "=" not in text]:
            raise InputError(f"For trials, write --leave-out as COLUMN=VALUE, not {quote(loose[0])}.")
        headers = [self.headers()[key] for key in ("truth", "first", "advice", "final")]
        if len(set(headers)) < len(headers):
            raise InputError("The truth, the first answer, the advice and the final answer each need their own column.")

    def named(self) -> dict[str, str]:
        """The headers that the user gave, by our name for each column."""
        given = {"participant": self.unit, "truth": self.truth, "first": self.first, "advice": self.advice}
        given |= {"final": self.final, "condition": self.condition, "item": self.item}
        confidences = self.first_confidence, self.advice_confidence, self.final_confidence
        given |= dict(zip(_CONFIDENCES, confidences, strict=True))
        return {key: column_name(header) for key, header in given.items() if header}

    def headers(self) -> dict[str, str]:
        """The same, with the usual header for each column that was not named, except the person's."""
        return {key: key for key in ("truth", "first", "advice", "final", *_OPTIONAL, *_CONFIDENCES)} | self.named()

    def prefixes(self) -> dict[str, str]:
        """How the headers start where there is a column for each option."""
        headers = self.headers()
        return {key: f"{with_underscores(headers[key])}_" for key in ("first", "advice", "final")} | {
            "chance": "chance_"
        }

    def exclusions(self) -> list[tuple[str, str]]:
        """A column and a value."""
        return [(column_name(column), value) for column, _, value in (text.partition("=") for text in self.leave_out)]

    def wanted(self) -> Wanted:
        """The columns to read. Probabilities may stand in for the person's answers."""
        headers, prefixes = self.headers(), tuple(self.prefixes().values())
        others = [header for key, header in self.named().items() if key not in ("first", "final")]
        others += [column for column, _ in self.exclusions()]
        layouts = [
            [headers["truth"], headers["first"] + suffix, headers["advice"], headers["final"] + suffix, *others]
            for suffix in ("", "_1", "_a")
        ]

        def is_used(name: str) -> bool:
            usual = with_underscores(name)
            is_known = usual in headers.values() or usual.rstrip("?") in MARKS or usual.startswith(prefixes)
            return is_known or bool(PERSON_COLUMN.fullmatch(name) or LIKE_CONFIDENCE.search(name))

        return Wanted(
            [list(dict.fromkeys(layout)) for layout in layouts],
            is_used,
            sheets=self.sheets,
            decimal=self.decimal,
            hint="Name yours with --unit-column, --truth-column, --first-column, --advice-column and --final-column.",
        )
