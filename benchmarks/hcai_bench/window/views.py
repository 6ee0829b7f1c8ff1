"""Laying out any view: a line of status, then its words and tables beside its picture."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from hcai_bench.live.views import Cell, Mailbox, Table, View
from hcai_bench.window.cards import card_height, draw_card
from hcai_bench.window.mailbox import LIST_WIDTH, draw_list, draw_message
from hcai_bench.window.page import WIDTH, Page
from hcai_bench.window.pictures import draw_picture
from hcai_bench.window.scrolling import PADDING, ScrollingText
from hcai_envs import drawing as kit
from hcai_envs.drawing import Box, Rect

_TOP = 36  # above it is the screen's heading
_GAP, _STATUS_HEIGHT, _ROW_PITCH, _GROUP_GAP = 14, 60, 34, 6
_BESIDE_MAIL = 340  # the width of the cards there
_LETTER_WIDTH = 0.52  # on a board, as a share of a line's height
_COLOURS: dict[str, kit.Colour] = {
    "blue": kit.SKY,
    "orange": kit.ORANGE,
    "purple": kit.PURPLE,
    "yellow": kit.YELLOW,
    "red": kit.VERMILION,
}
_COLOURS["green"] = kit.mix(kit.GREEN, kit.WHITE, 0.3)
Places = dict[str, list[Rect]]  # where each named row or thing is, in the window


class _Block(NamedTuple):
    height: float  # if there is room
    draw: Callable[[Box], None]
    scrolls: bool = False


class ViewLayout:
    def __init__(self, view: View) -> None:
        self.view = view
        self.text = ScrollingText()
        self.details = [ScrollingText() for _ in view.cards]

    def draw(self, page: Page, bottom: float, fraction: float = 1.0, picked: Sequence[str] = ()) -> Places:
        """Fill the page down to `bottom`. The view's marked things are outlined, and so are the `picked` ones."""
        view, top = self.view, _TOP
        places: Places = defaultdict(list)
        has_words = bool(view.text or view.board or view.tables or view.cards)
        left, width = (24, 1232) if view.mailbox else (64, 560) if view.picture and has_words else (140, 1000)
        if view.title or view.score or view.facts:
            shares_the_line = view.facts and not (view.picture and has_words)
            _draw_status(page, view, left, width / 2 - 28 if shares_the_line else width)
            top += _STATUS_HEIGHT + 4
        height = bottom - top - 8
        if view.mailbox:
            self._draw_mailbox(page, view.mailbox, (left, top, width, height))
            return places
        if view.picture:
            box = (656, top, 560, height) if has_words else (0, top, WIDTH, bottom - top)
            for name, place in draw_picture(page, view.picture, box, fraction).items():
                places[name].append(place)
        if view.text and view.cards and not view.picture and self._needed_height(page, width, places) > height:
            self._stack(page, (24, top + 4, 690, height - 4), self._figures(page, places))
            self._stack(page, (728, top + 4, 528, height - 4), self._cards(page, 528), with_text=False)
        elif has_words:
            self._stack(page, (left, top, width, height), self._figures(page, places) + self._cards(page, width))
        for names, colour in ((view.marked, kit.YELLOW), (picked, kit.WHITE)):
            for place in (place for name in names for place in places[name]):
                page.outline(place, colour)
        return places

    def draw_within(self, page: Page, box: Box, fraction: float = 1.0) -> None:
        """In one column, for a part of the page: the status, the picture, and then the words."""
        view, (x, y, width, height) = self.view, box
        places: Places = defaultdict(list)
        if view.title or view.score:
            page.write(view.title, (x, y + 14), 28, anchor="midleft", fit=0.6 * width)
            if view.score:
                score = f"{view.score.label} {view.score.value}"
                page.write(score, (x + width, y + 14), 28, kit.YELLOW, "midright", 0.38 * width)
            y += 30
        for fact in view.facts:
            page.write(f"{fact.label}: {fact.value}", (x, y + 11), 23, anchor="midleft", fit=width)
            y += 22
        height -= y - box[1]
        if view.mailbox:
            cards = self._cards(page, width)
            below = min(sum(card.height + _GAP for card in cards), height / 3)
            draw_message(page, view.mailbox.opened, self.text, (x, y, width, height - below))
            if cards:
                self._stack(page, (x, y + height - below + _GAP, width, below - _GAP), cards, with_text=False)
            return
        has_words = bool(view.text or view.board or view.tables or view.cards)
        if view.picture:
            tall = 0.42 * height if has_words else height
            for name, place in draw_picture(page, view.picture, (x, y, width, tall), fraction).items():
                places[name].append(place)
            y, height = y + tall, height - tall
        if has_words:
            self._stack(page, (x, y, width, height), self._figures(page, places) + self._cards(page, width))
        for place in (place for name in view.marked for place in places[name]):
            page.outline(place, kit.YELLOW)

    def scroll(self, press: object) -> None:
        """The long text under the pointer or, if there is none, every text."""
        texts = [self.text, *self.details]
        for text in [one for one in texts if one.is_long and one.is_pointed_at] or texts:
            text.scroll(press)

    def _draw_mailbox(self, page: Page, mailbox: Mailbox, box: Box) -> None:
        (x, y, width, height), cards = box, self._cards(page, _BESIDE_MAIL)
        draw_list(page, mailbox, (x, y, LIST_WIDTH, height))
        room = width - LIST_WIDTH - _GAP - (_BESIDE_MAIL + _GAP if cards else 0)
        draw_message(page, mailbox.opened, self.text, (x + LIST_WIDTH + _GAP, y, room, height))
        if cards:
            tall = min(sum(card.height + _GAP for card in cards) - _GAP, height)
            self._stack(page, (x + width - _BESIDE_MAIL, y, _BESIDE_MAIL, tall), cards, with_text=False)

    def _figures(self, page: Page, places: Places) -> list[_Block]:
        """The board and the tables."""
        board = self.view.board
        blocks = [_Block(40 * len(board.splitlines()) + 40, partial(_draw_board, page, board))] if board else []
        return blocks + [
            _Block(_table_height(one), partial(_draw_table, page, one, places)) for one in self.view.tables
        ]

    def _cards(self, page: Page, width: float) -> list[_Block]:
        return [
            _Block(card_height(page, card, width), partial(draw_card, page, card, detail), bool(card.detail))
            for card, detail in zip(self.view.cards, self.details, strict=True)
        ]

    def _needed_height(self, page: Page, width: float, places: Places) -> float:
        """For everything to be read in one column, with the text no smaller than a card's."""
        blocks = self._figures(page, places) + self._cards(page, width)
        lines = page.wrap(self.view.text, 28, width - 2 * PADDING[0])
        return 28 * len(lines) + 2 * PADDING[1] + sum(block.height + _GAP for block in blocks)

    def _stack(self, page: Page, box: Box, blocks: list[_Block], with_text: bool = True) -> None:
        """When room is short, what can scroll gives way first."""
        x, y, width, height = box
        with_text = with_text and bool(self.view.text)
        room = height - _GAP * (len(blocks) if with_text else len(blocks) - 1)
        if with_text:
            text = self._text_block(page, width, max(room - sum(block.height for block in blocks), room / 3))
            blocks, heights = [text, *blocks], [text.height, *_heights(blocks, room - text.height)]
        else:
            heights = _heights(blocks, room)
        y += (height - sum(heights) - _GAP * (len(heights) - 1)) / 2
        for block, tall in zip(blocks, heights, strict=True):
            block.draw((x, y, width, tall))
            y += tall + _GAP

    def _text_block(self, page: Page, width: float, room: float) -> _Block:
        for size in (38, 32, 28, 24):
            lines = page.wrap(self.view.text, size, width - 2 * PADDING[0])
            if (height := len(lines) * size + 2 * PADDING[1]) <= room:
                break
        return _Block(min(height, room), lambda box: self.text.draw(page, lines, box, size, size))


