"""Random kitchens in which an order can be served."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from hcai_envs.kitchen.codes import ITEM_NAMES, ONION, POT_SIZE, TOMATO
from hcai_envs.kitchen.grid import MOST_COOKS, start_cells
from hcai_envs.kitchen.rooms import beside, circles_of, room_of, stock_for, tiles_of
from hcai_envs.validation import whole_number

MOST_LAYOUTS = 100_000
# Small kitchens are the likeliest, as among the layouts that people draw.
WIDTHS = (4, 5, 5, 5, 6, 6, 7, 7, 7, 8, 9, 9, 10, 11, 13, 14)
HEIGHTS = (4, 4, 4, 5, 5, 5, 5, 5, 6, 6, 7, 7, 9)
COOK_TIMES = (5, 10, 20, 20, 20, 20, 30, 45)
DIVIDED_WORK = 0.2  # the share of kitchens with all pots in one room, and all onions in another
_FAR_SIDE = {"T": 0.8, "D": 0.6, "S": 0.3}  # there, the chance that a station is not with the pots


def generate_layouts(count: int, seed: int, cooks: int = 2) -> list[dict[str, Any]]:
    """Make random kitchens of 4 x 4 to 14 x 9 cells, with inner walls, split rooms, tomatoes and either cooking rule.

    Args:
        count: How many, up to 100,000.
        seed: The same seed gives the same kitchens, and a longer list begins with a shorter one.
        cooks: How many cooks each has, from 1 to 4.

    Returns:
        The options `layout` and `cooking` of each kitchen. The layout alone also states its cooking rule.
    """
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    cooks = whole_number("cooks", cooks, 1, MOST_COOKS)
    return [
        draw_kitchen(rng, cooks, f"generated-{seed}-{k}") for k in range(whole_number("count", count, 1, MOST_LAYOUTS))
    ]


def draw_kitchen(rng: np.random.Generator, cooks: int = 2, name: str = "generated") -> dict[str, Any]:
    divided = cooks > 1 and rng.random() < DIVIDED_WORK
    while True:
        grid = _furnished(_walls(rng), cooks, divided, rng)
        if grid and (stock := _stock(grid)):
            break
    auto = bool(rng.integers(2))
    ingredients = [ITEM_NAMES[item] for item in (ONION, TOMATO) if stock & item]
    sizes = [POT_SIZE] if auto or rng.integers(2) else range(1, POT_SIZE + 1)
    recipes = [list(recipe) for size in sizes for recipe in combinations_with_replacement(ingredients, size)]
    orders = [{"ingredients": recipes[index]} for index in rng.permutation(len(recipes))[: rng.integers(1, 4)]]
    layout = {
        "name": name,
        "grid": grid,
        "start_all_orders": orders,
        "recipe_values": [20, *rng.integers(5, 21, len(orders) - 1).tolist()],
        "cook_time": int(rng.choice(COOK_TIMES)),
        "old_dynamics": auto,
    }
    return {"layout": layout, "cooking": "auto" if auto else "manual"}


def _walls(rng: np.random.Generator) -> np.ndarray:
    """A closed room, perhaps with rows of counters, single counters, and a dividing wall that may have a door."""
    width, height = rng.choice(WIDTHS), rng.choice(HEIGHTS)
    floor = rng.random((height - 2, width - 2)) >= rng.choice([0, 0, 0.1, 0.2, 0.3])
    for _ in range(rng.integers(1 + floor.size // 9)):
        lines = floor if rng.random() < 0.6 else floor.T
        start = rng.integers(lines.shape[1])
        lines[rng.integers(len(lines)), start : rng.integers(start, lines.shape[1]) + 1] = False
    lines = floor.T if rng.random() < 0.8 else floor
    if len(lines) > 2 and rng.random() < 0.5:
        wall = lines[rng.integers(1, len(lines) - 1)]
        wall[:] = False
        wall[rng.integers(len(wall))] = rng.random() < 0.25
    return np.where(np.pad(floor, 1), " ", "X")


def _furnished(grid: np.ndarray, cooks: int, divided: bool, rng: np.random.Generator) -> list[str] | None:
    """With cooks, and with stations that they can face. None if they can reach too little of the floor."""
    tiles = tiles_of(grid.tolist())
    floor = [place for place, letter in tiles.items() if letter == " "]
    starts = [floor[index] for index in rng.permutation(len(floor))[:cooks]]
    rooms = [room_of(tiles, start) for start in starts]
    reached = set().union(*rooms)
    walls = [{ahead for place in room for ahead in beside(place)} - room for room in rooms]
    everywhere = set().union(*walls)
    ingredients = rng.choice(["O", "O", "O", "T", "OT", "OT", "OT"])
    letters = [*"PDS", *ingredients, *rng.choice([*"PPPDS", *ingredients], rng.integers(6))]
    if len(reached) <= max(cooks, 0.7 * len(floor)) or len(everywhere) <= len(letters) + 1:
        return None
    sites = dict.fromkeys("POTDS", everywhere)
    if divided:
        first, last = walls[0] - walls[-1], walls[-1] - walls[0]
        sides = (first, last) if rng.integers(2) else (last, first)
        sites = {"P": sides[0], "O": sides[1]} | {
            letter: sides[int(rng.random() < far)] for letter, far in _FAR_SIDE.items()
        }
    for x, y in set(floor) - reached:
        grid[y, x] = "X"
    for (x, y), digit in zip(starts, "1234", strict=False):
        grid[y, x] = digit
    for letter in letters:
        if not (free := sorted((x, y) for x, y in sites[letter] if grid[y, x] == "X")):
            return None
        x, y = free[rng.integers(len(free))]
        grid[y, x] = letter
    return ["".join(row) for row in grid]


def _stock(grid: list[str]) -> int:
    """The ingredients of the best-supplied pot whose soup can be served. It is 0 if a cook can have no part in any."""
    tiles = tiles_of(grid)
    circles = circles_of(tiles, start_cells(tuple(grid)))
    stocks = {place: stock_for(place, tiles, circles) for place, letter in tiles.items() if letter == "P"}
    all_help = all(any(stock and pot in circle.walls for pot, stock in stocks.items()) for circle in circles)
    return max(stocks.values()) if all_help else 0
