"""A fact in a box of its own: its label, its value, and a detail that scrolls if it is long."""

from hcai_bench.live.views import Fact
from hcai_bench.window.page import Page
from hcai_bench.window.scrolling import PADDING, ScrollingText
from hcai_envs import drawing as kit
from hcai_envs.drawing import Box

_TRIMMINGS = 52  # of its height: the label, and the margins
_DETAIL_SIZE, _SMALL_DETAIL_SIZE = 25, 22
_SHORT_VALUE = 60  # characters


def card_height(page: Page, card: Fact, width: float) -> float:
    """If there is room."""
    detail = page.wrap(card.detail, _DETAIL_SIZE, width - 2 * PADDING[0])
    return _TRIMMINGS + _value_height(page, card, width) + _DETAIL_SIZE * len(detail)


def draw_card(page: Page, card: Fact, detail: ScrollingText, box: Box) -> None:
    x, y, width, height = box
    left, inner = x + PADDING[0], width - 2 * PADDING[0]
    value_height = _value_height(page, card, width)
    least_detail = _SMALL_DETAIL_SIZE * min(len(page.wrap(card.detail, _SMALL_DETAIL_SIZE, inner)), 2)
    shrink = min(max(height - least_detail, height / 2) / (_TRIMMINGS + value_height), 1)
    page.panel(box)
    page.panel((x + 12, y + 12 * shrink, 6, height - 24 * shrink), kit.YELLOW, 3)
    page.write(card.label, (left, y + 23 * shrink), 24 * shrink, kit.MUTED, "midleft", inner)
    page.paragraph(
        card.value, (left, y + 38 * shrink, inner, value_height * shrink + 0.5), _value_size(card), kit.YELLOW
    )
    if card.detail:
        size = _DETAIL_SIZE if height + 0.5 >= card_height(page, card, width) else _SMALL_DETAIL_SIZE
        top, room = y + (38 + value_height) * shrink + 2, height - (_TRIMMINGS + value_height) * shrink + 0.5
        detail.draw_lines(page, page.wrap(card.detail, size, inner), (x, top, width, room), size, size)


def _value_size(card: Fact) -> int:
    return 34 if len(card.value) <= _SHORT_VALUE else 26


def _value_height(page: Page, card: Fact, width: float) -> float:
    return _value_size(card) * len(page.wrap(card.value, _value_size(card), width - 2 * PADDING[0]))
