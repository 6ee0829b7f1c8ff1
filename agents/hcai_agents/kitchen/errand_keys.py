"""The keys that each errand calls for, by which `jepo` explains what a cook pressed."""

from collections.abc import Iterator

import numpy as np

from hcai_agents.kitchen.crew import Crew
from hcai_agents.kitchen.errands import ERRAND_NAMES, ERRANDS, NOWHERE, Errands
from hcai_agents.kitchen.priorities import survey
from hcai_agents.training.errand_set import ErrandSet
from hcai_envs import Batch
from hcai_envs.compiled import kernel
from hcai_envs.kitchen.codes import INTERACT, NO_EFFECT, STAY
from hcai_envs.kitchen.paths import Paths, first_moves, search_around, search_open
from hcai_envs.kitchen.rules import effect_of_interact, faced_cell
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.repeater import Repeater


def follow_errands(batch: Batch, seat: int) -> Iterator[np.ndarray]:
    """All errands that are possible are equally likely beforehand, and so are all the keys of one."""
    plan, repeat, rows = Floorplan.of(batch.options), Repeater(), np.ones(batch.games, bool)
    paths, errands = Paths.of(plan), Errands.of(plan, batch.games)
    crew = Crew.of(plan, [plan.cell(*cook.position) for cook in batch.options.cooks], batch.games)
    crew.forget(rows)
    picked, targets = np.zeros(batch.games, np.int64), np.zeros_like(errands.target[:, 0])
    keys = np.zeros((batch.games, ERRANDS, batch.action_counts.max()), bool)
    while True:
        state = batch.view("state", seat)
        repeat(survey, plan, state, paths, crew, errands, seat, rows, picked, targets)
        keys[:] = False
        repeat(_mark_keys, plan, state, paths, errands, seat, keys)
        yield keys / np.maximum(keys.sum(axis=2, keepdims=True), 1)


@kernel
def _mark_keys(plan: Floorplan, state: State, paths: Paths, errands: Errands, cook: int, keys: np.ndarray) -> None:
    """A shortest way to the errand's target, through the others or round them, and then its use."""
    for game in range(len(keys)):
        direct = paths.routes[search_open(plan, paths, state.cell[game, cook])]
        around = paths.routes[search_around(plan, paths, state.cell[game], cook)]
        for errand in range(ERRANDS):
            if not errands.possible[game, errand]:
                continue
            target, moves = errands.target[game, errand], 0
            arrived = target == faced_cell(plan, state, game, cook)
            if target != NOWHERE and not arrived:
                moves = first_moves(direct[target]) | first_moves(around[target])
            for way in range(STAY):
                keys[game, errand, way] = moves >> way & 1
            uses = arrived and effect_of_interact(plan, state, game, cook) != NO_EFFECT
            keys[game, errand, INTERACT], keys[game, errand, STAY] = uses, not (uses or moves)


KITCHEN_ERRANDS = ErrandSet(ERRAND_NAMES, follow_errands)
