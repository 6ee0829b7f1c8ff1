"""The rule by which the heuristic cook picks an errand."""

import numpy as np

from hcai_agents.kitchen.crew import Crew, watch
from hcai_agents.kitchen.errands import (
    CLEAR_HATCH,
    FETCH_DISH,
    FETCH_ONION,
    FETCH_SOUP,
    FILL,
    PASS,
    PUT_DOWN,
    START,
    WAIT,
    Errands,
    find_errands,
)
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen.paths import Paths
from hcai_envs.kitchen.state import Floorplan, State

_DISH_TO_POT = 4  # a rough number of steps
_NEVER = 10**6


@kernel
def survey(
    plan: Floorplan,
    state: State,
    paths: Paths,
    crew: Crew,
    errands: Errands,
    cook: int,
    rows: np.ndarray,
    picked: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Notice what the others do, find how each errand stands, and give the one that the heuristic picks, and where."""
    watch(plan, state, paths, crew, rows)
    find_errands(plan, state, paths, crew, errands, cook, rows)
    _pick_errands(errands, rows, picked, targets)


@inline
def _pick_errands(errands: Errands, rows: np.ndarray, picked: np.ndarray, targets: np.ndarray) -> None:
    """Use what is in hand, or put it down if other work is waiting. With an empty hand, do the most urgent."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        choice, soonest, work_waits = WAIT, _NEVER, False
        for errand in range(FETCH_ONION, FILL):
            work_waits |= errands.need[game, errand] > errands.rivals[game, errand]
            rank = _rank(errands, game, errand) if errands.possible[game, errand] else _NEVER
            if rank < soonest:
                choice, soonest = errand, rank
        if work_waits and errands.possible[game, PUT_DOWN]:
            choice = PUT_DOWN
        for errand in range(PASS, FILL - 1, -1):
            if errands.possible[game, errand] and errands.need[game, errand]:
                choice = errand
        picked[game], targets[game] = choice, errands.target[game, choice]


@inline
def _rank(errands: Errands, game: int, errand: int) -> int:
    """Lower comes first: by urgency, and then by distance."""
    need, cost = errands.need[game, errand], errands.cost[game, errand]
    if not need:
        return 7000 + cost if errands.need_next[game, errand] else _NEVER
    if need <= errands.rivals[game, errand]:
        urgency = 6
    elif errand == START:
        urgency = 0
    elif errand == FETCH_SOUP:
        urgency = 1
    elif errand == FETCH_DISH:
        urgency = 2 if errands.ready_in[game] <= cost + _DISH_TO_POT else 4
    else:
        urgency = 5 if errand == CLEAR_HATCH else 3
    return 1000 * urgency + cost
