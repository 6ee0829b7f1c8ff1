"""A plain pair of axes, written straight as SVG. A report may have a thousand, and Matplotlib takes 0.1 s for each."""

import unicodedata
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from hcai_envs.errors import printable

INK, AXIS = "#22272e", "#8b939c"
FONT_SIZE, LINE_HEIGHT, TICK = 10, 12, 3.5  # in points, as are all lengths here
_MARGIN = 0.05  # around the data, as a share of its range


class Axis(NamedTuple):
    """The values at its two ends, and its ticks."""

    start: float
    end: float
    ticks: Sequence[tuple[float, str]]  # a label may have several lines

    @classmethod
    def around(cls, values: ArrayLike, whole: bool = False) -> "Axis":
        finite = np.asarray(values, float)[np.isfinite(values)]
        low, high = float(finite.min()), float(finite.max())
        margin = _MARGIN * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
        start, end = low - margin, high + margin
        ticks = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(start, end)
        ticks = [0.0 if abs(tick) < 1e-9 * margin else tick for tick in ticks if start <= tick <= end]
        return cls(start, end, [(tick, f"{tick:.10g}".replace("-", "\u2212")) for tick in ticks])

    def share(self, values: ArrayLike) -> np.ndarray:
        return (np.asarray(values, float) - self.start) / (self.end - self.start)


class Chart:
    """`height` is that of the axes. Their labels and the legend take what room they need around them."""

    def __init__(self, width: float, height: float, x: Axis, y: Axis, x_label: str, y_label: str = "") -> None:
        self._x, self._y, self._width, self._marks = x, y, width, list[str]()
        widest = max((_width_of(line) for _, label in y.ticks for line in label.split("\n")), default=0)
        self._left, self._right = widest + 3 * TICK + (1.5 * LINE_HEIGHT if y_label else 0), width - 2 * FONT_SIZE
        self._top, self._bottom = 8.0, 8.0 + height
        self._height = self._bottom + 3 * LINE_HEIGHT
        self._frame(x_label, y_label)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, dashes: str = "none") -> None:
        self._stroke(f"M{' '.join(self._points(x, y))}", colour, 1.5, dashes)

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, size: float = 4) -> None:
        self._stroke("".join(f"M{point}h0" for point in self._points(x, y)), colour, size, cap="round")

    def area(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, opacity: float) -> None:
        if outline := [*self._points(x, low), *reversed(self._points(x, high))]:
            self._marks.append(f'<path d="M{" ".join(outline)}z" fill="{colour}" opacity="{opacity}"/>')

    def legend(self, label: str, colour: str, dashes: str) -> None:
        """One more line of it, below the axes."""
        middle = self._height + 0.7 * LINE_HEIGHT
        self._stroke(f"M{self._left:.1f},{middle:.1f}h20", colour, 1.5, dashes)
        self._text(label, self._left + 28, middle, "start")
        self._height += 1.3 * LINE_HEIGHT

    def svg(self) -> bytes:
        width, height = f"{self._width:.0f}", f"{self._height + TICK:.0f}"
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}">'
        )
        return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *self._marks, "</svg>\n"]).encode()

    def _frame(self, x_label: str, y_label: str) -> None:
        left, top, right, bottom = self._left, self._top, self._right, self._bottom
        path = f"M{left:.1f},{top:.1f}V{bottom:.1f}H{right:.1f}"
        for value, label in self._x.ticks:
            path += f"M{self._across(value):.1f},{bottom:.1f}v{TICK}"
            self._text(label, float(self._across(value)), bottom + LINE_HEIGHT, "middle")
        for value, label in self._y.ticks:
            path += f"M{left:.1f},{self._down(value):.1f}h-{TICK}"
            self._text(label, left - 2 * TICK, float(self._down(value)), "end")
        self._stroke(path, AXIS, 0.8)
        self._text(x_label, (left + right) / 2, bottom + 2.3 * LINE_HEIGHT, "middle")
        if y_label:
            self._text(y_label, -(top + bottom) / 2, 0.7 * LINE_HEIGHT, "middle", ' transform="rotate(-90)"')

    def _across(self, values: ArrayLike) -> np.ndarray:
        return self._left + self._x.share(values) * (self._right - self._left)

    def _down(self, values: ArrayLike) -> np.ndarray:
        return self._bottom - self._y.share(values) * (self._bottom - self._top)

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        """Without those that are undefined."""
        points = np.column_stack(np.broadcast_arrays(self._across(x), self._down(y)))
        return [f"{across:.1f},{down:.1f}" for across, down in points[np.isfinite(points).all(axis=1)].tolist()]

    def _stroke(self, path: str, colour: str, width: float, dashes: str = "none", cap: str = "butt") -> None:
        style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linecap="{cap}"'
        self._marks.append(f'<path d="{path}" fill="none" {style}/>')

    def _text(self, label: str, x: float, middle: float, anchor: str, more: str = "") -> None:
        lines = label.split("\n")
        for number, line in enumerate(lines):
            y = middle + (number - (len(lines) - 1) / 2) * LINE_HEIGHT + 0.35 * FONT_SIZE
            place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
            self._marks.append(f'<text {place} fill="{INK}"{more}>{escape(printable(line), quote=False)}</text>')


def _width_of(text: str) -> float:
    """A generous guess, since the viewer chooses the font."""
    widths = (
        1.0 if unicodedata.east_asian_width(one) in "WF" or one in "mwMW%" else 0.75 if one.isupper() else 0.6
        for one in text
    )
    return FONT_SIZE * sum(widths)
