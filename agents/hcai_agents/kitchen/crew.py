"""What one cook has noticed about the others: who is working, and who can get to what.

A set of cooks is an integer with a bit for each seat.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import helper, inline
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.rules import faced_cell, is_barred, is_ready
from hcai_envs.kitchen.state import Floorplan, State

RESTING = 4  # steps without a change, after which a cook is not counted on
_ROOTED = 6  # pushes without an answer, after which a cook counts as a wall
_FIRST_RETRY = 64  # a wall is tried again after standing for this long, then twice as long, and so on
_TILES = len(codes.TILE_LETTERS)


class Crew(NamedTuple):
    roam: np.ndarray  # (cooks, cells) where each could ever stand
    pose: np.ndarray  # (games, cooks) cell and facing when last seen
    held: np.ndarray  # (games, cooks) item when last seen
    still: np.ndarray  # (games, cooks) steps since either changed
    carried: np.ndarray  # (games, cooks) steps since the item changed
    pushes: np.ndarray  # (games, cooks) how often we have walked into them since they last stirred
    walls: np.ndarray  # (games,) the set that the arrays below take for walls; -1 before the first survey
    users: np.ndarray  # (games, cells) the set that can stand on or face each cell
    links: np.ndarray  # (games, cooks) the set that shares a counter with each
    circle: np.ndarray  # (games, cooks) the set that each can pass things to, through others if need be
    at_hand: np.ndarray  # (games, tiles) the set that can face such a tile
    supplied: np.ndarray  # (games, tiles) the set that has one of those in its circle

    @classmethod
    def of(cls, plan: Floorplan, start_cells: list[int], games: int) -> Self:
        def table(columns: int) -> np.ndarray:
            return np.zeros((games, columns), np.int32)

        cooks = len(start_cells)
        return cls(
            roam=np.array([_roaming_range(plan, start_cells, cell) for cell in start_cells]),
            pose=table(cooks),
            held=table(cooks),
            still=table(cooks),
            carried=table(cooks),
            pushes=table(cooks),
            walls=np.full(games, -1),
            users=np.zeros((games, len(plan.tile)), np.int8),
            links=table(cooks),
            circle=table(cooks),
            at_hand=table(_TILES),
            supplied=table(_TILES),
        )

    def forget(self, rows: np.ndarray) -> None:
        self.pose[rows] = self.held[rows] = self.walls[rows] = -1


def _roaming_range(plan: Floorplan, start_cells: list[int], start: int) -> np.ndarray:
    """A cook's room. If that is a single corridor, nobody can overtake, so the others keep its ends."""

    def neighbours(cell: int) -> list[int]:
        return [ahead for ahead in (cell + plan.offset[:4]).tolist() if plan.tile[ahead] == codes.FLOOR]

    def room_from(cell: int) -> list[int]:
        room = [cell]
        for cell in room:
            room += [ahead for ahead in neighbours(cell) if ahead not in room]
        return room

    room = room_from(start)
    exits = [len(neighbours(cell)) for cell in room]
    if min(exits) == 1 and max(exits) <= 2:
        room = room_from(room[exits.index(1)])
        queue = [cell for cell in room if cell in start_cells]
        room = room[queue.index(start) :][: len(room) - len(queue) + 1]
    return np.isin(np.arange(len(plan.tile)), room)


@inline
def watch(plan: Floorplan, state: State, paths: Paths, crew: Crew, rows: np.ndarray) -> None:
    """Bring `crew` up to date. Call it once a turn."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        walls = 0
        for cook in range(state.cell.shape[1]):
            _notice(plan, state, crew, game, cook)
            walls |= (crew.pushes[game, cook] >= _ROOTED) << cook
        if walls != crew.walls[game]:
            crew.walls[game] = walls
            _find_users(plan, crew.roam, state.cell[game], walls, paths.queue, crew.users[game])
            _find_circles(plan, crew, game)


@inline
def is_working(plan: Floorplan, crew: Crew, game: int, cook: int) -> bool:
    """Whether to count on a cook: not if they stand about, or carry one thing for far too long."""
    return crew.still[game, cook] < RESTING and crew.carried[game, cook] < 2 * (plan.width + plan.height)


@inline
def with_neighbours(links: np.ndarray, cooks: int) -> int:
    """A set of cooks, and all who share a counter with one of them."""
    wider = cooks
    for cook in range(len(links)):
        wider |= links[cook] * (cooks >> cook & 1)
    return wider


@inline
def _notice(plan: Floorplan, state: State, crew: Crew, game: int, cook: int) -> None:
    pose, held = 4 * state.cell[game, cook] + state.facing[game, cook], state.held[game, cook]
    busy = held != crew.held[game, cook] or _awaits_soup(plan, state, game, cook)
    still = 0 if busy or pose != crew.pose[game, cook] else crew.still[game, cook] + 1
    if still == 0 or (still >= _FIRST_RETRY and still & (still - 1) == 0):
        crew.pushes[game, cook] = 0
    crew.carried[game, cook] = 0 if busy else crew.carried[game, cook] + 1
    crew.pose[game, cook], crew.held[game, cook], crew.still[game, cook] = pose, held, still


@inline
def _awaits_soup(plan: Floorplan, state: State, game: int, cook: int) -> bool:
    ahead = faced_cell(plan, state, game, cook)
    if state.held[game, cook] != codes.DISH or plan.tile[ahead] != codes.POT:
        return False
    pot = plan.pot_at[ahead]
    return state.tick[game, pot] != codes.NOT_STARTED and not is_ready(plan, state, game, pot)


@helper
def _find_users(
    plan: Floorplan, roam: np.ndarray, cells: np.ndarray, walls: int, queue: np.ndarray, users: np.ndarray
) -> None:
    """Flood the floor from each cook."""
    for cell in range(len(users)):
        users[cell] = 0
    for cook in range(len(cells)):
        if walls >> cook & 1:
            continue
        users[cells[cook]] |= 1 << cook
        queue[0], done, queued = cells[cook], 0, 1
        while done < queued:
            for direction in range(4):
                ahead = queue[done] + plan.offset[direction]
                free = roam[cook, ahead] and not users[ahead] >> cook & 1
                for other in range(len(cells)):
                    free &= cells[other] != ahead or not walls >> other & 1
                if free:
                    queue[queued] = ahead
                    queued += 1
                if free or (plan.tile[ahead] != codes.FLOOR and not is_barred(plan, cook, plan.tile[ahead])):
                    users[ahead] |= 1 << cook
            done += 1


@helper
def _find_circles(plan: Floorplan, crew: Crew, game: int) -> None:
    links, at_hand, cooks = crew.links[game], crew.at_hand[game], crew.links.shape[1]
    for cook in range(cooks):
        links[cook] = 0
    for tile in range(_TILES):
        at_hand[tile] = crew.supplied[game, tile] = 0
    for cell in range(len(plan.tile)):
        users = crew.users[game, cell]
        at_hand[plan.tile[cell]] |= users
        for cook in range(cooks):
            if plan.tile[cell] == codes.COUNTER and users >> cook & 1:
                links[cook] |= users
    for cook in range(cooks):
        circle = 1 << cook
        for _ in range(cooks):
            circle = with_neighbours(links, circle)
        crew.circle[game, cook] = circle
        for tile in range(_TILES):
            if circle & at_hand[tile]:
                crew.supplied[game, tile] |= 1 << cook
