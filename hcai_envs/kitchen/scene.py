"""One game in plain Python values: what both the picture and the text show."""

from typing import NamedTuple, Self

from hcai_envs.kitchen import codes
from hcai_envs.kitchen.task import Kitchen

Position = tuple[int, int]


class Cook(NamedTuple):
    position: Position
    facing: int
    held: int


class Pot(NamedTuple):
    recipe: int
    tick: int
    cook_time: int

    @property
    def started(self) -> bool:
        return self.tick != codes.NOT_STARTED

    @property
    def ready(self) -> bool:
        return self.tick >= self.cook_time

    @property
    def steps_left(self) -> int:
        return self.cook_time - self.tick


class Order(NamedTuple):
    recipe: int
    value: float
    bonus: bool


class Scene(NamedTuple):
    tiles: tuple[tuple[int, ...], ...]  # [y][x]
    cooks: list[Cook]
    pots: dict[Position, Pot]
    items: dict[Position, int]  # on counters
    orders: list[Order]
    score: float
    step: int
    horizon: int

    @classmethod
    def of(cls, batch: Kitchen, row: int) -> Self:
        row = batch.checked_row(row)
        plan, layout = batch.plan, batch.options.layout
        cells, facings, hands, counters, recipes, ticks = (array[row].tolist() for array in batch.state)
        bonus = {order.recipe for order in layout.start.bonus_orders}
        return cls(
            tiles=tuple(map(tuple, plan.tile.reshape(plan.width, plan.height).T.tolist())),
            cooks=list(map(Cook, map(plan.position, cells), facings, hands)),
            pots={
                plan.position(cell): Pot(recipe, tick, int(plan.cook_time[recipe]))
                for cell, recipe, tick in zip(plan.pot_cells, recipes, ticks, strict=True)
            },
            items={plan.position(cell): item for cell, item in enumerate(counters) if item},
            orders=[Order(recipe, value, recipe in bonus) for recipe, value in layout.payouts().items()],
            score=float(batch.ledger.score[row]),
            step=int(batch.ledger.round[row]),
            horizon=plan.horizon,
        )


def ingredients_of(recipe: int) -> list[int]:
    return [codes.ONION] * codes.onions_in(recipe) + [codes.TOMATO] * codes.tomatoes_in(recipe)


def points(value: float) -> str:
    return f"{value:.10g}"
