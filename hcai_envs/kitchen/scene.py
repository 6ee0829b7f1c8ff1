"""One game in plain Python values: what both the picture and the text show."""

from typing import NamedTuple

from hcai_envs.kitchen import codes

Position = tuple[int, int]
CHEER_STEPS = 8  # for which a served soup's points stay in the picture


class Cook(NamedTuple):
    position: Position
    facing: int
    held: int


class Pot(NamedTuple):
    position: Position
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


class Bar(NamedTuple):
    """A station that a cook cannot use."""

    position: Position
    seat: int


class Serving(NamedTuple):
    window: Position
    points: float
    step: int


class Scene(NamedTuple):
    tiles: tuple[tuple[int, ...], ...]  # [y][x]
    cooks: tuple[Cook | None, ...]  # None for one who is out of view
    pots: tuple[Pot, ...]
    items: tuple[tuple[Position, int], ...]  # on counters
    orders: tuple[Order, ...]
    score: float
    step: int
    horizon: int
    # Only dials fill in these.
    fog: tuple[Position, ...] = ()  # the cells that are out of view
    bars: tuple[Bar, ...] = ()
    called: int | None = None  # if orders change: the recipe that is called for, or 0 if the viewer was not told
    private: bool = False  # not every cook was told it
    wrong_soup_cost: float = 0
    signals: tuple[int, ...] = ()  # each cook's, from 1; or 0
    resting: int | None = None  # the viewer's seat, in a step in which it cannot act
    # Only live play fills in the rest.
    you: int | None = None  # the seat whose cook is marked
    previous: tuple[Position | None, ...] = ()  # where the cooks were seen a step ago
    servings: tuple[Serving, ...] = ()  # of the last CHEER_STEPS steps
    judged: int | None = None  # in a clip that is rated, the AI's seat. The other cooks are simulated people


def ingredients_of(recipe: int) -> list[int]:
    return [codes.ONION] * codes.onions_in(recipe) + [codes.TOMATO] * codes.tomatoes_in(recipe)


def points(value: float) -> str:
    return f"{value:.10g}"


def signed(value: float) -> str:
    return f"+{points(value)}" if value > 0 else points(value + 0)
