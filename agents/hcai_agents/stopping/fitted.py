"""The simulated people of a user's own fits."""

import numpy as np
import pandas as pd

from hcai_agents.stopping import bfo
from hcai_agents.stopping.ibl import IBLPlayer
from hcai_agents.stopping.player import Player
from hcai_agents.stopping.problems import CONDITION
from hcai_agents.stopping.thresholds import ThresholdPlayer
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.stopping import Sight

_CONDITIONS_NAMED = 6


class FittedPlayer(Player):
    """Copies the people who played this length and distribution. `everyone` is as `Model.partner` takes it."""

    simulates_person = True
    caveat = (
        "They borrow their way of playing alone for every seat and reading_noise. "
        "They ignore advice unless a partner such as pool_advice wraps them."
    )

    def __init__(self, everyone: pd.DataFrame) -> None:
        self.everyone = everyone

    def join(self, seat: Seat) -> None:
        super().join(seat)
        everyone, length, distribution = self.everyone, self.options.length, self.options.distribution
        self.fitted = everyone[(everyone.length == length) & (everyone.distribution == distribution)]
        if self.fitted.empty:
            played = everyone[CONDITION].value_counts(sort=False).nlargest(_CONDITIONS_NAMED).index
            choices = ", or ".join(f"length={one} and distribution={other}" for one, other in played)
            raise InputError(
                f"Its people were not fitted for {length} {distribution} cats. "
                f"Set {choices}, or fit people to this game."
            )
        self._numbers = self.fitted.person.to_numpy()

    def people(self) -> np.ndarray:
        return self._numbers[self.seat.participant % len(self._numbers)]


class FittedBFO(FittedPlayer, ThresholdPlayer):
    carries = ()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.copy_plain(self.fitted[list(bfo.BFO._fields)].to_numpy(), self.options.length)


class FittedWobbly(FittedPlayer, ThresholdPlayer):
    carries = ()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self.copy_wobbly(self.fitted[list(bfo.Wobbly._fields)].to_numpy())


class FittedIBL(FittedPlayer):
    """An IBL player's settings are fixed, so there is one for each point of the grid that somebody was fitted to."""

    carries = ("players",)

    def join(self, seat: Seat) -> None:
        super().join(seat)
        names = ["decay", "noise", "mismatch_penalty", "first_utility"]
        points, self._point = np.unique(self.fitted[names].to_numpy(), axis=0, return_inverse=True)
        self.players = tuple(IBLPlayer(**dict(zip(names, point, strict=True))) for point in points)
        for player in self.players:
            player.join(seat)

    def begin_participant(self, rows: np.ndarray) -> None:
        for player, own in self._shares(rows):
            player.begin_participant(own)

    def begin_episode(self, rows: np.ndarray) -> None:
        for player, own in self._shares(rows):
            player.begin_episode(own)

    def judge(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        margins = np.zeros(len(rows))
        for player, own in self._shares(rows):
            margins[own] = player.judge(sight, own)[own]
        return margins

    def commit(self, selected: np.ndarray, rows: np.ndarray) -> None:
        for player, own in self._shares(rows):
            player.commit(selected, own)

    def learn(self, feedback: Feedback) -> None:
        for player, own in self._shares(feedback.finished):
            player.learn(feedback._replace(rows=own, finished=own))

    def _shares(self, rows: np.ndarray) -> list[tuple[IBLPlayer, np.ndarray]]:
        """Each player that has some of these rows, and which."""
        point = self._point[self.seat.participant % len(self._point)]
        return [(self.players[number], rows & (point == number)) for number in np.unique(point[rows])]
