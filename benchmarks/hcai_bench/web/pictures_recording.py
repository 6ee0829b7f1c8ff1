"""A stand-in for a surface, which keeps a list of what the drawing kit draws on it. static/picture.js reads the list.

It has only the simplest methods of a surface. So a painter that draws in any other way fails on it, and can be given a
real surface instead.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self

from hcai_envs.drawing import BACKDROP, Colour, Point, Rect, Surface, Tiles, font, pygame

Mark = tuple[Any, ...]
Paving = tuple[tuple[str, ...], tuple[str, ...]]  # the names of sprites, and rows with a letter for each tile


class Recording:
    """`name_of` gives the asset of a sprite, and `paving_of` those of a floor of tiles."""

    __slots__ = ("_add", "_name_of", "_paving_of", "_size", "marks", "movers")

    def __init__(
        self, size: tuple[int, int], name_of: Callable[[Surface], str], paving_of: Callable[[Tiles], Paving]
    ) -> None:
        self._size, self._name_of, self._paving_of = size, name_of, paving_of
        self.marks: list[Mark] = [("f", _css(BACKDROP))]
        self.movers: dict[str, tuple[int, int]] = {}
        self._add: Callable[[Mark], None] = self.marks.append

    def get_size(self) -> tuple[int, int]:
        return self._size

    def get_width(self) -> int:
        return self._size[0]

    def get_height(self) -> int:
        return self._size[1]

    def get_rect(self) -> Rect:
        return Rect((0, 0), self._size)

    def fill(self, colour: Colour) -> None:
        self.marks[:] = [("f", _css(colour)[:7])]

    def write(self, words: str, at: Point, size: float, colour: Colour, anchor: str, fit: float | None) -> Rect:
        """The browser's letters have widths of their own, so it does the shrinking to fit."""
        size = max(round(size), 4)
        width, height = _measure(words, size)
        if fit is not None and width > max(fit, 0):
            width, height = _measure(words, int(size * fit / width))
        place = Rect(0, 0, width, height)
        setattr(place, anchor, (round(at[0]), round(at[1])))
        if words:
            align = 0 if "left" in anchor else 1 if "right" in anchor else 0.5
            room = 0 if fit is None else max(round(fit), 1)
            self._add(("t", round(at[0]), place.centery, words, size, _css(colour), align, room))
        return place

    def panel(self, place: Rect, colour: Colour, radius: int, shown: int) -> None:
        x, y, width, height = place
        mark = "p", x, y, width, height, _css(colour), radius
        self._add(mark if shown >= width else (*mark, shown))

    def stamp(self, sprite: Surface, centre: Point) -> None:
        width, height = sprite.get_size()
        x, y = round(centre[0]) - width // 2, round(centre[1]) - height // 2
        self._add(("s", x, y, width, height, self._name_of(sprite)))

    def pave(self, tiles: Tiles, left: int, top: int) -> None:
        self._add(("g", left, top, tiles[0][0].get_width(), *self._paving_of(tiles)))

    def moving(self, name: str, at: Point) -> Self:
        self.movers[name] = round(at[0]), round(at[1])
        layer, marks = object.__new__(type(self)), self.marks
        layer._size, layer._name_of, layer._paving_of = self._size, self._name_of, self._paving_of
        layer.marks, layer.movers, layer._add = marks, self.movers, lambda mark: marks.append(("m", name, mark))
        return layer


@lru_cache(maxsize=256)
def _css(colour: Colour) -> str:
    return "#" + bytes(tuple(pygame.Color(colour))).hex().removesuffix("ff")


@lru_cache(maxsize=4096)
def _measure(words: str, size: int) -> tuple[int, int]:
    if "\n" in words:
        raise ValueError("Only single lines are recorded.")
    face = font(size)
    return face.size(words)[0], face.get_linesize()
