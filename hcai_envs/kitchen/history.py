"""The `history` observation: the features, then what this cook and the next have been doing."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.features import FEATURE_NAMES, features_observation
from hcai_envs.kitchen.state import Floorplan, State
from hcai_envs.ledger import Ledger

OWN_ACTIONS, PARTNER_ACTIONS = 6, 2
EVENTS = ("key", "move", "change_of_hand", "bump")
HABITS = ("keys_lately", "keys", "moves", *(f"carries_{item}" for item in codes.ITEM_NAMES[1:]))
_HABIT_RATES = np.array([0.1, *[0.015] * (len(HABITS) - 1)], np.float32)  # of each moving average
_LONG_AGO = 50


def _recent(who: str, actions: int) -> list[str]:
    done = [f"{who}.{ago}_ago.{name}" for ago in range(1, actions + 1) for name in codes.ACTION_NAMES]
    return done + [f"{who}.{scale}_{event}" for event in EVENTS for scale in ("just_after", "long_since")]


_OWN, _PARTNERS = _recent("self", OWN_ACTIONS), _recent("partner", PARTNER_ACTIONS)
HISTORY_NAMES = (*FEATURE_NAMES, *_OWN, *_PARTNERS, *(f"partner.{habit}" for habit in HABITS))
_OWN_AT, _PARTNER_AT, _HABITS_AT = map(HISTORY_NAMES.index, (_OWN[0], _PARTNERS[0], "partner.keys_lately"))


class History(NamedTuple):
    actions: np.ndarray  # (games, cooks, OWN_ACTIONS) the latest first
    since: np.ndarray  # (games, cooks, events) steps
    habits: np.ndarray  # (games, cooks, habits)
    cell: np.ndarray  # (games, cooks) before the latest step
    held: np.ndarray  # (games, cooks) likewise

    @classmethod
    def of(cls, state: State) -> Self:
        """As if every game had just begun."""
        shape = state.cell.shape
        counts = np.full((*shape, OWN_ACTIONS), codes.STAY, np.int8), np.full((*shape, len(EVENTS)), _LONG_AGO, np.int8)
        return cls(*counts, np.zeros((*shape, len(HABITS)), np.float32), state.cell.copy(), state.held.copy())

    def restart(self, state: State, rows: np.ndarray) -> None:
        self.actions[rows], self.since[rows], self.habits[rows] = codes.STAY, _LONG_AGO, 0
        self.cell[rows], self.held[rows] = state.cell[rows], state.held[rows]


def history_observation() -> Observation:
    low = np.pad(features_observation().low, (0, len(HISTORY_NAMES) - len(FEATURE_NAMES)))
    return Observation(low, np.ones_like(low), HISTORY_NAMES)


@kernel
def remember(plan: Floorplan, state: State, ledger: Ledger, history: History) -> None:
    """Call it after each step."""
    for game in range(len(state.cell)):
        for cook in range(state.cell.shape[1] * ledger.active[game]):
            action, cell, held = ledger.actions[game, cook], state.cell[game, cook], state.held[game, cook]
            for ago in range(OWN_ACTIONS - 1, 0, -1):
                history.actions[game, cook, ago] = history.actions[game, cook, ago - 1]
            history.actions[game, cook, 0] = action
            key, moved = action != codes.STAY, cell != history.cell[game, cook]
            bumped = action < codes.STAY and not moved and plan.tile[cell + plan.offset[action]] == codes.FLOOR
            events = key, moved, held != history.held[game, cook], bumped
            for event in range(len(events)):
                history.since[game, cook, event] = (
                    0 if events[event] else min(history.since[game, cook, event] + 1, _LONG_AGO)
                )
            for habit in range(len(_HABIT_RATES)):
                now = key if habit < 2 else moved if habit == 2 else codes.kind_of(held) == habit - 2
                history.habits[game, cook, habit] += _HABIT_RATES[habit] * (now - history.habits[game, cook, habit])
            history.cell[game, cook], history.held[game, cook] = cell, held


@kernel
def write_history(history: History, first_seat: int, out: np.ndarray) -> None:
    """After the features, which have left zeros here."""
    cooks = history.cell.shape[1]
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            cook, partner = first_seat + observer, (first_seat + observer + 1) % cooks
            _write_recent(history, game, cook, OWN_ACTIONS, out[game, observer, _OWN_AT:])
            if partner != cook:
                _write_recent(history, game, partner, PARTNER_ACTIONS, out[game, observer, _PARTNER_AT:])
                for habit in range(len(_HABIT_RATES)):
                    out[game, observer, _HABITS_AT + habit] = history.habits[game, partner, habit]


@inline
def _write_recent(history: History, game: int, cook: int, actions: int, out: np.ndarray) -> None:
    for ago in range(actions):
        out[6 * ago + history.actions[game, cook, ago]] = 1.0
    write_events(history, game, cook, out[6 * actions :])


@inline
def write_events(history: History, game: int, cook: int, out: np.ndarray) -> None:
    for event in range(history.since.shape[2]):
        steps = history.since[game, cook, event]
        out[2 * event], out[2 * event + 1] = 1 / (1 + steps), steps / _LONG_AGO
