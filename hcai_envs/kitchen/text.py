"""The kitchen for a terminal. Each tile is two lines: what it is, and what it holds."""

from collections.abc import Iterator

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.scene import Pot, Scene, ingredients_of, points

_WIDTH = 7
_ARROWS = "^v><"
_WORKTOP = "#" * _WIDTH
_TILES = {
    codes.FLOOR: (".", ""),
    codes.COUNTER: (_WORKTOP, _WORKTOP),
    codes.POT: ("POT", _WORKTOP),
    codes.ONION_SUPPLY: ("ONIONS", _WORKTOP),
    codes.TOMATO_SUPPLY: ("TOMATO", _WORKTOP),
    codes.DISH_SUPPLY: ("DISHES", _WORKTOP),
    codes.WINDOW: ("SERVE", _WORKTOP),
}


def text_of(scene: Scene) -> str:
    shown = {pot.position: _pot(pot) for pot in scene.pots}
    shown |= {position: (_WORKTOP, _item(item)) for position, item in scene.items}
    for number, cook in enumerate(scene.cooks, 1):
        if cook:
            shown[cook.position] = f"{number} {_ARROWS[cook.facing]}", _item(cook.held)
    shown |= {(x, y): (_TILES[scene.tiles[y][x]][0], "?") for x, y in scene.fog}
    orders = (f"({_letters(o.recipe)}) {points(o.value)}{' bonus' if o.bonus else ''}" for o in scene.orders)
    lines = [
        f"Score {points(scene.score)}   Step {scene.step} of {scene.horizon}",
        f"Orders (o onion, t tomato): {', '.join(orders)}",
        *_notices(scene),
    ]
    for y, tiles in enumerate(scene.tiles):
        cells = [shown.get((x, y)) or _TILES[tile] for x, tile in enumerate(tiles)]
        lines += [" ".join(cell[half].center(_WIDTH) for cell in cells) for half in (0, 1)]
    return "\n".join(lines)


def _notices(scene: Scene) -> Iterator[str]:
    if scene.called is not None:
        order = f"({_letters(scene.called)})" if scene.called else "you were not told"
        private = ", which not every cook was told" if scene.called and scene.private else ""
        yield f"Called for now: {order}{private}. Any other soup costs {points(scene.wrong_soup_cost)}."
    if scene.signals:
        sent = (f"cook {number} {signal or 'none'}" for number, signal in enumerate(scene.signals, 1))
        yield f"Signals: {', '.join(sent)}"
    for seat in sorted({bar.seat for bar in scene.bars}):
        tiles = sorted({scene.tiles[y][x] for (x, y), barred in scene.bars if barred == seat})
        yield f"Cook {seat + 1} cannot use: {', '.join(_TILES[tile][0] for tile in tiles)}"
    if scene.resting is not None:
        yield f"Cook {scene.resting + 1} must rest in this step."


def _letters(recipe: int) -> str:
    return "".join(codes.ITEM_NAMES[item][0] for item in ingredients_of(recipe))


def _item(item: int) -> str:
    if item >= codes.SOUP:
        return f"({_letters(item - codes.SOUP)})"
    return codes.ITEM_NAMES[item] if item else ""


def _pot(pot: Pot) -> tuple[str, str]:
    content = f"[{_letters(pot.recipe):_<{codes.POT_SIZE}}]"
    if not pot.started:
        return content, "POT"
    if pot.ready:
        return content, "READY"
    return content, f"{pot.steps_left} left" if pot.steps_left < 100 else str(pot.steps_left)
