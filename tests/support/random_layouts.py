"""Random kitchens, and a test of whether one can be solved that knows nothing of any cook."""

import itertools

import numpy as np

WAYS = ((0, -1), (0, 1), (1, 0), (-1, 0))
SUPPLIES = {"onion": "O", "tomato": "T"}


def beside(cell):
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in WAYS]


def random_options(rng, cooks):
    """Any size from 4 x 4 to 12 x 9, with inner walls, up to two dividing walls, and random orders."""
    while True:
        width, height = rng.integers(4, 13), rng.integers(4, 10)
        grid = np.full((height, width), "X")
        grid[1:-1, 1:-1] = np.where(rng.random((height - 2, width - 2)) < rng.uniform(0, 0.4), "X", " ")
        for _ in range(rng.choice(3, p=[0.6, 0.3, 0.1])):
            grid[:, rng.integers(1, width - 1)] = "X"
        floor = [(x, y) for y, x in np.argwhere(grid == " ").tolist()]
        walls = sorted({cell for spot in floor for cell in beside(spot)} - set(floor))
        letters = list("PDSO") + list(rng.choice(list("PPOTTDS"), rng.integers(0, 5)))
        if len(floor) > cooks and len(walls) > len(letters):
            break
    for cells, marks in ((walls, letters), (floor, "1234"[:cooks])):
        for (x, y), mark in zip(rng.permutation(cells), marks, strict=False):
            grid[y, x] = mark
    cooking = str(rng.choice(["auto", "manual"]))
    kinds = ["onion", "tomato"] if "T" in letters else ["onion"]
    sizes = [3] if cooking == "auto" else [1, 2, 3]
    recipes = [recipe for size in sizes for recipe in itertools.combinations_with_replacement(kinds, size)]
    orders = [{"ingredients": recipes[index]} for index in rng.permutation(len(recipes))[: rng.integers(1, 4)]]
    layout = {
        "grid": ["".join(row) for row in grid],
        "start_all_orders": orders,
        "start_bonus_orders": orders[: rng.integers(2)],
        "cook_time": int(rng.choice([5, 20, 20, 30])),
    }
    return {"layout": layout, "cooking": cooking}


def is_solvable(options, frozen=()):
    """Whether an order can be served, if the seats in `frozen` never act.

    A room's cooks can, between them, get to all of it. Rooms that share a counter pool what they can get.
    """
    layout = options["layout"]
    tiles = {(x, y): letter for y, row in enumerate(layout["grid"]) for x, letter in enumerate(row)}
    cooks = [cell for cell, letter in tiles.items() if letter.isdigit() and int(letter) - 1 not in frozen]
    floor = {cell for cell, letter in tiles.items() if letter == " "} | set(cooks)
    pools = []
    for start in cooks:
        room = [start]
        for cell in room:
            room += [ahead for ahead in beside(cell) if ahead in floor and ahead not in room]
        pool = {ahead for cell in room for ahead in beside(cell)} - floor
        joined = [other for other in pools if any(tiles[cell] == "X" for cell in pool & other)]
        pools = [other for other in pools if other not in joined] + [pool.union(*joined)]
    for pot in (cell for cell, letter in tiles.items() if letter == "P"):
        stocks = [{tiles[cell] for cell in pool} for pool in pools if pot in pool]
        if any({"D", "S"} <= stock for stock in stocks):
            for order in layout["start_all_orders"]:
                if {SUPPLIES[name] for name in order["ingredients"]} <= set().union(*stocks):
                    return True
    return False


def solvable_options(seed, count, cooks=2, frozen=()):
    rng = np.random.default_rng(seed)
    endless = (random_options(rng, cooks) for _ in itertools.count())
    return list(itertools.islice((options for options in endless if is_solvable(options, frozen)), count))
