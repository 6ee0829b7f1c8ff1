"""The `[session]` table of a study file: what a live participant goes through."""

from typing import Literal, Self

from pydantic import Field, model_validator

from hcai_envs.errors import InputError
from hcai_envs.validation import Settings


class Question(Settings):
    name: str = Field(min_length=1, max_length=100)  # its label in exports
    text: str = Field(min_length=1, max_length=1000)
    kind: Literal["likert", "choice", "text"] = "likert"
    points: int = Field(default=7, ge=2, le=9)  # of a Likert scale, from 1
    ends: tuple[str, str] = ("Strongly disagree", "Strongly agree")
    choices: tuple[str, ...] = Field(default=(), max_length=9)
    after: Literal["session", "block", "team_block"] = "session"  # team_block: only blocks played with an AI
    expect: str | int | None = None  # an attention check: any other answer excludes the participant

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind == "choice") != bool(self.choices) or len(self.choices) == 1:
            raise InputError('A question of kind "choice" needs 2 to 9 choices, and the other kinds take none.')
        possible = {"likert": range(1, self.points + 1), "choice": self.choices}.get(self.kind)
        if self.expect is not None and possible is not None and self.expect not in possible:
            raise InputError(f"expect must be a possible answer: one of {list(possible)}.")
        return self


class Exclusions(Settings):
    ids: tuple[str, ...] = ()
    fewest_responses: float = Field(default=0, ge=0)  # key presses or clicks in a scored episode, on average
    dropouts: bool = True  # those who did not reach the end of their session


class Protocol(Settings):
    """What a live participant goes through."""

    consent: str = Field(min_length=1, max_length=50_000)
    instructions: str = Field(default="", max_length=50_000)
    debrief: str = Field("Thank you for taking part.", max_length=50_000)
    arms: Literal["between", "within"] = "between"
    tasks: Literal["between", "within"] = "within"
    practice: int = Field(default=1, ge=0, le=100)  # unscored episodes before each block
    step_ms: int | None = Field(default=None, ge=1, le=10_000)  # in a real-time task
    questions: tuple[Question, ...] = ()
    exclude: Exclusions = Exclusions()

    def condition_of(self, setting: str, arm: str) -> tuple[str, str]:
        """The between-subjects condition. Whoever is assigned to it plays every block that has it."""
        return setting if self.tasks == "between" else "", arm if self.arms == "between" else ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({question.name for question in self.questions}) < len(self.questions):
            raise InputError("Two questions have the same name. Give each its own.")
        return self
