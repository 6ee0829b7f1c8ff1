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
    """What a partner is told about its place. The arrays are kept up to date for it.

    Attributes:
        task: The task's name.
        rules_version: The version of its rules.
        options: Its options, less any that the seat may not know.
        index: This seat's number, from 0.
        seats: How many seats the game has.
        games: How many games the batch has.
        action_names: The names of this seat's actions.
        most_actions: The largest number of actions of any seat.
        idle_action: The action that does nothing.
        observations: Every observation that the task offers, by name.
        streams: (games,) random streams. Draw all randomness from these, with `hcai_envs.seeding`.
        participant: (games,) consecutive numbers. Modulo a population's size, they pick its members.
    """

    task: str
    rules_version: int
    options: Any
    index: int
    seats: int
    games: int
    action_names: tuple[str, ...]
    most_actions: int
    idle_action: int
    observations: Mapping[str, Observation]
    streams: np.ndarray
    participant: np.ndarray


class Turn(NamedTuple):
    """What a partner is given when it must act.

    Attributes:
        obs: (games, ...) the view that the partner named. The next turn overwrites it.
        rows: (games,) booleans: where to act. Elsewhere, change no memory and draw no random number.
        mask: (games, actions) booleans: the actions that make sense, or None if all do.
    """

    obs: Any
    rows: np.ndarray
    mask: np.ndarray | None


class Feedback(NamedTuple):
    """What a partner is told after a turn.

    Attributes:
        obs: The partner's view after the turn.
        rows: (games,) booleans: where a turn was played, by any seat.
        reward: (games,) what the turn paid this seat.
        shaped: (games,) the task's hints for learners.
        finished: (games,) booleans: where that turn ended the episode.
    """

    obs: Any
    rows: np.ndarray
    reward: np.ndarray
    shaped: np.ndarray
    finished: np.ndarray


class Partner(ABC):
    """Whoever fills one seat, in every game of a batch at once. A subclass needs only `act`.

    Attributes:
        view: The name of what it sees, or several names, or None for nothing. `"default"` is the batch's own
            observation.
        task: The only task that it plays, if there is one.
        simulates_person: Whether it is a model of people. Results then say that the person is simulated.
        check: Of a model of people: what it was fitted on, and how far it was from real people that it had not seen.
            Results print it, or else say that nobody has checked.
        caveat: A sentence that is printed beside every result that it took part in.
        fitted_to: Of a model of people: the names of the real people that it was fitted to.
        trained_on: The names of the real people whose models or records it was trained beside. Results say so when
            it plays with a model of any of them.
        forbidden_actions: The names of the actions that must never be played for it. If the idle action is one, a
            live real-time game waits for each of its answers, so it must be quick.
        own_model: What kind of mind it is, in a few words, if some partner's decisions rest on a model of that kind.
        model_of_partner: The kind of mind that it takes its partner to have. Results say that they are circular when
            this is the partner's `own_model`.
        train_with_instead: Of a model of people who are kept for testing: the name of the partner to train with.
        carries: The names of the attributes in which it carries a memory from one episode to the next, or `()` if it
            has none. A study can then resume within a participant's episodes or, with `()`, play them side by side.
            A subclass does not inherit it.
        seat: Its place, once it has joined.
    """

    view: str | tuple[str, ...] | None = "default"
    task: ClassVar[str | None] = None
    simulates_person: bool = False
    check: str = ""
    caveat: str = ""
    fitted_to: tuple[str, ...] = ()
    trained_on: tuple[str, ...] = ()
    forbidden_actions: tuple[str, ...] = ()
    own_model: str = ""
    model_of_partner: str = ""
    train_with_instead: str = ""
    carries: ClassVar[tuple[str, ...] | None] = None
    seat: Seat

    def join(self, seat: Seat) -> None:
        """Take a seat and allocate memory. Raise `InputError` to refuse a game that you cannot play.

        Args:
            seat: Its place in the game.
        """
        if self.task not in (None, seat.task):
            raise InputError(f"It plays {self.task}, not {seat.task}. Choose another partner.")
        self.seat = seat

    def begin_participant(self, rows: np.ndarray) -> None:  # noqa: B027
        """A new participant sits down: return to the memory that was shipped.

        Args:
            rows: (games,) booleans: the games to which this applies.
        """

    def skip_episodes(self, counts: np.ndarray) -> None:  # noqa: B027
        """A study goes straight to later episodes. Set whatever depends only on how many came before.

        Args:
            counts: (games,) how many whole episodes each participant is taken to have played.
        """

    def begin_episode(self, rows: np.ndarray) -> None:  # noqa: B027
        """A new episode begins, whether or not the last one was finished.

        Args:
            rows: (games,) booleans: the games to which this applies.
        """

    @abstractmethod
    def act(self, turn: Turn) -> ArrayLike:
        """Return (games,) actions. Those outside `turn.rows` are ignored.

        Args:
            turn: What it sees, and where it must act.
        """

    def overruled(self, rows: np.ndarray, actions: np.ndarray) -> None:  # noqa: B027
        """Follows `act` where it only advises, or is being corrected: other actions are played in place of its own.

        Args:
            rows: (games,) booleans: the games to which this applies.
            actions: (games,) what is played.
        """

    def learn(self, feedback: Feedback) -> None:  # noqa: B027
        """Called after every turn.

        Args:
            feedback: How the turn went.
        """

    def end_episode(self, rows: np.ndarray) -> None:  # noqa: B027
        """An episode was played to its end.

        Args:
            rows: (games,) booleans: the games to which this applies.
        """

    def people(self) -> np.ndarray | None:
        """For a simulated person, (games,): which fitted person each row copies. Copies are one unit."""
        return None


class FunctionPartner(Partner):
    """A user's function from a batch of observations to a batch of actions."""

    def __init__(self, function: Callable[[np.ndarray], ArrayLike]) -> None:
        self.function = function

    def act(self, turn: Turn) -> ArrayLike:
        return self.function(turn.obs)
