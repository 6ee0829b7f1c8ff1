"""The cards above the kitchen: the score, the orders, the signals and the clock."""

from hcai_envs.drawing import (
    BACKDROP,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    PAPER,
    SKY,
    WHITE,
    YELLOW,
    Colour,
    Rect,
    Surface,
    fill_bar,
    mix,
    panel,
    stamp,
    write,
)
from hcai_envs.kitchen import sprites
from hcai_envs.kitchen.scene import Order, Scene, ingredients_of, points, signed

# Lengths, in a unit that follows the surface's size.
GAP, HEIGHT, _ORDER_WIDTH, _SCORE_WIDTH, _CLOCK_WIDTH, _PER_SIGNAL = 0.6, 4.6, 5.0, 7.0, 9.0, 3.0
_LAST_STRETCH = 0.9  # of the horizon, after which the clock changes colour
_BONUS_COLOUR = mix(PAPER, YELLOW, 0.55)


def width(scene: Scene) -> float:
    return _SCORE_WIDTH + _CLOCK_WIDTH + _middle_width(scene) + 5 * GAP


def draw(surface: Surface, scene: Scene, left: float, span: float, unit: float) -> None:
    def card(x: float, across: float, colour: Colour = PANEL) -> Rect:
        return panel(surface, (x, 1.5 * GAP * unit, across * unit, HEIGHT * unit), colour, 0.8 * unit)

    score = card(left, _SCORE_WIDTH)
    write(surface, "SCORE", (score.centerx, score.top + unit), 1.3 * unit, MUTED)
    at = score.centerx, score.top + 3 * unit
    write(surface, points(scene.score), at, 3.6 * unit, YELLOW, fit=score.width - unit)

    clock = card(left + span - _CLOCK_WIDTH * unit, _CLOCK_WIDTH)
    write(surface, "STEP", (clock.centerx, clock.top + unit), 1.3 * unit, MUTED)
    at = clock.centerx, clock.top + 2.5 * unit
    write(surface, f"{scene.step} / {scene.horizon}", at, 2.2 * unit, WHITE, fit=clock.width - unit)
    box = clock.left + 0.7 * unit, clock.top + 3.5 * unit, clock.width - 1.4 * unit, 0.5 * unit
    share = scene.step / scene.horizon
    fill_bar(surface, panel(surface, box, BACKDROP, unit), share, SKY if share < _LAST_STRETCH else ORANGE, unit)

    x = (score.right + clock.left - (_middle_width(scene) - GAP) * unit) / 2
    for number, order in enumerate(scene.orders, 1):
        place = card(x, _ORDER_WIDTH, _colour_of(order, scene))
        _order(surface, place, order, scene, unit)
        if scene.called is not None and scene.signals:
            stamp(surface, sprites.bubble(None, number, round(1.9 * unit)), (place.left + 0.3 * unit, place.top))
        x += (_ORDER_WIDTH + GAP) * unit
    if scene.called is not None:
        _who_knows(surface, card(x, _SCORE_WIDTH), scene, unit)
        x += (_SCORE_WIDTH + GAP) * unit
    if scene.signals:
        _signals(surface, card(x, _signals_width(scene)), scene.signals, unit)


def _middle_width(scene: Scene) -> float:
    widths = [_ORDER_WIDTH] * len(scene.orders)
    widths += [_SCORE_WIDTH] if scene.called is not None else []
    widths += [_signals_width(scene)] if scene.signals else []
    return sum(widths) + len(widths) * GAP


def _signals_width(scene: Scene) -> float:
    return max(len(scene.signals), 2) * _PER_SIGNAL + GAP


def _colour_of(order: Order, scene: Scene) -> Colour:
    """While orders change, only the one that is known to be called for is bright."""
    if scene.called not in (None, order.recipe):
        return PANEL
    return _BONUS_COLOUR if order.bonus else PAPER


def _order(surface: Surface, card: Rect, order: Order, scene: Scene, unit: float) -> None:
    ingredients = ingredients_of(order.recipe)
    for number, item in enumerate(ingredients):
        x = card.centerx + (number - (len(ingredients) - 1) / 2) * 1.5 * unit
        stamp(surface, sprites.item(item, round(1.8 * unit)), (x, card.top + 1.5 * unit))
    if scene.called in (None, order.recipe):
        value, colour = signed(order.value), INK
    else:
        value, colour = signed(-scene.wrong_soup_cost) if scene.called else "?", MUTED
    write(surface, value, (card.centerx, card.top + 3.5 * unit), 2.2 * unit, colour, fit=card.width - 0.6 * unit)
    if order.bonus:
        at = card.right - 0.3 * unit, card.top + 0.1 * unit
        stamp(surface, sprites.star(round(1.8 * unit)), at)


def _who_knows(surface: Surface, card: Rect, scene: Scene, unit: float) -> None:
    if not scene.called:
        words, colour = "Not you", MUTED
    elif scene.private:
        words, colour = "Only you" if len(scene.cooks) == 2 else "Not all", YELLOW
    else:
        words, colour = "Everyone" if len(scene.cooks) > 1 else "You", WHITE
    write(surface, "WHO IS TOLD", (card.centerx, card.top + unit), 1.3 * unit, MUTED, fit=card.width - 0.6 * unit)
    write(surface, words, (card.centerx, card.top + 3 * unit), 2.2 * unit, colour, fit=card.width - 0.6 * unit)


def _signals(surface: Surface, card: Rect, signals: tuple[int, ...], unit: float) -> None:
    """A cook is heard even when out of view."""
    write(surface, "SIGNALS", (card.centerx, card.top + unit), 1.3 * unit, MUTED)
    for seat, signal in enumerate(signals):
        x = card.centerx + (seat - (len(signals) - 1) / 2) * _PER_SIGNAL * unit
        stamp(surface, sprites.bubble(seat, signal, round(2.7 * unit)), (x, card.top + 3 * unit))
