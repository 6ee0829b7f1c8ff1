"""The drawing kit that every task and screen shares. It needs no display and starts only pygame's fonts.

Take `Surface` and `Rect` from here: importing pygame first would print its banner.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self, TypeVar
from weakref import WeakSet

import numpy as np

with redirect_stdout(None):
    import pygame
    from pygame import Rect, Surface

Colour = tuple[int, ...]  # red, green, blue and, if it is see-through, alpha
Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height

# Okabe and Ito's colours, which colour-blind readers tell apart.
ORANGE, SKY, GREEN, YELLOW = (230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66)
BLUE, VERMILION, PURPLE = (0, 114, 178), (213, 94, 0), (204, 121, 167)
SEAT_COLOURS = (BLUE, VERMILION, GREEN, PURPLE)

INK, WHITE, PAPER = (44, 38, 48), (255, 255, 255), (253, 247, 234)
BACKDROP, PANEL, MUTED = (36, 42, 58), (54, 63, 84), (172, 182, 202)

Tiles = tuple[tuple[Surface, ...], ...]  # rows of square sprites of one size

_finished: WeakSet[Surface] = WeakSet()


class Painter(NamedTuple):
    """Draws one kind of scene for a front end. Register it in the entry point group `hcai.painters`.

    Attributes:
        scene_type: The scene's class: a `NamedTuple` of numbers, text and further tuples.
        paint: Called with a surface of any size to fill, a scene, and the share of a real-time step that has passed.
            It returns the place of each thing that can be clicked, by name.
        stage: Given a scene, the width and height at which it is laid out for a browser, which then scales it.
    """

    scene_type: type
    paint: Callable[[Surface, Any, float], Mapping[str, Rect]]
    stage: Callable[[Any], tuple[int, int]] = lambda scene: (1280, 720)


class Recorder(Protocol):
    """Stands in for a surface, and notes what the kit's functions of the same names would draw on it."""

    def write(self, words: str, at: Point, size: float, colour: Colour, anchor: str, fit: float | None) -> Rect: ...
    def panel(self, place: Rect, colour: Colour, radius: int, shown: int) -> None: ...
    def stamp(self, sprite: Surface, centre: Point) -> None: ...
    def pave(self, tiles: Tiles, left: int, top: int) -> None: ...
    def moving(self, name: str, at: Point) -> Self: ...


