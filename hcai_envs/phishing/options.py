from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, ValidationInfo, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.loaders import find_loader
from hcai_envs.phishing.emails import MINILM, STARTER, EmailBank
from hcai_envs.phishing.stock import DAMAGED, Stock, starter_stock
from hcai_envs.trials.options import MOST_TRIALS, OF_ADVICE, TrialOptions

USUAL_HORIZON, USUAL_POOL, MOST_AT_HAND = 60, 60, 500
_OF_TEAMS = ("ai_role", "pool")


def _loaded(emails: Any, info: ValidationInfo) -> Stock:
    if isinstance(emails, Stock):
        return emails
    if isinstance(emails, EmailBank):
        return Stock.of(emails)
    if isinstance(emails, dict):
        return Stock.from_stored(emails)
    if not isinstance(emails, str | Path):
        raise InputError(f"Give {STARTER}, the path of a table or a folder, or an EmailBank; got {quote(emails)}.")
    model = info.data.get("embedding_model", MINILM)
    if emails == STARTER and model == MINILM:
        return starter_stock()
    if emails == STARTER:
        raise InputError(f"The starter emails come embedded by {MINILM}. Leave embedding_model out.")
    return Stock.of(find_loader("emails")(str(emails), model))


class PhishingOptions(TrialOptions):
    horizon: int = Field(USUAL_HORIZON, ge=1, le=MOST_TRIALS, description="emails in an episode, with both tests")
    seats: int = Field(2, ge=1, le=2, description="seat 0 is the learner's, and seat 1 the AI's")
    feedback: bool = Field(True, description="the right answer is shown after each training email")
    embedding_model: str = Field(MINILM, description="the sentence-transformers model that embeds your own emails")
    emails: Annotated[Stock, PlainValidator(_loaded), PlainSerializer(Stock.stored)] = Field(
        STARTER,
        validate_default=True,
        description="starter, the path of your own table or folder of .eml files, or phishing once it is fetched",
    )
    pre: int | None = Field(None, ge=0, description="emails in the pre-test; by default a sixth of the horizon")
    post: int | None = Field(None, ge=1, description="emails in the post-test; by default a sixth of the horizon")
    ai_role: Literal["tutor", "adviser"] = Field(
        "tutor", description="seat 1 picks each training email, or gives a second opinion on every email"
    )
    pool: int | None = Field(
        None, ge=1, le=MOST_AT_HAND, description="the most emails of each label that a tutor picks from; by default 60"
    )
    ai_emails: int = Field(
        50, ge=2, le=MOST_AT_HAND, description="labelled emails that the AI's classifier is trained on"
    )
    known_emails: int = Field(
        60, ge=0, le=MOST_AT_HAND, description="the most labelled emails that a simulated learner knows beforehand"
    )
    lesson: Literal["points", "written", "model"] = Field(
        "points", description="feedback is a point, or also an explanation: written from a template, or by a model"
    )
    ask_action: bool = Field(False, description="a person is first asked what they would do with each email")
    observation: Literal["features", "embedding"] = Field(
        "features", description="embedding adds the open email's embedding to the features"
    )

    @property
    def pre_emails(self) -> int:
        return self.horizon // 6 if self.pre is None else self.pre

    @property
    def post_emails(self) -> int:
        return self.post or max(self.horizon // 6, 1)

    @property
    def training_emails(self) -> int:
        return self.horizon - self.pre_emails - self.post_emails

    @property
    def has_tutor(self) -> bool:
        return self.seats == 2 and self.ai_role == "tutor"

    @property
    def has_classifier(self) -> bool:
        """Whether any seat has the AI's evidence."""
        return self.answerers == 2 or self.evidence == "ai"

    @property
    def answerers(self) -> int:
        return 1 if self.has_tutor else self.seats

    @property
    def slots(self) -> int:
        """The places in the pool of each label. Without a tutor, the pool holds only what will be shown."""
        needed = (self.training_emails + 1) // 2
        return (self.pool or max(USUAL_POOL, needed)) if self.has_tutor else needed

    @property
    def explanation_shown(self) -> bool:
        return False

    def said_of_results(self) -> str:
        return self.emails.about.caveat

    def game(self) -> dict[str, Any]:
        left_out = {"horizon", "observation", "emails", "embedding_model"}
        return self.model_dump(exclude=left_out) | {"emails": self.emails.about.digest}

    def trained_for(self) -> dict[str, Any]:
        """A trained partner reads no lesson, and may meet a stronger or weaker teammate."""
        others = ("lesson", "ai_emails", "known_emails", "evidence")
        return {key: value for key, value in self.game().items() if key not in others}

    def as_arguments(self, **shown: Any) -> list[str]:
        named = {"emails": self.emails.about.name} if "emails" in self.model_fields_set else {}
        return super().as_arguments(**named | shown)

    def for_partners(self) -> Self:
        return self.model_copy(update={"emails": self.emails.without_labels()})

    def solo(self, seat: int) -> Self:
        defaults = {name: type(self).model_fields[name].default for name in _OF_TEAMS}
        return super().solo(seat).model_copy(update=defaults)

    def why_no_rho(self) -> str:
        if not self.has_tutor:
            return ""
        return (
            "With a tutor there is no rho, because the learner takes the post-test alone and a tutor has no score of "
            "its own. Compare the learners' post-tests and gains."
        )

    def why_only_once(self) -> str:
        return "A second course of training would pre-test trained people, perhaps on those very emails."

    @classmethod
    def with_rounds(cls, given: dict[str, Any], rounds: int) -> dict[str, Any]:
        """In a game of another length, the tests take their usual share."""
        if given.get("horizon", USUAL_HORIZON if given else None) == rounds:
            return given
        return given | {"horizon": rounds, "pre": None, "post": None, "pool": None}

    @classmethod
    def shared_by_records(cls, recorded: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(emails := recorded.get("emails"), dict):
            return recorded
        return recorded | {"emails": {key: value for key, value in emails.items() if key != "deals"}}

    @classmethod
    def join_records(cls, recorded: Sequence[dict[str, Any]]) -> dict[str, Any]:
        try:
            deals = [deal for options in recorded for deal in options["emails"]["deals"]]
        except (KeyError, TypeError):
            raise InputError(DAMAGED) from None
        return recorded[0] | {"emails": recorded[0]["emails"] | {"deals": deals}}

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        return {"emails": [STARTER]}

    @model_validator(mode="after")
    def _check_course(self) -> Self:
        if self.training_emails < 0:
            tests = self.pre_emails + self.post_emails
            raise InputError(f"The tests have {tests} emails, and the horizon is {self.horizon}. Raise the horizon.")
        if self.has_tutor and 2 * self.slots < self.training_emails:
            raise InputError(f"Training needs {(self.training_emails + 1) // 2} emails of each label. Raise pool.")
        for name in OF_ADVICE if self.has_tutor else ():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise InputError(f"{name} is about advice, and a tutor gives none. Set ai_role=adviser.")
        if self.pool and self.seats == 2 and not self.has_tutor:
            raise InputError("pool is what a tutor picks from. Leave it out, or set ai_role=tutor.")
        if self.lesson != "points" and not self.feedback:
            raise InputError("A written lesson is feedback. Set feedback=true, or lesson=points.")
        return self
