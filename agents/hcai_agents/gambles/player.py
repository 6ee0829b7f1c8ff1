"""What the partners for gambles share."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from hcai_agents.advice.choosers import Chooser
from hcai_agents.gambles.minds import Mind
from hcai_envs import InputError, Seat
from hcai_envs.gambles import A, B, GamblesOptions, Knowledge, draw_of_each
from hcai_envs.gambles.rules import MOST_AT_ONCE
from hcai_envs.seeding import uniform
from hcai_envs.trials import Sight, encode_answer

_SHIFT = 997


class Player(Chooser):
    """In sampling it takes all its draws in one turn, as many of each option, and chooses in the next."""

    task = "gambles"
    view = ("sight", "knowledge")
    options: GamblesOptions

    def join(self, seat: Seat) -> None:
        self.options = seat.options
        self.is_repeated = self.options.paradigm == "repeated"
        self.is_described = self.options.is_described(seat.index)
        self.may_draw = self.options.may_draw(seat.index)
        super().join(seat)

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        sight, known = views
        if not self.may_draw or not (drawing := rows & (known.draws[:, A] == 0) & (known.draws_left > 1)).any():
            return self.answer(sight, known, rows)
        most = min(MOST_AT_ONCE, self.options.most_draws // 2)
        draws = draw_of_each(np.rint(self.draws_wanted(drawing)).clip(1, most).astype(np.int64))
        ready = rows & ~drawing
        return np.where(drawing, draws, self.answer(sight, known, ready) if ready.any() else 0)

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        """(games,) actions: its choice, with a confidence."""
        raise NotImplementedError

    def draws_wanted(self, rows: np.ndarray) -> np.ndarray:
        """(games,): of each option."""
        raise NotImplementedError

    def by_chance(self, chance_of_a: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(games,) actions. Its confidence is the chance of its choice, but no less than that of a guess."""
        # The shift leaves the luck uniform. Without it, one seed would tilt every problem's share the same way.
        takes_a = (uniform(self.seat.streams, rows) + _SHIFT * chance_of_a) % 1 < chance_of_a
        return encode_answer(~takes_a, np.maximum(np.where(takes_a, chance_of_a, 1 - chance_of_a), 0.5))

    def by_lead(self, lead_of_a: np.ndarray, confidence: np.ndarray | float, rows: np.ndarray) -> np.ndarray:
        """(games,) actions: whichever option leads, or else a guess."""
        tied = lead_of_a == 0
        takes_b = np.where(tied, uniform(self.seat.streams, rows & tied) < 0.5, lead_of_a < 0)
        return encode_answer(takes_b, np.where(tied, 0.5, confidence))

    def require_description(self, other: str) -> None:
        if not self.is_described:
            raise InputError(f"It needs a description, and this seat sees only outcomes. Use {other}.")


def lead_in_means(means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """(games,): A's mean less B's, which is 0 where they differ only by rounding."""
    lead = means[:, A] - means[:, B]
    return lead * (np.abs(lead) > 1e-12 * (np.abs(means[:, A]) + np.sqrt(variances[:, A] + variances[:, B])))


def draws_like_people(mind: Mind, streams: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(games,): around each person's usual number."""
    return mind.trait("draws") * np.exp(mind.trait("draws_sd_within") * ndtri(uniform(streams, rows).clip(1e-9)))