Target = TypeVar("Target", bound=Surface | Recorder)


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour`, moved this share of the way to `other`."""
    return tuple(round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))


def to_array(surface: Surface) -> np.ndarray:
    """A fresh (height, width, 3) uint8 array."""
    pixels = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
    return pixels.reshape(surface.get_height(), surface.get_width(), 3).copy()


def picture_of_text(text: str) -> np.ndarray:
    surface, lines = Surface((480, 272), depth=32), text.splitlines() or [""]
    surface.fill(BACKDROP)
    pitch = min(32, 240 / len(lines))
    for number, line in enumerate(lines):
        write(surface, line, (16, 16 + number * pitch), pitch, WHITE, "topleft", fit=448)
    return to_array(surface)


def font(size: int) -> pygame.font.Font:
    """pygame's bundled font, with capitals about half as many pixels tall as `size`."""
    pygame.font.init()
    try:
        _open_font(size).size("")
    except pygame.error:  # pygame.quit() has closed every font
        _open_font.cache_clear()
    return _open_font(size)


def write(
    surface: Surface | Recorder,
    words: str,
    at: Point,
    size: float,
    colour: Colour = INK,
    anchor: str = "center",
    fit: float | None = None,
) -> Rect:
    """Write a line with its `anchor` (a Rect's, such as "midleft") at a point, shrunk to `fit` a width."""
    if not isinstance(surface, Surface):
        return surface.write(words, at, size, colour, anchor, fit)
    line = _lettering(words, round(size), colour)
    if fit is not None and line.get_width() > max(fit, 0):
        line = _lettering(words, int(size * fit / line.get_width()), colour)
    place = line.get_rect(**{anchor: (round(at[0]), round(at[1]))})
    surface.blit(line, place)
    return place


def panel(surface: Surface | Recorder, box: Box | Rect, colour: Colour = PANEL, radius: float = 12) -> Rect:
    """Draw a rectangle with smooth round corners."""
    place = Rect(*map(round, box))
    fill_bar(surface, place, 1, colour, radius)
    return place


def fill_bar(surface: Surface | Recorder, bar: Rect, share: float, colour: Colour, radius: float) -> None:
    """Draw only the left share of a panel."""
    width, height = bar.size
    if (shown := round(width * share)) <= 0 or height <= 0:
        return
    if isinstance(surface, Surface):
        surface.blit(_rounded((width, height), colour, round(radius)), bar, (0, 0, shown, height))
    else:
        surface.panel(bar, colour, round(radius), shown)


def stamp(surface: Surface | Recorder, sprite: Surface, centre: Point) -> None:
    if isinstance(surface, Surface):
        surface.blit(sprite, sprite.get_rect(center=(round(centre[0]), round(centre[1]))))
    else:
        surface.stamp(sprite, centre)


def pave(surface: Surface | Recorder, tiles: Tiles, left: int, top: int) -> None:
    """Cover a rectangle with rows of `finished` sprites, which are opaque, square and of one size."""
    if isinstance(surface, Surface):
        surface.blit(_paving(tiles), (left, top))
    else:
        surface.pave(tiles, left, top)


def moving(surface: Target, name: str, at: Point) -> Target:
    """What to draw a moving thing on. A browser slides all its parts from where the thing of this name last was."""
    return surface if isinstance(surface, Surface) else surface.moving(name, at)


def finished(sprite: Surface) -> Surface:
    """Promise that a sprite's pixels will not change, so that a browser needs them only once."""
    _finished.add(sprite)
    return sprite


def is_finished(sprite: Surface) -> bool:
    return sprite in _finished


class Canvas:
    """A square sprite in the making, drawn large and then shrunk so that its edges are smooth.

    Lengths are hundredths of its side. Shapes have a line of ink around them, `edge` wide.
    """

    def __init__(self, side: int) -> None:
        self.side = max(side, 1)
        large = self.side * (4 if side < 150 else 2)
        self._scale = large / 100
        self._surface = Surface((large, large), pygame.SRCALPHA)
        self._surface.fill((*INK, 0))

    def box(self, colour: Colour, box: Box, radius: float = 0, edge: float = 2) -> None:
        for paint, grow in _coats(colour, edge):
            corner = round((radius + grow) * self._scale)
            pygame.draw.rect(self._surface, paint, self._rect(box, grow), border_radius=corner)

    def oval(self, colour: Colour, centre: Point, across: float, down: float = 0, edge: float = 2) -> None:
        """`across` and `down` are radii; a circle needs only the first."""
        down = down or across
        box = (centre[0] - across, centre[1] - down, 2 * across, 2 * down)
        for paint, grow in _coats(colour, edge):
            pygame.draw.ellipse(self._surface, paint, self._rect(box, grow))

    def polygon(self, colour: Colour, corners: list[Point], edge: float = 2) -> None:
        if edge:
            self.line(INK, [*corners, corners[0]], 2 * edge)
        pygame.draw.polygon(self._surface, colour, [(x * self._scale, y * self._scale) for x, y in corners])

    def line(self, colour: Colour, points: Iterable[Point], width: float = 2) -> None:
        """A stroke with round ends and joints."""
        for start, end in pairwise(map(pygame.Vector2, points)):
            side = (end - start).rotate(90).normalize() * width / 2
            corners = start + side, end + side, end - side, start - side
            self.polygon(colour, [(corner.x, corner.y) for corner in corners], edge=0)
            for joint in (start, end):
                self.oval(colour, (joint.x, joint.y), width / 2, edge=0)

    def write(self, words: str, centre: Point, size: float, colour: Colour = INK) -> None:
        scale = self._scale
        write(self._surface, words, (centre[0] * scale, centre[1] * scale), size * scale, colour)

    def place(self, other: "Canvas", centre: Point, side: float) -> None:
        """Draw another canvas on this one."""
        sprite = pygame.transform.smoothscale(other._surface, (round(side * self._scale),) * 2)
        stamp(self._surface, sprite, (centre[0] * self._scale, centre[1] * self._scale))

    def sprite(self) -> Surface:
        return finished(pygame.transform.smoothscale(self._surface, (self.side, self.side)))

    def _rect(self, box: Box, grow: float) -> Rect:
        x, y, width, height = box
        edges = (x - grow, y - grow, x + width + grow, y + height + grow)
        left, top, right, bottom = (round(edge * self._scale) for edge in edges)
        return Rect(left, top, right - left, bottom - top)


def _coats(colour: Colour, edge: float) -> list[tuple[Colour, float]]:
    return [(INK, edge), (colour, 0)] if edge else [(colour, 0)]


@lru_cache(maxsize=64)
def _open_font(size: int) -> pygame.font.Font:
    return pygame.font.Font(None, max(size, 4))


@lru_cache(maxsize=1024)
def _lettering(words: str, size: int, colour: Colour) -> Surface:
    return font(size).render(words, True, colour)


@lru_cache(maxsize=4)
def _paving(tiles: Tiles) -> Surface:
    side = tiles[0][0].get_width()
    paving = Surface((len(tiles[0]) * side, len(tiles) * side), depth=32)
    paving.blits([(tile, (x * side, y * side)) for y, row in enumerate(tiles) for x, tile in enumerate(row)])
    return paving


@lru_cache(maxsize=128)
def _rounded(size: tuple[int, int], colour: Colour, radius: int) -> Surface:
    large = Surface((3 * size[0], 3 * size[1]), pygame.SRCALPHA)
    large.fill((*colour[:3], 0))
    pygame.draw.rect(large, colour, large.get_rect(), border_radius=3 * radius)
    return pygame.transform.smoothscale(large, size)
