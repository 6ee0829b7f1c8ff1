"""A form that is being filled in: its fields, its keys, and the button that confirms it."""

from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

from hcai_bench.live.inputs import Form, Number, Pick, number_keys
from hcai_bench.window.buttons import GAP, Grid, grid_for
from hcai_bench.window.page import ENTER, Page, key_of
from hcai_bench.window.views import Places
from hcai_envs import drawing as kit

LEFT, FIELDS_WIDTH, SIDE_LEFT, SIDE_WIDTH = 24, 918, 960, 296
FULL_WIDTH = SIDE_LEFT + SIDE_WIDTH - LEFT
_ROW, _LABEL_HEIGHT, _GROUP_WIDTH, _MOST_HEIGHT = 80, 28, 76, 270
_RULER_LEFT, _RULER_LENGTH, _RULER_STOPS = 60, 846, 400


class Play(NamedTuple):
    """What pressing a button means, if it ends the turn."""

    action: int


class _Fill(NamedTuple):
    field: int
    value: int


class _Section(NamedTuple):
    """The options of one group."""

    group: str
    indices: list[int]
    grid: Grid


class FormLayout:
    def __init__(self, form: Form) -> None:
        self.form = form
        self.values: list[int | None] = [None] * len(form.fields)
        self._in_view = {at: one for at, one in enumerate(form.fields) if isinstance(one, Pick) and one.in_view}
        self._below = [at for at in range(len(form.fields)) if at not in self._in_view]  # the others
        self._focus = self._below[0] if self._below else None  # it hears digits, and Left and Right
        self._typing = False  # after a click or a pick, a digit begins a new number
        self._label_height = _LABEL_HEIGHT if len(self._below) > 1 else 0
        picks = {at: one for at in self._below if isinstance(one := form.fields[at], Pick)}
        room = _MOST_HEIGHT - _ROW * (len(self._below) - len(picks))
        letters = {at: sum(len(option.label) + 12 for option in pick.options) for at, pick in picks.items()}
        shares = {at: max(room * count / sum(letters.values()), 52) for at, count in letters.items()}
        self._sections = {at: _sections(pick, self._width_of(at), shares[at]) for at, pick in picks.items()}
        heights = [self._label_height + self._height_of(at) for at in self._below] or [0]
        self.height = sum(heights[:-1]) + max(heights[-1], _ROW)

    @property
    def picked(self) -> list[str]:
        """The names of what is picked in the view."""
        return [
            pick.options[value].label for at, pick in self._in_view.items() if (value := self.values[at]) is not None
        ]

    @property
    def hint(self) -> str:
        pairs = zip(self.form.fields, self.values, strict=True)
        hints = (one.options[value].hint for one, value in pairs if isinstance(one, Pick) and value is not None)
        return " ".join(filter(None, hints))

    def draw(self, page: Page, top: float, places: Places) -> None:
        for at, pick in self._in_view.items():
            for index, option in enumerate(pick.options):
                for place in places[option.label]:
                    page.hotspot(place, _Fill(at, index))
        y = top
        for at in self._below:
            field = self.form.fields[at]
            if self._label_height:
                ink = kit.SKY if at == self._focus else kit.MUTED
                page.write(field.label, (LEFT + 4, y + 13), 25, ink, "midleft", FIELDS_WIDTH)
                y += self._label_height
            if isinstance(field, Pick):
                self._draw_options(page, at, field, y)
            else:
                self._draw_ruler(page, at, field, y)
            y += self._height_of(at)
        entry, box = self.form.entry_for(self.values), (SIDE_LEFT, top + self.height - _ROW, SIDE_WIDTH, _ROW - GAP)
        if entry:
            page.button(entry.label, box, Play(entry.action), ENTER, lit=True, size=28)
        else:
            empty = filter(None, map(_request, self.form.fields, self.values))
            page.button(next(empty, "Not possible"), box, None, ENTER, enabled=False, size=28)

    def respond(self, press: Any) -> None:
        key = key_of(press)
        if isinstance(press, _Fill):
            self.values[press.field], self._typing = press.value, False
            if press.field in self._below:
                self._focus = press.field
                self._focus_on_an_empty_field()
        elif key in ("up", "down") and self._in_view:
            self._move(min(self._in_view), 1 if key == "down" else -1)
        elif self._focus is None:
            return
        elif key in ("tab", "up", "down"):
            self._focus = self._below[(self._below.index(self._focus) + (-1 if key == "up" else 1)) % len(self._below)]
        elif key in ("left", "right"):
            self._move(self._focus, 1 if key == "right" else -1)
        elif key.isdecimal() or key == "backspace":
            self._type(self._focus, key)

    def _type(self, at: int, key: str) -> None:
        """Options that have keys of their own leave the digits to a number."""
        field = self.form.fields[at]
        if isinstance(field, Pick) and all(option.keys for option in field.options):
            at = next((other for other in self._below if isinstance(self.form.fields[other], Number)), at)
        if isinstance(field := self.form.fields[at], Number):
            so_far = self.values[at] if self._typing or key == "backspace" else None
            self._focus, self._typing, self.values[at] = at, True, _typed(so_far, key, field)

    def _focus_on_an_empty_field(self) -> None:
        self._focus = next((at for at in self._below if self.values[at] is None), self._focus)

    def _move(self, at: int, by: int) -> None:
        """Options go round and round. From none, the first or the last."""
        field, value = self.form.fields[at], self.values[at]
        if isinstance(field, Pick):
            self.values[at] = (min(by, 0) if value is None else value + by) % len(field.options)
        elif value is not None:
            self.values[at] = min(max(value + by, field.low), field.high)

    def _width_of(self, at: int) -> float:
        """The last field leaves room for the button that confirms."""
        return FIELDS_WIDTH if at == self._below[-1] else FULL_WIDTH

    def _height_of(self, at: int) -> float:
        return sum(one.grid.rows * one.grid.height for one in self._sections[at]) if at in self._sections else _ROW

    def _draw_options(self, page: Page, at: int, pick: Pick, top: float) -> None:
        for group, indices, grid in self._sections[at]:
            indent = _GROUP_WIDTH if group else 0
            page.write(group, (LEFT + 4, top + (grid.height - GAP) / 2 + 1), 24, kit.MUTED, "midleft", _GROUP_WIDTH - 8)
            boxes = grid.boxes([group] * len(indices), LEFT + (indent + self._width_of(at)) / 2, top)
            for number, (index, box) in enumerate(zip(indices, boxes, strict=True)):
                keys = pick.options[index].keys or (number_keys(number) if at == self._focus and not group else ())
                lit = index == self.values[at]
                page.button(pick.options[index].label, box, _Fill(at, index), *keys, lit=lit, size=grid.size)
            top += grid.rows * grid.height

    def _draw_ruler(self, page: Page, at: int, field: Number, top: float) -> None:
        span, value = field.high - field.low, self.values[at]

        def x_of(number: float) -> float:
            return _RULER_LEFT + _RULER_LENGTH * (number - field.low) / span

        page.panel((_RULER_LEFT - 4, top + 22, _RULER_LENGTH + 8, 10), kit.PANEL, 5)
        stops = min(span, _RULER_STOPS)
        reach = _RULER_LENGTH / stops / 2
        for number in (field.low + round(span * stop / stops) for stop in range(stops + 1)):
            left, right = max(x_of(number) - reach, LEFT), min(x_of(number) + reach + 1, LEFT + FIELDS_WIDTH)
            page.hotspot(page.rect((left, top, right - left, _ROW - GAP)), _Fill(at, number))
        tick = next(one * 10**power for power in range(19) for one in (1, 2, 5) if span <= 12 * one * 10**power)
        for number in range(ceil(field.low / tick) * tick, field.high + 1, tick):
            page.write(f"{number}{field.unit}", (x_of(number), top + 58), 22, kit.MUTED)
        if value is not None:
            x = x_of(min(max(value, field.low), field.high))
            width = 18 + 10 * len(str(value)) + 14 * len(field.unit)
            page.panel((x - width / 2, top + 11, width, 32), kit.YELLOW, 6)
            page.write(f"{value}{field.unit}", (x, top + 28), 24, kit.INK)


