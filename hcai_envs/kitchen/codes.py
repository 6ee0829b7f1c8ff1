"""The kitchen's vocabulary, as the small integers that compiled code works with."""

from hcai_envs.compiled import inline

ACTION_NAMES = ("north", "south", "east", "west", "stay", "interact")
NORTH, SOUTH, EAST, WEST, STAY, INTERACT = range(6)  # the first four are also facings
DIRECTIONS = ((0, -1), (0, 1), (1, 0), (-1, 0))  # (dx, dy) of each facing

TILE_LETTERS = " XPOTDS"
FLOOR, COUNTER, POT, ONION_SUPPLY, TOMATO_SUPPLY, DISH_SUPPLY, WINDOW = range(7)
STATION_NAMES = ("pot", "onion_supply", "tomato_supply", "dish_supply", "window")  # the tiles from POT on

# An item is one of the first four, or SOUP + its recipe.
ITEM_NAMES = ("nothing", "onion", "tomato", "dish", "soup")
NOTHING, ONION, TOMATO, DISH, SOUP = range(5)

# A recipe, like the content of a pot, is 4 x onions + tomatoes.
RECIPES = 13
POT_SIZE = 3
NOT_STARTED = -1  # a pot's tick

EFFECT_NAMES = (
    "nothing",
    "put_down",
    "pick_up",
    "take_ingredient",
    "take_dish",
    "fill",
    "start",
    "plate",
    "serve",
)
NO_EFFECT, PUT_DOWN, PICK_UP, TAKE_INGREDIENT, TAKE_DISH, FILL, START, PLATE, SERVE = range(9)


def station_tile(name: str) -> int:
    return POT + STATION_NAMES.index(name)


@inline
def recipe_of(onions: int, tomatoes: int) -> int:
    return 4 * onions + tomatoes


@inline
def onions_in(recipe: int) -> int:
    return recipe >> 2


@inline
def tomatoes_in(recipe: int) -> int:
    return recipe & 3


@inline
def size_of(recipe: int) -> int:
    return onions_in(recipe) + tomatoes_in(recipe)


@inline
def kind_of(item: int) -> int:
    """The item, with every soup counted as SOUP."""
    return min(item, SOUP)
