"""The `egocentric` observation: what the orders call for, seen from the way that a cook faces.

It is the same for a turned kitchen and for tomatoes in place of onions, so one network can learn every layout.
"""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen import goals as goal
from hcai_envs.kitchen.features import nearest_other, nearness
from hcai_envs.kitchen.goals import GOAL_COUNT, GOAL_NAMES, Goals, count_items, find_routes, spoils
from hcai_envs.kitchen.history import EVENTS, HABITS, History, write_events
from hcai_envs.kitchen.observe import is_closing
from hcai_envs.kitchen.packed_routes import OWN, OWN_AROUND, PARTNERS, PARTNERS_AROUND, unpacked
from hcai_envs.kitchen.paths import FAR, NO_ROUTE, Paths, search_open, shorter, steps_of
from hcai_envs.kitchen.rules import effect_of_interact, faced_cell
from hcai_envs.kitchen.state import Floorplan, State

_WAYS = ("ahead", "back", "right", "left")
# For each facing, the action that goes each of those ways; then stay and interact.
_TURNED = np.array([[0, 1, 2, 3, 4, 5], [1, 0, 3, 2, 4, 5], [2, 3, 1, 0, 4, 5], [3, 2, 0, 1, 4, 5]])
_DX, _DY = np.array(codes.DIRECTIONS).T.copy()
_LONG_WALK, _LONG_WAIT, _MANY = 8, 30, 4  # steps, steps and items at which a feature reaches 1

_LOADS = ("nothing", "ingredient", "dish", "soup")
_COOK = (
    *(f"holds_{load}" for load in _LOADS),
    "load_is_wanted",
    *(f"would_{effect}" for effect in (*codes.EFFECT_NAMES[1:], "spoil")),
    *(f"{scale}_{event}" for event in EVENTS for scale in ("just_after", "long_since")),
)
_SIGHTS = ("floor", "dead_end", "cook", "beside_cook", "faced_by_cook", "towards_partner")
_PARTNER = ("near", "ahead", "right", "detour", *(f"{verb}_{way}" for verb in ("faces", "heads") for way in _WAYS))
_HABITS = ("keys_lately", "keys", "moves", *(f"carries_{load}" for load in _LOADS[1:]))
_STOCK = ("lacking", "short", "lying")
_GOAL = ("near", *_WAYS, *(f"around_{way}" for way in _WAYS), "detour", "partner_near", "lead")
_SECTIONS = (
    [f"self.{name}" for name in _COOK],
    [f"partner.{name}" for name in _COOK],
    [f"partner.{name}" for name in (*_PARTNER, *_HABITS)],
    [f"{way}.{sight}" for way in _WAYS for sight in _SIGHTS],
    [f"{things}.{name}" for things in ("ingredients", "dishes") for name in _STOCK],
    ["soup.time_left", "soup.soon", "pots.last_ingredient", "manual", "first_seat", "x", "y", "closing"],
    [f"{name}.{feature}" for name in GOAL_NAMES for feature in _GOAL],
    [f"faces_{way}" for way in codes.ACTION_NAMES[:4]],
)
EGOCENTRIC_NAMES = tuple(name for section in _SECTIONS for name in section)
_SELF, _OTHER, _BEARING, _AROUND, _STOCKS, _FACTS, _GOALS, _FACING = (
    EGOCENTRIC_NAMES.index(section[0]) for section in _SECTIONS
)
_WANTED, _WOULD, _SPOIL, _SINCE = map(
    _COOK.index, ("load_is_wanted", "would_put_down", "would_spoil", "just_after_key")
)
_FACES, _HEADS, _HABITS_AT = _PARTNER.index("faces_ahead"), _PARTNER.index("heads_ahead"), len(_PARTNER)
_TOMATO_HABIT = HABITS.index("carries_tomato")  # it is added to the onions' before it
_PER_SIGHT, _PER_GOAL = len(_SIGHTS), len(_GOAL)


