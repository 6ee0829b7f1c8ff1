"""What the scripted players share: one opinion of each cat serves as a decision or as advice."""

from abc import abstractmethod

import numpy as np

from hcai_envs import Partner, Seat, Turn
from hcai_envs.seeding import uniform
from hcai_envs.stopping import Sight, StoppingOptions
from hcai_envs.stopping.codes import DECIDER, FIRST_SELECT, HEAVIEST

# An opinion is a margin: how far the weight is above the bar for selecting it. These margins part the six choices.
CHOICE_EDGES = np.array([-15.0, -5.0, 0.0, 5.0, 15.0])
SURE = CHOICE_EDGES[-1]
ATTENTIVE = -1


class Player(Partner):
    view = "sight"
    task = "stopping"
    options: StoppingOptions

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.options = seat.options
        self.blind_stop = np.full(seat.games, ATTENTIVE)

    @abstractmethod
    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        """(games,) margins, in points of weight. Above 0 means select."""

    def commit(self, selected: np.ndarray, rows: np.ndarray) -> None:
        """Follows each `judge`, with the choice that was really made or advised."""

    def lapse_rates(self) -> np.ndarray | float:
        """The chance of paying no attention for a whole sequence: a blind stop, or estimates at random."""
        return 0.0

    def begin_episode(self, rows: np.ndarray) -> None:
        lapsing, place = uniform(self.seat.streams, rows), uniform(self.seat.streams, rows)
        stops = np.where(lapsing < self.lapse_rates(), (place * self.options.length).astype(int), ATTENTIVE)
        self.blind_stop[rows] = stops[rows]

    def act(self, turn: Turn) -> np.ndarray:
        sight, lapsed = turn.obs, self.blind_stop != ATTENTIVE
        margin = self.judge(sight, turn.rows)
        selected = np.where(lapsed, sight.position >= self.blind_stop, margin > 0)
        selected |= sight.position == self.options.length - 1
        self.commit(selected, turn.rows)
        if self.seat.index == DECIDER:
            return selected
        if self.options.advice == "choice":
            confidence = np.digitize(np.abs(margin), CHOICE_EDGES[FIRST_SELECT:])
            return np.where(selected, FIRST_SELECT + confidence, FIRST_SELECT - 1 - confidence)
        guess = HEAVIEST * uniform(self.seat.streams, turn.rows)
        return np.where(lapsed, guess, sight.reading).clip(0, HEAVIEST).round().astype(np.int64)


def margin_over(threshold: np.ndarray, sight: Sight) -> np.ndarray:
    """The margin of one who selects a reading that is above the threshold and not below any earlier one."""
    return np.minimum(sight.reading - threshold, np.nextafter(sight.reading - sight.best_before, np.inf))
