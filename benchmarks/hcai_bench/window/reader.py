"""A title above blocks of prose, which scroll. A picture scrolls as one row, so it is always seen whole."""

from collections.abc import Sequence
from itertools import accumulate

from hcai_bench.live.prose import Block
from hcai_bench.window.page import MIDDLE, Page, key_of
from hcai_bench.window.pictures import draw_picture
from hcai_bench.window.scrolling import PADDING, draw_scroll_bar
from hcai_bench.window.typesetting import Row, typeset
from hcai_envs import drawing as kit
from hcai_envs.drawing import pygame

_LEFT, _TOP, _WIDTH, _ROOM = 110, 96, 1060, 476  # of the panel, and the height that its rows may fill
_TEXT_WIDTH, _TALLEST_PICTURE = 980, 380


class Reader:
    def __init__(self, title: str, blocks: Sequence[Block]) -> None:
        self.title, self.blocks = title, blocks
        self._rows: list[Row] = []
        self._scale = 0.0  # at which the rows were set
        self._first = self._last_first = 0  # the row at the top: now, and when scrolled to the end

    @property
    def at_end(self) -> bool:
        return self._first >= self._last_first

    def draw(self, page: Page) -> None:
        if page.scale != self._scale:
            self._set(page.scale)
        height = _ROOM if self._last_first else max(self._bottoms(self._rows), default=0)
        top = _TOP + (_ROOM - height) / 2
        page.write(self.title, (MIDDLE, top - 42), 52)
        if self._rows:
            page.panel((_LEFT, top, _WIDTH, height + 2 * PADDING[1]))
            self._draw_rows(page, top + PADDING[1])
        if self._last_first:
            box, shown = (_LEFT, top + PADDING[1], _WIDTH, height), _ROOM / self._bottoms(self._rows)[-1]
            draw_scroll_bar(page, box, shown, self._first / self._last_first)

    def scroll(self, press: object) -> None:
        """By the wheel, the arrows, Page Up, Page Down, Space, or a button whose value is "more"."""
        key, move = key_of(press), 0
        if isinstance(press, pygame.Event) and press.type == pygame.MOUSEWHEEL:
            move = self._nudge(-press.y)
        elif key in ("up", "down"):
            move = self._nudge(1 if key == "down" else -1)
        elif key in ("page down", "space") or press == "more":
            move = max(self._fitting(self._rows[self._first :]) - 1, 1)
        elif key == "page up":
            move = -max(self._fitting(self._rows[: self._first][::-1]) - 1, 1)
        self._first = min(max(self._first + move, 0), self._last_first)

    def _nudge(self, steps: int) -> int:
        """Three lines a step, or one row where that would skip a picture."""
        passed = self._rows[max(self._first + min(3 * steps, 0), 0) : self._first + max(3 * steps, 0)]
        return steps if any(row.picture for row in passed) else 3 * steps

    def _set(self, scale: float) -> None:
        self._scale, self._rows = scale, typeset(self.blocks, _TEXT_WIDTH * scale, _TALLEST_PICTURE * scale, scale)
        last = len(self._rows) - 1
        while last > 0 and self._bottoms(self._rows[last - 1 :])[-1] <= _ROOM:
            last -= 1
        self._last_first = max(last, 0)
        self._first = min(self._first, self._last_first)

    def _bottoms(self, rows: Sequence[Row]) -> list[float]:
        """On the stage, if the first of these rows is at the top."""
        return [(bottom - rows[0].gap) / self._scale for bottom in accumulate(row.gap + row.height for row in rows)]

    def _fitting(self, rows: Sequence[Row]) -> int:
        return sum(bottom <= _ROOM for bottom in self._bottoms(rows))

    def _draw_rows(self, page: Page, top: float) -> None:
        rows, left = self._rows[self._first :], _LEFT + PADDING[0]
        for row, bottom in zip(rows, self._bottoms(rows), strict=True):
            height = row.height / page.scale
            box = left, top + bottom - height, _TEXT_WIDTH, height
            if bottom > _ROOM:
                if row.picture and (room := _ROOM - bottom + height) > 40:
                    page.write("A picture follows", (MIDDLE, box[1] + room / 2), 26, kit.MUTED)
                break
            if row.picture:
                draw_picture(page, row.picture, box, 1.0)
            place = page.rect(box)
            for run in (run for run in row.runs if run.font.size(run.text)[0]):
                line = run.font.render(run.text, True, run.colour)
                page.surface.blit(line, line.get_rect(midleft=(place.left + round(run.left), place.centery)))
