"""The `features` observation: what is near a cook and how to get to everything else, the same on any layout."""

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import copy_items, inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.landmarks import GOALS, POT_STATES, Landmarks, find_goals, pot_state
from hcai_envs.kitchen.observe import is_closing
from hcai_envs.kitchen.packed_routes import OWN, OWN_AROUND, PARTNERS, unpacked
from hcai_envs.kitchen.paths import FAR, NO_ROUTE, Paths, first_moves, search_open, steps_of
from hcai_envs.kitchen.rules import effect_of_interact
from hcai_envs.kitchen.state import Floorplan, State

_WAYS = codes.ACTION_NAMES[:4]
_SIGHTS = (
    *("floor", "empty_counter", "pot", "onion_supply", "tomato_supply", "dish_supply", "window"),
    *("full_counter", "cook"),
)
_POT_DETAILS = ("onions", "tomatoes", "cooking", "ready", "time_left")
_FULL_COUNTER, _COOK = _SIGHTS.index("full_counter"), _SIGHTS.index("cook")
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
    "shares": [f"pots.{state}" for state in POT_STATES],
    "goals": [f"{goal}.{name}" for goal in GOALS for name in _GOAL_FEATURES],
    "closing": ["closing"],
}
FEATURE_NAMES = tuple(name for section in _SECTIONS.values() for name in section)
_SELF, _PARTNER, _SIGHTS_AT, _POTS, _SHARES, _GOALS, _CLOSING = (
    FEATURE_NAMES.index(section[0]) for section in _SECTIONS.values()
)
_FACES, _WOULD, _X = map(_COOK_FEATURES.index, ("faces_north", "would_do_nothing", "x"))
_PER_SIGHT, _PER_POT, _PER_GOAL, _GOAL_COUNT = map(len, (_SIGHTS, _POT_DETAILS, _GOAL_FEATURES, GOALS))
_NEARNESS = np.append(1 / (1 + np.arange(FAR)), 0).astype(np.float32)  # by steps
_FIRST_MOVES = (np.arange(16)[:, None] >> np.arange(4) & 1).astype(np.float32)


def features_observation() -> Observation:
    low = np.array([-1 if name.endswith((".dx", ".dy")) else 0 for name in FEATURE_NAMES], np.float32)
    return Observation(low, np.ones_like(low), FEATURE_NAMES)


@kernel
def write_features(
    plan: Floorplan,
    state: State,
    rounds: np.ndarray,
    seats: tuple[int, ...],
    paths: Paths,
    landmarks: Landmarks,
    first_seat: int,
    out: np.ndarray,
) -> None:
    """`out` is (games, observers, features)."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            cook, features = first_seat + observer, out[game, observer]
            for index in range(_GOALS):  # each of the goals' features is written anyway
                features[index] = 0.0
            for index in range(_CLOSING, len(features)):
                features[index] = 0.0
            partner = len(seats) - 1 - cook if len(seats) <= 2 else nearest_other(plan, state, paths, game, cook)
            _write_cook(plan, state, landmarks, game, cook, features[_SELF:])
            if partner != cook:
                _write_cook(plan, state, landmarks, game, partner, features[_PARTNER:])
                for axis in range(2):
                    at = _X + axis
                    features[_PARTNER + at + 2] = features[_PARTNER + at] - features[_SELF + at]
            _write_sights(plan, state, game, cook, len(seats), features[_SIGHTS_AT:])
            _write_pots(plan, state, game, features)
            find_goals(plan, state, paths, landmarks, game, cook, partner)
            _write_goals(landmarks.best, partner != cook, features[_GOALS:])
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
def _write_cook(plan: Floorplan, state: State, landmarks: Landmarks, game: int, cook: int, out: np.ndarray) -> None:
    """Unsigned indices spare Numba its test for negative ones."""
    out[np.uintp(codes.kind_of(state.held[game, cook]))] = 1.0
    out[np.uintp(_FACES + state.facing[game, cook])] = 1.0
    out[np.uintp(_WOULD + effect_of_interact(plan, state, game, cook))] = 1.0
    copy_items(landmarks.position, 2 * state.cell[game, cook], out, _X, 2)


@inline
def _write_sights(plan: Floorplan, state: State, game: int, cook: int, cooks: int, out: np.ndarray) -> None:
    for way in range(5):
        cell = np.uintp(state.cell[game, cook] + plan.offset[np.uintp(way if way < 4 else state.facing[game, cook])])
        sight = plan.tile[cell] + (_FULL_COUNTER - codes.COUNTER) * (state.counter[game, cell] != codes.NOTHING)
        for other in range(cooks):
            sight += _COOK * (np.uintp(state.cell[game, other]) == cell)  # who stands on floor, which is 0
        out[np.uintp(way * _PER_SIGHT + sight)] = 1.0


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
def _write_goals(best: np.ndarray, has_partner: bool, out: np.ndarray) -> None:
    for goal in range(_GOAL_COUNT):
        at = goal * _PER_GOAL
        for kind in range(OWN, OWN_AROUND + 1):
            route = unpacked(best[goal], kind)
            out[at + 5 * kind] = nearness(route)
            copy_items(_FIRST_MOVES, 4 * first_moves(route), out, at + 5 * kind + 1, 4)
        out[at + 10] = nearness(unpacked(best[goal], PARTNERS) if has_partner else NO_ROUTE)


@inline
def nearness(route: int) -> float:
    """1 when facing the goal, 1 / (1 + steps) farther off, and 0 if there is none within reach."""
    return _NEARNESS[np.uintp(steps_of(route))]
