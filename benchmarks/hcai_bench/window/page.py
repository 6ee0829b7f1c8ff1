"""One frame of a screen. It is laid out on a stage of 1280 x 720, and drawn sharply at the window's real size."""

from functools import lru_cache
from typing import Any, NamedTuple

from hcai_bench.window import symbols
from hcai_envs import drawing as kit
from hcai_envs.drawing import Box, Colour, Point, Rect, Surface, pygame

WIDTH, HEIGHT = 1280, 720
MIDDLE = WIDTH / 2
ENTER = "return"  # keys go by pygame's names, and the keypad's by those of their twins
_KEY_LABELS = {ENTER: "Enter", "escape": "Esc"}


class Button(NamedTuple):
    value: Any  # what pressing it means
    place: Rect  # in the window
    keys: tuple[str, ...]


class Page:
    def __init__(self, surface: Surface, pointer: Point = (-1, -1)) -> None:
        self.surface, self.pointer = surface, pointer
        self.scale = min(surface.get_width() / WIDTH, surface.get_height() / HEIGHT)
        self.left = (surface.get_width() - WIDTH * self.scale) / 2
        self.top = (surface.get_height() - HEIGHT * self.scale) / 2
        self.buttons: list[Button] = []
        surface.fill(kit.BACKDROP)

    def rect(self, box: Box) -> Rect:
        x, y, width, height = (length * self.scale for length in box)
        return Rect(self.left + x, self.top + y, width, height)

    def area(self, box: Box) -> Surface:
        """A part of the page, to paint a picture on."""
        return self.surface.subsurface(self.rect(box).clip(self.surface.get_rect()))

    def panel(self, box: Box, colour: Colour = kit.PANEL, radius: float = 12) -> Rect:
        return kit.panel(self.surface, self.rect(box), colour, radius * self.scale)

    def write(
        self, words: str, at: Point, size: float, colour: Colour = kit.WHITE, anchor: str = "center", fit: float = 1200
    ) -> Rect:
        point, words = self.rect((*at, 0, 0)).topleft, printable(words)
        size, fit = size * self.scale, fit * self.scale
        if not symbols.has_symbols(words):
            return kit.write(self.surface, words, point, size, colour, anchor, fit)
        width = symbols.width_of(words, round(size))
        line = symbols.lettering(words, round(size) if width <= fit else int(size * fit / width), colour)
        return self.surface.blit(line, line.get_rect(**{anchor: point}))

    def wrap(self, text: str, size: float, width: float) -> tuple[str, ...]:
        return wrapped(text, round(size * self.scale), max(round(width * self.scale), 1))

    def heading(self, words: str, tally: str = "") -> None:
        """The line at the top of a game's screens."""
        self.write(tally, (MIDDLE, 22), 26, kit.YELLOW, fit=390)
        self.write(words, (24, 22), 26, kit.MUTED, "midleft", 400)
        self.write("Esc pauses", (1256, 22), 22, kit.MUTED, "midright")

    def outline(self, place: Rect, colour: Colour) -> None:
        """Draw a line around a place in the window."""
        thickness = max(round(3 * self.scale), 1)
        around = place.inflate(2 * thickness, 2 * thickness)
        pygame.draw.rect(self.surface, colour, around, thickness, round(8 * self.scale))

    def paragraph(
        self, text: str, box: Box, size: float, colour: Colour = kit.WHITE, centred: bool = False, middle: bool = False
    ) -> None:
        """Wrapped, and shrunk to fit the box. It is `centred` both ways, or in the `middle` only from top to bottom."""
        x, y, width, height = box
        while size > 10 and len(self.wrap(text, size, width)) * size > height:
            size -= 1
        lines = self.wrap(text, size, width)
        if centred:
            x += width / 2
        if centred or middle:
            y += (height - len(lines) * size) / 2
        for number, line in enumerate(lines):
            self.write(line, (x, y + (number + 0.5) * size), size, colour, "center" if centred else "midleft", width)

    def button(
        self, label: str, box: Box, value: Any, *keys: str, lit: bool = False, enabled: bool = True, size: float = 30
    ) -> None:
        """Its first key is shown on it. A `lit` one is the chosen one, or the way on."""
        fill: Colour = kit.SKY if lit else kit.mix(kit.PANEL, kit.WHITE, 0.1)
        ink: Colour = kit.INK if lit else kit.WHITE
        if not enabled:
            fill, ink = kit.mix(kit.BACKDROP, kit.PANEL, 0.5), kit.mix(kit.MUTED, kit.BACKDROP, 0.3)
        elif self.rect(box).collidepoint(self.pointer):
            fill = kit.mix(fill, kit.WHITE, 0.18)
        place = self.panel(box, fill, 10)
        if enabled:
            self.hotspot(place, value, *keys)
        x, y, width, height = box
        if keys and keys[0] != label.lower():
            name = _KEY_LABELS.get(keys[0], keys[0].capitalize())
            cap = 16 + 9 * len(name)
            self.panel((x + 9, y + height / 2 - 12, cap, 24), kit.mix(fill, kit.INK, 0.2 if lit else 0.5), 6)
            self.write(name, (x + 9 + cap / 2, y + height / 2 + 1), 20, ink)
            x, width = x + cap + 6, width - cap - 6
        self.paragraph(label, (x + 8, y + 3, width - 16, height - 4), size, ink, centred=True)

    def hotspot(self, place: Rect, value: Any, *keys: str) -> None:
        """Make a place in the window act as a button."""
        self.buttons.append(Button(value, place, keys))

    def pressed(self, event: pygame.Event) -> Any:
        """The value of the button that an event presses, or else the event itself."""
        for button in self.buttons:
            if key_of(event) in button.keys or (is_click(event) and button.place.collidepoint(event.pos)):
                return button.value
        return event


def key_of(event: Any) -> str:
    """The name of the key that went down, or "" for anything else."""
    return key_name(event.key) if isinstance(event, pygame.Event) and event.type == pygame.KEYDOWN else ""


def key_name(key: int) -> str:
    name = pygame.key.name(key)
    return ENTER if name == "enter" else name[1] if len(name) == 3 and name[0] == "[" else name


def is_click(event: pygame.Event) -> bool:
    return event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT


def printable(words: str) -> str:
    """A font refuses some characters that have no shape."""
    shown = "".join(letter if letter.isprintable() else " " if letter.isspace() else "" for letter in words)
    return shown if kit.font(20).size(shown)[0] else ""


@lru_cache(maxsize=512)
def wrapped(text: str, size: int, width: int) -> tuple[str, ...]:
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for letter in printable(paragraph):
            if line and letter != " " and symbols.width_of(line + letter, size) > width:
                whole_words, _, rest = line.rpartition(" ")
                lines.append(whole_words or line)
                line = rest if whole_words else ""
            line += letter
        lines.append(line)
    return tuple(lines)
