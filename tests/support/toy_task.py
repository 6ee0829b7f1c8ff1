"""A task with all that the kitchen lacks: turns, masks, randomness, and games that end at different steps.

Seats take turns to pick 1 to 3 from a random pile, seat 1 first. Each pick pays its size.
"""

import numpy as np

from hcai_envs import Batch, Observation, Options
from hcai_envs.ledger import end_round
from hcai_envs.seeding import uniform


class PileOptions(Options):
    seats: int = 2
    horizon: int = 5


class Pile(Batch):
    name = "pile"
    rules_version = 1
    separate_episodes = True
    scale = "stones taken"
    options_type = PileOptions

    def __init__(self, options, seeds):
        observation = Observation(np.zeros(1, np.float32), np.full(1, 14, np.float32), ("stones",))
        super().__init__(options, seeds, [("one", "two", "three")] * options.seats, {"pile": observation}, "pile")
        self.stones = np.zeros(self.games, int)

    def _start(self, rows):
        self.stones[rows] = 4 + 10 * uniform(self.streams, rows)[rows]
        self.ledger.to_act[rows, :-1] = False

    def _play(self):
        ledger = self.ledger
        for game in np.flatnonzero(ledger.active):
            taken = min(1 + ledger.actions[game].sum(), self.stones[game])
            self.stones[game] -= taken
            ledger.to_act[game] = np.roll(ledger.to_act[game], 1)
            ledger.terminated[game] = self.stones[game] == 0
            end_round(ledger, game, self.seats, taken, self.options.horizon)

    def _observe(self, name, first_seat, out):
        out[:] = self.stones[:, None, None]

    def action_mask(self, seat):
        return np.arange(3) < np.maximum(self.stones, 1)[:, None]

    def text(self, row=0, seat=0):
        return "o" * self.stones[row]
