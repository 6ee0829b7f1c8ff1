"""When a simulated person presses a key, and whether it is the key that the plan calls for."""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.kitchen.crew import Crew
from hcai_agents.kitchen.errands import NOWHERE, Errands
from hcai_agents.kitchen.proxy.choosing import STUCK, Mind
from hcai_agents.kitchen.walking import Gait
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen.codes import FLOOR, INTERACT, NO_EFFECT, STAY
from hcai_envs.kitchen.paths import Paths, first_moves, search_around, search_open, steps_of
from hcai_envs.kitchen.rules import effect_of_interact, faced_cell
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import next_uniform

# What the plan calls for.
SITUATION_NAMES = ("wait", "set_off", "go_on", "turn", "use", "push", "make_room")
WAIT, SET_OFF, GO_ON, TURN, USE, PUSH, MAKE_ROOM = range(len(SITUATION_NAMES))
# What a key would be. All but the first two are slips.
KIND_NAMES = ("planned", "way_round", "stray_step", "stray_turn", "needless_turn", "empty_interact")
KINDS = len(KIND_NAMES)
PLANNED, WAY_ROUND, STRAY_STEP, STRAY_TURN, NEEDLESS_TURN, EMPTY_INTERACT = range(KINDS)
NO_KIND = -1
CUE_NAMES = ("novice", "no_hurry", "crowded", "far")
CUES = len(CUE_NAMES)
NOVICE, NO_HURRY, CROWDED, FAR_TO_GO = range(CUES)
PAUSES = 11  # steps since the last key are told apart up to one fewer than this

_FAR_TO_GO = 3  # steps
_PATIENCE = 3  # people are slower than the heuristic, so its counts of steps advance once in this many


class Hands(NamedTuple):
    steps: np.ndarray  # (games,) that this participant has played
    last_key: np.ndarray  # (games,)
    pause: np.ndarray  # (games,) steps since then, or since it was last held up
    held_up: np.ndarray  # (games,) 1 if it had reason to wait
    extra: np.ndarray  # (games,) steps that the way round the others would add
    situation: np.ndarray  # (games,)
    kind: np.ndarray  # (games, actions)
    cues: np.ndarray  # (games, cues) each from 0 to 1

    @classmethod
    def of(cls, games: int) -> Self:
        columns = (np.zeros(games, np.int64) for _ in range(6))
        return cls(*columns, np.full((games, INTERACT + 1), NO_KIND, np.int8), np.zeros((games, CUES)))  # type: ignore[call-arg]

    def forget(self, rows: np.ndarray) -> None:
        self.last_key[rows], self.pause[rows], self.held_up[rows] = INTERACT, PAUSES - 1, 0


class Tempo(NamedTuple):
    """Log-odds, which add up."""

    press: np.ndarray  # (situations, pauses)
    press_cues: np.ndarray  # (cues,)
    press_people: np.ndarray  # (people,)
    kind: np.ndarray  # (situations, kinds)
    per_extra_step: float  # of the way round
    kind_cues: np.ndarray  # (cues, kinds)
    kind_people: np.ndarray  # (people, kinds)


