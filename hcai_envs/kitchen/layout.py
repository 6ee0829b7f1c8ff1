"""A layout: the content of an Overcooked-AI `.layout` file, validated."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from hcai_envs.errors import InputError
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.grid import check_standing_room, checked_rows, letter_at, start_cells
from hcai_envs.validation import Settings

DEFAULT_VALUE = DEFAULT_TIME = 20
LONGEST_TIME = 10_000
ALL_RECIPES = tuple(recipe for recipe in range(codes.RECIPES) if 1 <= codes.size_of(recipe) <= codes.POT_SIZE)

Ticks = Annotated[int, Field(ge=0, le=LONGEST_TIME)]
Points = Annotated[float, Field(ge=-1e9, le=1e9)]
Ingredient = Literal["onion", "tomato"]


class _Part(Settings):
    """Unknown keys are ignored, as Overcooked-AI ignores them, and None is the same as no key."""

    model_config = ConfigDict(extra="ignore", populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_none(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def _recipe(ingredients: list[Ingredient]) -> int:
    return codes.recipe_of(ingredients.count("onion"), ingredients.count("tomato"))


def describe(recipe: int) -> str:
    return " + ".join(["onion"] * codes.onions_in(recipe) + ["tomato"] * codes.tomatoes_in(recipe))


class Order(_Part):
    ingredients: tuple[Ingredient, ...] = Field(min_length=1, max_length=codes.POT_SIZE)

    @property
    def recipe(self) -> int:
        return _recipe(list(self.ingredients))


class _Contained(_Part):
    name: Ingredient


class Thing(_Part):
    name: Literal["onion", "tomato", "dish", "soup"]
    position: tuple[int, int] = (0, 0)
    ingredients: tuple[_Contained, ...] = Field((), alias="_ingredients", max_length=codes.POT_SIZE)
    tick: int = Field(codes.NOT_STARTED, alias="_cooking_tick", ge=codes.NOT_STARTED)

    @model_validator(mode="after")
    def _soup_has_ingredients(self) -> Self:
        if self.name == "soup" and not self.ingredients:
            raise InputError("A soup needs 1 to 3 _ingredients.")
        return self

    @property
    def item(self) -> int:
        recipe = _recipe([part.name for part in self.ingredients]) if self.name == "soup" else 0
        return codes.ITEM_NAMES.index(self.name) + recipe


class Cook(_Part):
    position: tuple[int, int]
    orientation: tuple[int, int] = codes.DIRECTIONS[codes.NORTH]
    held_object: Thing | None = None

    @model_validator(mode="after")
    def _faces_a_direction(self) -> Self:
        if self.orientation not in codes.DIRECTIONS:
            raise InputError(f"orientation must be one of {codes.DIRECTIONS}; got {self.orientation}.")
        return self


class StartState(_Part):
    players: tuple[Cook, ...]
    objects: tuple[Thing, ...] = ()
    all_orders: tuple[Order, ...] = ()
    bonus_orders: tuple[Order, ...] = ()


class Shaping(_Part):
    fill: Points = Field(default=3, alias="PLACEMENT_IN_POT_REW")
    dish: Points = Field(default=3, alias="DISH_PICKUP_REWARD")
    plate: Points = Field(default=5, alias="SOUP_PICKUP_REWARD")


class Layout(_Part):
    name: str = "custom"
    grid: Annotated[tuple[str, ...], BeforeValidator(checked_rows)]
    start_all_orders: tuple[Order, ...] = ()
    start_bonus_orders: tuple[Order, ...] = ()
    order_bonus: float = Field(2, ge=0, allow_inf_nan=True)
    delivery_reward: Points | None = None
    cook_time: Ticks | None = None
    recipe_values: tuple[Points, ...] | None = None
    recipe_times: tuple[Ticks, ...] | None = None
    onion_value: Points | None = None
    tomato_value: Points | None = None
    onion_time: Ticks | None = None
    tomato_time: Ticks | None = None
    rew_shaping_params: Shaping = Shaping()
    start_state: StartState | None = None
    old_dynamics: bool | None = None
    max_num_ingredients: Literal[3] = 3

    @property
    def start(self) -> StartState:
        return self.start_state or StartState(
            players=tuple(Cook(position=cell) for cell in start_cells(self.grid)),
            all_orders=self.start_all_orders,
            bonus_orders=self.start_bonus_orders,
        )

    def payouts(self) -> dict[int, float]:
        """What each recipe that is an order pays."""
        start = self.start
        bonus = {order.recipe for order in start.bonus_orders}
        values = {recipe: self._figure("value", recipe) for recipe in _recipes(start.all_orders)}
        return {r: value * self.order_bonus if r in bonus and value else value for r, value in values.items()}

    def time_of(self, recipe: int) -> int:
        return int(self._figure("time", recipe))

    def _sources(self, kind: str) -> dict[str, Any]:
        """The keys that may set a recipe's "value" or "time", in order of precedence."""
        for_all = "delivery_reward" if kind == "value" else "cook_time"
        return {key: getattr(self, key) for key in (for_all, f"recipe_{kind}s", f"onion_{kind}", f"tomato_{kind}")}

    def _figure(self, kind: str, recipe: int) -> float:
        for_all, per_order, per_onion, per_tomato = self._sources(kind).values()
        listed = [order.recipe for order in self.start_all_orders]
        if for_all:
            return for_all
        if per_order and recipe in listed:
            return per_order[listed.index(recipe)]
        if per_onion and per_tomato:
            return codes.onions_in(recipe) * per_onion + codes.tomatoes_in(recipe) * per_tomato
        return DEFAULT_VALUE if kind == "value" else DEFAULT_TIME

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_sources("value")
        self._check_sources("time")
        _check_orders(self.start_all_orders, self.start_bonus_orders)
        if self.start_state:
            self._check_start(self.start_state)
        return self

    def _check_sources(self, kind: str) -> None:
        sources = self._sources(kind)
        _, per_order, per_onion, per_tomato = sources
        given = [key for key, value in sources.items() if value is not None]
        if (per_onion in given) != (per_tomato in given):
            raise InputError(f"Give both {per_onion} and {per_tomato}, or neither.")
        if len(set(given) - {per_tomato}) > 1:
            raise InputError(f"{given[0]} and {given[1]} both set a soup's {kind}. Keep one.")
        if per_order in given and not 0 < len(sources[per_order]) == len(self.start_all_orders):
            raise InputError(
                f"{per_order} has {len(sources[per_order])} entries and start_all_orders has "
                f"{len(self.start_all_orders)}. List the orders, and give one entry for each."
            )

    def _check_start(self, start: StartState) -> None:
        _check_orders(start.all_orders, start.bonus_orders)
        if len(start.players) != (cooks := len(start_cells(self.grid))):
            raise InputError(f"start_state has {len(start.players)} players and the grid {cooks}. Make them equal.")
        check_standing_room(self.grid, [cook.position for cook in start.players])
        taken = set()
        for thing in start.objects:
            if thing.position in taken:
                raise InputError(f"start_state has two objects at {thing.position}. Remove one.")
            if letter_at(self.grid, thing.position) not in ("XP" if thing.name == "soup" else "X"):
                raise InputError(f"start_state: move the {thing.name} at {thing.position} to a counter.")
            taken.add(thing.position)


def _recipes(orders: tuple[Order, ...]) -> tuple[int, ...]:
    return tuple(order.recipe for order in orders) or ALL_RECIPES


def _check_orders(orders: tuple[Order, ...], bonus: tuple[Order, ...]) -> None:
    for listed in (orders, bonus):
        recipes = [order.recipe for order in listed]
        for recipe in ALL_RECIPES:
            if recipes.count(recipe) > 1:
                raise InputError(f"The order {describe(recipe)} is listed twice. Remove one.")
    for order in bonus:
        if order.recipe not in _recipes(orders):
            raise InputError(f"The bonus order {describe(order.recipe)} is not an order. Add it to the orders.")
