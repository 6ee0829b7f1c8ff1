from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from hcai_envs.dials import NamesPerSeat, PerSeat, dial
from hcai_envs.errors import InputError
from hcai_envs.kitchen.codes import ACTION_NAMES, POT_SIZE, onions_in, size_of, tomatoes_in
from hcai_envs.kitchen.grid import LARGEST_SIDE, check_standing_room, letter_at
from hcai_envs.kitchen.layout import ALL_RECIPES, Cook, Layout, describe
from hcai_envs.kitchen.layout_file import SHIPPED_LAYOUTS, load_layout
from hcai_envs.options import LONGEST_HORIZON, Options
from hcai_envs.validation import error_context

MOST_SIGNALS = 4
Station = Literal["pot", "onion_supply", "tomato_supply", "dish_supply", "window"]


def _loaded(layout: Any) -> Any:
    return load_layout(layout) if isinstance(layout, str | Path) else layout


class KitchenOptions(Options):
    layout: Annotated[Layout, BeforeValidator(_loaded)] = Field(
        "cramped_room",
        validate_default=True,
        description="a shipped layout's name, or a .layout file's path",
    )
    cooking: Literal["auto", "manual"] = Field(
        "auto", description="auto: a full pot starts itself; manual: an empty hand starts it"
    )
    observation: Literal["features", "lossless", "history", "egocentric"] = Field(
        "features",
        description="features: a named vector; lossless: 26 planes; history: features and recent play; "
        "egocentric: what the orders call for, on any layout",
    )
    horizon: int = Field(400, ge=1, le=LONGEST_HORIZON, description="steps in an episode")
    seats: int | None = Field(None, ge=1, description="play with only the layout's first cooks; 1 cooks alone")
    start_cells: tuple[tuple[int, int], ...] | None = Field(
        None, description="(x, y) of each cook, in place of the layout's digits"
    )
    random_starts: float = Field(0.0, ge=0, le=1, description="the share of episodes that start from a random state")
    shaping: float = Field(0.0, description="how much of a seat's own shaped reward is added to its reward")
    orders: Literal["all", "changing"] = dial(
        "all", "all: every order pays; changing: one is called for, and is drawn anew after each soup"
    )
    wrong_soup_cost: float = dial(20.0, "with changing orders, the points that any other soup costs", ge=0, le=1e9)
    told: PerSeat[StrictBool] = dial(True, "for each seat, whether it is told the private orders")
    private_orders: float = dial(1.0, "the share of orders that only the told seats are told", ge=0, le=1)
    view_radius: PerSeat[Annotated[int, Field(ge=1, le=LARGEST_SIDE)] | None] = dial(
        None, "for each seat, how many cells it sees in each direction"
    )
    signals: int = dial(0, "how many different signals a cook can send, each in place of a move", ge=0, le=MOST_SIGNALS)
    pace: PerSeat[Annotated[float, Field(ge=0.05, le=1)]] = dial(1.0, "for each seat, the share of steps it can act in")
    barred: NamesPerSeat[Station] = dial((), "for each seat, the kinds of station that it cannot use")

    listable = ("layout",)
    per_seat = ("told", "view_radius", "pace", "barred")

    @property
    def cooks(self) -> list[Cook]:
        """Everyone who plays, as they start."""
        cooks = list(self.layout.start.players[: self.seats])
        for seat, cell in enumerate((self.start_cells or ())[: len(cooks)]):
            cooks[seat] = cooks[seat].model_copy(update={"position": cell})
        return cooks

    @property
    def action_names(self) -> tuple[str, ...]:
        return *ACTION_NAMES, *(f"signal{number}" for number in range(1, self.signals + 1))

    @property
    def changing_orders(self) -> tuple[int, ...]:
        """The recipes that are called for in turn: the layout's orders that pay and can be cooked, or none."""
        if self.orders == "all":
            return ()
        letters = "".join(self.layout.grid)
        return tuple(
            recipe
            for recipe, pay in self.layout.payouts().items()
            if pay > 0
            and (self.cooking == "manual" or size_of(recipe) == POT_SIZE)
            and ("O" in letters or not onions_in(recipe))
            and ("T" in letters or not tomatoes_in(recipe))
        )

    @property
    def private_share(self) -> float:
        """The share of orders that some cook is not told."""
        return 0.0 if all(self.told) else self.private_orders

    def game(self) -> dict[str, Any]:
        rows = self.layout.grid
        terrain = ["".join(letter_at(rows, (x, y)) for x in range(len(row))) for y, row in enumerate(rows)]
        return {
            "layout": terrain,
            "orders": {describe(recipe): pay for recipe, pay in sorted(self.layout.payouts().items())},
            "cook times": [self.layout.time_of(recipe) for recipe in ALL_RECIPES],
            "cooking": self.cooking,
            "random_starts": self.random_starts,
            "seats": len(self.cooks),
            "start_cells": [cook.model_dump(mode="json") for cook in self.cooks],
            "start objects": [thing.model_dump(mode="json") for thing in self.layout.start.objects],
        } | {"order rule" if name == "orders" else name: value for name, value in self.dials().items()}

    def trained_for(self) -> dict[str, Any]:
        """Who is told does not matter where no order is private."""
        unused = () if self.private_share else ("told", "private_orders")
        return {key: value for key, value in self.game().items() if "start" not in key and key not in unused}

    def space_key(self) -> tuple[object, ...]:
        """Only the planes depend on the grid: on its size, and on its slowest soup."""
        rows, key = self.layout.grid, (len(self.cooks), len(self.changing_orders), str(self.dials()))
        if self.observation != "lossless":
            return key
        return *key, len(rows), len(rows[0]), max(map(self.layout.time_of, ALL_RECIPES))

    def solo(self, seat: int) -> Self:
        """The cook starts where it would in the team, which may be a room of its own."""
        return self.reseated([seat]).model_copy(update={"seats": 1, "start_cells": (self.cooks[seat].position,)})

    def as_arguments(self, **shown: Any) -> list[str]:
        name = self.layout.name
        return super().as_arguments(layout=name if name in SHIPPED_LAYOUTS else f"{name}.layout")

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        return {"layout": list(SHIPPED_LAYOUTS)}

    @model_validator(mode="before")
    @classmethod
    def _follow_the_layouts_rule(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "layout" not in given or "cooking" in given:
            return given
        with error_context("layout"):
            layout = _loaded(given["layout"])
        old_dynamics = layout.get("old_dynamics") if isinstance(layout, dict) else getattr(layout, "old_dynamics", None)
        return given | {"layout": layout} | ({"cooking": "manual"} if old_dynamics is False else {})

    @model_validator(mode="after")
    def _check_cooks(self) -> Self:
        marked = len(self.layout.start.players)
        if self.seats and self.seats > marked:
            raise InputError(f"seats is {self.seats}, but the layout marks {marked} cooks. Add digits to its grid.")
        if self.start_cells is not None:
            if not len(self.cooks) <= len(self.start_cells) <= marked:
                raise InputError(f"start_cells needs one (x, y) for each of the {len(self.cooks)} cooks.")
            check_standing_room(self.layout.grid, list(self.start_cells))
        return self

    @model_validator(mode="after")
    def _check_dials(self) -> Self:
        self.require_seats(len(self.cooks))
        if self.orders == "all" and (unused := {"told", "private_orders", "wrong_soup_cost"} & self.dials().keys()):
            raise InputError(f'{min(unused)} is for orders that change. Add orders="changing".')
        if self.orders == "changing" and len(self.changing_orders) < 2:
            raise InputError(
                "Orders can change only in a layout with two or more that pay and can be cooked, such as two_soups."
            )
        return self

    @model_validator(mode="after")
    def _check_cooking(self) -> Self:
        layout, auto = self.layout, self.cooking == "auto"
        if layout.old_dynamics not in (None, auto):
            needed = "manual" if auto else "auto"
            raise InputError(f'The layout sets old_dynamics to {layout.old_dynamics}: pass cooking="{needed}".')
        for order in (*layout.start.all_orders, *layout.start.bonus_orders):
            if auto and len(order.ingredients) < POT_SIZE:
                raise InputError(
                    f'The order {describe(order.recipe)} cannot be cooked with cooking="auto", where only '
                    'a full pot starts: pass cooking="manual".'
                )
        return self
