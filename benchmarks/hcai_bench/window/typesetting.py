"""Breaking blocks of prose into rows. Lengths here are the window's pixels, so that text is sharp at any size."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from hcai_bench.live.prose import Block, Span
from hcai_bench.live.views import Image
from hcai_bench.window import symbols
from hcai_bench.window.pictures import image_size
from hcai_envs import drawing as kit
from hcai_envs.drawing import Colour, pygame

_SIZE, _HEADING_SIZES = 20, (30, 25, 22)  # on the stage
_LEADING, _GAP, _ITEM_GAP, _INDENT, _DEEPEST = 1.36, 13, 4, 36, 6


class Run(NamedTuple):
    text: str
    left: float
    font: pygame.font.Font
    colour: Colour


class Row(NamedTuple):
    """A line of text, or a picture."""

    gap: float  # above it
    height: float
    runs: tuple[Run, ...] = ()
    picture: Image | None = None


def typeset(blocks: Sequence[Block], width: float, tallest_picture: float, scale: float) -> list[Row]:
    """`scale` is the number of pixels in one unit of the stage."""
    rows: list[Row] = []
    for before, block in zip((None, *blocks), blocks, strict=False):
        in_list = before and before.kind == block.kind == "item"
        gap = scale * (_ITEM_GAP if in_list else 1.6 * _GAP if block.kind == "heading" else _GAP)
        if block.picture:
            across, down = image_size(block.picture)
            rows.append(Row(gap, min(down * min(scale, width / across), tallest_picture), picture=block.picture))
            continue
        size = scale * (_HEADING_SIZES[min(block.level, 3) - 1] if block.kind == "heading" else _SIZE)
        for number, runs in enumerate(_lines(block, size, width, scale)):
            rows.append(Row(0 if number else gap, round(_LEADING * size), runs))
    return rows


def _lines(block: Block, size: float, width: float, scale: float) -> Iterator[tuple[Run, ...]]:
    margin, line = 0.0, []
    if block.kind == "item":
        font, marker = _font(Span(text=""), size), block.marker or "•"
        margin = scale * _INDENT * (min(block.level, _DEEPEST) + 1)
        line.append(Run(marker, margin - font.size(marker)[0] - 9 * scale, font, kit.MUTED))
    left = margin
    for word in _words(block, size, width - margin):
        if word[0].text == "\n" or (left > margin and not word[0].text.isspace() and left + _width(word) > width):
            yield tuple(line)
            line, left = [], margin
        for run in word if word[0].text != "\n" else ():
            if line and left > margin and line[-1][2:] == run[2:]:
                line[-1] = line[-1]._replace(text=line[-1].text + run.text)
            else:
                line.append(run._replace(left=left))
            left = line[-1].left + _width(line[-1:])
    yield tuple(line)


def _words(block: Block, size: float, widest: float) -> Iterator[list[Run]]:
    """Line breaks, spaces and words. A word may change style, and one that no line can hold comes letter by letter."""
    runs = []
    for span in _with_addresses(block.spans):
        font = _font(span.model_copy(update={"bold": True}) if block.kind == "heading" else span, size)
        colour = kit.SKY if span.link else kit.WHITE
        for text in re.findall(r"\n| |[^\n ]+", span.text.expandtabs(4)):
            if shown := "".join(letter for letter in text if letter.isprintable() or letter in "\n\xa0"):
                runs.append(Run(shown, 0, font, colour))
    for is_gap, group in groupby(runs, lambda run: run.text in " \n"):
        word = list(group)
        if is_gap:
            yield from ([run] for run in word)
        elif _width(word) > widest:
            yield from ([run._replace(text=letter)] for run in word for letter in run.text)
        else:
            yield word


def _with_addresses(spans: Sequence[Span]) -> Iterator[Span]:
    """A window cannot follow a link, so it shows where the link leads."""
    for link, group in groupby(spans, lambda span: span.link):
        linked, address = list(group), link.removeprefix("mailto:")
        yield from linked
        if address not in "".join(span.text for span in linked):
            yield Span(text=f" ({address})", link=link)


def _width(runs: Sequence[Run]) -> int:
    return sum(run.font.size(run.text)[0] for run in runs)


def _font(style: Span, size: float) -> pygame.font.Font:
    """DejaVu Sans, because pygame's own font has only one weight."""
    face = ("Bold" if style.bold else "") + ("Oblique" if style.italic else "")
    name = f"DejaVuSans{'Mono' if style.code else ''}-{face}".rstrip("-")
    return _open_font(kit.font(_SIZE), name, max(round(size), 1))


@lru_cache(maxsize=32)
def _open_font(beside: pygame.font.Font, name: str, size: int) -> pygame.font.Font:
    """Cached by a font of the kit's, since `pygame.quit` closes both."""
    return pygame.font.Font(symbols.font_file(name), size)
