"""What the phishing task's partners share: judging emails in either seat, and picking them as a tutor."""

import numpy as np

from hcai_agents.advice.choosers import Chooser
from hcai_agents.phishing.tutoring import Tutoring
from hcai_envs import InputError, Seat, Turn
from hcai_envs.phishing import Library
from hcai_envs.trials import AI


class Player(Chooser):
    """A subclass writes `choose`, from the views "sight" and "inbox". As a tutor it picks at random, by default."""

    task = "phishing"
    view: tuple[str, ...] = ("sight", "inbox")
    library: Library

    def tutoring(self) -> Tutoring:
        return Tutoring()

    def join(self, seat: Seat) -> None:
        stock = seat.options.emails if seat.task == self.task else None
        if stock and stock.library is None:
            raise InputError(f"These options lack the emails of {stock.about.name}. Set emails to its file.")
        super().join(seat)
        self.library = seat.options.emails.library
        self._tutoring = self.tutoring() if self.is_tutor else None
        self.view = ("pool", "inbox") if self.is_tutor else ("sight", "inbox")
        if self._tutoring:
            self._tutoring.allocate(self.library, seat.games, seat.options.slots)

    @property
    def is_tutor(self) -> bool:
        return self.seat.options.has_tutor and self.seat.index == AI

    def begin_episode(self, rows: np.ndarray) -> None:
        if self._tutoring:
            self._tutoring.forget(rows)

    def act(self, turn: Turn) -> np.ndarray:
        if self._tutoring is None:
            return super().act(turn)
        pool, inbox = turn.obs
        return self._tutoring.pick(pool, inbox, turn.rows)
