"""Dials: options that are off by default, many of which have a value for each seat.

A dial that is off is left out of every dump. So adding one changes no record, fingerprint or trained partner's game.
A seat's dial is a limit: when it is off, it hides nothing and forbids nothing.
"""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from hcai_envs.errors import InputError

Value = TypeVar("Value")


def dial(off: Any, description: str, **limits: Any) -> Any:
    """The field of a dial.

    Args:
        off: Its default, which keeps the game as it is without the dial. For a seat's dial, one seat's value.
        description: For `hcai list`.
        **limits: Those of pydantic's `Field`, such as `ge`.
    """
    return Field(
        off, description=description, validate_default=True, exclude_if=lambda value: value in (off, (off,)), **limits
    )


def shortest(values: tuple[Value, ...]) -> tuple[Value, ...]:
    """A single value stands for every seat."""
    return values[:1] if len(set(values)) == 1 else values


def _as_list(given: Any) -> Any:
    if isinstance(given, dict):
        raise InputError("Roles are for studies and commands. Here, give one value, or a list with one for each seat.")
    return given if isinstance(given, list | tuple) else (given,)


def _as_lists_of_names(given: Any) -> Any:
    listed = _as_list([name.strip() for name in given.split(",")] if isinstance(given, str) else given)
    return (listed,) if all(isinstance(name, str) for name in listed) else tuple(map(_as_list, listed))


def _sorted(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(names)))


# One value for all seats, or a list with one for each.
PerSeat = Annotated[tuple[Value, ...], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(shortest)]
# One list of names for all seats, or a list of such lists.
NamesPerSeat = Annotated[
    tuple[Annotated[tuple[Value, ...], AfterValidator(_sorted)], ...],
    BeforeValidator(_as_lists_of_names),
    AfterValidator(shortest),
]