def _heights(blocks: list[_Block], room: float) -> list[float]:
    """A block that scrolls is first cut down to its fair share of the room. Then all shrink alike."""
    excess = max(sum(block.height for block in blocks) - room, 0)
    spare = [max(block.height - room / len(blocks), 0) if block.scrolls else 0 for block in blocks]
    cut = min(excess / sum(spare), 1) if any(spare) else 0
    heights = [block.height - cut * extra for block, extra in zip(blocks, spare, strict=True)]
    return [height * min(room / sum(heights), 1) for height in heights]


def _draw_status(page: Page, view: View, left: float, width: float) -> None:
    middle = _TOP + _STATUS_HEIGHT / 2
    title_width = 0.52 * width if view.score else width if view.facts else WIDTH - 2 * left
    page.write(view.title, (left, middle), 39, anchor="midleft", fit=title_width)
    if view.score:
        score = f"{view.score.label} {view.score.value}"
        page.write(score, (left + width, middle), 39, kit.YELLOW, "midright", 0.45 * width)
    pitch = _STATUS_HEIGHT / max(len(view.facts), 2.3)
    for number, fact in enumerate(view.facts):
        at = left + width + 56, middle + (number - (len(view.facts) - 1) / 2) * pitch
        page.write(f"{fact.label}: {fact.value}", at, pitch, anchor="midleft", fit=540)


