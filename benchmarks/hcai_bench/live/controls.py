"""What a task provides so that people can play it, under the entry point group `hcai.controls`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

from hcai_bench.window.page import Page
from hcai_envs.batch import Batch

Game = TypeVar("Game", bound=Batch)


class Controls(ABC, Generic[Game]):
    """The top 40 units of a page belong to the heading, and after an episode the bottom 100 to its outcome."""

    title: ClassVar[str]

    def __init__(self, batch: Game, people: Mapping[int, str]) -> None:
        self.batch = batch  # of one game
        self.people = people  # the id of each person, by seat

    @property
    def distinct_games(self) -> int | None:
        """If the options list the games to be played: after how many episodes the list begins again."""
        return None

    @abstractmethod
    def goal(self) -> str:
        """The rules, for someone who has never played."""

    @abstractmethod
    def keys(self) -> str:
        """The controls."""

    @abstractmethod
    def draw_ending(self, page: Page) -> None:
        """The finished game."""

    @abstractmethod
    def outcome(self) -> str:
        """A sentence about the finished game."""


class TurnControls(Controls[Game]):
    """For a game that waits for its players."""

    @property
    def private(self) -> bool:
        """Whether two people must not see each other's screens."""
        return False

    @abstractmethod
    def draw(self, page: Page, seat: int, asking: bool) -> None:
        """What the seat may see; and if it is its turn, the prompt and the buttons."""

    @abstractmethod
    def respond(self, seat: int, press: Any) -> int | None:
        """Take a button's value or another input. Returns the seat's action once it is chosen."""


class RealTimeControls(Controls[Game]):
    """For a game that moves on at every step of a clock."""

    step_ms: ClassVar[int]
    repeating: ClassVar[frozenset[int]]  # the actions that go on while their key is held

    @abstractmethod
    def bindings(self, seat: int) -> Mapping[str, int]:
        """The action of each of a person's keys."""

    @abstractmethod
    def draw(self, page: Page, fraction: float) -> None:
        """The game, this share of the way from the latest step to the next."""

    def begin_episode(self) -> None:
        """The game is at its start."""

    def stepped(self) -> None:
        """The game has moved on by a step."""
