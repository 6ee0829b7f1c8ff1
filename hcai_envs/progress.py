"""How long jobs say how far they have come."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is going on, work done, work in all


def silently(activity: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""
