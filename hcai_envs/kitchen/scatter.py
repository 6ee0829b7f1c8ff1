"""Random start states, which show a learner every stage of the job from its first episode on."""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.paths import NO_ROUTE, Paths, search_around
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import next_below, next_uniform

_HOLDS_SOMETHING, _COUNTER_IN_USE = 0.5, 0.1


@kernel
def scatter(plan: Floorplan, state: State, paths: Paths, share: float, streams: np.ndarray, rows: np.ndarray) -> None:
    """Stir up that share of the freshly started games. Cooks stay in the room where they began."""
    for game in range(len(rows)):
        if not rows[game] or next_uniform(streams, game) >= share:
            continue
        for cook in range(state.cell.shape[1]):
            routes, found = paths.routes[search_around(plan, paths, state.cell[game], cook)], 0
            for cell in range(len(routes)):
                if plan.tile[cell] == codes.FLOOR and routes[cell] != NO_ROUTE:
                    found += 1
                    if next_below(streams, game, found) == 0:
                        state.cell[game, cook] = cell
            state.facing[game, cook] = next_below(streams, game, 4)
            state.held[game, cook] = _any_item(plan, _HOLDS_SOMETHING, streams, game)
        for index in range(len(plan.counter_cells)):
            state.counter[game, plan.counter_cells[index]] = _any_item(plan, _COUNTER_IN_USE, streams, game)
        for pot in range(state.pot.shape[1]):
            order, room = _any_order(plan, streams, game), next_below(streams, game, codes.POT_SIZE + 1)
            onions = min(codes.onions_in(order), room)
            state.pot[game, pot] = content = codes.recipe_of(onions, min(codes.tomatoes_in(order), room - onions))
            cooking = content == order
            state.tick[game, pot] = (
                next_below(streams, game, plan.cook_time[order] + 1) if cooking else codes.NOT_STARTED
            )


@inline
def _any_order(plan: Floorplan, streams: np.ndarray, game: int) -> int:
    order, found = codes.recipe_of(codes.POT_SIZE, 0), 0
    for recipe in range(codes.RECIPES):
        if plan.payout[0, recipe] > 0:
            found += 1
            if next_below(streams, game, found) == 0:
                order = recipe
    return order


@inline
def _any_item(plan: Floorplan, chance: float, streams: np.ndarray, game: int) -> int:
    if next_uniform(streams, game) >= chance:
        return codes.NOTHING
    order, draw = _any_order(plan, streams, game), next_below(streams, game, 5)
    if draw < codes.POT_SIZE:
        return codes.ONION if draw % codes.size_of(order) < codes.onions_in(order) else codes.TOMATO
    return codes.DISH if draw == codes.POT_SIZE else codes.SOUP + order
