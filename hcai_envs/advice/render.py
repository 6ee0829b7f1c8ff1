"""A trial as a picture: the cards or the question, the answers so far, and the feedback."""

import base64
import io
import math
from functools import lru_cache

import numpy as np
from PIL import Image, ImageOps

from hcai_envs import drawing as kit
from hcai_envs.advice.cards import RED
from hcai_envs.advice.scene import Scene
from hcai_envs.drawing import Canvas, Colour, Rect, Surface, panel, pygame, stamp, write
from hcai_envs.errors import InputError

_CARD_RED = (204, 37, 41)
_CARDS_IN_A_ROW = 7
_SMALLEST_LETTERS = 12
_LETTER_AREA = 0.22  # at the least, as a share of the size squared
_MOST_LINES = 100  # more could not be read, so they are run together


def picture(scene: Scene) -> np.ndarray:
    surface = Surface((800, 512), depth=32)
    draw(surface, scene)
    return kit.to_array(surface)


def draw(surface: Surface, scene: Scene, fraction: float = 1.0) -> dict[str, Rect]:
    """Fill a surface of any size. Nothing in it moves or can be clicked."""
    surface.fill(kit.BACKDROP)
    unit = min(surface.get_width() / 50, surface.get_height() / 32)
    left, top = (surface.get_width() - 50 * unit) / 2, (surface.get_height() - 32 * unit) / 2

    def box(x: float, y: float, width: float, height: float) -> Rect:
        return Rect(left + x * unit, top + y * unit, width * unit, height * unit)

    write(surface, scene.status, box(0, 0, 50, 4).center, 2.4 * unit, kit.WHITE, fit=47 * unit)
    if scene.is_cards:
        write(surface, scene.question, box(0, 3.5, 50, 2).center, 1.7 * unit, kit.MUTED, fit=47 * unit)
        draw_cards(surface, scene, box(1.5, 6.2, 33, 21.8))
    elif scene.picture is None:
        _draw_question(surface, scene, box(1.5, 4, 33, 24), unit)
    else:
        _draw_photo(surface, scene.picture, box(1.5, 4, 33, 13.5), unit)
        _draw_question(surface, scene, box(1.5, 18, 33, 10), unit)
    _draw_notes(surface, scene, box(35.5, 6.2, 13, 21.8) if scene.is_cards else box(35.5, 4, 13, 24), unit)
    if scene.result:
        _draw_feedback(surface, scene, box(1.5, 28.5, 47, 3), unit)
    return {}


PAINTER = kit.Painter(Scene, draw)


def draw_cards(surface: Surface, scene: Scene, table: Rect) -> None:
    panel(surface, table, kit.PANEL, table.height / 24)
    if not scene.cards:
        write(surface, "Only the person sees the cards", table.center, table.height / 12, kit.MUTED)
    pitch = table.width / (_CARDS_IN_A_ROW + 0.4)
    for place, colour in enumerate(scene.cards):
        row, column = divmod(place, _CARDS_IN_A_ROW)
        centre = table.centerx + (column - 3) * pitch, table.centery + (row - 1) * 1.5 * pitch
        stamp(surface, _card(round(1.4 * pitch), colour == RED), centre)


def _draw_question(surface: Surface, scene: Scene, place: Rect, unit: float) -> None:
    panel(surface, place, kit.PAPER, unit)
    options = [f"{scene.label(number)}.  {option}" for number, option in enumerate(scene.options)]
    gap = [""] if scene.question and scene.picture is None else []
    words = "\n".join([scene.question, *gap, *options]).strip("\n")
    _write_paragraphs(surface, words, place.inflate(-2 * unit, -1.6 * unit), 2 * unit, kit.INK)


def _draw_photo(surface: Surface, content: str, place: Rect, unit: float) -> None:
    if content and min(place.size) > 0:
        stamp(surface, _photo(content, place.size), place.center)
    else:
        panel(surface, place, kit.PANEL, unit)
        write(surface, "Records do not hold pictures", place.center, 1.7 * unit, kit.MUTED)


