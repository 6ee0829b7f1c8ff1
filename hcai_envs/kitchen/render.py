"""The kitchen as a picture: a header with the score, orders and clock, above the board."""

from functools import lru_cache
from math import ceil, cos, pi, sin
from typing import NamedTuple

import numpy as np

from hcai_envs.drawing import (
    BACKDROP,
    INK,
    ORANGE,
    SEAT_COLOURS,
    VERMILION,
    WHITE,
    YELLOW,
    Painter,
    Point,
    Rect,
    Surface,
    Tiles,
    fill_bar,
    mix,
    moving,
    panel,
    pave,
    stamp,
    to_array,
    write,
)
from hcai_envs.kitchen import codes, header, sprites
from hcai_envs.kitchen.header import GAP, HEIGHT
from hcai_envs.kitchen.scene import CHEER_STEPS, Pot, Scene, Serving, signed

_STAGE_TILE = 256  # pixels. It is the same in every kitchen, so that all share their sprites
_TAG_COLOURS = tuple(mix(colour, INK, 0.3) for colour in SEAT_COLOURS)


class _Board(NamedTuple):
    """Where the grid lies on a surface."""

    surface: Surface
    left: int
    top: int
    side: int  # of a tile

    def point(self, position: Point, x: float = 0.5, y: float = 0.5) -> Point:
        """A point within a tile; by default its centre."""
        return self.left + (position[0] + x) * self.side, self.top + (position[1] + y) * self.side

    def put(self, sprite: Surface, position: Point, x: float = 0.5, y: float = 0.5) -> None:
        stamp(self.surface, sprite, self.point(position, x, y))


