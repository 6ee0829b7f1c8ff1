"""Which errand a simulated person runs.

Each errand has a fitted appeal, to which a random whim is added. The whims last until the cook's hand changes, so it
keeps to an errand unless the kitchen changes. They are Gumbel draws, which makes the choice a multinomial logit.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.kitchen.crew import Crew
from hcai_agents.kitchen.errands import (
    CLEAR_HATCH,
    ERRANDS,
    FETCH_DISH,
    FETCH_ONION,
    FETCH_TOMATO,
    NOWHERE,
    PASS,
    PUT_DOWN,
    WAIT,
    Errands,
)
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.paths import FAR, Paths, search_open, steps_of
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import next_uniform

# How an errand stands. The first is the one that the heuristic would pick.
STANDING_NAMES = ("best", "needed", "left_to_another", "needed_next", "needless")
BEST, NEEDED, LEFT_TO_ANOTHER, NEEDED_NEXT, NEEDLESS = range(len(STANDING_NAMES))
RULED_OUT = -1

STUCK = 40  # steps with no change of hand, after which a cook drops its whims and takes the best errand
# With fewer counters in reach, or fewer free ones, a thing that is not wanted yet could be in the way for good.
_ENOUGH_COUNTERS, _SPARE_COUNTERS = 5, 2
_LONG_WAY = 8  # steps, beyond which all walks seem alike
_CLOSE = 2  # steps from a pot, at which a cook waits for it


class Mind(NamedTuple):
    best: np.ndarray  # (games,) the heuristic's errand
    standing: np.ndarray  # (games, errands)
    steps: np.ndarray  # (games, errands) to what it would fetch
    whim: np.ndarray  # (games, errands)
    held: np.ndarray  # (games,) when the whims were drawn
    since: np.ndarray  # (games,) steps since then
    settled: np.ndarray  # (games,) bool: since then, it has found its place to wait
    errand: np.ndarray  # (games,)
    target: np.ndarray  # (games,)

    @classmethod
    def of(cls, games: int) -> Self:
        def column() -> np.ndarray:
            return np.zeros(games, np.int64)

        return cls(
            best=column(),
            standing=np.zeros((games, ERRANDS), np.int8),
            steps=np.zeros((games, ERRANDS), np.int8),
            whim=np.zeros((games, ERRANDS)),
            held=column(),
            since=column(),
            settled=np.zeros(games, bool),
            errand=column(),
            target=np.zeros(games, np.int32),  # as in `Errands`, so that `walk` is compiled once
        )

    def forget(self, rows: np.ndarray) -> None:
        self.held[rows] = -1


@kernel
def rate_errands(
    plan: Floorplan, state: State, paths: Paths, crew: Crew, errands: Errands, mind: Mind, cook: int, rows: np.ndarray
) -> None:
    """Set `mind.standing`, given `mind.best`. Unlike the heuristic, a person may pass things before they are wanted."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        at_pots, counters, free_counters = crew.at_hand[game, codes.POT], 0, 0
        stocks_up = FETCH_ONION <= state.held[game, cook] <= FETCH_DISH and not at_pots >> cook & 1
        stocks_up &= not errands.possible[game, PASS]
        for index in range(len(plan.counter_cells)):
            cell = plan.counter_cells[index]
            counters += crew.users[game, cell] >> cook & 1
            if state.counter[game, cell] == codes.NOTHING and crew.users[game, cell] >> cook & 1:
                free_counters += 1
                if stocks_up and crew.users[game, cell] & at_pots:
                    steps = steps_of(paths.routes[search_open(plan, paths, state.cell[game, cook]), cell])
                    if steps < errands.cost[game, PASS]:
                        errands.target[game, PASS], errands.cost[game, PASS] = cell, steps
                        errands.possible[game, PASS] = True
        for errand in range(ERRANDS):
            standing = _standing(errands, game, errand, mind.best[game], free_counters, state.order[game])
            is_risky = standing >= NEEDED_NEXT and counters < _ENOUGH_COUNTERS and errand != WAIT
            mind.standing[game, errand] = RULED_OUT if is_risky else standing
            mind.steps[game, errand] = min(errands.cost[game, errand], _LONG_WAY) * (WAIT < errand <= CLEAR_HATCH)


@inline
def _standing(errands: Errands, game: int, errand: int, best: int, free_counters: int, order: int) -> int:
    need = errands.need[game, errand]
    if errand == best:
        return BEST
    if not errands.possible[game, errand] or errand == CLEAR_HATCH or (errand == WAIT and best != PUT_DOWN):
        return RULED_OUT
    if need:
        return NEEDED if need > errands.rivals[game, errand] else LEFT_TO_ANOTHER
    if errands.need_next[game, errand]:
        return NEEDED_NEXT
    if errand != WAIT and (free_counters < _SPARE_COUNTERS or not _is_ever_used(errands, errand, order)):
        return RULED_OUT
    return NEEDLESS


@inline
def _is_ever_used(errands: Errands, errand: int, order: int) -> bool:
    """False for fetching an ingredient that the best soup lacks."""
    soup = errands.menu[order, codes.ONION | codes.TOMATO, 0]
    if errand == FETCH_ONION:
        return codes.onions_in(soup) > 0
    return errand != FETCH_TOMATO or codes.tomatoes_in(soup) > 0


@kernel
def choose_errands(
    plan: Floorplan,
    state: State,
    paths: Paths,
    errands: Errands,
    mind: Mind,
    appeal: np.ndarray,
    care: np.ndarray,
    thrift: np.ndarray,
    cook: int,
    streams: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Set `mind.errand` and `mind.target`. `appeal` is (errands, standings), and `care` and `thrift` (games,)."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        held = state.held[game, cook]
        mind.since[game] += 1
        if held != mind.held[game]:
            mind.held[game], mind.since[game], mind.settled[game] = held, 0, False
            for errand in range(ERRANDS):
                mind.whim[game, errand] = -np.log(1e-12 - np.log1p(-next_uniform(streams, game)))
        choice, most = mind.best[game], -np.inf
        for errand in range(ERRANDS if mind.since[game] < STUCK else 0):  # once stuck, nothing but the best
            standing = mind.standing[game, errand]
            if standing != RULED_OUT:
                liking = appeal[errand, standing] + care[game] * (standing == BEST) + mind.whim[game, errand]
                liking -= thrift[game] * mind.steps[game, errand]
                if liking > most:
                    choice, most = errand, liking
        mind.errand[game], mind.target[game] = choice, errands.target[game, choice]
        if choice == WAIT and FETCH_ONION <= held <= FETCH_DISH and not mind.settled[game]:
            pot, steps = _nearest_pot(plan, paths, state.cell[game, cook])
            mind.settled[game] = steps <= _CLOSE or mind.since[game] >= STUCK
            mind.target[game] = NOWHERE if mind.settled[game] else pot


@inline
def _nearest_pot(plan: Floorplan, paths: Paths, here: int) -> tuple[int, int]:
    routes = paths.routes[search_open(plan, paths, here)]
    nearest, fewest = NOWHERE, FAR
    for pot in range(len(plan.pot_cells)):
        steps = steps_of(routes[plan.pot_cells[pot]])
        if steps < fewest:
            nearest, fewest = plan.pot_cells[pot], steps
    return nearest, fewest
