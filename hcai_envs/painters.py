"""Finding the painter that a drawing names."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import entry_points
from typing import Any

from pydantic import TypeAdapter

from hcai_envs.drawing import Painter
from hcai_envs.errors import unknown


@cache
def find_painter(name: str) -> tuple[Painter, Callable[[Any], Any]]:
    """And what turns plain tuples back into its scene."""
    entries = entry_points(group="hcai.painters")
    if name not in entries.names:
        raise unknown("painter", name, entries.names)
    painter = entries[name].load()
    rebuild = lru_cache(maxsize=1)(TypeAdapter(painter.scene_type).validate_python)
    return painter, lambda scene: scene if type(scene) is painter.scene_type else rebuild(scene)
