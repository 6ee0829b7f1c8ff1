"""How a scripted cook tells the others the order, and what it does when nobody has told it."""

import numpy as np

from hcai_envs import Seat
from hcai_envs.kitchen import KitchenOptions, codes
from hcai_envs.kitchen.sight import Notices
from hcai_envs.kitchen.state import State
from hcai_envs.seeding import uniform

PATIENCE = 100  # steps with no soup served, after which it stops waiting for the cook who knows


class Signaller:
    """Signal 1 names the first order, and so on. The view "state" already takes others' signals in that way.

    Args:
        seat: The cook's.
        lapses: The chance that it never signals an order.
        promptness: Otherwise, the chance in each step that it does so now.
    """

    def __init__(self, seat: Seat, lapses: float, promptness: float) -> None:
        options: KitchenOptions = seat.options
        self.seat, self.lapses, self.promptness = seat, lapses, promptness
        self._number = np.zeros(codes.RECIPES, np.int64)  # by recipe; 0 if there is no signal for it
        for number, order in enumerate(options.changing_orders[: options.signals], 1):
            self._number[order] = number
        self._somebody_knows, self._guessing_pays = any(options.told), _guessing_pays(options)
        self._order = np.zeros(seat.games, np.int64)  # the count of soups served when it last saw a new order
        self._forgets = np.zeros(seat.games, bool)

    def forget(self, rows: np.ndarray) -> None:
        self._order[rows] = -1

    def signals(self, notices: Notices, rows: np.ndarray) -> np.ndarray:
        """(games,) the signal to send now, or 0."""
        number, streams = self._number[notices.told], self.seat.streams
        is_due = rows & notices.private & (number > 0) & ~(notices.signal == number[:, None]).any(axis=1)
        is_new = is_due & (notices.served != self._order)
        self._order[is_new], self._forgets[is_new] = (
            notices.served[is_new],
            (uniform(streams, is_new) < self.lapses)[is_new],
        )
        is_due &= ~self._forgets
        return number * (is_due & (uniform(streams, is_due) < self.promptness))

    def holds_back(self, state: State, notices: Notices) -> np.ndarray:
        """(games,) bool. It leaves the serving to a cook who knows the order. With nobody to wait for, it guesses."""
        is_unknown = notices.private & (state.order == 0)
        return is_unknown & ((self._somebody_knows & (notices.waited < PATIENCE)) | (not self._guessing_pays))


def _guessing_pays(options: KitchenOptions) -> bool:
    """Whether serving on is worth more than stopping. A guess also brings the next order, which may be told."""
    values = np.array([options.layout.payouts()[order] for order in options.changing_orders] or [0])
    guess = (values.max() - options.wrong_soup_cost * (len(values) - 1)) / len(values)
    return bool(options.private_share * guess + (1 - options.private_share) * values.mean() >= 0)
