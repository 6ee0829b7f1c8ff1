"""How a scripted cook makes up for a view radius."""

import numpy as np

from hcai_agents.kitchen.errands import NOWHERE
from hcai_agents.kitchen.walking import Gait
from hcai_envs.kitchen.codes import POT_SIZE, recipe_of
from hcai_envs.kitchen.sight import within
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.seeding import uniform

_LOOKS_AROUND = 0.1  # the chance in each idle step
_SPELL = 20  # steps for which a pot that it never sees is supposed empty, and then cooking


class ShortSight:
    """`room` is (cells,) bool: where the cook could ever stand."""

    def __init__(self, plan: Floorplan, room: np.ndarray, radius: int) -> None:
        self._room = np.flatnonzero(room)
        self._never_seen = ~within(plan.height, self._room[:, None], plan.pot_cells, radius).any(axis=0)

    def look_around(self, gait: Gait, streams: np.ndarray, rows: np.ndarray) -> None:
        """With nothing to do, stroll somewhere: what it remembers may be out of date."""
        sets_off = rows & (gait.stroll == NOWHERE) & (uniform(streams, rows) < _LOOKS_AROUND)
        gait.stroll[sets_off] = self._room[(uniform(streams, sets_off)[sets_off] * len(self._room)).astype(np.int64)]

    def supposed(self, state: State, waited: np.ndarray) -> State:
        """A cook who supplies pots that it can never see must send dishes as well as ingredients."""
        if not self._never_seen.any():
            return state
        is_cooking = self._never_seen & (waited[:, None] // _SPELL % 2 == 1)
        pot, tick = np.where(is_cooking, recipe_of(POT_SIZE, 0), state.pot), np.where(is_cooking, 0, state.tick)
        return state._replace(pot=pot, tick=tick).read_only()
