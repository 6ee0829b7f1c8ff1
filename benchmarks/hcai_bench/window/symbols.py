"""Lines with characters that pygame's font lacks, such as arrows and signs of logic. DejaVu Sans supplies those."""

from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby

from hcai_envs import drawing as kit
from hcai_envs.drawing import Colour, Surface, pygame

_SCALE = 0.6875  # pygame shrinks its own font by this much
_NO_CHARACTER = "\ue000"


def font_file(name: str) -> str:
    return str(distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/{name}.ttf"))


def has_symbols(words: str) -> bool:
    return not words.isascii() and any(map(_is_symbol, words))


def width_of(words: str, size: int) -> int:
    if not has_symbols(words):
        return kit.font(size).size(words)[0]
    return sum(font.size(run)[0] for font, run in _runs(words, size))


@lru_cache(maxsize=128)
def lettering(words: str, size: int, colour: Colour) -> Surface:
    """The line in both fonts, on one baseline."""
    usual, left = kit.font(size), 0
    margin = size // 4  # for symbols that are taller than a line
    line = Surface((width_of(words, size), usual.get_height() + 2 * margin), pygame.SRCALPHA)
    for font, run in _runs(words, size):
        if width := font.size(run)[0]:
            line.blit(font.render(run, True, colour), (left, margin + usual.get_ascent() - font.get_ascent()))
        left += width
    return line


def _runs(words: str, size: int) -> list[tuple[pygame.font.Font, str]]:
    usual = kit.font(size)
    return [(_dejavu(usual, size) if symbol else usual, "".join(run)) for symbol, run in groupby(words, _is_symbol)]


@cache
def _is_symbol(letter: str) -> bool:
    """A font gives the measures of its empty box for whatever it lacks."""
    font = kit.font(200)
    return not letter.isascii() and font.metrics(letter) in (font.metrics(_NO_CHARACTER), [None])


@lru_cache(maxsize=32)
def _dejavu(beside: pygame.font.Font, size: int) -> pygame.font.Font:
    """Cached by the font that it stands `beside`, since `pygame.quit` closes both."""
    return pygame.font.Font(font_file("DejaVuSans-Bold"), max(round(size * _SCALE), 1))
