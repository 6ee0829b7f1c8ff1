"""A test of whether a kitchen can be solved that knows nothing of any cook, nor of the generator's own test."""

from hcai_envs.kitchen import generate_layouts

WAYS = ((0, -1), (0, 1), (1, 0), (-1, 0))
SUPPLIES = {"onion": "O", "tomato": "T"}


def beside(cell):
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in WAYS]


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
    return [options for options in generate_layouts(5 * count, seed, cooks) if is_solvable(options, frozen)][:count]
