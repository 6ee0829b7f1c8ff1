"""The kitchen's artwork. Each public function returns a cached square sprite, `side` pixels wide."""

from functools import lru_cache
from math import cos, pi, sin

from hcai_envs.drawing import (
    BACKDROP,
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PAPER,
    SEAT_COLOURS,
    SKY,
    VERMILION,
    WHITE,
    YELLOW,
    Canvas,
    Colour,
    Point,
    Surface,
    finished,
    mix,
)
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.scene import ingredients_of

FLOORS = ((245, 236, 218), (234, 222, 200))
WOOD, CRATE = (203, 160, 116), (112, 76, 54)
STEEL, STOVE = (190, 199, 210), (84, 92, 110)
ONION_SKIN, TOMATO_SKIN, BROTH = (250, 214, 110), (214, 58, 38), (190, 120, 40)
SKINS = ((255, 218, 185), (198, 140, 100), (238, 190, 145), (166, 114, 82))
HAIR, BLUSH = (92, 60, 44), (240, 120, 110)
TRIO = ((-1.0, 0.55), (1.0, 0.55), (0.0, -0.75))  # where three things lie in a heap


@lru_cache(maxsize=256)
def item(code: int, side: int) -> Surface:
    return _item(code, side).sprite()


@lru_cache(maxsize=32)
def floor(shade: int, shadowed: bool, side: int) -> Surface:
    """`shade` is 0 or 1. A worktop above it casts a shadow."""
    sprite = Surface((side, side), depth=32)
    sprite.fill(FLOORS[shade])
    if shadowed:
        sprite.fill(mix(FLOORS[shade], INK, 0.12), (0, 0, side, side // 12))
    return finished(sprite)


@lru_cache(maxsize=128)
def tile(kind: int, floor_below: bool, side: int) -> Surface:
    """Any tile but floor. A worktop shows its front where there is floor below it."""
    canvas = Canvas(side)
    canvas.box(mix(WOOD, INK, 0.14), (0, 0, 100, 100), edge=0)
    canvas.box(WOOD, (1.5, 1.5, 97, 97), 5, edge=0)
    for x, y, length in ((12, 24, 34), (52, 47, 36), (20, 70, 26)):
        canvas.line(mix(WOOD, WHITE, 0.12), [(x, y), (x + length, y)])
    if floor_below:
        canvas.box(mix(WOOD, INK, 0.38), (0, 91, 100, 9), edge=0)
    if kind == codes.POT:
        canvas.box(STOVE, (4, 4, 92, 88), 9)
    elif kind == codes.WINDOW:
        _window(canvas)
    elif kind == codes.DISH_SUPPLY:
        _dish_rack(canvas)
    elif kind != codes.COUNTER:
        _crate(canvas, codes.ONION if kind == codes.ONION_SUPPLY else codes.TOMATO)
    return canvas.sprite()


@lru_cache(maxsize=256)
def pot(recipe: int, started: bool, ready: bool, flicker: int, side: int) -> Surface:
    """A pot with a place for each ingredient. `flicker`, 0 or 1, moves its flames or its steam."""
    canvas = Canvas(side)
    if ready:
        canvas.box(GREEN, (4, 4, 92, 88), 9)
    elif started:
        for number, x in enumerate((13, 87)):
            _flame(canvas, x, 40 + 6 * ((number + flicker) % 2))
    canvas.box(STEEL, (7, 33, 86, 7), 3)
    canvas.box(mix(STEEL, STOVE, 0.25), (16, 36, 68, 40), 17)
    canvas.oval(STEEL, (50, 37), 35, 28)
    canvas.oval(_broth(recipe) if started else mix(STOVE, INK, 0.5), (50, 37), 30, 23.5, edge=1)
    for dx, dy in TRIO[codes.size_of(recipe) :]:
        canvas.oval(STOVE, (50 + 14 * dx, 37 + 14 * dy), 6, edge=0)
    _heap(canvas, ingredients_of(recipe), (50, 36), 32)
    if ready:
        for x in (13, 87):
            wisp = [(x + 3 * sin(y / 3 + pi * flicker), y) for y in range(9, 28, 2)]
            canvas.line(WHITE, wisp, 3.5)
        canvas.box(WHITE, (12, 72, 76, 20), 10)
        canvas.write("READY", (50, 83), 26, mix(GREEN, INK, 0.4))
    return canvas.sprite()


@lru_cache(maxsize=512)
def cook(seat: int, facing: int, held: int, side: int) -> Surface:
    canvas, colour, skin = Canvas(side), SEAT_COLOURS[seat], SKINS[seat]
    dx, dy = codes.DIRECTIONS[facing]
    canvas.oval((*INK, 50), (50, 90), 29, 7, edge=0)
    for x in (40, 60):
        canvas.oval(INK, (x + 2 * dx, 88), 8, 5, edge=0)
    canvas.box(colour, (27, 55, 46, 31), 14)
    if facing == codes.NORTH:
        canvas.line(PAPER, [(28, 74), (72, 74)], 3)
        canvas.line(PAPER, [(45, 81), (50, 74), (55, 81)], 3)
    else:
        canvas.box(PAPER, (41 + 11 * dx, 69, 18, 14), 5, edge=0)
    _head(canvas, skin, facing)
    _hat(canvas, seat)
    if held:
        x, y = {codes.NORTH: (76, 45), codes.SOUTH: (50, 77)}.get(facing, (50 + 26 * dx, 73))
        canvas.place(_item(held, side), (x, y), 48)
        hands = [(x - 23, y), (x + 23, y)] if dy > 0 else [(x - 22 * dx, y + (23 if dy else 2))]
    else:
        hands = [(50 + 24 * dx, 71)] if dx else [(25, 67 + 5 * dy), (75, 67 + 5 * dy)]
    for hand in hands:
        canvas.oval(skin, hand, 5)
    return canvas.sprite()


@lru_cache(maxsize=64)
def pointer(seat: int, facing: int, side: int) -> Surface:
    """An arrowhead in a cook's colour."""
    canvas = Canvas(side)
    dx, dy = codes.DIRECTIONS[facing]
    shape = ((24, 0), (-20, 36), (-20, -36))
    corners = [(50.0 + ahead * dx + aside * dy, 50.0 + ahead * dy + aside * dx) for ahead, aside in shape]
    canvas.line(WHITE, [*corners, corners[0]], 18)
    canvas.polygon(SEAT_COLOURS[seat], corners, edge=2)
    return canvas.sprite()


@lru_cache(maxsize=16)
def halo(seat: int, side: int) -> Surface:
    canvas = Canvas(side)
    canvas.oval(SEAT_COLOURS[seat], (50, 82), 45, 17, edge=0)
    canvas.oval(mix(SEAT_COLOURS[seat], WHITE, 0.7), (50, 82), 41, 14, edge=0)
    return canvas.sprite()


@lru_cache(maxsize=16)
def star(side: int) -> Surface:
    canvas = Canvas(side)
    canvas.polygon(YELLOW, _star((50, 53), 44, 44), edge=5)
    return canvas.sprite()


@lru_cache(maxsize=128)
def bubble(seat: int | None, signal: int, side: int) -> Surface:
    """A signal's number in a cook's colour, or in nobody's. For 0, it is empty."""
    canvas, colour = Canvas(side), STOVE if seat is None else SEAT_COLOURS[seat]
    for paint, edge in ((WHITE, 5), (colour, 0)) if signal else ((mix(colour, STOVE, 0.55), 0),):
        canvas.oval(paint, (50, 47), 38 + edge, edge=0)
        canvas.polygon(paint, [(16 - edge, 92 + edge), (20 - edge, 60), (48 + edge, 80 + edge)], edge=0)
    if signal:
        canvas.write(str(signal), (50, 50), 80, WHITE)
    return canvas.sprite()


@lru_cache(maxsize=16)
def no_entry(seat: int, side: int) -> Surface:
    canvas = Canvas(side)
    canvas.oval(WHITE, (50, 50), 44, edge=3)
    canvas.oval(SEAT_COLOURS[seat], (50, 50), 38, edge=0)
    canvas.box(WHITE, (22, 41, 56, 18), 3, edge=0)
    return canvas.sprite()


@lru_cache(maxsize=16)
def hourglass(side: int) -> Surface:
    canvas = Canvas(side)
    for end in (12, 88):
        canvas.polygon(PAPER, [(22, end), (78, end), (50, 50)], edge=5)
    return canvas.sprite()


@lru_cache(maxsize=16)
def fog(over_a_pot: bool, side: int) -> Surface:
    """It covers a tile that is out of view. A pot is not drawn there, since it would look empty."""
    canvas = Canvas(side)
    canvas.box((*BACKDROP, 165), (0, 0, 100, 100), edge=0)
    if over_a_pot:
        canvas.write("POT ?", (50, 50), 34, STEEL)
    return canvas.sprite()


def _item(code: int, side: int) -> Canvas:
    canvas = Canvas(side)
    if code == codes.ONION:
        for edge in (4, 0):
            canvas.polygon(ONION_SKIN, [(50, 7), (57, 26), (70, 38), (30, 38), (43, 26)], edge=edge)
            canvas.oval(ONION_SKIN, (50, 60), 35, 30, edge=edge)
        for bulge in (-17, 0, 17):
            rib = [(50 + bulge * sin(pi * step / 10), 30 + 6 * step) for step in range(1, 10)]
            canvas.line(ORANGE, rib, 3)
    elif code == codes.TOMATO:
        canvas.oval(TOMATO_SKIN, (50, 56), 40, 33, edge=4)
        canvas.oval(mix(TOMATO_SKIN, WHITE, 0.6), (28, 54), 5, 8, edge=0)
        canvas.polygon(GREEN, _star((50, 30), 25, 16), edge=2.5)
    else:
        canvas.oval(WHITE, (50, 52), 45, 40, edge=4)
        if code == codes.DISH:
            canvas.oval(SKY, (50, 52), 33, 28, edge=0)
            canvas.oval(mix(WHITE, SKY, 0.12), (50, 52), 29, 24, edge=0)
        else:
            canvas.oval(_broth(code - codes.SOUP), (50, 52), 37, 32, edge=0)
            _heap(canvas, ingredients_of(code - codes.SOUP), (50, 50), 38)
    return canvas


def _broth(recipe: int) -> Colour:
    return mix(BROTH, (244, 150, 110), codes.tomatoes_in(recipe) / max(codes.size_of(recipe), 1))


def _heap(canvas: Canvas, items: list[int], centre: Point, side: float) -> None:
    for code, (dx, dy) in reversed(list(zip(items, TRIO, strict=False))):
        at = centre[0] + 0.44 * side * dx, centre[1] + 0.44 * side * dy
        canvas.place(_item(code, canvas.side // 2), at, side)


def _star(centre: Point, across: float, down: float) -> list[Point]:
    spokes = ((pi * corner / 5, 0.48 if corner % 2 else 1) for corner in range(10))
    return [(centre[0] + across * r * sin(turn), centre[1] - down * r * cos(turn)) for turn, r in spokes]


def _flame(canvas: Canvas, x: float, top: float) -> None:
    for colour, radius, tip in ((VERMILION, 8.0, top), (YELLOW, 4.5, top + 11)):
        canvas.oval(colour, (x, 65), radius, edge=0)
        canvas.polygon(colour, [(x - radius, 64), (x, tip), (x + radius, 64)], edge=0)


def _crate(canvas: Canvas, code: int) -> None:
    canvas.box(CRATE, (9, 12, 82, 72), 6)
    _heap(canvas, [code] * 3, (50, 42), 46)
    canvas.box(mix(WOOD, PAPER, 0.45), (7, 70, 86, 16), 3)
    canvas.write("ONIONS" if code == codes.ONION else "TOMATOES", (50, 79), 19, CRATE)


def _dish_rack(canvas: Canvas) -> None:
    canvas.box(mix(SKY, STOVE, 0.45), (9, 12, 82, 72), 6)
    for y in (52, 44, 36, 28):
        canvas.oval(WHITE, (50, y), 30, 15)
    canvas.oval(SKY, (50, 28), 20, 9, edge=0)
    canvas.oval(mix(WHITE, SKY, 0.12), (50, 28), 17.5, 7, edge=0)
    canvas.box(mix(WOOD, PAPER, 0.45), (7, 70, 86, 16), 3)
    canvas.write("DISHES", (50, 79), 19, CRATE)


def _window(canvas: Canvas) -> None:
    canvas.box(mix(BLUE, INK, 0.6), (9, 10, 82, 72), 4)
    canvas.oval(YELLOW, (50, 42), 4, edge=1.5)
    canvas.oval(YELLOW, (50, 65), 21, 20, edge=1.5)
    canvas.line(WHITE, [(37, 60), (39, 55), (44, 51)], 3)
    canvas.box(STEEL, (24, 65, 52, 5), 2, edge=1.5)
    for stripe in range(5):
        canvas.box(WHITE if stripe % 2 else VERMILION, (5 + 18 * stripe, 6, 18, 25), 7, edge=1.5)
    canvas.box(VERMILION, (5, 5, 90, 6), 2, edge=1.5)
    canvas.box(PAPER, (7, 70, 86, 16), 3)
    canvas.write("SERVE", (50, 79), 21)


def _head(canvas: Canvas, skin: Colour, facing: int) -> None:
    dx = codes.DIRECTIONS[facing][0]
    canvas.oval(skin if facing == codes.SOUTH else HAIR, (50, 46), 20, 17)
    if facing == codes.NORTH:
        return
    if dx:
        canvas.oval(skin, (50 + 21 * dx, 49), 3.5, edge=1.5)
        canvas.oval(skin, (50 + 5 * dx, 47), 15.5, 15, edge=0)
    for eye in (12 * dx,) if dx else (-8, 8):
        canvas.oval(mix(skin, BLUSH, 0.6), (50 + eye * (0.4 if dx else 1.6), 52), 3.6, 2.6, edge=0)
        canvas.oval(INK, (50 + eye, 46), 2.5, 3.3, edge=0)
    canvas.line(INK, [(50 + 12 * dx + x, y) for x, y in ((-3.5, 54), (-1.5, 56), (1.5, 56), (3.5, 54))], 1.6)


def _hat(canvas: Canvas, seat: int) -> None:
    for edge in (2, 0):  # the second pass wipes out the lines between the puffs
        for puff in ((35, 19), (65, 19), (50, 15)):
            canvas.oval(WHITE, puff, 12, edge=edge)
        canvas.box(WHITE, (33, 18, 34, 16), edge=edge)
    canvas.box(SEAT_COLOURS[seat], (31, 31, 38, 6), 3)
    canvas.write(str(seat + 1), (50, 19), 36)
