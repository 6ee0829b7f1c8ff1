"""The kitchen as arrays: a `Floorplan` that never changes, and the `State` of each game.

A cell is the number x * height + y.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.grid import letter_at
from hcai_envs.kitchen.options import KitchenOptions


class Floorplan(NamedTuple):
    width: int
    height: int
    horizon: int
    auto_start: bool
    barred: int  # 8 bits for each cook, with one for each tile that it cannot use
    tile: np.ndarray  # (cells,)
    offset: np.ndarray  # (6,) what each action or facing adds to a cell; 0 for stay and interact
    pot_cells: np.ndarray  # (pots,)
    pot_at: np.ndarray  # (cells,) the pot's number, at a pot
    counter_cells: np.ndarray  # those that can ever hold something
    payout: np.ndarray  # (orders, recipes) by `State.order`. It has only row 0 unless orders change
    cook_time: np.ndarray  # (recipes,)
    hint: np.ndarray  # (effects,) shaped reward

    @classmethod
    def of(cls, options: KitchenOptions) -> Self:
        layout = options.layout
        width, height = len(layout.grid[0]), len(layout.grid)
        letters = (letter_at(layout.grid, (x, y)) for x in range(width) for y in range(height))
        tile = np.array([codes.TILE_LETTERS.index(letter) for letter in letters], np.int8)
        offset = np.array([dx * height + dy for dx, dy in codes.DIRECTIONS] + [0, 0])
        within_reach = (np.flatnonzero(tile == codes.FLOOR)[:, None] + offset).ravel().tolist()
        stocked = [thing.position[0] * height + thing.position[1] for thing in layout.start.objects]
        payouts, shaping = layout.payouts(), layout.rew_shaping_params
        hint = np.zeros(len(codes.EFFECT_NAMES))
        hint[[codes.FILL, codes.TAKE_DISH, codes.PLATE]] = shaping.fill, shaping.dish, shaping.plate
        if any(options.view_radius):  # whether a dish is needed depends on things that may be out of view
            hint[codes.TAKE_DISH] = 0
        payout = np.full((codes.RECIPES if options.changing_orders else 1, codes.RECIPES), -options.wrong_soup_cost)
        payout[0] = [payouts.get(recipe, 0.0) for recipe in range(codes.RECIPES)]
        for order in options.changing_orders:
            payout[order, order] = payouts[order]
        seats = range(len(options.cooks))
        bars = [8 * seat + codes.station_tile(name) for seat in seats for name in options.of_seat("barred", seat)]
        return cls(
            width=width,
            height=height,
            horizon=options.horizon,
            auto_start=options.cooking == "auto",
            barred=sum(1 << bit for bit in bars),
            tile=tile,
            offset=offset,
            pot_cells=np.flatnonzero(tile == codes.POT),
            pot_at=np.cumsum(tile == codes.POT) - 1,
            counter_cells=np.intersect1d(np.flatnonzero(tile == codes.COUNTER), within_reach + stocked),
            payout=payout,
            cook_time=np.array([layout.time_of(recipe) for recipe in range(codes.RECIPES)]),
            hint=hint,
        )

    def cell(self, x: int, y: int) -> int:
        return x * self.height + y

    def position(self, cell: int) -> tuple[int, int]:
        return divmod(int(cell), self.height)


class State(NamedTuple):
    cell: np.ndarray  # (games, cooks) where each cook stands
    facing: np.ndarray  # (games, cooks)
    held: np.ndarray  # (games, cooks) item
    counter: np.ndarray  # (games, cells) the item on each counter
    pot: np.ndarray  # (games, pots) recipe; 0 when empty
    tick: np.ndarray  # (games, pots) NOT_STARTED, or from 0 up to the cook time
    order: np.ndarray  # (games,) the recipe that is called for; 0 if all orders stand, or it is not known

    @classmethod
    def at_start(cls, options: KitchenOptions, plan: Floorplan, games: int = 1) -> Self:
        cooks = options.cooks
        counter = np.zeros(len(plan.tile), np.int8)
        pot = np.zeros(len(plan.pot_cells), np.int8)
        tick = np.full(len(plan.pot_cells), codes.NOT_STARTED, np.int16)
        for thing in options.layout.start.objects:
            cell = plan.cell(*thing.position)
            if plan.tile[cell] == codes.POT:
                pot[plan.pot_at[cell]] = recipe = thing.item - codes.SOUP
                tick[plan.pot_at[cell]] = min(thing.tick, plan.cook_time[recipe])
            else:
                counter[cell] = thing.item
        one_game = (
            np.array([plan.cell(*cook.position) for cook in cooks], np.int16),
            np.array([codes.DIRECTIONS.index(cook.orientation) for cook in cooks], np.int8),
            np.array([cook.held_object.item if cook.held_object else codes.NOTHING for cook in cooks], np.int8),
            counter,
            pot,
            tick,
        )
        return cls(*(np.tile(array, (games, 1)) for array in one_game), np.zeros(games, np.int8))  # type: ignore[call-arg]

    def read_only(self) -> "State":
        views = State(*(array.view() for array in self))
        for view in views:
            view.setflags(write=False)
        return views
