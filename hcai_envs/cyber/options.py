from typing import Any, Literal, Self

from pydantic import Field

from hcai_envs.options import LONGEST_HORIZON, Options

_ATTACKER = (
    "beeline heads straight for the server; meander explores every subnet; either draws one of those for each "
    "episode; sleep does nothing"
)
_GREEN = "ordinary users, whose scans look like the attacker's"


class BoardOptions(Options):
    attacker: Literal["beeline", "meander", "either", "sleep"] = Field("beeline", description=_ATTACKER)
    green: bool = Field(False, description=_GREEN)
    horizon: int = Field(30, ge=1, le=LONGEST_HORIZON, description="rounds in an episode")
    spectator: bool = Field(False, description="pictures also show where the attacker really is")

    def game(self) -> dict[str, Any]:
        return {key: value for key, value in super().game().items() if key != "spectator"}

    def trained_for(self) -> dict[str, Any]:
        """A trained defender may meet any attacker, for any length."""
        return {key: value for key, value in self.game().items() if key in ("seats", "show_privileged")}


class Cage2Options(BoardOptions):
    observation: Literal["bits", "history", "memory"] = Field(
        "bits",
        description="bits: CybORG's 52; memory: also what the defender has seen and done; history: also how near "
        "the end is",
    )


class CyberOptions(BoardOptions):
    green: bool = Field(True, description=_GREEN)
    horizon: int = Field(25, ge=1, le=LONGEST_HORIZON, description="rounds in an episode")
    observation: Literal["features", "history"] = Field(
        "features", description="features: the table and the turn; history: also what the seat has seen"
    )
    seats: int = Field(2, ge=1, le=2, description="seat 0 is the person's, and seat 1 the AI's")
    approval: bool = Field(True, description="seat 0 reviews seat 1's Restore and Misinform, and any overlap")
    show_privileged: bool = Field(True, description="the table shows Privileged from an Escalate until a Restore")

    def for_ai_alone(self) -> Self:
        return self if "approval" in self.model_fields_set else self.model_copy(update={"approval": False})
