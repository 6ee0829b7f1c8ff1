"""The `features` observation: what is near a cook and how to get to everything else, the same on any layout."""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.observe import is_closing
from hcai_envs.kitchen.paths import (
    FAR,
    NO_ROUTE,
    Paths,
    route_to,
    search_around,
    search_open,
    shorter,
    steps_of,
)
from hcai_envs.kitchen.rules import effect_of_interact, faced_cell, is_ready
from hcai_envs.kitchen.state import Floorplan, State

_WAYS = codes.ACTION_NAMES[:4]
_SIGHTS = (
    *("floor", "empty_counter", "pot", "onion_supply", "tomato_supply", "dish_supply", "window"),
    *("full_counter", "cook"),
)
_POT_STATES = ("empty", "unstarted", "cooking", "ready")
_POT_DETAILS = ("onions", "tomatoes", "cooking", "ready", "time_left")
GOALS = (
    *("onion_supply", "tomato_supply", "dish_supply", "window"),
    *(f"{state}_pot" for state in _POT_STATES),
    *("empty_counter", "counter_onion", "counter_tomato", "counter_dish", "counter_soup", "empty_hatch"),
)
_FULL_COUNTER, _COOK = _SIGHTS.index("full_counter"), _SIGHTS.index("cook")
_POT_GOALS, _COUNTER_GOALS, _HATCH = map(GOALS.index, ("empty_pot", "empty_counter", "empty_hatch"))
_DETAILED_POTS = 2

_COOK_FEATURES = (
    *(f"holds_{item}" for item in codes.ITEM_NAMES),
    *(f"faces_{way}" for way in _WAYS),
    *(f"would_{effect}" for effect in ("do_nothing", *codes.EFFECT_NAMES[1:])),
    *("x", "y"),
)
_GOAL_FEATURES = (
    *("near", *_WAYS),
    *("around_near", *(f"around_{way}" for way in _WAYS)),
    "partner_near",
)
_SECTIONS = {
    "self": [f"self.{name}" for name in _COOK_FEATURES],
    "partner": [f"partner.{name}" for name in (*_COOK_FEATURES, "dx", "dy")],
    "sights": [f"{way}.{sight}" for way in (*_WAYS, "ahead") for sight in _SIGHTS],
    "pots": [f"pot{pot}.{name}" for pot in range(_DETAILED_POTS) for name in _POT_DETAILS],
    "shares": [f"pots.{state}" for state in _POT_STATES],
    "goals": [f"{goal}.{name}" for goal in GOALS for name in _GOAL_FEATURES],
    "closing": ["closing"],
}
FEATURE_NAMES = tuple(name for section in _SECTIONS.values() for name in section)
_SELF, _PARTNER, _SIGHTS_AT, _POTS, _SHARES, _GOALS, _CLOSING = (
    FEATURE_NAMES.index(section[0]) for section in _SECTIONS.values()
)
_FACES, _WOULD, _X = map(_COOK_FEATURES.index, ("faces_north", "would_do_nothing", "x"))
_PER_SIGHT, _PER_POT, _PER_GOAL, _GOAL_COUNT = map(len, (_SIGHTS, _POT_DETAILS, _GOAL_FEATURES, GOALS))


def features_observation() -> Observation:
    low = np.array([-1 if name.endswith((".dx", ".dy")) else 0 for name in FEATURE_NAMES], np.float32)
    return Observation(low, np.ones_like(low), FEATURE_NAMES)


def stations_of(plan: Floorplan) -> np.ndarray:
    """(stations, 2): each cell that a cook can use, and whether it is a hatch, with floor on opposite sides."""
    floor = np.pad(plan.tile.reshape(plan.width, plan.height) == codes.FLOOR, 1)
    hatch = (floor[:-2, 1:-1] & floor[2:, 1:-1]) | (floor[1:-1, :-2] & floor[1:-1, 2:])
    cells = np.union1d(plan.counter_cells, np.flatnonzero(plan.tile > codes.COUNTER))
    return np.stack([cells, hatch.ravel()[cells]], axis=1)


def scratch_for_goals() -> np.ndarray:
    """(goals, 3): the best route so far when alone, around the others, and for the partner."""
    return np.zeros((len(GOALS), 3), np.int64)


