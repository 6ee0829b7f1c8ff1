"""Saying where a user's own code failed."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from hcai_envs.errors import InputError

_PASSING_THROUGH = ("hcai_envs", "hcai_agents", "hcai_bench", "concurrent", "contextlib", "importlib")


def describe_crash(error: Exception) -> str:
    """The error, with the last line of the user's code that ran. A library that it called may have raised it."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}({error.msg!r}) at {error.filename}, line {error.lineno}"
    frames = [
        (frame.f_globals.get("__name__", "").partition(".")[0], frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    theirs = next((package for package, *_ in frames if package not in _PASSING_THROUGH), frames[-1][0])
    _, file, line = [frame for frame in frames if frame[0] == theirs][-1]
    return f"{error!r} at {file}, line {line}"


@contextmanager
def located_crashes(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{subject} raised {describe_crash(error)}.") from error
