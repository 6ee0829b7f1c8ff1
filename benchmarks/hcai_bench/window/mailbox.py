"""An inbox: a list of messages, and the open one on a sheet of paper."""

from hcai_bench.live.views import Mailbox, Message
from hcai_bench.window.page import Page
from hcai_bench.window.scrolling import PADDING, ScrollingText
from hcai_envs import drawing as kit
from hcai_envs.drawing import Box

LIST_WIDTH = 264
_ROW, _BODY_SIZE, _BODY_PITCH, _WIDEST_TEXT = 72, 27, 26, 760
_GREY = kit.mix(kit.INK, kit.PAPER, 0.3)


def draw_list(page: Page, mailbox: Mailbox, box: Box) -> None:
    x, y, width, height = box
    page.panel(box)
    page.write("Inbox", (x + 16, y + 24), 28, anchor="midleft")
    for number, message in enumerate((mailbox.opened, *mailbox.earlier)[: max(int((height - 50) // _ROW), 0)]):
        top, is_open = y + 46 + number * _ROW, number == 0
        page.panel((x + 8, top, width - 16, _ROW - 6), kit.SKY if is_open else kit.BACKDROP, 8)
        lines = (message.sender, 21), (message.subject, 23), (message.note, 19)
        inks = (kit.INK,) * 3 if is_open else (kit.MUTED, kit.WHITE, kit.MUTED)
        for line, ((words, size), ink) in enumerate(zip(lines, inks, strict=True)):
            middle = top + (14 if message.note else 23) + 20 * line
            page.write(_cut(page, words, size, width - 36), (x + 18, middle), size, ink, "midleft", width - 36)


def draw_message(page: Page, message: Message, body: ScrollingText, box: Box) -> None:
    """A heading that is too long for its line is given again in full, above the body."""
    x, y, width, height = box
    left, inner = x + PADDING[0], width - 2 * PADDING[0]
    page.panel(box, kit.PAPER)
    in_full = []
    for words, middle, size, ink in ((message.subject, 28, 32, kit.INK), (f"From: {message.sender}", 58, 24, _GREY)):
        shown = _cut(page, words, size, 1.25 * inner)  # and then it shrinks a little
        page.write(shown, (left, y + middle), size, ink, "midleft", inner)
        in_full += [] if shown == words else [words, ""]
    page.panel((left, y + 77, inner, 2), kit.mix(kit.PAPER, kit.INK, 0.2), 0)
    lines = page.wrap("\n".join([*in_full, message.body]), _BODY_SIZE, min(inner, _WIDEST_TEXT))
    body.draw_lines(page, lines, (x, y + 88, width, height - 102), _BODY_SIZE, _BODY_PITCH, kit.INK)


def _cut(page: Page, words: str, size: float, width: float) -> str:
    lines = page.wrap(words, size, width)
    return words if len(lines) < 2 else f"{page.wrap(words, size, width - size)[0].rstrip()}..."
