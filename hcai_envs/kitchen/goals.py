"""What the orders call for now, and the shortest walks to each kind of place that serves them."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.codes import NOT_STARTED, NOTHING, ONION, SOUP, TOMATO
from hcai_envs.kitchen.landmarks import stations_of
from hcai_envs.kitchen.menu import menu_of
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.packed_routes import NO_ROUTES, PARTNERS, shorter_of_each, with_route
from hcai_envs.kitchen.paths import FAR, NO_ROUTE, Paths, search_around, search_open
from hcai_envs.kitchen.rooms import circles_of, stock_for, tiles_of
from hcai_envs.kitchen.rules import faced_cell
from hcai_envs.kitchen.state import Floorplan, State

GOAL_NAMES = (
    *("wanted_supply", "scarce_supply", "dish_supply", "window"),
    *("empty_pot", "open_pot", "full_pot", "cooking_pot", "ready_pot"),
    *("empty_counter", "empty_hatch", "counter_ingredient", "counter_dish", "counter_soup", "clutter"),
)
GOAL_COUNT = len(GOAL_NAMES)
WANTED_SUPPLY, SCARCE_SUPPLY, DISH_SUPPLY, WINDOW, EMPTY_POT, OPEN_POT, FULL_POT, COOKING_POT, READY_POT = range(9)
EMPTY_COUNTER, EMPTY_HATCH, COUNTER_INGREDIENT, COUNTER_DISH, COUNTER_SOUP, CLUTTER = range(9, GOAL_COUNT)
# How many of an item the pots lack now, will lack once emptied, other cooks hold, and lie on counters.
LACKING, LATER, HELD, LYING = range(4)


class Goals(NamedTuple):
    stations: np.ndarray  # (stations, 2) each cell that a cook can face, and whether it is a hatch
    aim: np.ndarray  # (orders, pots, contents) the recipe to make of each content; 0 for a pot that is of no use
    tally: np.ndarray  # (4, items) of the latest game looked at
    served: np.ndarray  # (stations,) likewise: see `_goals_at`
    reach: np.ndarray  # (stations,) likewise: the routes to each, packed
    routes: np.ndarray  # (goals,) likewise

    @classmethod
    def of(cls, options: KitchenOptions, plan: Floorplan) -> Self:
        """A hatch is a counter between two cooks' rooms or, if there is none, with floor on opposite sides."""
        tiles = tiles_of(options.layout.grid)
        circles = circles_of(tiles, [cook.position for cook in options.cooks])
        stations = stations_of(plan)
        stations = stations[np.isin(stations[:, 0], [plan.cell(*place) for one in circles for place in one.walls])]
        if shared := [plan.cell(*place) for circle in circles for place in circle.hatches]:
            stations[:, 1] = np.isin(stations[:, 0], shared)
        stocks = [stock_for(plan.position(cell), tiles, circles) for cell in plan.pot_cells]
        scratch = (np.zeros(shape, np.int64) for shape in ((4, SOUP + 1), len(stations), len(stations), GOAL_COUNT))
        return cls(stations, menu_of(plan).take(stocks, axis=1), *scratch)


@inline
def spoils(plan: Floorplan, goals: Goals, order: int, pot: int, content: int, added: int) -> bool:
    """Whether adding an ingredient to a pot, or starting it if `added` is 0, gives up its best soup."""
    best = goals.aim[order, pot, content]
    return plan.payout[0, best] > 0 and best != (goals.aim[order, pot, content + added] if added else content)


@inline
def count_items(plan: Floorplan, state: State, goals: Goals, game: int, cook: int) -> None:
    count, aim = goals.tally, goals.aim[state.order[game]]
    for item in range(SOUP + 1):
        count[LACKING, item] = count[LATER, item] = count[HELD, item] = count[LYING, item] = 0
    for pot in range(len(plan.pot_cells)):
        content, started = state.pot[game, pot], state.tick[game, pot] != NOT_STARTED
        lacking = 0 if started else aim[pot, content] - content
        count[LACKING, codes.DISH] += started
        count[LATER, codes.DISH] += content != 0 and not started
        for item in range(ONION, TOMATO + 1):
            count[LACKING, item] += _amount(item, lacking)
            count[LATER, item] += _amount(item, aim[pot, 0]) if content and not lacking else 0
    for other in range(state.cell.shape[1]):
        count[HELD, codes.kind_of(state.held[game, other])] += other != cook
    for station in range(len(goals.stations)):
        count[LYING, codes.kind_of(state.counter[game, goals.stations[station, 0]])] += 1


