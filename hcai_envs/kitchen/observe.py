"""Overcooked-AI's lossless observation: (width, height, 26) whole numbers."""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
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


def backdrops(plan: Floorplan, dtype: np.dtype) -> np.ndarray:
    """(2, cells x planes): the empty kitchen, before and during the closing steps."""
    planes = np.zeros((2, len(plan.tile), PLANES), dtype)
    for tile, plane in _TILE_PLANES.items():
        planes[:, plan.tile == tile, plane] = 1
    planes[1, :, _CLOSING] = 1
    return planes.reshape(2, -1)


@inline
def is_closing(plan: Floorplan, steps_played: int) -> bool:
    return plan.horizon - steps_played < CLOSING_STEPS


@kernel
def write_planes(
    plan: Floorplan, state: State, rounds: np.ndarray, backdrop: np.ndarray, first_seat: int, out: np.ndarray
) -> None:
    """`out` is (games, observers, cells x planes)."""
    games, cooks = state.cell.shape
    for game in range(games):
        shared = out[game, 0]
        _copy(backdrop[int(is_closing(plan, rounds[game]))], shared)
        _write_things(plan, state, game, shared)
        for observer in range(out.shape[1] - 1, -1, -1):
            planes = out[game, observer]
            if observer:
                _copy(shared, planes)
            for cook in range(cooks):
                at, other = state.cell[game, cook] * PLANES, cook != first_seat + observer
                planes[at + other] = 1
                planes[at + _FACING + 4 * other + state.facing[game, cook]] = 1


@inline
def _write_things(plan: Floorplan, state: State, game: int, planes: np.ndarray) -> None:
    for cook in range(state.cell.shape[1]):
        _write_item(planes, state.cell[game, cook] * PLANES, state.held[game, cook])
    for index in range(len(plan.counter_cells)):
        cell = plan.counter_cells[index]
        _write_item(planes, cell * PLANES, state.counter[game, cell])
    for pot in range(len(plan.pot_cells)):
        at, recipe, tick = plan.pot_cells[pot] * PLANES, state.pot[game, pot], state.tick[game, pot]
        started = tick != codes.NOT_STARTED
        first = at + _UNSTARTED + (_IN_SOUP - _UNSTARTED) * started
        planes[first], planes[first + 1] = codes.onions_in(recipe), codes.tomatoes_in(recipe)
        planes[at + _TIME_LEFT] = (plan.cook_time[recipe] - tick) * started
        planes[at + _READY] = tick >= plan.cook_time[recipe]


@inline
def _write_item(planes: np.ndarray, at: int, item: int) -> None:
    if item >= codes.SOUP:
        planes[at + _IN_SOUP] = codes.onions_in(item - codes.SOUP)
        planes[at + _IN_SOUP + 1] = codes.tomatoes_in(item - codes.SOUP)
        planes[at + _READY] = 1
    planes[at + _DISH] = item == codes.DISH
    planes[at + _ONION] = item == codes.ONION
    planes[at + _TOMATO] = item == codes.TOMATO


@inline
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] = source[index]
