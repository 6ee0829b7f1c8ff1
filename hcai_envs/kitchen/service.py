"""The rules that dials add around a step: resting, signals, and orders that change."""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.kitchen import codes
from hcai_envs.kitchen.options import KitchenOptions
from hcai_envs.kitchen.state import State
from hcai_envs.ledger import Ledger
from hcai_envs.seeding import next_below, next_uniform

TIRED = 1 - 1e-9  # a cook who owes this many steps of rest cannot act. Sums of fractions fall just short of 1


class Service(NamedTuple):
    orders: np.ndarray  # (orders,) the recipes that are called for in turn; none if all orders stand
    private_orders: float  # the share that only some cooks are told
    effort: np.ndarray  # (cooks,) the steps that an action takes, which is 1 / pace
    private: np.ndarray  # (games,) bool: the present order is one of that share
    served: np.ndarray  # (games,) in how many steps a soup was served
    waited: np.ndarray  # (games,) steps since the latest of them
    signal: np.ndarray  # (games, cooks) each one's latest signal since then, from 1; or 0
    rest: np.ndarray  # (games, cooks) steps that each still owes
    moves: np.ndarray  # (games, cooks) this step's actions, with STAY for a cook who rests or signals

    @classmethod
    def of(cls, options: KitchenOptions, games: int) -> Self:
        cooks = len(options.cooks)
        return cls(
            orders=np.array(options.changing_orders, np.int8),
            private_orders=options.private_share,
            effort=np.array([1 / options.of_seat("pace", seat) for seat in range(cooks)]),
            private=np.zeros(games, bool),
            served=np.zeros(games, np.int64),
            waited=np.zeros(games, np.int64),
            signal=np.zeros((games, cooks), np.int8),
            rest=np.zeros((games, cooks)),
            moves=np.zeros((games, cooks), np.int64),
        )


@kernel
def restart(service: Service, state: State, streams: np.ndarray, rows: np.ndarray) -> None:
    for game in range(len(rows)):
        if rows[game]:
            service.served[game] = 0
            _next_order(service, state, streams, game)
            for cook in range(len(service.effort)):
                service.rest[game, cook] = 0.0


@kernel
def before_step(service: Service, ledger: Ledger) -> None:
    """Hear the signals, and fill `service.moves`."""
    for game in range(len(ledger.active)):
        for cook in range(len(service.effort) * ledger.active[game]):
            action = codes.STAY if service.rest[game, cook] >= TIRED else ledger.actions[game, cook]
            owed = service.rest[game, cook] + (service.effort[cook] if action != codes.STAY else 0.0)
            service.rest[game, cook] = max(owed - 1, 0.0)
            if action > codes.INTERACT:
                service.signal[game, cook], action = action - codes.INTERACT, codes.STAY
            service.moves[game, cook] = action


@kernel
def after_step(service: Service, state: State, ledger: Ledger, effects: np.ndarray, streams: np.ndarray) -> None:
    """Any soup that is served, right or wrong, ends the order."""
    for game in range(len(ledger.active)):
        if not ledger.active[game]:
            continue
        service.waited[game] += 1
        served = False
        for cook in range(len(service.effort)):
            served |= service.moves[game, cook] == codes.INTERACT and effects[game, cook] == codes.SERVE
        if served:
            service.served[game] += 1
            _next_order(service, state, streams, game)


@inline
def _next_order(service: Service, state: State, streams: np.ndarray, game: int) -> None:
    """It always makes the same two draws, so games that differ in who is told get the same orders."""
    service.waited[game] = 0
    for cook in range(len(service.effort)):
        service.signal[game, cook] = 0
    if len(service.orders):
        state.order[game] = service.orders[next_below(streams, game, len(service.orders))]
        service.private[game] = next_uniform(streams, game) < service.private_orders
