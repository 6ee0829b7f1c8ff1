"""Many partners in one seat."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hcai_envs.batch import as_actions
from hcai_envs.errors import InputError
from hcai_envs.partner import Feedback, Partner, Seat, Turn
from hcai_envs.registry import make_partner
from hcai_envs.seeding import uniform
from hcai_envs.team import name_of
from hcai_envs.validation import error_context


class Population(Partner):
    """A partner that draws one of its members for each episode of each game.

    A member hears only of the episodes that it plays. The population counts as a simulated person if any member is
    one. It carries every member's caveat, and all the people that its members were fitted to or trained with.

    Args:
        task: The name of the task that it plays.
        members: The partners, in any form that `make_partner` takes.
        shares: How often each is drawn, in proportion. By default, equally often.

    Attributes:
        drawn: (games,) the place in `members` of whoever plays each game's current episode.
    """

    def __init__(self, task: str, members: Sequence[Any], shares: Sequence[float] | None = None) -> None:
        weights = np.ones(len(members)) if shares is None else np.asarray(shares, float)
        if weights.shape != (len(members),) or (weights < 0).any() or not 0 < weights.sum() < np.inf:
            raise InputError("A population needs a share of 0 or more for each member, and at least one above 0.")
        self.task = task  # type: ignore[misc]
        self.members = [make_partner(task, member) for member in members]
        self.shares = weights / weights.sum()
        self.names = [name_of(member) for member in members]
        self._cumulative = np.cumsum(weights) / np.sum(weights)
        self._take_on_members()

    def join(self, seat: Seat) -> None:
        super().join(seat)
        for number, given in enumerate(self.members):
            member = self.members[number] = make_partner(seat.task, given)  # a copy, if it has a seat already
            with error_context(f"Member {self.names[number]!r}"):
                member.join(seat)
        self._take_on_members()  # they may have chosen their views on joining
        self.drawn = np.zeros(seat.games, np.int64)

    def begin_participant(self, rows: np.ndarray) -> None:
        for member in self.members:
            member.begin_participant(rows.copy())

    def begin_episode(self, rows: np.ndarray) -> None:
        self.drawn[rows] = np.searchsorted(self._cumulative[:-1], uniform(self.seat.streams, rows)[rows], "right")
        for member, own in self._playing(rows):
            member.begin_episode(own)

    def act(self, turn: Turn) -> np.ndarray:
        actions = np.zeros(self.seat.games, np.int64)
        for member, own in self._playing(turn.rows):
            chosen = member.act(Turn(self._seen_by(member, turn.obs), own, turn.mask))
            actions = np.where(own, as_actions(chosen, actions.shape), actions)
        return actions

    def overruled(self, rows: np.ndarray, actions: np.ndarray) -> None:
        for member, own in self._playing(rows):
            member.overruled(own, actions)

    def learn(self, feedback: Feedback) -> None:
        for member, own in self._playing(feedback.rows):
            reward, shaped = (np.where(own, values, 0.0) for values in (feedback.reward, feedback.shaped))
            member.learn(Feedback(self._seen_by(member, feedback.obs), own, reward, shaped, feedback.finished & own))

    def end_episode(self, rows: np.ndarray) -> None:
        for member, own in self._playing(rows):
            member.end_episode(own)

    def people(self) -> np.ndarray | None:
        """Who plays the current episode. Members share no number; one that copies nobody numbers by participant."""
        found = [member.people() for member in self.members]
        if all(people is None for people in found):
            return None
        by_member = np.stack([self.seat.participant if people is None else people for people in found])
        return by_member[self.drawn, np.arange(self.seat.games)] * len(self.members) + self.drawn

    def _take_on_members(self) -> None:
        self.view: tuple[str, ...] = tuple(dict.fromkeys(name for one in self.members for name in _view_names(one)))
        self.simulates_person = any(member.simulates_person for member in self.members)
        self.check = " ".join(sorted({member.check for member in self.members} - {""}))
        self.caveat = " ".join(sorted({member.caveat for member in self.members} - {""}))
        self.fitted_to = tuple(sorted({name for member in self.members for name in member.fitted_to}))
        self.trained_on = tuple(sorted({name for member in self.members for name in member.trained_on}))
        self.forbidden_actions = tuple(sorted({name for member in self.members for name in member.forbidden_actions}))
        for name in ("train_with_instead", "own_model", "model_of_partner"):
            setattr(self, name, next(filter(None, (getattr(member, name) for member in self.members)), ""))

    def _playing(self, rows: np.ndarray) -> Iterator[tuple[Partner, np.ndarray]]:
        """Each member that plays some of these rows, with those rows."""
        for number, member in enumerate(self.members):
            if (own := rows & (self.drawn == number)).any():
                yield member, own

    def _seen_by(self, member: Partner, views: tuple[Any, ...]) -> Any:
        own = tuple(views[self.view.index(name)] for name in _view_names(member))
        if isinstance(member.view, tuple):
            return own
        return own[0] if own else None


def _view_names(partner: Partner) -> tuple[str, ...]:
    return (partner.view,) if isinstance(partner.view, str) else partner.view or ()
