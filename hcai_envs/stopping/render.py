"""The stopping task as a picture: a cat on a scale, the advice, and the sequence so far."""

from functools import lru_cache

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.drawing import Canvas, Rect, Surface, panel, stamp, write
from hcai_envs.stopping.scene import Scene

_COATS = ((240, 170, 90), (170, 175, 190), (245, 235, 220), (150, 115, 90), (110, 110, 125))
_PINK = (240, 160, 170)
_MOST_CARDS = 12
_NARROW_WIDTH, _NARROW_UNIT, _NARROW_ROW = 34, 32, 8  # its width in units, the stage's unit, and the cards in a row


def picture(scene: Scene) -> np.ndarray:
    surface = Surface((800, 512), depth=32)
    draw(surface, scene)
    return kit.to_array(surface)


def draw(surface: Surface, scene: Scene, fraction: float = 1.0) -> dict[str, Rect]:
    """Fill a surface of any size. Nothing in it moves or can be clicked."""
    surface.fill(kit.BACKDROP)
    if surface.get_size() == stage(scene):
        _draw_narrow(surface, scene)
        return {}
    unit = min(surface.get_width() / 50, surface.get_height() / 32)
    x, top = surface.get_width() / 2, (surface.get_height() - 32 * unit) / 2
    write(surface, scene.status, (x, top + 2.2 * unit), 2.6 * unit, _verdict_colour(scene))
    stamp(surface, _current_cat(scene, round(16 * unit)), (x, top + 11.6 * unit))
    panel(surface, (x - 8 * unit, top + 18.8 * unit, 16 * unit, unit), kit.MUTED, unit / 2)
    dial = panel(surface, (x - 5.5 * unit, top + 19.8 * unit, 11 * unit, 4.2 * unit), kit.PAPER, unit / 2)
    write(surface, scene.label(scene.position), dial.center, 4.6 * unit, fit=10 * unit)
    if scene.noise:
        doubt = f"give or take {scene.noise:g}"
        write(surface, doubt, (dial.right + unit, dial.centery), 1.7 * unit, kit.MUTED, "midleft")
    if scene.advice:
        bubble = panel(surface, (x + 9 * unit, top + 8 * unit, 14.5 * unit, 6 * unit), kit.PANEL, unit)
        write(surface, "Advice", (bubble.centerx, bubble.top + 1.5 * unit), 1.6 * unit, kit.MUTED)
        write(surface, scene.advice, (bubble.centerx, bubble.top + 3.9 * unit), 2.5 * unit, kit.YELLOW, fit=13 * unit)
    _draw_cards(surface, scene, _shown_cats(scene), Rect(x - 24 * unit, top + 26 * unit, 48 * unit, 4.4 * unit))
    return {}


def stage(scene: Scene) -> tuple[int, int]:
    """At this size the picture has a narrow layout, whose letters can be read on a phone."""
    return _NARROW_WIDTH * _NARROW_UNIT, (28 if scene.length <= _NARROW_ROW else 33) * _NARROW_UNIT


PAINTER = kit.Painter(Scene, draw, stage)


def _draw_narrow(surface: Surface, scene: Scene) -> None:
    unit = _NARROW_UNIT
    x = _NARROW_WIDTH * unit / 2
    write(surface, scene.status, (x, 2.2 * unit), 2.5 * unit, _verdict_colour(scene), fit=32 * unit)
    stamp(surface, _current_cat(scene, 13 * unit), (x, 10.4 * unit))
    panel(surface, (x - 7 * unit, 16.3 * unit, 14 * unit, 0.9 * unit), kit.MUTED, unit / 2)
    dial = panel(surface, (x - 5 * unit, 17.2 * unit, 10 * unit, 4 * unit), kit.PAPER, unit / 2)
    write(surface, scene.label(scene.position), dial.center, 4.6 * unit, fit=9 * unit)
    if scene.noise:
        at = dial.right + 0.6 * unit, dial.centery
        write(surface, f"give or take {scene.noise:g}", at, 1.9 * unit, kit.MUTED, "midleft", 11 * unit)
    if scene.advice:
        bubble = panel(surface, (x + 6.6 * unit, 6 * unit, 9.6 * unit, 7.8 * unit), kit.PANEL, unit)
        write(surface, "Advice", (bubble.centerx, bubble.top + 1.5 * unit), 1.9 * unit, kit.MUTED)
        for number, word in enumerate(scene.advice.split()):
            y = bubble.top + (3.8 + 2.3 * number) * unit
            write(surface, word, (bubble.centerx, y), 2.6 * unit, kit.YELLOW, fit=8.6 * unit)
    cats = _shown_cats(scene)
    in_a_row = len(cats) if len(cats) <= _NARROW_ROW else (len(cats) + 1) // 2
    for row, first in enumerate(range(0, len(cats), in_a_row)):
        strip = Rect(unit / 2, (22.4 + 5 * row) * unit, (_NARROW_WIDTH - 1) * unit, 4.2 * unit)
        _draw_cards(surface, scene, cats[first : first + in_a_row], strip)


