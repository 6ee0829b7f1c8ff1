"""The partner interface: a partner fills one seat of a batch, in all its games at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.batch import Observation
from hcai_envs.errors import InputError


@dataclass(frozen=True)
class Seat:
    """What a partner is told about its place. The arrays are kept up to date for it."""

    task: str
    rules_version: int
    options: Any  # the task's
    index: int
    seats: int
    games: int
    action_names: tuple[str, ...]
    most_actions: int  # of any seat
    idle_action: int
    observations: Mapping[str, Observation]
    streams: np.ndarray  # (games,) uint64: draw all randomness from these, with `hcai_envs.seeding`
    participant: np.ndarray  # (games,) consecutive numbers; modulo a population's size, they pick its members


class Turn(NamedTuple):
    obs: Any  # the view that the partner named, (games, ...); the next turn overwrites it
    rows: np.ndarray  # (games,) bool: where to act. Elsewhere, change no memory and draw no random number
    mask: np.ndarray | None  # (games, actions) bool: the actions that make sense; None if all do


class Feedback(NamedTuple):
    obs: Any  # the partner's view after the turn
    rows: np.ndarray  # (games,) bool: where a turn was played, by any seat
    reward: np.ndarray  # (games,)
    shaped: np.ndarray  # (games,)
    finished: np.ndarray  # (games,) bool: where that turn ended the episode


class Partner(ABC):
    """Only `act` is required. The `rows` of each hook is a (games,) boolean mask."""

    # One that the task offers, or several. "default" is the batch's own observation.
    view: str | tuple[str, ...] | None = "default"
    task: ClassVar[str | None] = None  # the only task that it plays, if there is one
    simulates_person: bool = False
    caveat: ClassVar[str] = ""  # printed beside every result that it took part in
    seat: Seat

    def join(self, seat: Seat) -> None:
        """Take a seat and allocate memory. Raise `InputError` to refuse a game that you cannot play."""
        if self.task not in (None, seat.task):
            raise InputError(f"It plays {self.task}, not {seat.task}. Choose another partner.")
        self.seat = seat

    def begin_participant(self, rows: np.ndarray) -> None:  # noqa: B027
        """A new participant sits down: return to the memory that was shipped."""

    def begin_episode(self, rows: np.ndarray) -> None:  # noqa: B027
        """A new episode begins, whether or not the last one was finished."""

    @abstractmethod
    def act(self, turn: Turn) -> ArrayLike:
        """(games,) actions. Those outside `turn.rows` are ignored."""

    def learn(self, feedback: Feedback) -> None:  # noqa: B027
        """Called after every turn."""

    def end_episode(self, rows: np.ndarray) -> None:  # noqa: B027
        """An episode was played to its end."""

    def people(self) -> np.ndarray | None:
        """For a simulated person, (games,): which fitted person each row copies. Copies are one unit."""
        return None


class FunctionPartner(Partner):
    """A user's function from a batch of observations to a batch of actions."""

    def __init__(self, function: Callable[[np.ndarray], ArrayLike]) -> None:
        self.function = function

    def act(self, turn: Turn) -> ArrayLike:
        return self.function(turn.obs)