def _sections(pick: Pick, width: float, room: float) -> list[_Section]:
    order = sorted(range(len(pick.options)), key=lambda index: bool(pick.options[index].group))
    groups = [(group, list(run)) for group, run in groupby(order, lambda index: pick.options[index].group)]
    sections = []
    for group, indices in groups:
        labels = tuple(pick.options[index].label for index in indices)
        if len(groups) == 1 and not group:
            grid = grid_for(labels, width, room, largest=30)
        elif group:  # its buttons show no keys, and so have room for more
            grid = grid_for(labels, width + 30 * len(labels), 40 * ceil(len(labels) / 8), largest=22)
            grid = grid._replace(width=(width - _GROUP_WIDTH + GAP) / grid.columns)
        else:
            grid = grid_for(labels, width, 44 * ceil(len(labels) / 5), largest=27)
        sections.append(_Section(group, indices, grid))
    return sections


def _request(field: Pick | Number, value: int | None) -> str:
    """What the field still needs, if anything."""
    if value is None:
        return field.label
    if isinstance(field, Number) and not field.low <= value <= field.high:
        return f"From {field.low}{field.unit} to {field.high}{field.unit}"
    return ""


def _typed(value: int | None, key: str, field: Number) -> int | None:
    """A number that is too large becomes the largest, and a further digit begins a new one."""
    if key.isdecimal():
        return min(int(key) if value == field.high else 10 * (value or 0) + int(key), field.high)
    if key == "backspace":
        return (value or 0) // 10 or None
    return value
