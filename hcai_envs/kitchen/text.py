"""The kitchen for a terminal. Each tile is two lines: what it is, and what it holds."""

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.scene import Pot, Scene, ingredients_of, points

_WIDTH = 7
_ARROWS = "^v><"
_WORKTOP = "#" * _WIDTH
_TILES = {
    codes.FLOOR: (".", ""),
    codes.COUNTER: (_WORKTOP, _WORKTOP),
    codes.ONION_SUPPLY: ("ONIONS", _WORKTOP),
    codes.TOMATO_SUPPLY: ("TOMATO", _WORKTOP),
    codes.DISH_SUPPLY: ("DISHES", _WORKTOP),
    codes.WINDOW: ("SERVE", _WORKTOP),
}


def text_of(scene: Scene) -> str:
    shown = {pot.position: _pot(pot) for pot in scene.pots}
    shown |= {position: (_WORKTOP, _item(item)) for position, item in scene.items}
    for number, cook in enumerate(scene.cooks, 1):
        shown[cook.position] = f"{number} {_ARROWS[cook.facing]}", _item(cook.held)
    orders = (f"({_letters(o.recipe)}) {points(o.value)}{' bonus' if o.bonus else ''}" for o in scene.orders)
    lines = [
        f"Score {points(scene.score)}   Step {scene.step} of {scene.horizon}",
        f"Orders (o onion, t tomato): {', '.join(orders)}",
    ]
    for y, tiles in enumerate(scene.tiles):
        cells = [shown.get((x, y)) or _TILES[tile] for x, tile in enumerate(tiles)]
        lines += [" ".join(cell[half].center(_WIDTH) for cell in cells) for half in (0, 1)]
    return "\n".join(lines)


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
