"""Overcooked-AI's lossless observation: (width, height, 26) whole numbers."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import copy_items, inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.state import Floorplan, State

CLOSING_STEPS = 40
PLANE_NAMES = (
    "self",
    "partner",
    *(f"{who}_faces_{way}" for who in ("self", "partner") for way in codes.ACTION_NAMES[:4]),
    *("pot", "counter", "onion_supply", "tomato_supply", "dish_supply", "window"),
    *("unstarted_onions", "unstarted_tomatoes", "soup_onions", "soup_tomatoes", "time_left", "soup_ready"),
    *("dish", "onion", "tomato", "closing"),
)
PLANES = len(PLANE_NAMES)
_FACING, _UNSTARTED, _IN_SOUP, _TIME_LEFT, _READY, _DISH, _ONION, _TOMATO, _CLOSING = (
    2,
    16,
    18,
    *range(20, 26),
)
_ITEMS = codes.SOUP + codes.RECIPES
_TILE_PLANES = {
    codes.POT: 10,
    codes.COUNTER: 11,
    codes.ONION_SUPPLY: 12,
    codes.TOMATO_SUPPLY: 13,
    codes.DISH_SUPPLY: 14,
    codes.WINDOW: 15,
}


def planes_observation(plan: Floorplan) -> Observation:
    """uint8, or uint16 in a kitchen whose soup takes over 255 steps."""
    longest = max(1, int(plan.cook_time.max()))
    high = np.ones((plan.width, plan.height, PLANES), np.min_scalar_type(longest))
    high[..., _UNSTARTED:_TIME_LEFT] = codes.POT_SIZE
    high[..., _TIME_LEFT] = longest
    return Observation(np.zeros_like(high), high, PLANE_NAMES)


class Stencils(NamedTuple):
    """Ready-made parts of an observation. The first axis is before, then during, the closing steps."""

    kitchen: np.ndarray  # (2, cells x planes) with nobody and nothing in it
    item: np.ndarray  # (2, items, 8) the last eight planes of a cell that holds an item

    @classmethod
    def of(cls, plan: Floorplan, dtype: np.dtype) -> Self:
        kitchen = np.zeros((2, len(plan.tile), PLANES), dtype)
        for tile, plane in _TILE_PLANES.items():
            kitchen[:, plan.tile == tile, plane] = 1
        item = np.zeros((2, _ITEMS, PLANES), dtype)
        item[:, [codes.ONION, codes.TOMATO, codes.DISH], [_ONION, _TOMATO, _DISH]] = 1
        recipes, soups = np.arange(codes.RECIPES), item[:, codes.SOUP :]
        soups[..., _IN_SOUP], soups[..., _IN_SOUP + 1] = np.divmod(recipes, codes.recipe_of(1, 0))
        soups[..., _READY] = kitchen[1, :, _CLOSING] = item[1, :, _CLOSING] = 1
        return cls(kitchen.reshape(2, -1), item[..., _IN_SOUP:].copy())


@inline
def is_closing(plan: Floorplan, steps_played: int) -> bool:
    return plan.horizon - steps_played < CLOSING_STEPS


@kernel
def write_planes(
    plan: Floorplan,
    state: State,
    rounds: np.ndarray,
    seats: tuple[int, ...],
    stencils: Stencils,
    first_seat: int,
    planes_out: np.ndarray,
) -> None:
    """Unsigned indices spare Numba its test for negative ones."""
    games, observers, size = len(planes_out), planes_out.shape[1], stencils.kitchen.shape[1]
    out = planes_out.reshape(games, observers, size)
    for game in range(games):
        closing = int(is_closing(plan, rounds[game]))
        shared = out[game, 0]
        copy_items(stencils.kitchen, closing * size, shared, 0, size)
        for index in range(len(plan.counter_cells)):
            cell = plan.counter_cells[index]
            _write_item(stencils, closing, state.counter[game, np.uintp(cell)], shared, cell)
        for cook in range(len(seats)):
            _write_item(stencils, closing, state.held[game, cook], shared, state.cell[game, cook])
        for pot in range(len(plan.pot_cells)):
            _write_pot(plan, state.pot[game, pot], state.tick[game, pot], shared, plan.pot_cells[pot] * PLANES)
        for observer in range(len(seats) - 1, -1, -1):
            if observer >= observers:
                continue
            planes = out[game, observer]
            if observer:
                copy_items(shared, 0, planes, 0, size)
            for cook in range(len(seats)):
                at, other = state.cell[game, cook] * PLANES, cook != first_seat + observer
                planes[np.uintp(at + other)] = 1
                planes[np.uintp(at + _FACING + 4 * other + state.facing[game, cook])] = 1


@inline
def _write_item(stencils: Stencils, closing: int, item: int, planes: np.ndarray, cell: int) -> None:
    width = PLANES - _IN_SOUP
    copy_items(stencils.item, (closing * _ITEMS + item) * width, planes, cell * PLANES + _IN_SOUP, width)


@inline
def _write_pot(plan: Floorplan, recipe: int, tick: int, planes: np.ndarray, at: int) -> None:
    started, time = tick != codes.NOT_STARTED, plan.cook_time[np.uintp(recipe)]
    onions_at = at + _UNSTARTED + (_IN_SOUP - _UNSTARTED) * started
    planes[np.uintp(onions_at)] = codes.onions_in(recipe)
    planes[np.uintp(onions_at + 1)] = codes.tomatoes_in(recipe)
    planes[np.uintp(at + _TIME_LEFT)] = (time - tick) * started
    planes[np.uintp(at + _READY)] = tick >= time
