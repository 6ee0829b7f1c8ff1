"""Painting a screen's picture."""

import base64
import io
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib.metadata import entry_points
from typing import Any

from pydantic import TypeAdapter

from hcai_bench.live.views import Drawing, Image
from hcai_bench.window.page import Page
from hcai_envs.drawing import Box, Painter, Rect, Surface, pygame
from hcai_envs.errors import unknown


def draw_picture(page: Page, picture: Drawing | Image, box: Box, fraction: float) -> Mapping[str, Rect]:
    """Returns where in the window each named thing was drawn."""
    area = page.area(box)
    if isinstance(picture, Image):
        image = _fitted(picture.png, area.get_size())
        area.blit(image, image.get_rect(center=area.get_rect().center))
        return {}
    painter, read_scene = _painter(picture.painter)
    places = painter.paint(area, read_scene(picture.scene), fraction)
    return {name: place.move(area.get_abs_offset()) for name, place in places.items()}


@cache
def _painter(name: str) -> tuple[Painter, Callable[[Any], Any]]:
    """And what turns plain tuples back into its scene."""
    entries = entry_points(group="hcai.painters")
    if name not in entries.names:
        raise unknown("painter", name, entries.names)
    painter = entries[name].load()
    return painter, lru_cache(maxsize=1)(TypeAdapter(painter.scene_type).validate_python)


@lru_cache(maxsize=2)
def _fitted(png: str, size: tuple[int, int]) -> Surface:
    image = pygame.image.load(io.BytesIO(base64.b64decode(png))).convert_alpha()
    return pygame.transform.smoothscale(image, image.get_rect().fit(Rect((0, 0), size)).size)
