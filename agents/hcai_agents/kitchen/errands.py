"""The errands open to a cook: for each, whether it is possible now, its best target, and how much it is needed.

Things flow towards whoever can use them. A cook who cannot passes them to one who is fewer handovers away.
A hatch is a counter that can also be reached from another room.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.kitchen.crew import RESTING, Crew, is_working, with_neighbours
from hcai_envs.compiled import inline
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.codes import DISH, NOTHING, ONION, SOUP, TOMATO
from hcai_envs.kitchen.menu import menu_of
from hcai_envs.kitchen.paths import FAR, Paths, route_to, search_around, search_open, steps_of
from hcai_envs.kitchen.rules import faced_cell
from hcai_envs.kitchen.state import Floorplan, State

ERRAND_NAMES = (
    *("wait", "fetch_onion", "fetch_tomato", "fetch_dish", "fetch_soup"),
    *("start", "clear_hatch", "fill", "plate", "serve", "pass", "put_down"),
)
ERRANDS = len(ERRAND_NAMES)
WAIT, FETCH_ONION, FETCH_TOMATO, FETCH_DISH, FETCH_SOUP = range(5)  # a fetch has its item's number
START, CLEAR_HATCH, FILL, PLATE, SERVE, PASS, PUT_DOWN = range(5, ERRANDS)
NOWHERE = -1

# Preferences among targets, in steps.
_PAST_A_WORKER, _PAST_A_RESTER, _PER_INGREDIENT_IN_POT, _ON_A_HATCH = 2, 30, 4, 30
_ABSENT = 40  # steps
_ROOMY = 4  # with fewer free counters, use up what lies about before taking more from a supply
_SUPPLY_OF = codes.ONION_SUPPLY - ONION  # an item plus this is its supply's tile
# The rows of `Errands.flow`. Three counts: wanted by pots now, wanted next, and on the way to them.
# Then three sets of cooks: who can use the item, who is fewer handovers from that than we are, who is no more.
_WANTED, _NEXT, _COMING, _SINKS, _NEARER, _LEVEL = range(6)


class Errands(NamedTuple):
    """Errands for an empty hand are worked out for a full one too, to tell whether to put something down."""

    possible: np.ndarray  # (games, errands) bool: it has a target, and suits what the cook holds
    target: np.ndarray  # (games, errands) the cell to face, or NOWHERE
    cost: np.ndarray  # (games, errands) steps to the target, adjusted by the preferences
    need: np.ndarray  # (games, errands) how many times it wants doing, beyond what others have in hand
    need_next: np.ndarray  # (games, errands) of a fetch: the same, with each pot's next stage
    rivals: np.ndarray  # (games, errands) working, empty-handed cooks who are nearer to the target
    ready_in: np.ndarray  # (games,) steps until the next soup is ready; FAR if none has started
    holds_back: np.ndarray  # (games,) bool: it serves nothing for now, because it does not know the order
    menu: np.ndarray  # see `menu_of`
    fixtures: np.ndarray  # the cells of supplies and windows
    flow: np.ndarray  # (6, items) scratch

    @classmethod
    def of(cls, plan: Floorplan, games: int) -> Self:
        def table() -> np.ndarray:
            return np.zeros((games, ERRANDS), np.int32)

        return cls(
            possible=table().astype(bool),
            target=table(),
            cost=table(),
            need=table(),
            need_next=table(),
            rivals=table(),
            ready_in=np.zeros(games, np.int32),
            holds_back=np.zeros(games, bool),
            menu=menu_of(plan),
            fixtures=np.flatnonzero(plan.tile > codes.POT),
            flow=np.zeros((6, SOUP + 1), np.int64),
        )


class _Outlook(NamedTuple):
    """One cook in one game."""

    game: int
    cook: int
    held: int  # any soup is SOUP
    ahead: int
    direct: np.ndarray  # routes as if alone
    around: np.ndarray  # routes around the others
    delay: int  # the expected cost of going through the others
    alone: bool  # nobody else has stirred for a long time


@inline
def find_errands(
    plan: Floorplan, state: State, paths: Paths, crew: Crew, errands: Errands, cook: int, rows: np.ndarray
) -> None:
    for game in range(len(rows)):
        if not rows[game]:
            continue
        delay, alone = _PAST_A_WORKER, True
        for other in range(state.cell.shape[1]):
            if other != cook and crew.still[game, other] >= RESTING:
                delay = _PAST_A_RESTER
            alone &= other == cook or crew.still[game, other] >= _ABSENT
        me = _Outlook(
            game,
            cook,
            codes.kind_of(state.held[game, cook]),
            faced_cell(plan, state, game, cook),
            paths.routes[search_open(plan, paths, state.cell[game, cook])],
            paths.routes[search_around(plan, paths, state.cell[game], cook)],
            delay,
            alone,
        )
        _clear(errands, game)
        _look_at_pots(plan, state, crew, errands, me)
        _trace_flows(plan, state, crew, errands, me)
        outlets, free_counters = _look_at_counters(plan, state, crew, errands, me)
        _look_at_fixtures(plan, crew, errands, me, free_counters)
        _count_needs(plan, state, errands, me, outlets)
        _count_rivals(plan, state, paths, crew, errands, me)


@inline
def _clear(errands: Errands, game: int) -> None:
    for errand in range(ERRANDS):
        errands.target[game, errand], errands.cost[game, errand] = NOWHERE, FAR
        errands.need[game, errand] = errands.need_next[game, errand] = errands.rivals[game, errand] = 0
    for item in range(SOUP + 1):
        for row in range(_SINKS + 1):
            errands.flow[row, item] = 0
    errands.ready_in[game] = FAR


@inline
def _steps(plan: Floorplan, me: _Outlook, cell: int) -> int:
    direct = steps_of(route_to(plan, me.direct, me.ahead, cell))
    return min(direct + me.delay, steps_of(route_to(plan, me.around, me.ahead, cell)))


@inline
def _offer(errands: Errands, game: int, errand: int, cell: int, cost: int) -> None:
    if cost < errands.cost[game, errand] or errands.target[game, errand] == NOWHERE:
        errands.target[game, errand], errands.cost[game, errand] = cell, cost


@inline
def _look_at_pots(plan: Floorplan, state: State, crew: Crew, errands: Errands, me: _Outlook) -> None:
    game, flow, supplied = me.game, errands.flow, crew.supplied[me.game]
    menu = errands.menu[state.order[game]]
    # Skip a pot whose soup could never be served, unless that holds for all: someone may yet step aside.
    servers = supplied[codes.DISH_SUPPLY] & supplied[codes.WINDOW] & crew.at_hand[game, codes.POT] or 15
    for pot in range(len(plan.pot_cells)):
        cell, content, tick = plan.pot_cells[pot], state.pot[game, pot], state.tick[game, pot]
        users = crew.users[game, cell]
        if not (users & crew.circle[game, me.cook] and users & servers):
            continue
        stock = _stock(crew.at_hand[game], users & 1 << me.cook)
        if not (me.alone and plan.payout[0, menu[stock, content]] > 0):
            stock = _stock(supplied, users)
        mine, steps = users >> me.cook & 1, _steps(plan, me, cell)
        if tick != codes.NOT_STARTED:
            left = plan.cook_time[content] - tick
            errands.ready_in[game] = min(errands.ready_in[game], left)
            flow[_WANTED, DISH] += 1
            flow[_SINKS, DISH] |= users & servers
            flow[_NEXT, ONION] += mine * codes.onions_in(menu[stock, 0])
            flow[_NEXT, TOMATO] += mine * codes.tomatoes_in(menu[stock, 0])
            if (users & servers) >> me.cook & 1:
                _offer(errands, game, PLATE, cell, steps + max(steps, left))
            continue
        missing = menu[stock, content] - content
        flow[_NEXT, DISH] += mine * (content != 0)
        if mine and content and not missing and not plan.auto_start:
            _offer(errands, game, START, cell, steps)
        for item in range(ONION, TOMATO + 1):
            count = codes.onions_in(missing) if item == ONION else codes.tomatoes_in(missing)
            if count:
                flow[_WANTED, item] += count
                flow[_SINKS, item] |= users
                if mine and me.held == item:
                    _offer(errands, game, FILL, cell, steps - _PER_INGREDIENT_IN_POT * codes.size_of(content))


@inline
def _stock(access: np.ndarray, cooks: int) -> int:
    """The ingredients that a set of cooks can get, by a table of who has access to each tile."""
    return ONION * (cooks & access[codes.ONION_SUPPLY] != 0) | TOMATO * (cooks & access[codes.TOMATO_SUPPLY] != 0)


@inline
def _trace_flows(plan: Floorplan, state: State, crew: Crew, errands: Errands, me: _Outlook) -> None:
    game, flow, cooks = me.game, errands.flow, state.cell.shape[1]
    flow[_SINKS, SOUP] = crew.at_hand[game, codes.WINDOW]
    for item in range(ONION, SOUP + 1):
        nearer, level = 0, flow[_SINKS, item]
        while level != nearer and not level >> me.cook & 1:
            nearer, level = level, with_neighbours(crew.links[game], level)
        flow[_NEARER, item], flow[_LEVEL, item] = nearer, level
    flow[_NEARER, NOTHING] = 0
    for other in range(cooks):
        item = codes.kind_of(state.held[game, other])
        if other != me.cook and item != NOTHING:
            level = flow[_LEVEL, item] or crew.circle[game, me.cook]
            counted = level if is_working(plan, crew, game, other) else flow[_NEARER, item]
            flow[_COMING, item] += counted >> other & 1


@inline
def _look_at_counters(plan: Floorplan, state: State, crew: Crew, errands: Errands, me: _Outlook) -> tuple[int, int]:
    """Returns the set of cooks with whom we share an empty counter, and how many empty ones we can reach."""
    game, flow, outlets, free_counters = me.game, errands.flow, 0, 0
    elsewhere = ~crew.users[game, state.cell[game, me.cook]]
    for index in range(len(plan.counter_cells)):
        cell = plan.counter_cells[index]
        users, item = crew.users[game, cell], state.counter[game, cell]
        kind, mine = codes.kind_of(item), users >> me.cook & 1
        if item == NOTHING:
            outlets |= users * mine
            free_counters += mine
            if mine and me.held != NOTHING:
                steps = _steps(plan, me, cell)
                _offer(errands, game, PUT_DOWN, cell, steps + _ON_A_HATCH * (users & elsewhere != 0))
                if users & flow[_NEARER, me.held]:
                    _offer(errands, game, PASS, cell, steps)
            continue
        wanted = _is_to_serve(plan, state, errands, game, item) if kind == SOUP else flow[_WANTED, kind] > 0
        if users & flow[_NEARER, kind]:
            flow[_COMING, kind] += 1
        elif mine and (wanted or kind != SOUP):
            _offer(errands, game, kind, cell, _steps(plan, me, cell))
        if mine and users & elsewhere and not wanted:
            _offer(errands, game, CLEAR_HATCH, cell, _steps(plan, me, cell))
    clutter = errands.target[game, CLEAR_HATCH]
    if clutter != NOWHERE:
        errands.need[game, CLEAR_HATCH] = crew.users[game, clutter] & elsewhere & ~outlets != 0
    return outlets, free_counters


@inline
def _look_at_fixtures(plan: Floorplan, crew: Crew, errands: Errands, me: _Outlook, free_counters: int) -> None:
    for index in range(len(errands.fixtures)):
        cell = errands.fixtures[index]
        tile = plan.tile[cell]
        if not crew.users[me.game, cell] >> me.cook & 1:
            continue
        if tile == codes.WINDOW:
            _offer(errands, me.game, SERVE, cell, _steps(plan, me, cell))
        elif not crew.at_hand[me.game, tile] & errands.flow[_NEARER, tile - _SUPPLY_OF]:
            found = errands.target[me.game, tile - _SUPPLY_OF]
            if free_counters >= _ROOMY or found == NOWHERE or plan.tile[found] != codes.COUNTER:
                _offer(errands, me.game, tile - _SUPPLY_OF, cell, _steps(plan, me, cell))


@inline
def _is_to_serve(plan: Floorplan, state: State, errands: Errands, game: int, soup: int) -> bool:
    return plan.payout[state.order[game], soup - SOUP] > 0 and not errands.holds_back[game]


@inline
def _count_needs(plan: Floorplan, state: State, errands: Errands, me: _Outlook, outlets: int) -> None:
    game, flow, need = me.game, errands.flow, errands.need[me.game]
    for item in range(ONION, SOUP + 1):
        if errands.target[game, item] == NOWHERE:
            continue
        short = 1 if item == SOUP else flow[_WANTED, item] - flow[_COMING, item]
        if flow[_SINKS, item] >> me.cook & 1 or outlets & flow[_NEARER, item]:
            need[item] = max(short, 0)
        if flow[_NEXT, item] and outlets:
            errands.need_next[game, item] = max(short + flow[_NEXT, item], 0)
    for errand in range(ERRANDS):
        if PLATE <= errand <= SERVE:
            suits = me.held == (DISH if errand == PLATE else SOUP)
        else:
            suits = (me.held == NOTHING) == (errand < FILL)
        found = errands.target[game, errand] != NOWHERE
        errands.possible[game, errand] = errand == WAIT or (found and suits)
        if errand == START or FILL <= errand <= PASS:
            need[errand] = found
    if me.held == SOUP:
        wanted = _is_to_serve(plan, state, errands, game, state.held[game, me.cook])
        need[PASS] &= wanted
        can_keep = errands.possible[game, PUT_DOWN] or errands.holds_back[game]
        if not wanted and len(plan.payout) > 1 and can_keep:  # orders change, so it may be called for later
            errands.possible[game, SERVE], need[SERVE] = False, 0
    elif me.held != NOTHING:
        need[PASS] &= flow[_WANTED, me.held] > 0


@inline
def _count_rivals(plan: Floorplan, state: State, paths: Paths, crew: Crew, errands: Errands, me: _Outlook) -> None:
    game = me.game
    for other in range(state.cell.shape[1]):
        if other == me.cook or state.held[game, other] != NOTHING or not is_working(plan, crew, game, other):
            continue
        routes = paths.routes[search_open(plan, paths, state.cell[game, other])]
        ahead = faced_cell(plan, state, game, other)
        for errand in range(FETCH_ONION, FILL):
            cell = errands.target[game, errand]
            if cell == NOWHERE or not crew.users[game, cell] >> other & 1:
                continue
            if errand <= FETCH_SOUP and not errands.flow[_LEVEL, errand] >> other & 1:
                continue
            theirs = steps_of(route_to(plan, routes, ahead, cell))
            ours = steps_of(route_to(plan, me.direct, me.ahead, cell))
            errands.rivals[game, errand] += me.held != NOTHING or theirs < ours + (other < me.cook)
