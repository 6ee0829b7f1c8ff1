"""Shortest walks, shared by the features and the scripted cooks.

A *route* to a cell packs two things into one integer: the steps until the cook stands on that cell (floor) or
faces it (anything else), and a bit for each first move that achieves this. A smaller route is never longer.
One search from a cook's cell gives the routes to all cells, and is remembered.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import helper, inline
from hcai_envs.kitchen.codes import FLOOR
from hcai_envs.kitchen.state import Floorplan

FAR = 2047  # the steps to a cell that cannot be reached
NO_ROUTE = FAR << 4
_MOST_REMEMBERED = 4093


class Paths(NamedTuple):
    """Searches already made. It changes no result, and each thread needs its own."""

    routes: np.ndarray  # (searches, cells): one from each cell of an empty kitchen, then some around cooks
    key: np.ndarray  # (searches,) who stood where; -1 until searched
    queue: np.ndarray  # (cells,) scratch

    @classmethod
    def of(cls, plan: Floorplan) -> Self:
        cells = len(plan.tile)
        searches = cells + min(cells * cells, _MOST_REMEMBERED)
        return cls(np.zeros((searches, cells), np.int16), np.full(searches, -1), np.zeros(cells, np.int16))


@inline
def steps_of(route: int) -> int:
    return route >> 4


@inline
def first_moves(route: int) -> int:
    """Bit d is set if direction d begins a shortest walk."""
    return route & 15


@inline
def shorter(route: int, other: int) -> int:
    """The shorter route; of two equally short, the first moves of both."""
    return route | other if steps_of(route) == steps_of(other) else min(route, other)


@inline
def route_to(plan: Floorplan, routes: np.ndarray, faced_cell: int, target: int) -> int:
    """Look a target up, allowing for a cook who already faces it."""
    return 0 if target == faced_cell and plan.tile[target] != FLOOR else int(routes[target])


@inline
def search_open(plan: Floorplan, paths: Paths, origin: int) -> int:
    """The row of `paths.routes` that leads from a floor cell, as if no other cook were there."""
    if paths.key[origin] < 0:
        paths.key[origin] = origin
        _search(plan.tile, plan.offset, origin, paths.queue[:0], paths.queue, paths.routes[origin])
    return origin


@inline
def search_around(plan: Floorplan, paths: Paths, cells: np.ndarray, cook: int) -> int:
    """The row that leads one of the cooks who stand on `cells` around the others. Valid until the next call."""
    key = cells[cook]
    for other in range(len(cells)):
        if other != cook:
            key = key * len(plan.tile) + cells[other]
    slots = len(paths.key) - len(plan.tile)
    row = len(plan.tile) + (key if key < slots else key % slots)
    if paths.key[row] != key:
        paths.key[row] = key
        _search(plan.tile, plan.offset, cells[cook], cells, paths.queue, paths.routes[row])
    return row


@inline
def _extended(route: int, direction: int) -> int:
    return route + (1 << 4) if route else (1 << 4) | (1 << direction)


@helper
def _search(
    tile: np.ndarray,
    offset: np.ndarray,
    origin: int,
    blocked: np.ndarray,
    queue: np.ndarray,
    routes: np.ndarray,
) -> None:
    """Breadth first."""
    for cell in range(len(routes)):
        routes[cell] = NO_ROUTE
    routes[origin], queue[0] = 0, origin
    done, queued = 0, 1
    while done < queued:
        cell = queue[done]
        done += 1
        for direction in range(4):
            ahead = cell + offset[direction]
            free = True
            for other in range(len(blocked)):
                free &= blocked[other] != ahead
            if not free:
                continue
            route = _extended(routes[cell], direction)
            if tile[ahead] == FLOOR:
                if routes[ahead] == NO_ROUTE:
                    queue[queued] = ahead
                    queued += 1
                beyond = ahead + offset[direction]
                if tile[beyond] != FLOOR:  # walking up to something saves the turn towards it
                    routes[beyond] = shorter(routes[beyond], route)
            routes[ahead] = shorter(routes[ahead], route)
