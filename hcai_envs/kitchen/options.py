from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hcai_envs.errors import InputError
from hcai_envs.kitchen.codes import POT_SIZE
from hcai_envs.kitchen.grid import check_standing_room, letter_at
from hcai_envs.kitchen.layout import ALL_RECIPES, Cook, Layout, describe
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS, load_layout
from hcai_envs.options import LONGEST_HORIZON, Options
from hcai_envs.validation import error_context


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

    @property
    def cooks(self) -> list[Cook]:
        """Everyone who plays, as they start."""
        cooks = list(self.layout.start.players[: self.seats])
        for seat, cell in enumerate((self.start_cells or ())[: len(cooks)]):
            cooks[seat] = cooks[seat].model_copy(update={"position": cell})
        return cooks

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
        }

    def trained_for(self) -> dict[str, Any]:
        return {key: value for key, value in self.game().items() if "start" not in key}

    listable = ("layout",)

    def space_key(self) -> tuple[int, ...]:
        """Only the planes depend on the kitchen: on its size, and on its slowest soup."""
        rows, cooks = self.layout.grid, len(self.cooks)
        if self.observation != "lossless":
            return (cooks,)
        return cooks, len(rows), len(rows[0]), max(map(self.layout.time_of, ALL_RECIPES))

    def solo(self, seat: int) -> Self:
        """The cook starts where it would in the team, which may be a room of its own."""
        return self.model_copy(update={"seats": 1, "start_cells": (self.cooks[seat].position,)})

    def as_arguments(self, **shown: Any) -> list[str]:
        name = self.layout.name
        return super().as_arguments(layout=name if name in CLASSIC_LAYOUTS else f"{name}.layout")

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        return {"layout": list(CLASSIC_LAYOUTS)}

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