def egocentric_observation(actions: int) -> Observation:
    """Any actions beyond the usual six, which are signals, are the same in every frame."""
    frames = np.hstack([_TURNED, np.tile(np.arange(len(codes.ACTION_NAMES), actions), (4, 1))])
    signed = [
        name in ("partner.ahead", "partner.right") or name.endswith((".lead", ".short")) for name in EGOCENTRIC_NAMES
    ]
    low = np.where(signed, -1, 0).astype(np.float32)
    return Observation(low, np.ones_like(low), EGOCENTRIC_NAMES, frames)


@kernel
def write_egocentric(
    plan: Floorplan,
    state: State,
    rounds: np.ndarray,
    paths: Paths,
    goals: Goals,
    history: History,
    first_seat: int,
    out: np.ndarray,
) -> None:
    """`out` is (games, observers, features)."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            cook, features = first_seat + observer, out[game, observer]
            for index in range(len(features)):
                features[index] = 0.0
            partner, ways = nearest_other(plan, state, paths, game, cook), _TURNED[state.facing[game, cook]]
            count_items(plan, state, goals, game, cook)
            time_left = find_routes(plan, state, paths, goals, game, cook, partner)
            _write_cook(plan, state, goals, history, game, cook, features[_SELF:])
            to_partner = NO_ROUTE
            if partner != cook:
                to_partner = paths.routes[search_open(plan, paths, state.cell[game, cook]), state.cell[game, partner]]
                _write_cook(plan, state, goals, history, game, partner, features[_OTHER:])
                _write_bearing(plan, state, goals, history, game, cook, partner, to_partner, features[_BEARING:])
            _write_surroundings(plan, state, game, cook, to_partner, features[_AROUND:])
            _write_stocks(goals.tally, features[_STOCKS:])
            _write_facts(plan, state, goals, game, cook, time_left, features[_FACTS:])
            features[_GOALS - 1] = is_closing(plan, rounds[game])
            for number in range(GOAL_COUNT):
                _write_goal(goals.routes[number], ways, features[_GOALS + number * _PER_GOAL :])
            features[_FACING + state.facing[game, cook]] = 1.0


@inline
def _write_cook(
    plan: Floorplan, state: State, goals: Goals, history: History, game: int, cook: int, out: np.ndarray
) -> None:
    held, effect = state.held[game, cook], effect_of_interact(plan, state, game, cook)
    kind = codes.kind_of(held)
    out[kind if kind <= codes.ONION else kind - 1] = 1.0
    order = state.order[game]
    out[_WANTED] = (
        plan.payout[order, held - codes.SOUP] if kind == codes.SOUP else goals.tally[goal.LACKING, kind]
    ) > 0
    if effect != codes.NO_EFFECT:
        out[_WOULD + effect - 1] = 1.0
    if effect == codes.FILL or effect == codes.START:
        pot = plan.pot_at[faced_cell(plan, state, game, cook)]
        content, added = state.pot[game, pot], codes.recipe_of(held == codes.ONION, held == codes.TOMATO)
        out[_SPOIL] = spoils(plan, goals, order, pot, content, added)
    write_events(history, game, cook, out[_SINCE:])


@inline
def _write_bearing(
    plan: Floorplan,
    state: State,
    goals: Goals,
    history: History,
    game: int,
    cook: int,
    partner: int,
    to_partner: int,
    out: np.ndarray,
) -> None:
    """Where the partner is, and where their load suggests that they are going."""
    here, there, ways = state.cell[game, cook], state.cell[game, partner], _TURNED[state.facing[game, cook]]
    dx, dy = there // plan.height - here // plan.height, there % plan.height - here % plan.height
    direct = _destination(goals.routes, state.held[game, partner], PARTNERS)
    out[0] = nearness(to_partner)
    out[1] = _share(dx * _DX[ways[0]] + dy * _DY[ways[0]], _MANY)
    out[2] = _share(dx * _DX[ways[2]] + dy * _DY[ways[2]], _MANY)
    out[3] = _detour(direct, _destination(goals.routes, state.held[game, partner], PARTNERS_AROUND))
    for way in range(4):
        out[_FACES + way] = state.facing[game, partner] == ways[way]
        out[_HEADS + way] = direct >> ways[way] & 1
    for habit in range(history.habits.shape[2]):
        out[_HABITS_AT + (habit if habit < _TOMATO_HABIT else habit - 1)] += history.habits[game, partner, habit]


@inline
def _destination(routes: np.ndarray, held: int, kind: int) -> int:
    if held == codes.NOTHING:
        supply = shorter(unpacked(routes[goal.WANTED_SUPPLY], kind), unpacked(routes[goal.DISH_SUPPLY], kind))
        return shorter(supply, unpacked(routes[goal.FULL_POT], kind))
    if held == codes.DISH:
        return shorter(unpacked(routes[goal.READY_POT], kind), unpacked(routes[goal.COOKING_POT], kind))
    if held >= codes.SOUP:
        return unpacked(routes[goal.WINDOW], kind)
    return shorter(unpacked(routes[goal.OPEN_POT], kind), unpacked(routes[goal.EMPTY_POT], kind))


@inline
def _write_surroundings(plan: Floorplan, state: State, game: int, cook: int, to_partner: int, out: np.ndarray) -> None:
    ways = _TURNED[state.facing[game, cook]]
    for way in range(4):
        cell, at = state.cell[game, cook] + plan.offset[ways[way]], way * _PER_SIGHT
        if plan.tile[cell] != codes.FLOOR:
            continue
        exits = 0
        for onward in range(4):
            exits += plan.tile[cell + plan.offset[onward]] == codes.FLOOR
        out[at], out[at + 1], out[at + 5] = 1.0, exits == 1, to_partner >> ways[way] & 1
        for other in range(state.cell.shape[1]):
            gap = abs(state.cell[game, other] - cell)
            if other != cook and gap == 0:
                out[at + 2] = 1.0
            elif other != cook and (gap == 1 or gap == plan.height):
                out[at + 3] = 1.0
                if faced_cell(plan, state, game, other) == cell:
                    out[at + 4] = 1.0


@inline
def _write_stocks(count: np.ndarray, out: np.ndarray) -> None:
    lacking, held, lying = (
        count[goal.LACKING, codes.ONION] + count[goal.LACKING, codes.TOMATO],
        count[goal.HELD, codes.ONION] + count[goal.HELD, codes.TOMATO],
        count[goal.LYING, codes.ONION] + count[goal.LYING, codes.TOMATO],
    )
    out[0], out[1], out[2] = _share(lacking, _MANY), _share(lacking - held - lying, _MANY), _share(lying, _MANY)
    lacking, held, lying = count[goal.LACKING, codes.DISH], count[goal.HELD, codes.DISH], count[goal.LYING, codes.DISH]
    out[3], out[4], out[5] = _share(lacking, 2), _share(lacking - held - lying, 2), _share(lying, 2)


@inline
def _write_facts(
    plan: Floorplan, state: State, goals: Goals, game: int, cook: int, time_left: int, out: np.ndarray
) -> None:
    if time_left != FAR:
        out[0], out[1] = _share(time_left, _LONG_WAIT), 1.0 - _share(time_left, _LONG_WALK)
    for pot in range(len(plan.pot_cells)):
        content = state.pot[game, pot]
        lacking = goals.aim[state.order[game], pot, content] - content
        if state.tick[game, pot] == codes.NOT_STARTED and codes.size_of(lacking) == 1:
            out[2] = 1.0
    out[3], out[4] = not plan.auto_start, cook == 0
    out[5] = state.cell[game, cook] // plan.height / (plan.width - 1)
    out[6] = state.cell[game, cook] % plan.height / (plan.height - 1)


@inline
def _write_goal(routes: int, ways: np.ndarray, out: np.ndarray) -> None:
    own, around, partners = unpacked(routes, OWN), unpacked(routes, OWN_AROUND), unpacked(routes, PARTNERS)
    if own == NO_ROUTE and partners == NO_ROUTE:
        return
    out[0] = nearness(own)
    for way in range(4):
        out[1 + way], out[5 + way] = own >> ways[way] & 1, around >> ways[way] & 1
    out[9], out[10] = _detour(own, around), nearness(partners)
    out[11] = _share(steps_of(partners) - steps_of(own), _LONG_WALK)


@inline
def _detour(direct: int, around: int) -> float:
    return _share(steps_of(around) - steps_of(direct), _LONG_WALK)


@inline
def _share(amount: int, most: int) -> float:
    return max(min(amount / most, 1.0), -1.0)
