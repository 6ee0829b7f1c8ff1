"""Frozen, validated settings: the base of options, layouts, records and studies."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from types import NoneType
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from hcai_envs.errors import InputError, quote, unknown

Chance = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, ser_json_inf_nan="constants", defer_build=True
    )
    key_noun: ClassVar[str] = "key"

    @classmethod
    def parse(cls, data: Any, source: object = None) -> Self:
        """Validate `data`. A mistake raises an `InputError` that begins with `source`."""
        with error_context(source):
            return cls.model_validate(data)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        """Refuse an unknown key, and `reading_noise = true`, which pydantic would read as 1."""
        if isinstance(data, dict):
            known, numeric = _keys_of(cls)
            for key in numeric:
                if _holds_boolean(data.get(key)):
                    raise InputError(f"{key} takes numbers, not true or false; got {quote(data[key])}.")
            if not data.keys() <= known and cls.model_config["extra"] == "forbid":
                raise unknown(cls.key_noun, next(key for key in data if key not in known), cls.model_fields)
        return data


@contextmanager
def error_context(source: object) -> Iterator[None]:
    """Turn the block's input and validation errors into one `InputError` that says where it arose."""
    prefix = f"{source}: " if source else ""
    try:
        yield
    except ValidationError as error:
        raise InputError(prefix + _explain(error.errors()[0])) from None
    except InputError as error:
        raise InputError(f"{prefix}{error}") from error.__cause__


def whole_number(name: str, value: Any, lowest: int, highest: int | None = None) -> int:
    whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))  # the first is quicker
    if not whole or value < lowest or (highest is not None and value > highest):
        span = f"{lowest} or more" if highest is None else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} must be a whole number, {span}; got {quote(value)}.")
    return int(value)


@cache
def _keys_of(settings: type[Settings]) -> tuple[frozenset[str], tuple[str, ...]]:
    """All its keys, and those that take only numbers."""
    numeric = {name: field for name, field in settings.model_fields.items() if _takes_only_numbers(field.annotation)}
    return frozenset(settings.model_fields), (*numeric, *(field.alias for field in numeric.values() if field.alias))


def _holds_boolean(value: Any, depth: int = 4) -> bool:
    if isinstance(value, list | tuple) and depth:
        return any(_holds_boolean(item, depth - 1) for item in value)
    return isinstance(value, bool)


def _takes_only_numbers(annotation: Any) -> bool:
    parts = get_args(annotation)[: 1 if get_origin(annotation) is Annotated else None]
    return all(map(_takes_only_numbers, parts)) if parts else annotation in (int, float, NoneType, ...)


def _explain(error: ErrorDetails) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    key = key.lstrip(".").removesuffix(".[key]")
    match error["type"]:
        case "missing":
            return f"{key} is missing; add it."
        case "value_error":
            reason = str(error["ctx"]["error"])
        case "literal_error":
            expected = re.split(", | or ", error["ctx"]["expected"].replace("'", ""))
            reason = str(unknown("value", error["input"], expected))
        case _:
            reason = f"{error['msg']}; got {quote(error['input'])}."
    return f"{key}: {reason}" if key else reason
