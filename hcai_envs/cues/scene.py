"""One trial as a seat may see it, in plain values: what the picture, the text and the screens all show."""

from typing import NamedTuple

from hcai_envs.trials.scene import Notes

LETTERS = tuple("ABCDEF")
CLOSED, UNKNOWN = "closed", "?"
FOR, AGAINST = "+", "\N{EN DASH}"


class Value(NamedTuple):
    words: str
    positive: bool | None  # whether it speaks for its option, or for class B; None if it is unseen


class CueRow(NamedTuple):
    name: str
    validity: float
    closed: bool
    values: tuple[Value, ...]  # one for each object


class Scene(NamedTuple):
    trial: int  # from 0
    trials: int
    prompt: str  # what the seat is to do now
    question: str
    options: tuple[str, ...]  # what each is, or its letter again
    classifies: bool
    rows: tuple[CueRow, ...]  # most valid first
    notes: Notes  # the answers that the seat may see, and what opening costs, with headings
    feedback: str  # on the latest trial that has ended
    right: bool

    @property
    def status(self) -> str:
        return f"Trial {self.trial + 1} of {self.trials}: {self.prompt}" if self.trials > 1 else self.prompt

    def in_full(self, option: int) -> str:
        letter, words = LETTERS[option], self.options[option]
        return letter if words == letter else f"{letter}: {words}"

    def headings(self) -> tuple[str, ...]:
        objects = ("This case",) if self.classifies else map(self.in_full, range(len(self.options)))
        return "Cue", "Validity", *objects

    def cells(self, row: CueRow) -> tuple[str, ...]:
        marks = (f"for {LETTERS[0]}", f"for {LETTERS[1]}") if self.classifies else (AGAINST, FOR)
        values = (words if positive is None else f"{words} ({marks[positive]})" for words, positive in row.values)
        return row.name, f"{row.validity:.0%}", *values

    def text(self) -> str:
        table = [self.headings(), *map(self.cells, self.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
        notes = (f"{heading}: {words}" for heading, words in self.notes)
        return "\n".join(filter(None, [self.status, self.question, *lines, *notes, self.feedback]))
