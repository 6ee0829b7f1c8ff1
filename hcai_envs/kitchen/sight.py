"""What one cook knows of a kitchen that has dials. All that a seat is shown is made from its `Sight`."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import helper, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.grid import LARGEST_SIDE
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.paths import NO_ROUTE, Paths, search_open
from hcai_envs.kitchen.rules import cook_pots, copy_start
from hcai_envs.kitchen.service import TIRED, Service
from hcai_envs.kitchen.state import Floorplan, State


class Notices(NamedTuple):
    """The view "notices": what a cook knows besides the view "state"."""

    told: np.ndarray  # (games,) the recipe that it was told is the order, or 0
    private: np.ndarray  # (games,) bool: not every cook was told this order
    served: np.ndarray  # (games,) in how many steps a soup was served
    waited: np.ndarray  # (games,) steps since the latest of them
    signal: np.ndarray  # (games, cooks) each one's latest signal since then, from 1; or 0
    resting: np.ndarray  # (games,) bool: its pace does not let it act in this step
    in_view: np.ndarray  # (games, cooks) bool


class Sight(NamedTuple):
    seat: int
    radius: int
    is_told: np.ndarray  # (cooks,) bool: who is told the private orders
    state: State  # as the cook last saw each thing. Its order is the one that it was told, or else was signalled
    in_view: np.ndarray  # (games, cooks) bool
    moves: np.ndarray  # (games, cooks) the latest actions, with STAY for a cook who is out of view

    @classmethod
    def of(cls, options: KitchenOptions, plan: Floorplan, seat: int, games: int) -> Self:
        cooks = len(options.cooks)
        return cls(
            seat=seat,
            radius=options.of_seat("view_radius", seat) or LARGEST_SIDE,
            is_told=np.array([options.of_seat("told", cook) for cook in range(cooks)]),
            state=State.at_start(options, plan, games),
            in_view=np.ones((games, cooks), bool),
            moves=np.zeros((games, cooks), np.int64),
        )

    def notices(self, service: Service) -> Notices:
        return Notices(
            told=self.state.order * (self.is_told[self.seat] | ~service.private),
            private=service.private.copy(),
            served=service.served.copy(),
            waited=service.waited.copy(),
            signal=service.signal.copy(),
            resting=service.rest[:, self.seat] >= TIRED,
            in_view=self.in_view.copy(),
        )

    def cells_in_view(self, plan: Floorplan, rows: slice = slice(None)) -> np.ndarray:
        """(games, cells) bool."""
        return within(plan.height, self.state.cell[rows, self.seat, None], np.arange(len(plan.tile)), self.radius)


@helper
def within(height: int, here: np.ndarray | int, cell: np.ndarray | int, radius: int) -> np.ndarray:
    """A cook sees a square around itself, also across counters."""
    return (np.abs(here // height - cell // height) <= radius) & (np.abs(here % height - cell % height) <= radius)


@kernel
def look(
    plan: Floorplan,
    state: State,
    start: State,
    service: Service,
    paths: Paths,
    sight: Sight,
    rows: np.ndarray,
    is_new: bool,
) -> None:
    """Bring `sight` up to date after a step or, with `is_new`, a reset. A cook knows how its layout starts."""
    seen = sight.state
    for game in range(len(rows)):
        if not rows[game]:
            continue
        if is_new:
            copy_start(start, seen, game)
        else:
            cook_pots(plan, seen, game)
        here = state.cell[game, sight.seat]
        for index in range(len(plan.counter_cells)):
            cell = plan.counter_cells[index]
            if sight.radius == LARGEST_SIDE or within(plan.height, here, cell, sight.radius):
                seen.counter[game, cell] = state.counter[game, cell]
        for pot in range(len(plan.pot_cells)):
            if within(plan.height, here, plan.pot_cells[pot], sight.radius):
                seen.pot[game, pot], seen.tick[game, pot] = state.pot[game, pot], state.tick[game, pot]
        for cook in range(len(sight.is_told)):
            sight.in_view[game, cook] = within(plan.height, here, state.cell[game, cook], sight.radius)
            sight.moves[game, cook] = service.moves[game, cook] if sight.in_view[game, cook] else codes.STAY
            if sight.in_view[game, cook]:
                seen.cell[game, cook], seen.facing[game, cook] = state.cell[game, cook], state.facing[game, cook]
                seen.held[game, cook] = state.held[game, cook]
        for cook in range(len(sight.is_told)):
            if not sight.in_view[game, cook] and within(plan.height, here, seen.cell[game, cook], sight.radius):
                seen.cell[game, cook] = _nearest_out_of_view(plan, paths, sight, game, cook)
        seen.order[game] = _order_as_known(state, service, sight, game)


@helper
def _nearest_out_of_view(plan: Floorplan, paths: Paths, sight: Sight, game: int, cook: int) -> int:
    """Where to suppose a cook who is no longer where they were last seen."""
    cells = sight.state.cell[game]
    routes = paths.routes[search_open(plan, paths, cells[cook])]
    nearest, shortest = cells[cook], NO_ROUTE
    for cell in range(len(plan.tile)):
        free = plan.tile[cell] == codes.FLOOR and not within(plan.height, cells[sight.seat], cell, sight.radius)
        for other in range(len(cells)):
            free &= cells[other] != cell
        if free and routes[cell] < shortest:
            nearest, shortest = cell, routes[cell]
    return nearest


@helper
def _order_as_known(state: State, service: Service, sight: Sight, game: int) -> int:
    """From a cook who was told, signal 1 is taken to name the first order, and so on."""
    if sight.is_told[sight.seat] or not service.private[game]:
        return state.order[game]
    for cook in range(len(sight.is_told)):
        if sight.is_told[cook] and 0 < service.signal[game, cook] <= len(service.orders):
            return service.orders[service.signal[game, cook] - 1]
    return 0
