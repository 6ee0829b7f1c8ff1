"""A trial as a picture: the open email on a sheet of paper, with the answers and the feedback below it."""

import numpy as np

from hcai_envs import drawing as kit
from hcai_envs.drawing import Rect, Surface, panel, write
from hcai_envs.phishing.scene import Scene

_SHEET = Rect(24, 60, 752, 372)
_MOST_LETTERS, _LONGEST_LINE = 3000, 100  # more would not fit
_GREY = kit.mix(kit.INK, kit.PAPER, 0.3)


def picture(scene: Scene) -> np.ndarray:
    surface, inner = Surface((800, 512), depth=32), _SHEET.inflate(-48, -28)
    surface.fill(kit.BACKDROP)
    write(surface, scene.title, (24, 32), 32, kit.WHITE, "midleft", fit=370)
    write(surface, scene.prompt, (776, 32), 26, kit.MUTED, "midright", fit=360)
    panel(surface, _SHEET, kit.PAPER if scene.letter or scene.offers else kit.PANEL)
    if letter := scene.letter:
        write(surface, letter.subject[:_LONGEST_LINE], inner.topleft, 32, kit.INK, "topleft", inner.width)
        sender = f"From: {letter.sender[:_LONGEST_LINE]}"
        write(surface, sender, (inner.left, inner.top + 32), 24, _GREY, "topleft", inner.width)
        surface.fill(kit.mix(kit.PAPER, kit.INK, 0.2), (inner.left, inner.top + 60, inner.width, 1))
        _write_passage(surface, letter.body, Rect(inner.left, inner.top + 72, inner.width, inner.height - 72))
    elif scene.offers:
        _write_passage(surface, "\n".join(f"{slot}. {one.subject}" for slot, one in scene.offers[:18]), inner)
    for number, note in enumerate(scene.notes()):
        write(surface, note, (24, 448 + 22 * number), 26, kit.YELLOW, "midleft", fit=752)
    return kit.to_array(surface)


def _write_passage(surface: Surface, words: str, place: Rect) -> None:
    """In smaller letters until it fits. What still does not is cut off."""
    for size in (26, 22, 19, 16):
        block = kit.font(size).render(words[:_MOST_LETTERS].expandtabs(4), True, kit.INK, None, place.width)
        if block.get_height() <= place.height:
            break
    surface.blit(block, place, (0, 0, *place.size))
