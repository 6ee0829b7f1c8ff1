"""The `[session]` table of a study file: what a live participant goes through."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from hcai_envs.errors import InputError
from hcai_envs.validation import Settings

# Left out of a stored study while at their defaults, so that a study without them keeps its fingerprint.
_OPTIONAL_KEYS = ("partner_name", "quiz", "quiz_tries", "for_arm", "running_total", "bonus")
PartnerName = Annotated[str, Field(max_length=40, pattern=r"^(\S(.*\S)?)?$")]  # as it stands mid-sentence


class Question(Settings):
    name: str = Field(min_length=1, max_length=100)  # its label in exports
    text: str = Field(min_length=1, max_length=1000)
    kind: Literal["likert", "choice", "text"] = "likert"
    points: int = Field(default=7, ge=2, le=9)  # of a Likert scale, from 1
    ends: tuple[str, str] = ("Strongly disagree", "Strongly agree")
    choices: tuple[str, ...] = Field(default=(), max_length=9)
    # With team_, only where people play with an AI.
    after: Literal["session", "block", "team_block", "episode", "team_episode", "consent"] = "session"
    expect: str | int | None = None  # an attention check: any other answer excludes the participant

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind == "choice") != bool(self.choices) or len(self.choices) == 1:
            raise InputError('A question of kind "choice" needs 2 to 9 choices, and the other kinds take none.')
        possible = {"likert": range(1, self.points + 1), "choice": self.choices}.get(self.kind)
        if self.expect is not None and possible is not None and self.expect not in possible:
            raise InputError(f"expect must be a possible answer: one of {list(possible)}.")
        return self


class QuizQuestion(Settings):
    name: str = Field(min_length=1, max_length=100)
    text: str = Field(min_length=1, max_length=1000)
    choices: tuple[str, ...] = Field(min_length=2, max_length=9)
    answer: str

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.answer not in self.choices:
            raise InputError(f"answer must be one of the choices: {list(self.choices)}.")
        return self


class ArmProtocol(Settings):
    """What only the people in one arm are told and asked."""

    instructions: str = Field(default="", max_length=50_000)
    partner_name: PartnerName = ""
    quiz: tuple[QuizQuestion, ...] = ()


class Rate(Settings):
    """An episode earns `per_point * (score - zero)`, which may be less than nothing."""

    per_point: float = Field(ge=0, le=1e6)
    zero: float = Field(default=0, ge=-1e9, le=1e9)


class Bonus(Rate):
    """What the scored episodes earn in all, kept between `floor` and `ceiling`."""

    floor: float = Field(default=0, ge=0)
    ceiling: float = Field(gt=0, le=1e6)
    currency: str = Field(default="$", min_length=1, max_length=8)
    running: bool = True  # whether it is shown during play, and not only at the end
    for_task: dict[str, Rate] = Field(default_factory=dict)  # by an entry's name, or by its task

    def written(self, amount: Decimal) -> str:
        return f"{amount} {self.currency}" if self.currency.isalpha() else f"{self.currency}{amount}"

    def rate_of(self, setting: str, task: str) -> Rate:
        return self.for_task.get(setting) or self.for_task.get(task) or self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.floor > self.ceiling:
            raise InputError("floor is above ceiling. Lower it.")
        if any(round(amount, 2) != amount for amount in (self.floor, self.ceiling)):
            raise InputError("floor and ceiling are amounts to pay. Give them at most two decimals.")
        return self


class Exclusions(Settings):
    ids: tuple[str, ...] = ()
    fewest_responses: float = Field(default=0, ge=0)  # key presses or clicks in a scored episode, on average
    dropouts: bool = True  # those who did not reach the end of their session


class Protocol(Settings):
    """What a live participant goes through."""

    consent: str = Field(min_length=1, max_length=50_000)
    instructions: str = Field(default="", max_length=50_000)
    debrief: str = Field(default="Thank you for taking part.", max_length=50_000)
    arms: Literal["between", "within"] = "between"
    tasks: Literal["between", "within"] = "within"
    practice: int = Field(default=1, ge=0, le=100)  # unscored episodes before each block
    step_ms: int | None = Field(default=None, ge=1, le=10_000)  # in a real-time task
    questions: tuple[Question, ...] = ()
    exclude: Exclusions = Exclusions()
    partner_name: PartnerName = ""
    quiz: tuple[QuizQuestion, ...] = ()
    quiz_tries: int = Field(default=2, ge=1, le=100)  # for each question
    for_arm: dict[str, ArmProtocol] = Field(default_factory=dict)
    running_total: bool = False
    bonus: Bonus | None = None

    def of_arm(self, name: str) -> ArmProtocol:
        """With the study's name for the partner, if the arm has none of its own."""
        arm = self.for_arm.get(name, ArmProtocol())
        return arm.model_copy(update={"partner_name": arm.partner_name or self.partner_name})

    def condition_of(self, setting: str, arm: str) -> tuple[str, str]:
        """The between-subjects condition. Whoever is assigned to it plays every block that has it."""
        return setting if self.tasks == "between" else "", arm if self.arms == "between" else ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for own_quiz in ((), *(arm.quiz for arm in self.for_arm.values())):
            names = [one.name for one in self.questions] + [one.name for one in (*self.quiz, *own_quiz)]
            if len(set(names)) < len(names):
                raise InputError("Two questions have the same name. Give each its own.")
        return self

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        unused = {
            key for key in _OPTIONAL_KEYS if getattr(self, key) == fields[key].get_default(call_default_factory=True)
        }
        return {key: value for key, value in serialize(self).items() if key not in unused}
