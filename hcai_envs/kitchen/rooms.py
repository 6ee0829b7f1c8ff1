"""Who can get to what in a kitchen, if no cook stands in another's way. Places are (x, y)."""

from collections.abc import Sequence
from typing import NamedTuple

from hcai_envs.kitchen.codes import DIRECTIONS, ONION, TOMATO

Place = tuple[int, int]
Tiles = dict[Place, str]  # the letter at each place, with a space for all floor


class Circle(NamedTuple):
    """Rooms that share counters, and so can pass each other anything."""

    walls: set[Place]  # all that a cook in one of the rooms can face
    hatches: set[Place]  # the counters that two of the rooms share


def tiles_of(grid: Sequence[str]) -> Tiles:
    return {(x, y): " " if letter.isdigit() else letter for y, row in enumerate(grid) for x, letter in enumerate(row)}


def beside(place: Place) -> list[Place]:
    return [(place[0] + dx, place[1] + dy) for dx, dy in DIRECTIONS]


def room_of(tiles: Tiles, start: Place) -> set[Place]:
    room, queue = {start}, [start]
    for place in queue:
        found = [ahead for ahead in beside(place) if tiles[ahead] == " " and ahead not in room]
        room.update(found)
        queue += found
    return room


def circles_of(tiles: Tiles, cooks: Sequence[Place]) -> list[Circle]:
    circles: list[Circle] = []
    visited: set[Place] = set()
    for start in cooks:
        if start in visited:
            continue
        visited |= (room := room_of(tiles, start))
        own = Circle({ahead for place in room for ahead in beside(place)} - room, set())
        for other in circles.copy():
            if shared := {place for place in own.walls & other.walls if tiles[place] == "X"}:
                circles.remove(other)
                own = Circle(own.walls | other.walls, own.hatches | other.hatches | shared)
        circles.append(own)
    return circles


def stock_for(pot: Place, tiles: Tiles, circles: Sequence[Circle]) -> int:
    """The ingredients that can get into a pot, or-ed together. It is 0 if its soup could not be served."""
    offers = [{tiles[place] for place in circle.walls} for circle in circles if pot in circle.walls]
    if not any(letters >= {"D", "S"} for letters in offers):
        return 0
    letters = set().union(*offers)
    return (ONION if "O" in letters else 0) | (TOMATO if "T" in letters else 0)
