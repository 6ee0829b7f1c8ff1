"""Walking to a target among other cooks.

Walking into someone asks them to move. When two meet head on, one goes round or, where there is no way round,
backs off until the other has passed. Chance settles what the order of seats does not.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.kitchen.crew import RESTING, Crew
from hcai_agents.kitchen.errands import NOWHERE
from hcai_envs.compiled import helper, inline, kernel
from hcai_envs.kitchen.codes import FLOOR, INTERACT, NO_EFFECT, STAY
from hcai_envs.kitchen.paths import NO_ROUTE, Paths, first_moves, search_around, search_open, steps_of
from hcai_envs.kitchen.rules import effect_of_interact, faced_cell
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import next_below, next_uniform

_NOBODY = -1
_SHORT_DETOUR = 2  # extra steps that are taken without asking anyone to move
_YIELD_STEPS = 2  # how long to wait, having backed off, for the other to follow
_GIVE_WAY = 0.4  # the chance, each step, in a stand-off
_DITHER = 0.25  # the chance of a random key, on a walk that has taken far too long


class Gait(NamedTuple):
    """Each is (games,)."""

    action: np.ndarray  # the latest. Whoever presses another key than `walk` chose writes it here
    cell: np.ndarray  # where it was pressed
    bumps: np.ndarray  # failed moves since the last that worked
    trudged: np.ndarray  # steps since last arriving anywhere
    yielding: np.ndarray  # steps left to wait for someone to pass
    detour: np.ndarray  # the target to which we have settled on the long way
    stroll: np.ndarray  # where we are going only to get out of the way

    @classmethod
    def of(cls, games: int) -> Self:
        return cls(*(np.zeros(games, np.int64) for _ in cls._fields))

    def forget(self, rows: np.ndarray) -> None:
        self.action[rows] = STAY
        self.bumps[rows] = self.trudged[rows] = self.yielding[rows] = 0
        self.cell[rows] = self.detour[rows] = self.stroll[rows] = NOWHERE


class _Scene(NamedTuple):
    """One cook in one game."""

    game: int
    cook: int
    here: int
    cells: np.ndarray  # (cooks,)
    facings: np.ndarray  # (cooks,)
    still: np.ndarray  # (cooks,)
    tile: np.ndarray
    offset: np.ndarray
    streams: np.ndarray


@kernel
def walk(
    plan: Floorplan,
    state: State,
    paths: Paths,
    crew: Crew,
    gait: Gait,
    cook: int,
    targets: np.ndarray,
    streams: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Set `gait.action` to the next key towards using each row's target, which may be NOWHERE."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        cells, target = state.cell[game], targets[game]
        me = _Scene(
            game,
            cook,
            cells[cook],
            cells,
            state.facing[game],
            crew.still[game],
            plan.tile,
            plan.offset,
            streams,
        )
        _review_last_step(crew, gait, me)
        if target != NOWHERE or gait.stroll[game] == me.here:
            gait.stroll[game] = NOWHERE
        if target == NOWHERE:
            target = gait.stroll[game]
        arrived = target == faced_cell(plan, state, game, cook) and plan.tile[target] != FLOOR
        if arrived or target == NOWHERE:
            gait.bumps[game] = gait.trudged[game] = gait.yielding[game] = 0
            gait.detour[game] = NOWHERE
            if arrived and effect_of_interact(plan, state, game, cook) != NO_EFFECT:
                gait.action[game] = INTERACT
            else:
                gait.action[game] = _stand_by(crew.users[game], gait.stroll, me, arrived)
            continue
        gait.trudged[game] += 1
        if gait.trudged[game] > 2 * (plan.width + plan.height) + len(plan.tile) // 4 and _chance(me, _DITHER):
            gait.action[game] = next_below(streams, game, STAY + 1)
            continue
        direct = paths.routes[search_open(plan, paths, me.here), target]
        around = paths.routes[search_around(plan, paths, cells, cook), target]
        gait.action[game] = _advance(gait, me, target, direct, around)


@inline
def _review_last_step(crew: Crew, gait: Gait, me: _Scene) -> None:
    ahead = me.here + me.offset[gait.action[me.game]]
    if me.here != gait.cell[me.game]:
        gait.bumps[me.game] = 0
    elif ahead != me.here and me.tile[ahead] == FLOOR:
        gait.bumps[me.game] += 1
        blocker = _cook_on(me, ahead)
        if blocker != _NOBODY:
            crew.pushes[me.game, blocker] += 1
    gait.cell[me.game] = me.here


@inline
def _stand_by(users: np.ndarray, stroll: np.ndarray, me: _Scene, at_post: bool) -> int:
    """Wait, but make room for whoever asks. With no room and no post to keep, leave the corner."""
    pusher = _cook_facing(me, me.here)
    if pusher == _NOBODY or (me.still[pusher] >= 2 * RESTING and not _chance(me, _DITHER)):
        return STAY
    way = _step_aside(me, pusher)
    if way == STAY and not at_post:
        seen = 0
        for cell in range(len(users)):
            if me.tile[cell] == FLOOR and users[cell] >> me.cook & 1 and cell != me.here:
                seen += 1
                if _chance(me, 1 / seen):
                    stroll[me.game] = cell
    return way


@inline
def _advance(gait: Gait, me: _Scene, target: int, direct: int, around: int) -> int:
    game, bumps = me.game, gait.bumps[me.game]
    has_way_round = around != NO_ROUTE
    extra = steps_of(around) - steps_of(direct)
    if gait.yielding[game] and extra > _SHORT_DETOUR:
        pusher = _cook_facing(me, me.here)
        way = STAY if pusher == _NOBODY else _step_aside(me, pusher)
        gait.yielding[game] = gait.yielding[game] - 1 if pusher == _NOBODY else _YIELD_STEPS * (way != STAY)
        if pusher == _NOBODY or way != STAY:
            return way
    gait.yielding[game] = 0

    goes_round = has_way_round and (extra == 0 or gait.detour[game] == target or _others_rest(me))
    way = _first_move(me, around if goes_round else direct)
    ahead = me.here + me.offset[way]
    blocker = _NOBODY if way == STAY else _cook_on(me, ahead)
    if blocker == _NOBODY:
        rival = _cook_facing(me, ahead) if bumps else _NOBODY
        if rival == _NOBODY:
            return way
        # We both made for the same cell. The first time, the lower seat goes first.
        waits = (rival < me.cook and gait.action[game] != STAY) if bumps == 1 else _chance(me, 0.5)
        return STAY if waits else way

    head_on = me.cells[blocker] + me.offset[me.facings[blocker]] == me.here
    if has_way_round:
        if bumps >= 2 or (blocker < me.cook if head_on else bumps and extra <= _SHORT_DETOUR):
            gait.detour[game] = target
            return _first_move(me, around)
    elif head_on and bumps and me.still[blocker] < 2 * RESTING and _chance(me, _GIVE_WAY):
        aside = _step_aside(me, blocker)
        if aside != STAY:
            gait.yielding[game] = _YIELD_STEPS
            return aside
    # A bump stops everyone, so in a crowd leave gaps in which the others can sort themselves out.
    return STAY if bumps and len(me.cells) > 2 and _chance(me, 0.5) else way


@helper
def _step_aside(me: _Scene, pusher: int) -> int:
    """A move out of the pusher's way, more often sideways than straight on. STAY if there is none."""
    choice, best = STAY, 0.0
    for way in range(4):
        ahead = me.here + me.offset[way]
        if me.tile[ahead] == FLOOR and ahead != me.cells[pusher]:
            appeal = next_uniform(me.streams, me.game)
            appeal += 0.5 * (way != me.facings[pusher]) if _cook_on(me, ahead) == _NOBODY else -0.7
            if appeal > best:
                choice, best = way, appeal
    return choice


@inline
def _first_move(me: _Scene, route: int) -> int:
    """One of a route's first moves: to a free cell if possible, and then one that nobody is heading for."""
    choice, best = STAY, -1
    for way in range(4):
        if first_moves(route) >> way & 1:
            ahead = me.here + me.offset[way]
            appeal = 2 * (_cook_on(me, ahead) == _NOBODY) + (_cook_facing(me, ahead) == _NOBODY)
            if appeal > best:
                choice, best = way, appeal
    return choice


@inline
def _cook_on(me: _Scene, cell: int) -> int:
    for other in range(len(me.cells)):
        if me.cells[other] == cell:
            return other
    return _NOBODY


@inline
def _cook_facing(me: _Scene, cell: int) -> int:
    for other in range(len(me.cells)):
        if other != me.cook and me.cells[other] + me.offset[me.facings[other]] == cell:
            return other
    return _NOBODY


@inline
def _others_rest(me: _Scene) -> bool:
    resting = False
    for other in range(len(me.cells)):
        resting |= other != me.cook and me.still[other] >= RESTING
    return resting


@inline
def _chance(me: _Scene, probability: float) -> bool:
    return next_uniform(me.streams, me.game) < probability