@kernel
def size_up(
    plan: Floorplan,
    state: State,
    paths: Paths,
    errands: Errands,
    mind: Mind,
    planned: np.ndarray,
    hands: Hands,
    cook: int,
    rows: np.ndarray,
) -> None:
    """Set the situation, each key's kind, and every cue but NOVICE, given the (games,) keys that are `planned`."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        cells, key, target = state.cell[game], planned[game], mind.target[game]
        here, direct, around = cells[cook], 0, 0
        walking = target != NOWHERE and target != faced_cell(plan, state, game, cook)
        if walking and key != STAY:
            direct = paths.routes[search_open(plan, paths, here), target]
            around = paths.routes[search_around(plan, paths, cells, cook), target]
        for way in range(STAY):
            if way == key or first_moves(direct) >> way & 1:
                hands.kind[game, way] = PLANNED
            elif first_moves(around) >> way & 1:
                hands.kind[game, way] = WAY_ROUND
            elif plan.tile[here + plan.offset[way]] == FLOOR:
                hands.kind[game, way] = STRAY_STEP
            else:
                hands.kind[game, way] = NEEDLESS_TURN if way == state.facing[game, cook] else STRAY_TURN
        hands.extra[game] = steps_of(around) - steps_of(direct)
        is_empty = effect_of_interact(plan, state, game, cook) == NO_EFFECT
        hands.kind[game, INTERACT] = PLANNED if key == INTERACT else EMPTY_INTERACT if is_empty else NO_KIND
        gap = _gap_to_others(plan, cells, cook, here + plan.offset[key])
        hands.situation[game] = _situation(key, hands.last_key[game], walking, gap == 0)
        hands.cues[game, NO_HURRY] = errands.need[game, mind.errand[game]] == 0
        hands.cues[game, CROWDED] = key < STAY and gap == 1
        hands.cues[game, FAR_TO_GO] = steps_of(direct) >= _FAR_TO_GO
        held_up = key == STAY or gap == 0 or errands.need[game, mind.errand[game]] == 0
        if hands.held_up[game] and not held_up:
            hands.pause[game] = 0
        hands.held_up[game] = held_up
        # The records hold hardly a long jam. We assume that in one, people act as promptly as when they walk.
        if mind.since[game] >= STUCK and key < STAY and (gap < 2 or not walking):
            hands.situation[game], hands.pause[game] = GO_ON, 0
            hands.cues[game, NO_HURRY] = hands.cues[game, CROWDED] = 0


@inline
def _gap_to_others(plan: Floorplan, cells: np.ndarray, cook: int, cell: int) -> int:
    """0 if another cook stands on this floor cell, 1 if beside it, and otherwise 2."""
    gap = 2
    for other in range(len(cells)):
        apart = abs(cells[other] - cell)
        if other != cook and plan.tile[cell] == FLOOR:
            gap = min(gap, 1 if apart == plan.height else apart)
    return gap


@inline
def _situation(key: int, last_key: int, walking: bool, blocked: bool) -> int:
    if key >= STAY:
        return WAIT if key == STAY else USE
    if blocked:
        return PUSH
    if not walking:
        return MAKE_ROOM
    return SET_OFF if last_key == INTERACT else GO_ON if last_key == key else TURN


@kernel
def press(
    tempo: Tempo,
    hands: Hands,
    people: np.ndarray,
    skill: np.ndarray,
    keys: np.ndarray,
    streams: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Replace the planned (games,) `keys` by those that these (games,) `people` press, at this (games,) `skill`."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        situation, person = hands.situation[game], people[game]
        eagerness = tempo.press[situation, hands.pause[game]] + tempo.press_people[person]
        for cue in range(CUES):
            eagerness += tempo.press_cues[cue] * hands.cues[game, cue]
        if next_uniform(streams, game) * (1 + np.exp(-eagerness)) >= 1:
            keys[game] = STAY
            continue
        planned, total = keys[game], 0.0
        for key in range(INTERACT + 1):
            kind = hands.kind[game, key]
            if kind != NO_KIND and (kind != PLANNED or key == planned):
                weight = np.exp(
                    _log_odds(tempo, hands, game, person, kind) - skill[game] * (STRAY_STEP <= kind <= STRAY_TURN)
                )
                total += weight
                if next_uniform(streams, game) * total < weight:
                    keys[game] = key


@inline
def _log_odds(tempo: Tempo, hands: Hands, game: int, person: int, kind: int) -> float:
    """Of one key of this kind, against the planned one."""
    log_odds = tempo.kind[hands.situation[game], kind] + tempo.kind_people[person, kind]
    for cue in range(CUES):
        log_odds += tempo.kind_cues[cue, kind] * hands.cues[game, cue]
    return log_odds + tempo.per_extra_step * hands.extra[game] * (kind == WAY_ROUND)


@kernel
def remember(hands: Hands, crew: Crew, gait: Gait, targets: np.ndarray, rows: np.ndarray) -> None:
    """End a step in which `gait.action` was pressed."""
    for game in range(len(rows)):
        if not rows[game]:
            continue
        if gait.action[game] == STAY:
            hands.pause[game] = min(hands.pause[game] + 1, PAUSES - 1)
        else:
            hands.last_key[game], hands.pause[game] = gait.action[game], 0
        if hands.kind[game, gait.action[game]] == WAY_ROUND:
            gait.detour[game] = targets[game]
        hands.steps[game] += 1
        if hands.steps[game] % _PATIENCE:
            gait.trudged[game] -= gait.trudged[game] > 0
            gait.yielding[game] += gait.yielding[game] > 0
            for cook in range(crew.still.shape[1]):
                crew.still[game, cook] -= crew.still[game, cook] > 0
                crew.carried[game, cook] -= crew.carried[game, cook] > 0
