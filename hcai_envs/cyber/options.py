from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hcai_envs.cyber.network import SUBNETS
from hcai_envs.dials import NamesPerSeat, PerSeat, dial
from hcai_envs.options import LONGEST_HORIZON, Options
from hcai_envs.validation import Chance

_ATTACKER = (
    "beeline heads straight for the server; meander explores every subnet; either draws one of those for each "
    "episode; sleep does nothing"
)
_GREEN = "ordinary users, whose scans look like the attacker's"

Subnet = Literal["User", "Enterprise", "Operational"]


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
    per_seat = ("misses", "false_alarms", "subnets")

    green: bool = Field(True, description=_GREEN)
    horizon: int = Field(25, ge=1, le=LONGEST_HORIZON, description="rounds in an episode")
    observation: Literal["features", "history"] = Field(
        "features", description="features: the table and the turn; history: also what the seat has seen"
    )
    seats: int = Field(2, ge=1, le=2, description="seat 0 is the person's, and seat 1 the AI's")
    approval: bool = Field(True, description="seat 0 reviews seat 1's Restore and Misinform, and any overlap")
    show_privileged: bool = Field(True, description="the table shows Privileged from an Escalate until a Restore")
    misses: PerSeat[Chance] = dial(0.0, "for each seat: the chance that its sensor misses an event")
    false_alarms: PerSeat[Chance] = dial(0.0, "for each seat: the chance in each round that it sees a false Exploit")
    subnets: NamesPerSeat[Subnet] = dial(tuple(sorted(SUBNETS)), "for each seat: the subnets that it sees")
    flags: bool = dial(False, "a seat may spend its action on flagging a host for the other")

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        self.require_seats(self.seats)
        return self

    @property
    def own_sensors(self) -> bool:
        """Whether any seat's sensor is less than perfect."""
        return any(name in self.per_seat for name in self.dials())

    @property
    def can_flag(self) -> bool:
        """Alone, there is nobody to flag a host for."""
        return self.flags and self.seats > 1

    def trained_for(self) -> dict[str, Any]:
        """It must have the sensors that it was trained with, and flags if it had them."""
        dials = {name: value for name, value in self.dials().items() if name != "flags" or self.can_flag}
        return super().trained_for() | dials

    def for_ai_alone(self) -> Self:
        return self if "approval" in self.model_fields_set else self.model_copy(update={"approval": False})