@inline
def find_routes(plan: Floorplan, state: State, paths: Paths, goals: Goals, game: int, cook: int, partner: int) -> int:
    """Fill `goals.routes`, after `count_items`. Returns the steps until the soup of `cooking_pot` is ready, or FAR."""
    for goal in range(GOAL_COUNT):
        goals.routes[goal] = NO_ROUTES
    own = paths.routes[search_open(plan, paths, state.cell[game, cook])]
    soonest, held = _soonest(plan, state, game, own), state.held[game, cook]
    for station in range(len(goals.stations)):
        cell = goals.stations[station, 0]
        goals.served[station] = _goals_at(plan, state, goals, game, cell, goals.stations[station, 1], held, soonest)
        goals.reach[station] = NO_ROUTES
    for kind in range(4 if partner != cook else 2):
        walker = cook if kind < PARTNERS else partner
        if kind & 1:
            routes = paths.routes[search_around(plan, paths, state.cell[game], walker)]
        else:
            routes = paths.routes[search_open(plan, paths, state.cell[game, walker])]
        ahead = faced_cell(plan, state, game, walker)
        for station in range(len(goals.stations)):
            cell = np.uintp(goals.stations[station, 0])
            route = routes[cell] * (cell != np.uintp(ahead))  # the route to what one faces is 0
            goals.reach[station] = with_route(goals.reach[station], kind, route)
    for station in range(len(goals.stations)):
        served = goals.served[station]
        while served:
            at = np.uintp((served & 15) - 1)
            goals.routes[at] = shorter_of_each(goals.routes[at], goals.reach[station])
            served >>= 4
    return soonest


@inline
def _amount(ingredient: int, recipe: int) -> int:
    return codes.onions_in(recipe) if ingredient == ONION else codes.tomatoes_in(recipe)


@inline
def _soonest(plan: Floorplan, state: State, game: int, routes: np.ndarray) -> int:
    """The least time left in a cooking pot that the cook can reach or, failing that, in any."""
    reachable = anywhere = FAR
    for pot in range(len(plan.pot_cells)):
        left = min(plan.cook_time[state.pot[game, pot]] - state.tick[game, pot], FAR - 1)
        if state.tick[game, pot] != NOT_STARTED and left > 0:
            anywhere = min(anywhere, left)
            if routes[plan.pot_cells[pot]] != NO_ROUTE:
                reachable = min(reachable, left)
    return anywhere if reachable == FAR else reachable


@inline
def _goals_at(
    plan: Floorplan, state: State, goals: Goals, game: int, cell: int, hatch: int, held: int, soonest: int
) -> int:
    """The one or two goals that a station serves, in four bits each, with 0 for none."""
    tile, count = plan.tile[cell], goals.tally
    if tile == codes.POT:
        return _pot_goal(plan, state, goals, game, plan.pot_at[cell], held, soonest) + 1
    if tile == codes.DISH_SUPPLY or tile == codes.WINDOW:
        return (DISH_SUPPLY if tile == codes.DISH_SUPPLY else WINDOW) + 1
    if tile != codes.COUNTER:
        item = ONION if tile == codes.ONION_SUPPLY else TOMATO
        served = _also(0, WANTED_SUPPLY, _is_next(count, item, count[HELD, ONION], count[HELD, TOMATO]))
        onions, tomatoes = count[HELD, ONION] + count[LYING, ONION], count[HELD, TOMATO] + count[LYING, TOMATO]
        return _also(served, SCARCE_SUPPLY, _is_next(count, item, onions, tomatoes))
    item = state.counter[game, cell]
    if item == NOTHING:
        return _also(EMPTY_COUNTER + 1, EMPTY_HATCH, hatch != 0)
    if item >= SOUP:
        wanted = plan.payout[state.order[game], item - SOUP] > 0
        served = _also(0, COUNTER_SOUP, wanted)
    elif item == codes.DISH:
        wanted, served = count[LACKING, item] > 0, COUNTER_DISH + 1
    else:
        wanted = count[LACKING, item] > 0
        served = _also(0, COUNTER_INGREDIENT, wanted or _is_next(count, item, 0, 0))
    return _also(served, CLUTTER, hatch != 0 and not wanted)


@inline
def _also(served: int, goal: int, applies: bool) -> int:
    return served << 4 | goal + 1 if applies else served


@inline
def _is_next(count: np.ndarray, item: int, onions_coming: int, tomatoes_coming: int) -> bool:
    """Whether the pots lack more of an ingredient than is coming or, if they lack nothing, will do so later."""
    onions, tomatoes = count[LACKING, ONION] - onions_coming, count[LACKING, TOMATO] - tomatoes_coming
    short = onions if item == ONION else tomatoes
    return short > 0 if max(onions, tomatoes) > 0 else short + count[LATER, item] > 0


@inline
def _pot_goal(plan: Floorplan, state: State, goals: Goals, game: int, pot: int, held: int, soonest: int) -> int:
    """-1 for a pot that does not want the ingredient in hand, or that will be ready later than another."""
    content, tick = state.pot[game, pot], state.tick[game, pot]
    if tick != NOT_STARTED:
        left = min(plan.cook_time[content] - tick, FAR - 1)
        return READY_POT if left <= 0 else COOKING_POT if left == soonest else -1
    lacking = goals.aim[state.order[game], pot, content] - content
    if not lacking:
        return FULL_POT if content and not plan.auto_start else -1
    if ONION <= held <= TOMATO and not _amount(held, lacking):
        return -1
    return OPEN_POT if content else EMPTY_POT
