"""A trial as a picture: the table of cues, the answers so far, and the feedback."""

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.cues.scene import Scene
from hcai_envs.drawing import Rect, Surface, panel, write

WIDTH, HEIGHT = 800, 512
_TABLE = Rect(24, 96, 752, 312)
_FILLS = {True: kit.BLUE, False: kit.PANEL, None: kit.mix(kit.BACKDROP, kit.PANEL, 0.4)}


def picture(scene: Scene) -> np.ndarray:
    surface = Surface((WIDTH, HEIGHT), depth=32)
    surface.fill(kit.BACKDROP)
    write(surface, scene.status, (WIDTH / 2, 32), 38, kit.WHITE, fit=_TABLE.width)
    write(surface, scene.question, (WIDTH / 2, 70), 27, kit.MUTED, fit=_TABLE.width)
    _draw_table(surface, scene)
    room = min(_TABLE.width / max(len(scene.notes), 1), 260)
    for place, (heading, words) in enumerate(scene.notes):
        note = panel(surface, (_TABLE.left + place * room, 416, room - 8, 54))
        write(surface, heading, (note.centerx, note.top + 15), 21, kit.MUTED, fit=room - 24)
        colour = kit.YELLOW if heading == "Advice" else kit.WHITE
        write(surface, words, (note.centerx, note.top + 38), 28, colour, fit=room - 24)
    if scene.feedback:
        colour = kit.SKY if scene.right else kit.ORANGE
        write(surface, scene.feedback, (_TABLE.left, 491), 30, colour, "midleft", fit=_TABLE.width)
    return kit.to_array(surface)


def _draw_table(surface: Surface, scene: Scene) -> None:
    headings = scene.headings()
    pitch = min(_TABLE.height / (len(scene.rows) + 1), 48)
    size, widths = min(1.1 * pitch, 28), [170, 90, *[(_TABLE.width - 260) / (len(headings) - 2)] * (len(headings) - 2)]
    lefts = _TABLE.left + np.cumsum([0, *widths])
    for line, cells in enumerate([headings, *map(scene.cells, scene.rows)]):
        top = _TABLE.top + line * pitch
        for column, words in enumerate(cells):
            place = Rect(lefts[column], top + 1, widths[column] - 4, pitch - 2)
            if line and column >= 2:
                panel(surface, place, _FILLS[scene.rows[line - 1].values[column - 2].positive], pitch / 5)
            at, anchor = (place.center, "center") if column else (place.midleft, "midleft")
            write(surface, words, at, size, kit.WHITE if line else kit.MUTED, anchor, fit=place.width - 8)
