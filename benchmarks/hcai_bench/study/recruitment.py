"""The `[recruitment]` table of a study file: how remote participants arrive, and how they leave."""

import re
from typing import Annotated, Literal, NamedTuple, Self, cast
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, model_validator

from hcai_envs.errors import InputError
from hcai_envs.validation import Settings

Outcome = Literal[
    "completed",
    "no_partner",
    "partner_left",
    "interrupted",
    "no_consent",
    "failed_quiz",
    "incompatible_device",
    "timed_out",
]
BLAMELESS: tuple[Outcome, ...] = ("no_partner", "partner_left", "interrupted")  # paid as if completed, by default
_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc="
_SONA_BLANK = re.compile(r"(?<=survey_code=)X*$", re.IGNORECASE)  # as SONA shows its address


def _web_address(url: str) -> str:
    if not re.fullmatch(r"https://[^\s/]+\S*", url):
        raise InputError("Give a whole address that begins with https://.")
    return url


class Exit(NamedTuple):
    """What a participant takes back to the recruiter. Either part may be empty."""

    code: str
    url: str


class Recruitment(Settings):
    """No record holds any of this, so it may change while a study runs."""

    platform: Literal["link", "prolific", "sona"] = "link"
    id_parameter: str | None = Field(default=None, pattern=r"^\w{1,40}$")
    most_participants: int | None = Field(default=None, ge=1, le=100_000)
    most_at_once: int | None = Field(default=None, ge=1, le=2000)
    wait_minutes: float = Field(default=5, gt=0, le=60)  # for a partner
    codes: dict[Outcome, Annotated[str, Field(pattern=r"^\S{1,100}$")]] = Field(default_factory=dict)
    urls: dict[Outcome, Annotated[str, AfterValidator(_web_address)]] = Field(default_factory=dict)

    @property
    def parameter(self) -> str:
        """The part of a participant's link that holds the recruiter's id for them."""
        return self.id_parameter or ("PROLIFIC_PID" if self.platform == "prolific" else "id")

    @property
    def needs_id(self) -> bool:
        return self.platform != "link" or self.id_parameter is not None

    @property
    def query(self) -> str:
        """What the link that is given to the recruiter ends in."""
        blank = {"prolific": "{{%PROLIFIC_PID%}}", "sona": "%SURVEY_CODE%", "link": "ID"}[self.platform]
        return f"?{self.parameter}={blank}" if self.needs_id else ""

    def exit_for(self, ending: str, recruiter_id: str) -> Exit:
        """Only an `Outcome` earns anything."""
        if ending in BLAMELESS and ending not in self.codes | self.urls:
            ending = "completed"
        outcome = cast(Outcome, ending)
        code, url = self.codes.get(outcome, ""), self._url(outcome)
        if self.platform == "prolific" and code and not url:
            url = _PROLIFIC_EXIT + quote(code, safe="")
        return Exit(code, url.replace("{id}", quote(recruiter_id, safe="")))

    def redact(self, text: str) -> str:
        """Without the codes and addresses, with which anybody could claim pay."""
        for secret in filter(None, (*self.codes.values(), *self.urls.values())):
            text = re.sub(
                f"(?<=[\"']){re.escape(secret)}(?=[\"'])", "https://hidden" if "/" in secret else "hidden", text
            )
        return text

    def _url(self, outcome: Outcome) -> str:
        url = self.urls.get(outcome, "")
        return _SONA_BLANK.sub("{id}", url) if self.platform == "sona" else url

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.parameter.lower() == "resume":
            raise InputError("The links that let a participant go on use `resume`. Choose another id_parameter.")
        if self.platform == "prolific" and "completed" not in self.codes:
            raise InputError('Prolific needs a completion code. Add codes.completed = "...".')
        return self

    def require_credit(self) -> None:
        if self.platform == "sona" and "{id}" not in urlsplit(self._url("completed")).query:
            raise InputError(
                "SONA grants credit at its client-side completion address, which ends in survey_code=XXXX. "
                "Give it as urls.completed in [recruitment]."
            )