def picture(scene: Scene) -> np.ndarray:
    """(height, width, 3) uint8. The size follows from the grid, in multiples of 16 for video encoders."""
    columns, rows = len(scene.tiles[0]), len(scene.tiles)
    side = 16 * min(6, max(3, 64 // max(columns, rows)))
    surface = Surface((max(columns * side + 32, 640), rows * side + 128), depth=32)
    draw(surface, scene)
    return to_array(surface)


def draw(surface: Surface, scene: Scene, fraction: float = 1.0) -> dict[str, Rect]:
    """Fill a surface of any size. Cooks stand `fraction` of the way from their previous places to their present ones.

    Nothing in a kitchen can be clicked, so it returns no places.
    """
    width, height = surface.get_size()
    header_width = header.width(scene)
    unit = min(width / header_width, height / 34, max(16, height / 44))
    top, margin = (HEIGHT + 3 * GAP) * unit, 1.5 * GAP * unit
    columns, rows = len(scene.tiles[0]), len(scene.tiles)
    side = max(1, int(min((width - 2 * margin) / columns, (height - top - margin) / rows)))
    left = (width - columns * side) // 2
    board = _Board(surface, left, round(top + (height - top - margin - rows * side) / 2), side)

    surface.fill(BACKDROP)
    span = min(width - 2 * margin, max(columns * side, header_width * unit))
    header.draw(surface, scene, (width - span) / 2, span, unit)
    pave(surface, _room(scene.tiles, side), board.left, board.top)
    for position, item in scene.items:
        board.put(sprites.item(item, round(0.66 * side)), position, y=0.46)
    for pot in scene.pots:
        _pot(board, pot, scene.step // 2 % 2)
    for position, seat in scene.bars:
        board.put(sprites.no_entry(seat, round(0.34 * side)), position, 0.19 + 0.21 * seat, 0.19)
    for x, y in scene.fog:
        middle = side // 2 / side  # a whole number of pixels, so that tiles of an odd size leave no seams
        board.put(sprites.fog(scene.tiles[y][x] == codes.POT, side), (x, y), middle, middle)
    _cooks(board, scene, min(max(fraction, 0), 1))
    for serving in scene.servings:
        if (age := (scene.step + fraction - serving.step) / CHEER_STEPS) < 1:
            _cheer(board, serving, age)
    return {}


def stage(scene: Scene) -> tuple[int, int]:
    """Just large enough for the header and for tiles of the standard size."""
    columns, rows, units_around = len(scene.tiles[0]), len(scene.tiles), HEIGHT + 4.5 * GAP
    unit = rows * _STAGE_TILE / (44 - units_around)
    width = max(columns * _STAGE_TILE + 3 * GAP * unit, header.width(scene) * unit)
    return ceil(width) + 1, ceil(44 * unit)


PAINTER = Painter(Scene, draw, stage)


@lru_cache(maxsize=256)
def _room(tiles: tuple[tuple[int, ...], ...], side: int) -> Tiles:
    """All that never moves."""

    def sprite(x: int, y: int) -> Surface:
        if tiles[y][x] == codes.FLOOR:
            return sprites.floor((x + y) % 2, tiles[y - 1][x] != codes.FLOOR, side)
        return sprites.tile(tiles[y][x], y + 1 < len(tiles) and tiles[y + 1][x] == codes.FLOOR, side)

    return tuple(tuple(sprite(x, y) for x in range(len(row))) for y, row in enumerate(tiles))


def _pot(board: _Board, pot: Pot, flicker: int) -> None:
    side, position = board.side, pot.position
    board.put(sprites.pot(pot.recipe, pot.started, pot.ready, flicker, side), position)
    if pot.started and not pot.ready:
        bar = panel(board.surface, (*board.point(position, 0.08, 0.7), 0.84 * side, 0.24 * side), WHITE, side)
        fill_bar(board.surface, bar, pot.tick / pot.cook_time, ORANGE, side)
        at = bar.centerx, bar.centery + 0.015 * side
        write(board.surface, str(pot.steps_left), at, max(0.32 * side, 14), fit=bar.width)


def _cheer(board: _Board, serving: Serving, age: float) -> None:
    """The points for a soup rise from where it was served, as `age` runs from 0 to 1."""
    side, rise = board.side, 1 - (1 - age) ** 3
    x, y = board.point(serving.window, y=0.7 - 0.35 * rise)
    name = f"{serving.step}:{serving.window[0]}:{serving.window[1]}"
    colour, ink = (YELLOW, INK) if serving.points > 0 else (VERMILION, WHITE)
    for ray in range(6 if serving.points > 0 else 0):
        at = x + 0.75 * side * rise * cos(ray * pi / 3), y + 0.5 * side * rise * sin(ray * pi / 3)
        stamp(moving(board.surface, f"{name}:{ray}", at), sprites.star(side // 5), at)
    rising = moving(board.surface, name, (x, y))
    badge = panel(rising, (x - 0.42 * side, y - 0.2 * side, 0.84 * side, 0.4 * side), colour, 0.2 * side)
    words = signed(serving.points)
    write(rising, words, (x, y + 0.02 * side), 0.46 * side, ink, fit=0.9 * badge.width)


def _on_the_way(origin: Point, goal: Point, fraction: float) -> Point:
    hop = 0.06 * sin(pi * fraction) if origin != goal else 0
    return origin[0] + (goal[0] - origin[0]) * fraction, origin[1] + (goal[1] - origin[1]) * fraction - hop


def _cooks(board: _Board, scene: Scene, fraction: float) -> None:
    side, you = board.side, scene.you
    cooks = {seat: cook for seat, cook in enumerate(scene.cooks) if cook}
    places: dict[int, Point] = {seat: cook.position for seat, cook in cooks.items()}
    for seat, origin in enumerate(scene.previous if fraction < 1 else ()):
        if origin and seat in places:
            places[seat] = _on_the_way(origin, places[seat], fraction)
    centres = {seat: board.point(place) for seat, place in places.items()}
    layers = {seat: moving(board.surface, str(seat), centre) for seat, centre in centres.items()}
    if (marked := scene.judged if you is None else you) is not None and marked in cooks:
        stamp(layers[marked], sprites.halo(marked, side), centres[marked])
    for seat in sorted(cooks, key=lambda seat: places[seat][1]):
        stamp(layers[seat], sprites.cook(seat, cooks[seat].facing, cooks[seat].held, side), centres[seat])
    arrow_side = max(side // 4, min(side // 2, 14))
    for seat, cook in cooks.items():
        dx, dy = codes.DIRECTIONS[cook.facing]
        at = board.point(places[seat], 0.5 + 0.52 * dx, 0.5 + 0.52 * dy)
        stamp(layers[seat], sprites.pointer(seat, cook.facing, arrow_side), at)
        if scene.signals and scene.signals[seat]:
            bubble = sprites.bubble(seat, scene.signals[seat], round(0.44 * side))
            stamp(layers[seat], bubble, board.point(places[seat], 0.86, 0.08))
        if seat == scene.resting:
            stamp(layers[seat], sprites.hourglass(round(0.28 * side)), board.point(places[seat], 0.12, 0.44))
    if you is not None:
        height = max(0.17 * side, 12)
        x, y = board.point(places[you], 0.28, 0.1)
        box = x - 2.1 * height, y - height / 2, 2.1 * height, height
        tag = panel(layers[you], box, _TAG_COLOURS[you], height / 2)
        write(layers[you], "YOU", (tag.centerx, tag.centery + 0.05 * height), 1.05 * height, WHITE)
    for seat in cooks if scene.judged is not None else ():
        _name_tag(layers[seat], board.point(places[seat], 0.5, 0.15), side, is_judged=seat == scene.judged)


def _name_tag(layer: Surface, at: Point, side: int, is_judged: bool) -> None:
    height = max((0.26 if is_judged else 0.2) * side, 12)
    words, width, fill, ink = ("AI", 1.7 * height, YELLOW, INK) if is_judged else ("simulated", 4 * height, INK, WHITE)
    tag = panel(layer, (at[0] - width / 2, at[1] - height / 2, width, height), fill, height / 2)
    write(layer, words, (tag.centerx, tag.centery + 0.05 * height), 1.05 * height, ink)
