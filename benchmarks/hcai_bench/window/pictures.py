"""Painting a screen's picture."""

import base64
import io
from collections.abc import Mapping
from functools import lru_cache

from hcai_bench.live.views import Drawing, Image
from hcai_bench.window.page import Page
from hcai_envs.drawing import Box, Rect, Surface, pygame
from hcai_envs.painters import find_painter


def draw_picture(page: Page, picture: Drawing | Image, box: Box, fraction: float) -> Mapping[str, Rect]:
    """Returns where in the window each named thing was drawn."""
    area = page.area(box)
    if isinstance(picture, Image):
        image = _fitted(picture.png, area.get_size())
        area.blit(image, image.get_rect(center=area.get_rect().center))
        return {}
    painter, read_scene = find_painter(picture.painter)
    places = painter.paint(area, read_scene(picture.scene), fraction)
    return {name: place.move(area.get_abs_offset()) for name, place in places.items()}


def image_size(image: Image) -> tuple[int, int]:
    return _decoded(image.png).get_size()


@lru_cache(maxsize=2)
def _decoded(png: str) -> Surface:
    return pygame.image.load(io.BytesIO(base64.b64decode(png)))


@lru_cache(maxsize=8)
def _fitted(png: str, size: tuple[int, int]) -> Surface:
    image = _decoded(png).convert_alpha()
    return pygame.transform.smoothscale(image, image.get_rect().fit(Rect((0, 0), size)).size)
