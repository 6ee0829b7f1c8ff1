from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hcai_envs.errors import InputError, quote
from hcai_envs.options import Options
from hcai_envs.stopping.codes import HEAVIEST

LONGEST = 1000
Noise = Annotated[float, Field(ge=0, le=HEAVIEST)]


def _for_both_seats(noise: Any) -> Any:
    return noise if isinstance(noise, list | tuple) else (noise, noise)


def _by_row_and_episode(sequences: Any) -> Any:
    if sequences is None:
        return None
    try:
        weights = np.array(sequences, float, ndmin=3)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"Give lists of weights, all of one length; got {quote(sequences)}.") from None
    if weights.ndim > 3 or not weights.size or not ((weights >= 0) & (weights <= HEAVIEST)).all():
        raise InputError(f"Give weights from 0 to {HEAVIEST}, as (episodes, length) or (rows, episodes, length).")
    return weights.tolist()


class StoppingOptions(Options):
    length: int = Field(8, ge=1, le=LONGEST, description="cats in a sequence")
    distribution: Literal["neutral", "plentiful"] = Field(
        "neutral", description="weights are 100 x Uniform (neutral) or 100 x Beta(4, 2) (plentiful)"
    )
    reading_noise: Annotated[tuple[Noise, Noise], BeforeValidator(_for_both_seats)] = Field(
        (0, 0), description="sd of each seat's own error in reading a weight: one number, or one for each seat"
    )
    advice: Literal["choice", "estimate"] = Field(
        "choice", description="the adviser gives a choice with its confidence, or an estimate of the weight"
    )
    seats: int = Field(2, ge=1, le=2, description="with 2, seat 1 advises and seat 0 decides")
    sequences: Annotated[tuple[tuple[tuple[float, ...], ...], ...] | None, BeforeValidator(_by_row_and_episode)] = (
        Field(None, description="weights to play in place of random ones")
    )

    def for_partners(self) -> Self:
        return self.model_copy(update={"sequences": None})

    def solo(self, seat: int) -> Self:
        """It keeps its own scale, and there is no advice."""
        return self.model_copy(
            update={"seats": 1, "reading_noise": (self.reading_noise[seat],) * 2, "advice": "choice"}
        )

    @model_validator(mode="before")
    @classmethod
    def _length_follows_sequences(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("sequences") is not None:
            return {"length": len(_by_row_and_episode(data["sequences"])[0][0])} | data
        return data

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.sequences and len(self.sequences[0][0]) != self.length:
            raise InputError(
                f"length is {self.length}, but the sequences have {len(self.sequences[0][0])}. Leave it out."
            )
        return self
