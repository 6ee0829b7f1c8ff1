"""The rules of Overcooked-AI (Carroll et al. 2019). A step is: interact, move, cook."""

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.codes import DISH, NOT_STARTED, NOTHING, ONION, POT_SIZE, SOUP, TOMATO
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.ledger import Ledger, end_round


@kernel
def play(
    plan: Floorplan,
    state: State,
    ledger: Ledger,
    seats: tuple[int, ...],
    earned: np.ndarray,
    effects: np.ndarray,
    shaping: float,
) -> None:
    """Step the active games. `earned` (games, cooks) gets each cook's deliveries, and `effects` each interact's.

    A tuple's length is known to the compiler, so `seats` lets it unroll every loop over cooks.
    """
    cooks = len(seats)
    for game in range(len(earned)):
        for cook in range(cooks):
            earned[game, cook] = 0.0
        if not ledger.active[game]:
            continue
        points, busy_pots = 0.0, -1
        for cook in range(cooks):
            if ledger.actions[game, cook] != codes.INTERACT:
                continue
            if busy_pots < 0:  # as they were before anyone interacted
                busy_pots = _count_busy_pots(state, game)
            effects[game, cook] = effect = effect_of_interact(plan, state, game, cook)
            if effect != codes.TAKE_DISH or _dish_is_needed(plan, state, game, busy_pots):
                ledger.shaped[game, cook] = plan.hint[effect]
                ledger.reward[game, cook] = plan.hint[effect] * shaping
            if effect == codes.SERVE:
                earned[game, cook] = plan.payout[state.order[game], state.held[game, cook] - SOUP]
                points += earned[game, cook]
            _apply(effect, plan, state, game, cook)
        _move(plan, state, ledger.actions, game, cooks)
        cook_pots(plan, state, game)
        end_round(ledger, game, cooks, points, plan.horizon)


@kernel
def restart(state: State, start: State, rows: np.ndarray) -> None:
    for game in range(len(rows)):
        if rows[game]:
            copy_start(start, state, game)


@inline
def copy_start(start: State, state: State, game: int) -> None:
    _copy_row(start.cell, state.cell, game)
    _copy_row(start.facing, state.facing, game)
    _copy_row(start.held, state.held, game)
    _copy_row(start.counter, state.counter, game)
    _copy_row(start.pot, state.pot, game)
    _copy_row(start.tick, state.tick, game)


@inline
def is_barred(plan: Floorplan, cook: int, tile: int) -> bool:
    return plan.barred != 0 and plan.barred >> 8 * cook + tile & 1 == 1


@inline
def faced_cell(plan: Floorplan, state: State, game: int, cook: int) -> int:
    return state.cell[game, cook] + plan.offset[state.facing[game, cook]]


@inline
def is_ready(plan: Floorplan, state: State, game: int, pot: int) -> bool:
    return state.tick[game, pot] >= plan.cook_time[state.pot[game, pot]]


@inline
def effect_of_interact(plan: Floorplan, state: State, game: int, cook: int) -> int:
    cell = faced_cell(plan, state, game, cook)
    tile, held = plan.tile[cell], state.held[game, cook]
    if is_barred(plan, cook, tile):
        return codes.NO_EFFECT
    if tile == codes.COUNTER:
        if (held == NOTHING) != (state.counter[game, cell] == NOTHING):
            return codes.PICK_UP if held == NOTHING else codes.PUT_DOWN
    elif tile == codes.POT:
        pot = plan.pot_at[cell]
        size = codes.size_of(state.pot[game, pot])
        if state.tick[game, pot] != NOT_STARTED:
            if held == DISH and is_ready(plan, state, game, pot):
                return codes.PLATE
        elif ONION <= held <= TOMATO and size < POT_SIZE:
            return codes.FILL
        elif held == NOTHING and size > 0 and not plan.auto_start:
            return codes.START
    elif tile == codes.WINDOW:
        if held >= SOUP:
            return codes.SERVE
    elif tile != codes.FLOOR and held == NOTHING:
        return codes.TAKE_DISH if tile == codes.DISH_SUPPLY else codes.TAKE_INGREDIENT
    return codes.NO_EFFECT


