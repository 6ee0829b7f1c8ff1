"""One trial as a seat may see it, in plain values: what both the picture and the text show."""

from typing import NamedTuple

from hcai_envs.advice.questions import LETTERS
from hcai_envs.trials.scene import Notes, Said, as_notes


class Result(NamedTuple):
    """The feedback on a trial."""

    trial: int  # from 0
    answer: str | None  # the final answer's text; None if there was none
    truth: str  # the text of the option that was right
    right: bool


class Scene(NamedTuple):
    trial: int  # from 0
    trials: int
    prompt: str  # what the seat is to do now
    question: str
    options: tuple[str, ...]
    is_cards: bool
    cards: tuple[int, ...]  # the colours that the seat sees
    picture: str | None  # the file's content in Base64; empty if a record names a picture that is not at hand
    opinion: Said | None  # the AI's evidence, for the seat that has it
    first: Said | None
    advice: Said | None
    explanation: str
    can_ask: bool
    over: bool  # this trial has had its final answer
    result: Result | None  # of the latest trial that has ended, until the next has had its first turn

    @property
    def status(self) -> str:
        return f"Trial {self.trial + 1} of {self.trials}: {self.prompt}" if self.trials > 1 else self.prompt

    def label(self, option: int) -> str:
        """A short name for an option."""
        return self.options[option] if self.is_cards else LETTERS[option]

    def notes(self) -> Notes:
        """Each answer that the seat may see, with its heading."""
        answers = {"The AI's own answer": self.opinion, "First answer": self.first, "Advice": self.advice}
        return as_notes(answers, self.options if self.is_cards else LETTERS, self.can_ask)

    def feedback(self) -> str:
        if self.result is None:
            return ""
        verdict = "Correct" if self.result.right else "No answer" if self.result.answer is None else "Wrong"
        truth = f"The card drawn was {self.result.truth}." if self.is_cards else f"The answer: {self.result.truth}"
        return ("" if self.over else f"Trial {self.result.trial + 1}: ") + f"{verdict}. {truth}"

    def text(self) -> str:
        lines = [self.status, self.question]
        if self.cards:
            lines.append(" ".join(self.options[colour][0].upper() for colour in self.cards))
        if self.picture is not None:
            lines.append("(It has a picture.)")
        if not self.is_cards:
            lines += [f"{letter}. {option}" for letter, option in zip(LETTERS, self.options, strict=False)]
        lines += [f"{heading}: {words}" for heading, words in self.notes()]
        if self.explanation:
            lines.append(f"The AI explains: {self.explanation}")
        return "\n".join(filter(None, [*lines, self.feedback()]))
