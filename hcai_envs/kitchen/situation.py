"""What a cook sees, as the columns of an export."""

import numpy as np

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.state import Floorplan, State

# A recipe has a letter for each onion and tomato.
_RECIPES = np.array(["o" * (recipe // 4) + "t" * (recipe % 4) for recipe in range(codes.RECIPES)], object)
_ITEMS = np.array(["", *codes.ITEM_NAMES[1 : codes.SOUP], *(f"soup {recipe}" for recipe in _RECIPES)], object)
_FACINGS = np.array(codes.ACTION_NAMES, object)


def situation_of(plan: Floorplan, state: State, seat: int) -> dict[str, np.ndarray]:
    """Pots and counters are named by their x and y."""
    (x, y), facing, held = np.divmod(state.cell, plan.height), _FACINGS[state.facing], _ITEMS[state.held]
    others = [cook for cook in range(x.shape[1]) if cook != seat]
    cooks = {seat: "self"} | {cook: f"partner{k}" if k > 1 else "partner" for k, cook in enumerate(others, 1)}
    columns: dict[str, np.ndarray] = {}
    for cook, who in cooks.items():
        columns |= {f"{who}_x": x[:, cook], f"{who}_y": y[:, cook]}
        columns |= {f"{who}_faces": facing[:, cook], f"{who}_holds": held[:, cook]}
    steps_left = np.where(state.tick == codes.NOT_STARTED, np.nan, plan.cook_time[state.pot] - state.tick)
    for pot, cell in enumerate(plan.pot_cells.tolist()):
        name = _named("pot", plan, cell)
        columns |= {name: _RECIPES[state.pot[:, pot]], f"{name}_steps_left": steps_left[:, pot]}
    items = _ITEMS[state.counter]
    return columns | {_named("counter", plan, cell): items[:, cell] for cell in plan.counter_cells.tolist()}


def _named(thing: str, plan: Floorplan, cell: int) -> str:
    x, y = plan.position(cell)
    return f"{thing}_{x}_{y}"
