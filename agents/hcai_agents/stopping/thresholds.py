"""Simulated people who each have their own thresholds and lapses."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from hcai_agents.stopping import bfo
from hcai_agents.stopping.player import Player, margin_over
from hcai_envs.seeding import uniform
from hcai_envs.stopping import Sight


class ThresholdPlayer(Player):
    """Each participant copies one person. A subclass's `join` says who they are, with `copy_plain` or `copy_wobbly`."""

    simulates_person = True

    def copy_plain(self, people: Sequence[bfo.BFO] | np.ndarray, fitted_length: int) -> None:
        beta, gamma, alpha = np.array(people).T
        self._copy(beta, gamma, None, bfo.lapse_rate(alpha, fitted_length))

    def copy_wobbly(self, people: Sequence[bfo.Wobbly] | np.ndarray) -> None:
        self._copy(*np.array(people).T)

    def people(self) -> np.ndarray:
        return self.copied()

    def copied(self) -> np.ndarray:
        """(games,) each row's place among the people who are copied."""
        return self.seat.participant % len(self.thresholds)

    def lapse_rates(self) -> np.ndarray:
        return self._lapse_rates[self.copied()]

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        copied = self.copied()
        bars = self.thresholds[copied, sight.position]
        if self._wobbles is not None:
            bars[rows] += self._wobbles[copied[rows]] * special.ndtri(uniform(self.seat.streams, rows)[rows])
        return margin_over(bars, sight)

    def _copy(self, beta: np.ndarray, gamma: np.ndarray, wobble: np.ndarray | None, lapse: np.ndarray) -> None:
        self.thresholds = bfo.thresholds(beta, gamma, self.options.length, self.options.distribution)
        self._wobbles, self._lapse_rates = wobble, lapse
