"""What a cook may care about besides the score."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.rules import faced_cell
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.ledger import Ledger

MEANINGS = {
    "useful_work": "times that the person filled a pot, plated a soup or served one",
    "blocked": "moves of the person's that another cook blocked",
    "handovers": "things that passed over a counter between the person and another cook",
}
_NOBODY = -1


class Teamwork(NamedTuple):
    useful_work: np.ndarray  # (games, cooks)
    blocked: np.ndarray  # (games, cooks)
    handovers: np.ndarray  # (games, cooks)
    cell: np.ndarray  # (games, cooks) before the latest step
    giver: np.ndarray  # (games, cells) who last put something on each counter

    @classmethod
    def of(cls, state: State) -> Self:
        counts = np.zeros((len(MEANINGS), *state.cell.shape), np.int32)
        return cls(counts[0], counts[1], counts[2], state.cell.copy(), np.full(state.counter.shape, _NOBODY, np.int8))

    def restart(self, state: State, rows: np.ndarray) -> None:
        self.useful_work[rows] = self.blocked[rows] = self.handovers[rows] = 0
        self.cell[rows], self.giver[rows] = state.cell[rows], _NOBODY


@kernel
def count_teamwork(plan: Floorplan, state: State, ledger: Ledger, effects: np.ndarray, teamwork: Teamwork) -> None:
    """Call it after each step."""
    for game in range(len(state.cell)):
        for cook in range(state.cell.shape[1] * ledger.active[game]):
            action, effect, faced = ledger.actions[game, cook], effects[game, cook], faced_cell(plan, state, game, cook)
            if action < codes.STAY:
                cell = state.cell[game, cook]
                teamwork.blocked[game, cook] += cell == teamwork.cell[game, cook] and plan.tile[faced] == codes.FLOOR
                teamwork.cell[game, cook] = cell
            elif action != codes.INTERACT:
                continue
            elif effect == codes.FILL or effect == codes.PLATE or effect == codes.SERVE:
                teamwork.useful_work[game, cook] += 1
            elif effect == codes.PUT_DOWN:
                teamwork.giver[game, faced] = cook
            elif effect == codes.PICK_UP and _NOBODY != teamwork.giver[game, faced] != cook:
                teamwork.handovers[game, cook] += 1
                teamwork.handovers[game, teamwork.giver[game, faced]] += 1
