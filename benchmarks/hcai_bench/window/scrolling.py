"""A text on a panel, which scrolls if it is too long."""

from hcai_bench.window.page import Page, key_of
from hcai_envs import drawing as kit
from hcai_envs.drawing import Box, pygame

PADDING = 35, 20  # at the sides, and above and below


class ScrollingText:
    def __init__(self) -> None:
        self._first = self._last_first = 0  # the line at the top: now, and when scrolled to the end
        self._leaf = 1  # lines in a page
        self.is_pointed_at = False

    @property
    def at_end(self) -> bool:
        return self._first >= self._last_first

    @property
    def is_long(self) -> bool:
        return self._last_first > 0

    def draw(self, page: Page, lines: tuple[str, ...], box: Box, size: float, pitch: float) -> None:
        x, y, width, height = box
        page.panel(box)
        self.draw_lines(page, lines, (x, y + PADDING[1], width, height - 2 * PADDING[1]), size, pitch)

    def draw_lines(
        self, page: Page, lines: tuple[str, ...], box: Box, size: float, pitch: float, ink: kit.Colour = kit.WHITE
    ) -> None:
        """On a panel that is already there. The box is as wide as the panel, and as tall as the lines may be."""
        x, y, _, height = box
        room = max(int(height / pitch + 1e-6), 1)
        self._last_first, self._leaf = max(len(lines) - room, 0), max(room - 2, 1)
        self._first = min(self._first, self._last_first)
        self.is_pointed_at = page.rect(box).collidepoint(page.pointer)
        for number, line in enumerate(lines[self._first : self._first + room]):
            page.write(line, (x + PADDING[0], y + 1 + (number + 0.5) * pitch), size, ink, "midleft")
        if self._last_first:
            draw_scroll_bar(page, box, room / len(lines), self._first / self._last_first)

    def scroll(self, press: object) -> None:
        """By the wheel, Page Up, Page Down or Space."""
        if isinstance(press, pygame.Event) and press.type == pygame.MOUSEWHEEL:
            self._move(-3 * press.y)
        elif key_of(press) in ("page down", "space"):
            self._move(self._leaf)
        elif key_of(press) == "page up":
            self._move(-self._leaf)

    def _move(self, lines: int) -> None:
        self._first = min(max(self._first + lines, 0), self._last_first)


def draw_scroll_bar(page: Page, box: Box, shown: float, progress: float) -> None:
    """At the right of a box that shows the share `shown` of a text. `progress` runs from 0 to 1."""
    x, y, width, height = box
    left, top, track = x + width - 22, y - 8, height + 16
    thumb = max(track * shown, 24)
    page.panel((left, top, 10, track), kit.BACKDROP, 5)
    page.panel((left, top + (track - thumb) * progress, 10, thumb), kit.SKY, 5)