@kernel
def write_features(
    plan: Floorplan,
    state: State,
    rounds: np.ndarray,
    paths: Paths,
    stations: np.ndarray,
    best: np.ndarray,
    first_seat: int,
    out: np.ndarray,
) -> None:
    """`out` is (games, observers, features)."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            cook, features = first_seat + observer, out[game, observer]
            for index in range(len(features)):
                features[index] = 0.0
            partner = nearest_other(plan, state, paths, game, cook)
            _write_cook(plan, state, game, cook, features[_SELF:])
            if partner != cook:
                _write_cook(plan, state, game, partner, features[_PARTNER:])
                for axis in range(2):
                    at = _X + axis
                    features[_PARTNER + at + 2] = features[_PARTNER + at] - features[_SELF + at]
            _write_sights(plan, state, game, cook, features[_SIGHTS_AT:])
            _write_pots(plan, state, game, features)
            _find_goals(plan, state, paths, stations, game, cook, partner, best)
            _write_goals(best, partner != cook, features[_GOALS:])
            features[_CLOSING] = is_closing(plan, rounds[game])


@inline
def nearest_other(plan: Floorplan, state: State, paths: Paths, game: int, cook: int) -> int:
    """The cook who counts as the partner; `cook` itself when alone."""
    routes = paths.routes[search_open(plan, paths, state.cell[game, cook])]
    nearest, fewest = cook, FAR + 1
    for other in range(state.cell.shape[1]):
        steps = steps_of(routes[state.cell[game, other]])
        if other != cook and steps < fewest:
            nearest, fewest = other, steps
    return nearest


@inline
def _write_cook(plan: Floorplan, state: State, game: int, cook: int, out: np.ndarray) -> None:
    out[codes.kind_of(state.held[game, cook])] = 1.0
    out[_FACES + state.facing[game, cook]] = 1.0
    out[_WOULD + effect_of_interact(plan, state, game, cook)] = 1.0
    out[_X] = state.cell[game, cook] // plan.height / (plan.width - 1)
    out[_X + 1] = state.cell[game, cook] % plan.height / (plan.height - 1)


@inline
def _write_sights(plan: Floorplan, state: State, game: int, cook: int, out: np.ndarray) -> None:
    for way in range(5):
        cell = state.cell[game, cook] + plan.offset[way if way < 4 else state.facing[game, cook]]
        sight = _FULL_COUNTER if state.counter[game, cell] != codes.NOTHING else plan.tile[cell]
        for other in range(state.cell.shape[1]):
            if state.cell[game, other] == cell:
                sight = _COOK
        out[way * _PER_SIGHT + sight] = 1.0


@inline
def pot_state(plan: Floorplan, state: State, game: int, pot: int) -> int:
    """0 empty, 1 unstarted, 2 cooking, 3 ready."""
    started = state.tick[game, pot] != codes.NOT_STARTED
    return int(state.pot[game, pot] != 0) + int(started) + int(is_ready(plan, state, game, pot))


@inline
def _write_pots(plan: Floorplan, state: State, game: int, features: np.ndarray) -> None:
    pots = state.pot.shape[1]
    for pot in range(pots):
        recipe, stage = state.pot[game, pot], pot_state(plan, state, game, pot)
        features[_SHARES + stage] += 1.0
        if pot < _DETAILED_POTS:
            out = features[_POTS + pot * _PER_POT :]
            out[0] = codes.onions_in(recipe) / codes.POT_SIZE
            out[1] = codes.tomatoes_in(recipe) / codes.POT_SIZE
            out[2], out[3] = stage == 2, stage == 3
            if stage == 2:
                out[4] = 1.0 - state.tick[game, pot] / plan.cook_time[recipe]
    for stage in range(4):
        features[_SHARES + stage] /= pots


@inline
def _find_goals(
    plan: Floorplan,
    state: State,
    paths: Paths,
    stations: np.ndarray,
    game: int,
    cook: int,
    partner: int,
    best: np.ndarray,
) -> None:
    alone = paths.routes[search_open(plan, paths, state.cell[game, cook])]
    around = paths.routes[search_around(plan, paths, state.cell[game], cook)]
    partners = paths.routes[search_open(plan, paths, state.cell[game, partner])]
    ahead, partners_ahead = faced_cell(plan, state, game, cook), faced_cell(plan, state, game, partner)
    for goal in range(_GOAL_COUNT):
        best[goal, 0] = best[goal, 1] = best[goal, 2] = NO_ROUTE
    for station in range(len(stations)):
        cell = stations[station, 0]
        if plan.tile[cell] == codes.COUNTER:
            goal = _COUNTER_GOALS + codes.kind_of(state.counter[game, cell])
        elif plan.tile[cell] == codes.POT:
            goal = _POT_GOALS + pot_state(plan, state, game, plan.pot_at[cell])
        else:
            goal = plan.tile[cell] - codes.ONION_SUPPLY
        routes = (
            route_to(plan, alone, ahead, cell),
            route_to(plan, around, ahead, cell),
            route_to(plan, partners, partners_ahead, cell),
        )
        _offer(best[goal], routes)
        if goal == _COUNTER_GOALS and stations[station, 1]:
            _offer(best[_HATCH], routes)


@inline
def _offer(best: np.ndarray, routes: tuple[int, int, int]) -> None:
    best[0] = shorter(best[0], routes[0])
    best[1] = shorter(best[1], routes[1])
    best[2] = shorter(best[2], routes[2])


@inline
def _write_goals(best: np.ndarray, has_partner: bool, out: np.ndarray) -> None:
    for goal in range(_GOAL_COUNT):
        at = goal * _PER_GOAL
        for kind in range(2):
            route = best[goal, kind]
            out[at + 5 * kind] = nearness(route)
            for way in range(4):
                out[at + 5 * kind + 1 + way] = (route >> way) & 1
        out[at + 10] = nearness(best[goal, 2]) * has_partner


@inline
def nearness(route: int) -> float:
    """1 when facing the goal, 1 / (1 + steps) farther off, and 0 if there is none within reach."""
    return (route != NO_ROUTE) / (1.0 + steps_of(route))
