"""The kitchen as a picture: a header with the score, orders and clock, above the board."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, cos, pi, sin
from typing import NamedTuple

import numpy as np

from hcai_envs.drawing import (
    BACKDROP,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    PAPER,
    SEAT_COLOURS,
    SKY,
    WHITE,
    YELLOW,
    Colour,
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
from hcai_envs.kitchen import codes, sprites
from hcai_envs.kitchen.scene import CHEER_STEPS, Cook, Order, Pot, Scene, Serving, ingredients_of, points

# The header's lengths, in a unit that follows the surface's size.
_GAP, _HEADER_HEIGHT, _ORDER_WIDTH, _SCORE_WIDTH, _CLOCK_WIDTH = 0.6, 4.6, 5.0, 7.0, 9.0
_LAST_STRETCH = 0.9  # of the horizon, after which the clock changes colour
_STAGE_TILE = 256  # pixels. It is the same in every kitchen, so that all share their sprites
_TAG_COLOURS = tuple(mix(colour, INK, 0.3) for colour in SEAT_COLOURS)
_BONUS_COLOUR = mix(PAPER, YELLOW, 0.55)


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
    header_width = _header_width(scene)
    unit = min(width / header_width, height / 34, max(16, height / 44))
    top, margin = (_HEADER_HEIGHT + 3 * _GAP) * unit, 1.5 * _GAP * unit
    columns, rows = len(scene.tiles[0]), len(scene.tiles)
    side = max(1, int(min((width - 2 * margin) / columns, (height - top - margin) / rows)))
    left = (width - columns * side) // 2
    board = _Board(surface, left, round(top + (height - top - margin - rows * side) / 2), side)

    surface.fill(BACKDROP)
    span = min(width - 2 * margin, max(columns * side, header_width * unit))
    _header(surface, scene, (width - span) / 2, span, unit)
    pave(surface, _room(scene.tiles, side), board.left, board.top)
    for position, item in scene.items:
        board.put(sprites.item(item, round(0.66 * side)), position, y=0.46)
    for pot in scene.pots:
        _pot(board, pot, scene.step // 2 % 2)
    places: list[Point] = [cook.position for cook in scene.cooks]
    if scene.previous and fraction < 1:
        places = [_on_the_way(*ends, max(fraction, 0)) for ends in zip(scene.previous, places, strict=True)]
    _cooks(board, scene.cooks, places, scene.you)
    for serving in scene.servings:
        if (age := (scene.step + fraction - serving.step) / CHEER_STEPS) < 1:
            _cheer(board, serving, age)
    return {}


def stage(scene: Scene) -> tuple[int, int]:
    """Just large enough for the header and for tiles of the standard size."""
    columns, rows, units_around = len(scene.tiles[0]), len(scene.tiles), _HEADER_HEIGHT + 4.5 * _GAP
    unit = rows * _STAGE_TILE / (44 - units_around)
    width = max(columns * _STAGE_TILE + 3 * _GAP * unit, _header_width(scene) * unit)
    return ceil(width) + 1, ceil(44 * unit)


PAINTER = Painter(Scene, draw, stage)


def _header_width(scene: Scene) -> float:
    return _SCORE_WIDTH + _CLOCK_WIDTH + len(scene.orders) * (_ORDER_WIDTH + _GAP) + 5 * _GAP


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
    for ray in range(6):
        at = x + 0.75 * side * rise * cos(ray * pi / 3), y + 0.5 * side * rise * sin(ray * pi / 3)
        stamp(moving(board.surface, f"{name}:{ray}", at), sprites.star(side // 5), at)
    rising = moving(board.surface, name, (x, y))
    badge = panel(rising, (x - 0.42 * side, y - 0.2 * side, 0.84 * side, 0.4 * side), YELLOW, 0.2 * side)
    words = _signed(serving.points)
    write(rising, words, (x, y + 0.02 * side), 0.46 * side, fit=0.9 * badge.width)


def _on_the_way(origin: Point, goal: Point, fraction: float) -> Point:
    hop = 0.06 * sin(pi * fraction) if origin != goal else 0
    return origin[0] + (goal[0] - origin[0]) * fraction, origin[1] + (goal[1] - origin[1]) * fraction - hop


def _cooks(board: _Board, cooks: Sequence[Cook], places: list[Point], you: int | None) -> None:
    side, centres = board.side, [board.point(place) for place in places]
    layers = [moving(board.surface, str(seat), centre) for seat, centre in enumerate(centres)]
    if you is not None:
        stamp(layers[you], sprites.halo(you, side), centres[you])
    for seat in sorted(range(len(cooks)), key=lambda seat: places[seat][1]):
        stamp(layers[seat], sprites.cook(seat, cooks[seat].facing, cooks[seat].held, side), centres[seat])
    arrow_side = max(side // 4, min(side // 2, 14))
    for seat, cook in enumerate(cooks):
        dx, dy = codes.DIRECTIONS[cook.facing]
        at = board.point(places[seat], 0.5 + 0.52 * dx, 0.5 + 0.52 * dy)
        stamp(layers[seat], sprites.pointer(seat, cook.facing, arrow_side), at)
    if you is not None:
        height = max(0.17 * side, 12)
        x, y = board.point(places[you], 0.28, 0.1)
        box = x - 2.1 * height, y - height / 2, 2.1 * height, height
        tag = panel(layers[you], box, _TAG_COLOURS[you], height / 2)
        write(layers[you], "YOU", (tag.centerx, tag.centery + 0.05 * height), 1.05 * height, WHITE)


def _header(surface: Surface, scene: Scene, left: float, span: float, unit: float) -> None:
    def card(x: float, width: float, colour: Colour = PANEL) -> Rect:
        return panel(surface, (x, 1.5 * _GAP * unit, width * unit, _HEADER_HEIGHT * unit), colour, 0.8 * unit)

    score = card(left, _SCORE_WIDTH)
    write(surface, "SCORE", (score.centerx, score.top + unit), 1.3 * unit, MUTED)
    at = score.centerx, score.top + 3 * unit
    write(surface, points(scene.score), at, 3.6 * unit, YELLOW, fit=score.width - unit)

    clock = card(left + span - _CLOCK_WIDTH * unit, _CLOCK_WIDTH)
    write(surface, "STEP", (clock.centerx, clock.top + unit), 1.3 * unit, MUTED)
    at = clock.centerx, clock.top + 2.5 * unit
    write(surface, f"{scene.step} / {scene.horizon}", at, 2.2 * unit, WHITE, fit=clock.width - unit)
    box = clock.left + 0.7 * unit, clock.top + 3.5 * unit, clock.width - 1.4 * unit, 0.5 * unit
    share = scene.step / scene.horizon
    fill_bar(surface, panel(surface, box, BACKDROP, unit), share, SKY if share < _LAST_STRETCH else ORANGE, unit)

    pitch = (_ORDER_WIDTH + _GAP) * unit
    first = (score.right + clock.left - len(scene.orders) * pitch + _GAP * unit) / 2
    for number, order in enumerate(scene.orders):
        colour = _BONUS_COLOUR if order.bonus else PAPER
        _order(surface, card(first + number * pitch, _ORDER_WIDTH, colour), order, unit)


def _order(surface: Surface, card: Rect, order: Order, unit: float) -> None:
    ingredients = ingredients_of(order.recipe)
    for number, item in enumerate(ingredients):
        x = card.centerx + (number - (len(ingredients) - 1) / 2) * 1.5 * unit
        stamp(surface, sprites.item(item, round(1.8 * unit)), (x, card.top + 1.5 * unit))
    value = _signed(order.value)
    write(surface, value, (card.centerx, card.top + 3.5 * unit), 2.2 * unit, fit=card.width - 0.6 * unit)
    if order.bonus:
        at = card.right - 0.3 * unit, card.top + 0.1 * unit
        stamp(surface, sprites.star(round(1.8 * unit)), at)


def _signed(value: float) -> str:
    return f"+{points(value)}" if value > 0 else points(value)
