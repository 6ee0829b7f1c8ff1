"""One trial as a seat may see it, in plain values: what both the picture and the text show."""

from typing import NamedTuple

import numpy as np

from hcai_envs.gambles.knowledge import LABELS
from hcai_envs.trials.scene import Notes

LATEST = 12  # outcomes that a scene lists in order


def amount(value: float) -> str:
    """In full, with no exponent."""
    return np.format_float_positional(value + 0.0, 10, fractional=False, trim="-")


class Side(NamedTuple):
    """What is known of an option."""

    outcomes: tuple[tuple[float, float], ...]  # from the highest down, each with its chance or its count
    described: bool

    def rows(self) -> list[tuple[str, str, float]]:
        """Each outcome and its weight in words, and its share."""
        total = sum(weight for _, weight in self.outcomes)
        return [(amount(outcome), self._weight(weight), weight / total) for outcome, weight in self.outcomes]

    def in_words(self) -> str:
        if self.described and len(self.outcomes) == 1:
            return f"{amount(self.outcomes[0][0])} for sure"
        link = "with chance" if self.described else "seen"
        return ", ".join(f"{outcome} {link} {weight}" for outcome, weight, _ in self.rows()) or "nothing seen yet"

    def _weight(self, weight: float) -> str:
        if self.described:
            return f"{amount(float(f'{100 * weight:.6g}'))}%"
        return "once" if weight == 1 else f"{weight:.0f} times"


class Scene(NamedTuple):
    trial: int  # from 0
    trials: int
    prompt: str  # what the seat is to do now
    sides: tuple[Side, Side]
    latest: tuple[tuple[int, float], ...]  # the latest options and outcomes that it saw, the newest last
    notes: Notes  # the answers that it may see, each with its heading
    last_choice: int | None  # the latest that was paid
    last_payoff: float | None
    seen: int  # how many outcomes of this problem it has seen
    has_history: bool = True

    @property
    def status(self) -> str:
        return f"Choice {self.trial + 1} of {self.trials}: {self.prompt}" if self.trials > 1 else self.prompt

    def without_history(self) -> "Scene":
        """Only the latest outcome, as in the classic experiments, where people have to remember the rest."""
        blank = Side((), False)
        return self._replace(sides=(blank, blank), latest=self.latest[-1:], has_history=False)

    def feedback(self) -> str:
        if self.last_choice is None:
            return ""
        paid = "" if self.last_payoff is None else f", which paid {amount(self.last_payoff)}"
        return f"The last choice was {LABELS[self.last_choice]}{paid}."

    def knowledge(self) -> str:
        if not self.has_history:
            latest = (f"Draw {self.seen}: {LABELS[option]} gave {amount(outcome)}." for option, outcome in self.latest)
            return next(latest, "Nothing seen yet.")
        lines = [f"{label}: {side.in_words()}." for label, side in zip(LABELS, self.sides, strict=True)]
        if self.latest:
            seen = ", ".join(f"{LABELS[option]} {amount(outcome)}" for option, outcome in self.latest)
            lines.append(f"Latest outcomes: {seen}.")
        return "\n".join(lines)

    def text(self) -> str:
        notes = (f"{heading}: {words}" for heading, words in self.notes)
        return "\n".join(filter(None, [self.status, self.knowledge(), *notes, self.feedback()]))