def _draw_board(page: Page, board: str, box: Box) -> None:
    """The font is proportional, so each character gets a cell of its own."""
    (x, y, width, height), lines = box, board.expandtabs().splitlines()
    columns = max(max(map(len, lines)), 1)
    pitch = max(min((height - 30) / len(lines), (width - 40) / columns / _LETTER_WIDTH), 1)
    left, top = x + (width - _LETTER_WIDTH * pitch * columns) / 2, y + (height - pitch * len(lines)) / 2
    page.panel(box)
    for row, line in enumerate(lines):
        for column, letter in enumerate(line):
            if letter != " ":
                page.write(letter, (left + _LETTER_WIDTH * pitch * (column + 0.5), top + pitch * (row + 0.5)), pitch)


def _group_starts(table: Table) -> list[int]:
    """For each row, how many gaps between groups lie above it."""
    return list(accumulate((above.group != row.group for above, row in pairwise(table.rows)), initial=0))


def _table_height(table: Table) -> float:
    return _ROW_PITCH * (len(table.rows) + 1) + _GROUP_GAP * _group_starts(table)[-1]


def _draw_table(page: Page, table: Table, places: Places, box: Box) -> None:
    x, y, width, height = box
    shrink, gaps = height / _table_height(table), _group_starts(table)
    pitch = _ROW_PITCH * shrink
    texts = [table.columns, *([one.text if isinstance(one, Cell) else one for one in row.cells] for row in table.rows)]
    lengths = [max(12, *map(len, column)) for column in zip(*texts, strict=True)]  # short words move no column
    edges = [x + 14 + (width - 14) * length / sum(lengths) for length in accumulate(lengths, initial=0)]
    columns = [(left, right - left - 16) for left, right in pairwise(edges)]
    for title, (left, room) in zip(table.columns, columns, strict=True):
        page.write(title, (left, y + pitch / 2), 0.75 * pitch, kit.MUTED, "midleft", room)
    for number, row in enumerate(table.rows):
        top, tall = y + (number + 1) * pitch + gaps[number] * _GROUP_GAP * shrink, 0.9 * pitch
        place = page.panel((x, top, width, tall), radius=5)
        if row.name:
            places[row.name].append(place)
        for cell, (left, room) in zip(row.cells, columns, strict=True):
            ink: kit.Colour = kit.WHITE if not row.name or cell == row.name else kit.MUTED
            if isinstance(cell, Cell):
                page.panel((left - 8, top + 2, room + 10, tall - 4), _COLOURS[cell.colour], 8)
                cell, ink = cell.text, kit.INK
            page.write(cell, (left, top + tall / 2 + 1), 0.8 * pitch, ink, "midleft", room)
