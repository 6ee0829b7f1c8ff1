"""What each cook did in the latest step, for rewards other than the score."""

import numpy as np

from hcai_envs.compiled import kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.goals import Goals, spoils
from hcai_envs.kitchen.history import History
from hcai_envs.kitchen.rules import faced_cell
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.ledger import Ledger

EVENT_NAMES = ("stay", *codes.EFFECT_NAMES[1:], "spoil")  # an interact's event has its effect's number
_STAY, _SPOIL = 0, len(EVENT_NAMES) - 1


@kernel
def count_events(
    plan: Floorplan, state: State, ledger: Ledger, goals: Goals, history: History, effects: np.ndarray, out: np.ndarray
) -> None:
    """Call it after a step, while `history` still has what the cooks held before. `out` is (games, cooks, events)."""
    for game in range(len(out)):
        for cook in range(out.shape[1]):
            for event in range(out.shape[2]):
                out[game, cook, event] = 0.0
            if not ledger.active[game]:
                continue
            action, effect = ledger.actions[game, cook], effects[game, cook]
            out[game, cook, _STAY] = action == codes.STAY
            if action != codes.INTERACT or effect == codes.NO_EFFECT:
                continue
            out[game, cook, effect] = 1.0
            if effect == codes.FILL or effect == codes.START:
                pot, held = plan.pot_at[faced_cell(plan, state, game, cook)], history.held[game, cook]
                content, added = state.pot[game, pot], codes.recipe_of(held == codes.ONION, held == codes.TOMATO)
                out[game, cook, _SPOIL] = spoils(plan, goals, state.order[game], pot, max(content - added, 0), added)
