"""A trial as a picture: each option's outcomes as bars, the answers so far, and the payoff."""

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.drawing import Colour, Rect, Surface, panel, write
from hcai_envs.gambles.knowledge import LABELS
from hcai_envs.gambles.scene import LATEST, Scene, Side, amount

_COLOURS = kit.SKY, kit.ORANGE
_FEWEST_ROWS = 3  # so that two outcomes do not fill a panel


def picture(scene: Scene) -> np.ndarray:
    surface = Surface((800, 512), depth=32)
    surface.fill(kit.BACKDROP)
    write(surface, scene.status, (400, 32), 38, kit.WHITE, fit=760)
    _draw_options(surface, scene, Rect(24, 64, 752, 356))
    notes = "     ".join(f"{heading}: {words}" for heading, words in scene.notes)
    write(surface, notes, (400, 448), 32, kit.YELLOW, fit=760)
    write(surface, scene.feedback(), (400, 486), 30, kit.MUTED, fit=760)
    return kit.to_array(surface)


def paint(surface: Surface, scene: Scene, fraction: float) -> dict[str, Rect]:
    """Only the options, for screens that give the rest in words."""
    _draw_options(surface, scene, Rect(0, 0, 160, 76).fit(surface.get_rect()).scale_by(0.95))
    return {}


PAINTER = kit.Painter(Scene, paint, lambda scene: (1600, 760))


def _draw_options(surface: Surface, scene: Scene, place: Rect) -> None:
    unit, described = place.height / 24, scene.sides[0].described
    width, height = (place.width - unit) / 2, place.height - (5.5 * unit if scene.has_history and not described else 0)
    rows = max(_FEWEST_ROWS, *(len(side.outcomes) for side in scene.sides))
    for option, side in enumerate(scene.sides):
        box = panel(surface, (place.left + option * (width + unit), place.top, width, height), kit.PANEL, unit)
        write(surface, LABELS[option], (box.centerx, box.top + 2.2 * unit), 4 * unit, _COLOURS[option])
        body = Rect(box.left + unit, box.top + 4.2 * unit, box.width - 2 * unit, box.height - 5 * unit)
        if scene.has_history:
            _draw_side(surface, side, body, rows, _COLOURS[option])
        else:
            _draw_outcome(surface, scene, option, body)
    if scene.latest and scene.has_history:
        _draw_latest(surface, scene, Rect(place.left, place.bottom - 5 * unit, place.width, 5 * unit))


def _draw_outcome(surface: Surface, scene: Scene, option: int, body: Rect) -> None:
    """Its number tells it from the one before, which is often the same amount."""
    middle = body.centerx, body.top + 0.4 * body.height
    if not scene.latest or scene.latest[-1][0] != option:
        write(surface, "?", middle, body.height / 3, kit.MUTED)
        return
    write(surface, amount(scene.latest[-1][1]), middle, body.height / 2, kit.WHITE, fit=body.width)
    write(surface, f"Draw {scene.seen}", (body.centerx, body.top + 0.8 * body.height), body.height / 7, kit.MUTED)


def _draw_side(surface: Surface, side: Side, body: Rect, rows: int, colour: Colour) -> None:
    if not side.outcomes:
        write(surface, "Nothing seen yet", body.center, body.height / 6, kit.MUTED, fit=body.width)
    pitch, width = body.height / rows, body.width
    size = min(0.95 * pitch, width / 8)
    for row, (outcome, weight, share) in enumerate(side.rows()):
        middle = body.top + (row + 0.5) * pitch
        write(surface, outcome, (body.left + 0.27 * width, middle), size, kit.WHITE, "midright", 0.27 * width)
        bar = Rect(body.left + 0.31 * width, middle - size / 4, 0.38 * width, size / 2)
        panel(surface, bar, kit.BACKDROP, size / 8)
        kit.fill_bar(surface, bar, share, colour, size / 8)
        write(surface, weight, (body.left + 0.73 * width, middle), 0.85 * size, kit.WHITE, "midleft", 0.27 * width)


def _draw_latest(surface: Surface, scene: Scene, strip: Rect) -> None:
    """The newest is first, so that it is always in the same place."""
    pitch, unit = strip.width / LATEST, strip.height / 5
    write(
        surface, "Latest outcomes, newest first", (strip.left, strip.top + 0.8 * unit), 1.6 * unit, kit.MUTED, "midleft"
    )
    for age, (option, outcome) in enumerate(reversed(scene.latest)):
        colour = kit.mix(_COLOURS[option], kit.BACKDROP, 0.7) if age else _COLOURS[option]
        box = strip.left + age * pitch, strip.top + 1.7 * unit, 0.93 * pitch, 3.3 * unit
        chip, ink = panel(surface, box, colour, unit / 2), kit.WHITE if age else kit.INK
        write(surface, LABELS[option], (chip.centerx, chip.top + 0.9 * unit), 1.5 * unit, ink)
        write(surface, amount(outcome), (chip.centerx, chip.top + 2.3 * unit), 2 * unit, ink, fit=0.9 * chip.width)