def _verdict_colour(scene: Scene) -> kit.Colour:
    return kit.WHITE if scene.won is None else kit.SKY if scene.won else kit.ORANGE


def _current_cat(scene: Scene, side: int) -> Surface:
    girth = round(min(max(scene.weights[scene.position], 0), 100) / 5)
    return _cat(side, girth, scene.position % len(_COATS))


def _shown_cats(scene: Scene) -> range:
    """Of a long sequence, those around the current one."""
    count = min(scene.length, _MOST_CARDS)
    first = min(max(scene.position - count + 3, 0), scene.length - count)
    return range(first, first + count)


def _draw_cards(surface: Surface, scene: Scene, cats: range, strip: Rect) -> None:
    """A card for each of the cats. A bar marks the heaviest seen."""
    first, count = cats.start, len(cats)
    pitch = min(strip.width / count, 1.25 * strip.height)
    for cat in cats:
        left = strip.centerx + (cat - first - count / 2 + 0.05) * pitch
        seen, current = cat < len(scene.weights), cat == scene.position
        card = panel(
            surface, (left, strip.top, 0.9 * pitch, strip.height), kit.PAPER if current else kit.PANEL, pitch / 8
        )
        colour = kit.INK if current else kit.WHITE if seen else kit.MUTED
        write(surface, scene.label(cat) if seen else "?", card.center, 0.55 * strip.height, colour, fit=0.8 * pitch)
        if seen and scene.weights[cat] == max(scene.weights):
            panel(surface, (card.left, card.bottom + pitch / 20, card.width, pitch / 14), kit.YELLOW, pitch / 30)


@lru_cache(maxsize=128)
def _cat(side: int, girth: int, coat: int) -> Surface:
    """`girth` runs from 0 to 20."""
    canvas, fur, wide = Canvas(side), _COATS[coat], 15 + girth
    tail = [(50 + wide - 4, 86), (50 + wide + 7, 78), (50 + wide + 9, 62)]
    canvas.line(kit.INK, tail, 9)
    canvas.line(fur, tail, 6)
    canvas.oval(fur, (50, 68), wide, 26, edge=1.5)
    canvas.oval(kit.mix(fur, kit.WHITE, 0.55), (50, 73), 0.6 * wide, 18, edge=0)
    for side_sign in (-1, 1):
        canvas.oval(fur, (50 + 9 * side_sign, 91), 6.5, 4, edge=1.2)
        canvas.polygon(fur, [(50 + 18 * side_sign, 26), (50 + 18 * side_sign, 7), (50 + 4 * side_sign, 18)], edge=1.5)
        canvas.polygon(_PINK, [(50 + 16 * side_sign, 22), (50 + 16 * side_sign, 12), (50 + 8 * side_sign, 18)], edge=0)
    canvas.oval(fur, (50, 32), 19 + girth / 5, 16, edge=1.5)
    for side_sign in (-1, 1):
        canvas.oval(kit.INK, (50 + 8 * side_sign, 30), 2.4, 3.2, edge=0)
        canvas.oval(kit.WHITE, (49.3 + 8 * side_sign, 29), 0.9, edge=0)
        canvas.line(kit.INK, [(50, 37), (50 + 2 * side_sign, 40), (50 + 5 * side_sign, 39)], 0.9)
        for droop in (-2, 2):
            canvas.line(kit.INK, [(50 + 12 * side_sign, 37 + droop / 2), (50 + 21 * side_sign, 37 + droop)], 0.6)
    canvas.polygon(_PINK, [(47.5, 34.5), (52.5, 34.5), (50, 37.5)], edge=0.4)
    return canvas.sprite()