def _draw_notes(surface: Surface, scene: Scene, column: Rect, unit: float) -> None:
    top = float(column.top)
    for heading, words in scene.notes():
        note = panel(surface, (column.left, top, column.width, 4.4 * unit), kit.PANEL, unit)
        write(surface, heading, (note.centerx, top + 1.2 * unit), 1.5 * unit, kit.MUTED, fit=note.width - unit)
        colour = kit.YELLOW if heading == "Advice" else kit.WHITE
        write(surface, words, (note.centerx, top + 3 * unit), 2.2 * unit, colour, fit=note.width - unit)
        top += 4.9 * unit
    if scene.explanation:
        note = panel(surface, (column.left, top, column.width, column.bottom - top), kit.PANEL, unit)
        write(surface, "The AI explains", (note.centerx, top + 1.2 * unit), 1.5 * unit, kit.MUTED)
        body = Rect(note.left + 0.7 * unit, top + 2.4 * unit, note.width - 1.4 * unit, note.height - 3 * unit)
        _write_paragraphs(surface, scene.explanation, body, 1.5 * unit, kit.WHITE)


def _draw_feedback(surface: Surface, scene: Scene, strip: Rect, unit: float) -> None:
    assert scene.result is not None
    colour = kit.SKY if scene.result.right else kit.ORANGE
    if scene.is_cards:
        card = _card(strip.height, scene.result.truth == scene.options[RED])
        stamp(surface, card, (strip.left + unit, strip.centery))
        write(surface, scene.feedback(), (strip.left + 3 * unit, strip.centery), 2 * unit, colour, "midleft")
    else:
        _write_paragraphs(surface, scene.feedback(), strip.inflate(0, -0.8 * unit), 2 * unit, colour)


def _write_paragraphs(surface: Surface, words: str, place: Rect, size: float, colour: Colour) -> None:
    if min(place.size) > 0:
        surface.blit(_paragraphs(words.expandtabs(4), place.size, round(size), colour), place)


@lru_cache(maxsize=32)
def _paragraphs(words: str, room: tuple[int, int], size: int, colour: Colour) -> Surface:
    """Wrapped text, in smaller letters until all of it fits."""
    if words.count("\n") > _MOST_LINES:
        words = " ".join(words.split())
    filling = math.sqrt(room[0] * room[1] / (_LETTER_AREA * max(len(words), 1)))
    size = min(size, max(round(filling), _SMALLEST_LETTERS))
    while True:
        block = kit.font(size).render(words, True, colour, None, max(room[0], 2 * size))
        if block.get_height() <= room[1]:
            return block
        if size <= _SMALLEST_LETTERS:  # smaller type is illegible anyway, so shrink the image
            return pygame.transform.smoothscale_by(block, room[1] / block.get_height())
        size = min(size - 1, round(0.93 * size))


@lru_cache(maxsize=8)
def _photo(content: str, room: tuple[int, int]) -> Surface:
    try:
        with Image.open(io.BytesIO(base64.b64decode(content))) as image:
            fitted = ImageOps.contain(ImageOps.exif_transpose(image).convert("RGBA"), room)
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError("An item's picture cannot be shown. Save it as a PNG or JPEG file.") from None
    backed = Image.alpha_composite(Image.new("RGBA", fitted.size, "white"), fitted)
    return pygame.image.frombytes(backed.tobytes(), backed.size, "RGBA")


@lru_cache(maxsize=16)
def _card(side: int, red: bool) -> Surface:
    """A diamond or a club, so that the shape tells the colour too."""
    canvas = Canvas(side)
    canvas.box(kit.PAPER, (19, 4, 62, 92), radius=6, edge=1)
    if red:
        canvas.polygon(_CARD_RED, [(50, 21), (72, 50), (50, 79), (28, 50)], edge=0)
    else:
        for centre in ((50, 36), (38, 54), (62, 54)):
            canvas.oval(kit.INK, centre, 12, edge=0)
        canvas.polygon(kit.INK, [(48, 44), (52, 44), (53, 62), (59, 76), (41, 76), (47, 62)], edge=0)
    return canvas.sprite()
