"""What a cook sees, as the columns of an export."""

import numpy as np

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.sight import Notices, Sight
from hcai_envs.kitchen.state import Floorplan, State

# A recipe has a letter for each onion and tomato.
_RECIPES = np.array(["o" * (recipe // 4) + "t" * (recipe % 4) for recipe in range(codes.RECIPES)], object)
_ITEMS = np.array(["", *codes.ITEM_NAMES[1 : codes.SOUP], *(f"soup {recipe}" for recipe in _RECIPES)], object)
_FACINGS = np.array(codes.ACTION_NAMES, object)
_UNKNOWN = "?"


def situation_of(plan: Floorplan, state: State, seat: int) -> dict[str, np.ndarray]:
    """Pots and counters are named by their x and y."""
    (x, y), facing, held = np.divmod(state.cell, plan.height), _FACINGS[state.facing], _ITEMS[state.held]
    columns: dict[str, np.ndarray] = {}
    for cook, who in _cooks(state, seat).items():
        columns |= {f"{who}_x": x[:, cook], f"{who}_y": y[:, cook]}
        columns |= {f"{who}_faces": facing[:, cook], f"{who}_holds": held[:, cook]}
    steps_left = np.where(state.tick == codes.NOT_STARTED, np.nan, plan.cook_time[state.pot] - state.tick)
    for pot, cell in enumerate(plan.pot_cells.tolist()):
        name = _named("pot", plan, cell)
        columns |= {name: _RECIPES[state.pot[:, pot]], f"{name}_steps_left": steps_left[:, pot]}
    items = _ITEMS[state.counter]
    return columns | {_named("counter", plan, cell): items[:, cell] for cell in plan.counter_cells.tolist()}


def situation_within(options: KitchenOptions, plan: Floorplan, sight: Sight, notices: Notices) -> dict[str, np.ndarray]:
    """The same with dials. What is out of view is NaN or, in a column of text, a question mark."""
    columns, cooks = situation_of(plan, sight.state, sight.seat), _cooks(sight.state, sight.seat)
    if any(options.view_radius):
        cells, parts = sight.cells_in_view(plan), ("x", "y", "faces", "holds")
        in_view = {f"{who}_{part}": notices.in_view[:, cook] for cook, who in cooks.items() for part in parts}
        in_view |= {_named("counter", plan, cell): cells[:, cell] for cell in plan.counter_cells}
        for cell in plan.pot_cells:
            in_view |= {_named("pot", plan, cell) + part: cells[:, cell] for part in ("", "_steps_left")}
        for name, values in columns.items():
            columns[name] = np.where(in_view[name], values, _UNKNOWN if values.dtype == object else np.nan)
    if options.changing_orders:
        columns["order"] = np.where(notices.told > 0, _RECIPES[notices.told], _UNKNOWN)
        columns["order_is_private"] = notices.private * 1
    if options.signals:
        columns |= {f"{who}_signal": notices.signal[:, cook] for cook, who in cooks.items()}
    return columns | ({"resting": notices.resting * 1} if min(options.pace) < 1 else {})


def _cooks(state: State, seat: int) -> dict[int, str]:
    others = [cook for cook in range(state.cell.shape[1]) if cook != seat]
    return {seat: "self"} | {cook: f"partner{k}" if k > 1 else "partner" for k, cook in enumerate(others, 1)}


def _named(thing: str, plan: Floorplan, cell: int) -> str:
    x, y = plan.position(cell)
    return f"{thing}_{x}_{y}"
