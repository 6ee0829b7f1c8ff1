"""One trial as a seat may see it, in plain values: what the picture, the text and the screens show."""

import re
from typing import NamedTuple, Self

from hcai_envs.errors import printable
from hcai_envs.phishing.emails import Email
from hcai_envs.trials.scene import Notes

STAGE_TITLES = ("First test", "Training", "Final test")
_ADDRESS = re.compile(r"(?:://|\bwww\.)\S+", re.IGNORECASE)
_BARE_DOT = re.compile(r"(?<!\[)\.(?=\w)")


def inert(text: str) -> str:
    """With no control characters, and with web addresses that not even a terminal would turn into links."""
    return _ADDRESS.sub(lambda found: _BARE_DOT.sub("[.]", found[0]).replace("://", "[:]//"), printable(text))


class Letter(NamedTuple):
    """What a reader sees of an email."""

    sender: str
    subject: str
    body: str

    @classmethod
    def of(cls, email: Email) -> Self:
        sender, subject = (" ".join(inert(line).split()) for line in (email.sender, email.subject))
        return cls(sender or "(no sender)", subject or "(no subject)", inert(email.body).strip())


class Scene(NamedTuple):
    """What one seat sees of a trial.

    Attributes:
        stage: 0 for the pre-test, 1 for training, and 2 for the post-test.
        number: The email's place in its stage, from 1.
        length: How many emails the stage has.
        prompt: What the seat is to do now.
        letter: The open email, if the seat sees one.
        offers: For a tutor who is to pick: each unseen email's slot, and the email.
        answers: Each answer that the seat may see, with its heading.
        feedback: On the latest trial that has ended, if it was in training.
    """

    stage: int
    number: int
    length: int
    prompt: str
    letter: Letter | None
    offers: tuple[tuple[int, Letter], ...]
    answers: Notes
    feedback: str

    @property
    def title(self) -> str:
        return f"{STAGE_TITLES[self.stage]}: email {self.number} of {self.length}"

    def notes(self) -> list[str]:
        answers = [f"{heading}: {words}" for heading, words in self.answers]
        return [*answers, self.feedback] if self.feedback else answers

    def text(self) -> str:
        lines = [f"{self.title}. {self.prompt}"]
        if self.letter:
            lines += [f"From: {self.letter.sender}", f"Subject: {self.letter.subject}", "", self.letter.body, ""]
        lines += [f"{slot}. {letter.subject}" for slot, letter in self.offers]
        return "\n".join([*lines, *self.notes()])
