"""Which soup to make of what is in a pot."""

import numpy as np

from hcai_envs.kitchen.codes import ONION, POT_SIZE, RECIPES, TOMATO, onions_in, size_of, tomatoes_in
from hcai_envs.kitchen.layout import ALL_RECIPES
from hcai_envs.kitchen.state import Floorplan

_STEPS_PER_TRIP = 8  # a rough cost of bringing one ingredient or dish, or of serving


def menu_of(plan: Floorplan) -> np.ndarray:
    """(orders, stocks, contents): the recipe to aim for. A stock is ONION, TOMATO, both or-ed together, or 0.

    A pot that cannot become the order that is called for aims for another, which may be called for later.
    """
    stocks, contents = range((ONION | TOMATO) + 1), range(RECIPES)
    menu = np.tile([[_aim(plan, stock, content) for content in contents] for stock in stocks], (len(plan.payout), 1, 1))
    for order in range(1, len(menu)):
        possible = np.array([[_can_become(content, order, stock) for content in contents] for stock in stocks])
        menu[order, possible] = order
    return menu


def _aim(plan: Floorplan, stock: int, content: int) -> int:
    """The soup that pays best for its time. A spoilt pot is finished the quickest way, to be rid of it."""

    def effort(recipe: int) -> int:
        return plan.cook_time[recipe] + _STEPS_PER_TRIP * (size_of(recipe) + 2)

    possible = [recipe for recipe in ALL_RECIPES if _can_become(content, recipe, stock)]
    if plan.auto_start:
        possible = [recipe for recipe in possible if size_of(recipe) == POT_SIZE]
    if paying := [recipe for recipe in possible if plan.payout[0, recipe] > 0]:
        return max(paying, key=lambda recipe: plan.payout[0, recipe] / effort(recipe))
    return min(possible, key=effort, default=content) if content else 0


def _can_become(content: int, recipe: int, stock: int) -> bool:
    missing = {
        ONION: onions_in(recipe) - onions_in(content),
        TOMATO: tomatoes_in(recipe) - tomatoes_in(content),
    }
    return all(count == 0 or (count > 0 and stock & item) for item, count in missing.items())