@inline
def _apply(effect: int, plan: Floorplan, state: State, game: int, cook: int) -> None:
    cell = faced_cell(plan, state, game, cook)
    held, pot = state.held[game, cook], plan.pot_at[cell]
    if effect == codes.PUT_DOWN or effect == codes.PICK_UP:
        state.held[game, cook], state.counter[game, cell] = state.counter[game, cell], held
    elif effect == codes.TAKE_INGREDIENT:
        state.held[game, cook] = ONION if plan.tile[cell] == codes.ONION_SUPPLY else TOMATO
    elif effect == codes.TAKE_DISH:
        state.held[game, cook] = DISH
    elif effect == codes.FILL:
        state.pot[game, pot] += codes.recipe_of(held == ONION, held == TOMATO)
        state.held[game, cook] = NOTHING
    elif effect == codes.START:
        state.tick[game, pot] = 0
    elif effect == codes.PLATE:
        state.held[game, cook] = SOUP + state.pot[game, pot]
        state.pot[game, pot], state.tick[game, pot] = 0, NOT_STARTED
    elif effect == codes.SERVE:
        state.held[game, cook] = NOTHING


@inline
def _move(plan: Floorplan, state: State, actions: np.ndarray, game: int, cooks: int) -> None:
    """Everyone turns. If any two cooks would meet or change places, nobody moves."""
    # Products stand in for branches: the processor cannot predict a player.
    targets, clash = 0, False  # 16 bits for each cook's target
    for cook in range(cooks):
        here, offset = state.cell[game, cook], plan.offset[np.uintp(actions[game, cook])]
        target = here + offset * (plan.tile[np.uintp(here + offset)] == codes.FLOOR)
        targets |= target << 16 * cook
        for other in range(cook):
            others_target = targets >> 16 * other & 0xFFFF
            clash |= (target == others_target) | ((target == state.cell[game, other]) & (others_target == here))
    for cook in range(cooks):
        action, facing = actions[game, cook], state.facing[game, cook]
        target, here = targets >> 16 * cook & 0xFFFF, state.cell[game, cook]
        state.facing[game, cook] = facing + (action - facing) * (action < codes.STAY)
        state.cell[game, cook] = target + (here - target) * clash


@inline
def cook_pots(plan: Floorplan, state: State, game: int) -> None:
    for pot in range(state.pot.shape[1]):
        recipe, tick = state.pot[game, pot], state.tick[game, pot]
        tick += plan.auto_start & (tick == NOT_STARTED) & (codes.size_of(recipe) == POT_SIZE)
        state.tick[game, pot] = tick + ((tick != NOT_STARTED) & (tick < plan.cook_time[np.uintp(recipe)]))


@inline
def _count_busy_pots(state: State, game: int) -> int:
    """A full pot that has not started is not busy."""
    busy = 0
    for pot in range(state.pot.shape[1]):
        size = codes.size_of(state.pot[game, pot])
        busy += (state.tick[game, pot] != NOT_STARTED) | ((size > 0) & (size < POT_SIZE))
    return busy


@inline
def _dish_is_needed(plan: Floorplan, state: State, game: int, busy_pots: int) -> bool:
    if state.held.shape[1] != 2:
        return False
    for index in range(len(plan.counter_cells)):
        if state.counter[game, plan.counter_cells[index]] == DISH:
            return False
    return int(state.held[game, 0] == DISH) + int(state.held[game, 1] == DISH) < busy_pots


@inline
def _copy_row(source: np.ndarray, target: np.ndarray, game: int) -> None:
    for index in range(target.shape[1]):
        target[game, index] = source[0, index]
