"""The kinds of place that the `features` observation points a cook to, and the best route to each."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.packed_routes import NO_ROUTES, packed, shorter_of_each
from hcai_envs.kitchen.paths import Paths, search_around, search_open
from hcai_envs.kitchen.rules import faced_cell, is_ready
from hcai_envs.kitchen.state import Floorplan, State

POT_STATES = ("empty", "unstarted", "cooking", "ready")
GOALS = (
    *("onion_supply", "tomato_supply", "dish_supply", "window"),
    *(f"{state}_pot" for state in POT_STATES),
    *("empty_counter", "counter_onion", "counter_tomato", "counter_dish", "counter_soup", "empty_hatch"),
)
_POT_GOALS, _COUNTER_GOALS, _HATCH = map(GOALS.index, ("empty_pot", "empty_counter", "empty_hatch"))
_NO_GOAL = len(GOALS)  # what a cook faces who faces the floor


class Landmarks(NamedTuple):
    stations: np.ndarray  # the cells that a cook can use
    hatches: np.ndarray  # those of them that are counters with floor on opposite sides
    goal: np.ndarray  # (cells,) the goal of a station with nothing lying on it. A pot's is that of the game at hand
    position: np.ndarray  # (cells, 2) x and y, from 0 to 1
    best: np.ndarray  # (goals + 1,) scratch: the best routes to each, packed

    @classmethod
    def of(cls, plan: Floorplan) -> Self:
        cells, is_hatch = stations_of(plan).T
        by_tile = {codes.FLOOR: _NO_GOAL, codes.COUNTER: _COUNTER_GOALS, codes.POT: _POT_GOALS}
        goal = np.array([by_tile.get(tile, tile - codes.ONION_SUPPLY) for tile in plan.tile.tolist()], np.uint8)
        x, y = np.divmod(np.arange(len(plan.tile)), plan.height)
        return cls(
            stations=cells.astype(np.uint16),
            hatches=cells[(is_hatch > 0) & (plan.tile[cells] == codes.COUNTER)].astype(np.uint16),
            goal=goal,
            position=np.stack([x / (plan.width - 1), y / (plan.height - 1)], axis=1).astype(np.float32),
            best=np.zeros(len(GOALS) + 1, np.int64),
        )


def stations_of(plan: Floorplan) -> np.ndarray:
    """(stations, 2): each cell that a cook can use, and whether it is a hatch, with floor on opposite sides."""
    floor = np.pad(plan.tile.reshape(plan.width, plan.height) == codes.FLOOR, 1)
    hatch = (floor[:-2, 1:-1] & floor[2:, 1:-1]) | (floor[1:-1, :-2] & floor[1:-1, 2:])
    cells = np.union1d(plan.counter_cells, np.flatnonzero(plan.tile > codes.COUNTER))
    return np.stack([cells, hatch.ravel()[cells]], axis=1)


@inline
def pot_state(plan: Floorplan, state: State, game: int, pot: int) -> int:
    """0 empty, 1 unstarted, 2 cooking, 3 ready."""
    started = state.tick[game, pot] != codes.NOT_STARTED
    return int(state.pot[game, pot] != 0) + int(started) + int(is_ready(plan, state, game, pot))


@inline
def find_goals(
    plan: Floorplan, state: State, paths: Paths, marks: Landmarks, game: int, cook: int, partner: int
) -> None:
    """Fill `marks.best`."""
    alone = paths.routes[search_open(plan, paths, state.cell[game, cook])]
    around = paths.routes[search_around(plan, paths, state.cell[game], cook)]
    partners = paths.routes[search_open(plan, paths, state.cell[game, partner])]
    ahead, partners_ahead = faced_cell(plan, state, game, cook), faced_cell(plan, state, game, partner)
    best = marks.best
    for goal in range(_NO_GOAL):
        best[goal] = NO_ROUTES
    for pot in range(len(plan.pot_cells)):
        marks.goal[np.uintp(plan.pot_cells[pot])] = _POT_GOALS + pot_state(plan, state, game, pot)
    for station in range(len(marks.stations)):
        cell = marks.stations[station]
        goal = _goal_at(state, marks, game, cell)
        best[goal] = shorter_of_each(best[goal], packed(alone[cell], around[cell], partners[cell]))
    for hatch in range(len(marks.hatches)):
        cell = marks.hatches[hatch]
        goal = _HATCH if state.counter[game, cell] == codes.NOTHING else _NO_GOAL
        own, others = cell != ahead, cell != partners_ahead
        routes = packed(alone[cell] * own, around[cell] * own, partners[cell] * others)
        best[goal] = shorter_of_each(best[goal], routes)
    best[_goal_at(state, marks, game, ahead)] &= packed(0, 0, -1)  # the route to what one faces is 0
    best[_goal_at(state, marks, game, partners_ahead)] &= packed(-1, -1, 0)


@inline
def _goal_at(state: State, marks: Landmarks, game: int, cell: int) -> int:
    return marks.goal[np.uintp(cell)] + codes.kind_of(state.counter[game, np.uintp(cell)] & 0xFF)
