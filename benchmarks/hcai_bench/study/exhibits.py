"""Small tables that a task or a reader adds to a result, beside rho."""

import math
from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from hcai_bench.stats.rho import estimate
from hcai_envs.records import Episode

ROUNDING_NOISE = 1e-12
NEGLIGIBLE = 1e-6  # as a share of an interval's other end


class Exhibit(NamedTuple):
    """The terminal and the report show it, and the JSON has its rows under `exhibits[key]`."""

    key: str
    title: str
    rows: Sequence[dict[str, Any]]  # with the same keys; a value is text, a number, an interval or None
    note: str = ""

    @property
    def columns(self) -> list[str]:
        return [key.replace("_", " ") for key in self.rows[0]] if self.rows else []

    def compact(self) -> "Exhibit":
        """For showing: a number and the interval under its name with "_ci" share one cell."""

        def cell(row: dict[str, Any], key: str) -> Any:
            return (
                estimate(row[key], row[f"{key}_ci"], ".3f") if f"{key}_ci" in row and row[key] is not None else row[key]
            )

        return self._replace(
            rows=[{key: cell(row, key) for key in row if not key.endswith("_ci")} for row in self.rows]
        )

    @property
    def cells(self) -> list[list[str]]:
        return [[_shown(value) for value in row.values()] for row in self.rows]


def _shown(value: Any, noise: float = ROUNDING_NOISE) -> str:
    if isinstance(value, tuple | list):
        noise = max([noise, *(NEGLIGIBLE * abs(end) for end in value if math.isfinite(end))])
        return f"[{', '.join(_shown(end, noise) for end in value)}]"
    if isinstance(value, float) and abs(value) < noise:
        return "0"
    return estimate(value, None, ".4g") if isinstance(value, float) else "" if value is None else str(value)


def exhibits_of(episodes: Sequence[Episode], cover_items: bool = False) -> tuple[Exhibit, ...]:
    """What the task's entry in `hcai.exhibits`, if it has one, makes of people's finished episodes."""
    found = entry_points(group="hcai.exhibits", name=episodes[0].start.task) if episodes else ()
    return tuple(exhibit for entry in found for exhibit in entry.load()(episodes, cover_items))
