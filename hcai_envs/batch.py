"""The batch interface: a task is a batch of games stepped by compiled rules."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.errors import InputError, unknown
from hcai_envs.ledger import Ledger, open_episodes, open_turn
from hcai_envs.options import Options
from hcai_envs.repeater import Repeater
from hcai_envs.seeding import RULES, Seed, Seeds
from hcai_envs.validation import whole_number

MOST_GAMES = 10_000_000


@dataclass(frozen=True)
class Observation:
    """The array that a seat observes.

    Attributes:
        low: The lowest value of each entry. It has the observation's shape and dtype.
        high: The highest value of each entry.
        names: A name for each entry along the last axis.
        frames: For a vector that is seen from the way a player faces, (frames, actions): the action that each choice
            stands for in each frame. The vector's last entries mark the present frame with a 1.
    """

    low: np.ndarray
    high: np.ndarray
    names: tuple[str, ...]
    frames: np.ndarray | None = None

    def turned(self, seen: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """The actions that a network's choices stand for. Without frames, they are the choices themselves.

        Args:
            seen: (..., entries) observations.
            choices: (...) one for each.
        """
        if self.frames is None:
            return choices
        return self.frames[seen[..., -len(self.frames) :].argmax(axis=-1), choices]


class Step(NamedTuple):
    """The batch after a reset or a turn. The next call overwrites these arrays: copy what you keep.

    Attributes:
        obs: (games, seats, ...) what each seat observes.
        reward: (games, seats) what this turn paid.
        terminated: (games,) whether the rules have ended the episode.
        truncated: (games,) whether the horizon has ended it.
        to_act: (games, seats) who acts next.
        shaped: (games, seats) hints for learners, which are never part of the score.
        score: (games,) the episode's score so far.
    """

    obs: np.ndarray
    reward: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    to_act: np.ndarray
    shaped: np.ndarray
    score: np.ndarray


TaskOptions = TypeVar("TaskOptions", bound=Options)


class Batch(ABC, Generic[TaskOptions]):
    """Many games of one task. A task is a subclass, registered under the entry point group `hcai.tasks`.

    A subclass sets `name`, `rules_version`, `scale` and `options_type`, takes `(options, seeds)` in its constructor,
    and writes `_start`, `_play`, `_observe` and `text`.

    Args:
        options: The task's options, already checked.
        seeds: Which game each row plays. Pass on what the constructor was given.
        action_names: For each seat, the names of its actions.
        observations: Every observation that the task offers, by name.
        observation: The name of the one that `step` returns.
    """

    name: ClassVar[str]
    rules_version: ClassVar[int]
    scale: ClassVar[str]  # what a score measures from `zero_score`, and so what a ratio of two means
    options_type: ClassVar[type[Options]]
    idle_action: ClassVar[int] = 0  # what a seat that does nothing plays
    # True if nothing passes from one episode to the next, so that studies may skip some. No subclass inherits it.
    separate_episodes: ClassVar[bool] = False
    frames_per_second: ClassVar[int] = 4
    event_names: ClassVar[tuple[str, ...]] = ()  # what a seat can do that a trainer may reward
    objective_meanings: ClassVar[Mapping[str, str]] = {}  # by name: what a person may care about besides the score
    chief_measures: ClassVar[tuple[str, ...]] = ()  # those that studies show beside the score, where there is no rho
    shared_objectives: ClassVar[tuple[str, ...]] = ()  # those of which studies also give the people's share

    def __init__(
        self,
        options: TaskOptions,
        seeds: Seeds,
        action_names: list[tuple[str, ...]],
        observations: Mapping[str, Observation],
        observation: str,
    ) -> None:
        self.options = options
        self.seeds = seeds
        self.action_names = action_names  # for each seat
        self.observations = observations  # all that the task offers
        self.observation = observation  # the one that `step` returns
        self.games, self.seats = len(seeds.seed), len(action_names)
        self.action_counts = np.array([len(names) for names in action_names])
        self.ledger = Ledger.empty(self.games, self.seats)
        self.streams = np.zeros(self.games, np.uint64)
        self.events: np.ndarray | None = None  # for `_play` to fill, once `count_events` has made it
        self.last_objectives: np.ndarray | None = None  # of each row's previous episode, once they are counted
        self._all_rows = np.ones(self.games, bool)
        self._given_actions = np.zeros((self.games, self.seats), np.int64)
        self._repeat = Repeater()
        self._started = False
        self._buffers: dict[tuple[str, int | None], np.ndarray] = {}

    @classmethod
    def create(cls, options: Options, games: int, seed: Seed = None, first_row: int = 0) -> "Batch":
        """Make a batch from options that are already parsed. `make_batch` takes them as keywords.

        Args:
            options: The task's options.
            games: How many games.
            seed: A whole number, a list with one for each game, or None for fresh games.
            first_row: The number of the first game in the seed's series.
        """
        seeds = Seeds(whole_number("The number of games", games, 1, MOST_GAMES), seed, first_row)
        return cls(options, seeds)  # type: ignore[call-arg, arg-type]

    # What a task writes

    @abstractmethod
    def _start(self, rows: np.ndarray) -> None:
        """Put the chosen rows in their first state. Every seat is to act, unless this says otherwise.

        Args:
            rows: (games,) booleans: the games to which this applies.
        """

    @abstractmethod
    def _play(self) -> None:
        """Apply `ledger.actions` in the rows of `ledger.active`."""

    @abstractmethod
    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        """Fill `out[:, k]` with what seat `first_seat + k` observes.

        Args:
            name: One of `observations`.
            first_seat: The first seat to write.
            out: (games, some seats, ...) the array to fill.
        """

    @abstractmethod
    def text(self, row: int = 0, seat: int = 0) -> str:
        """One game as that seat may see it, for a terminal.

        Args:
            row: Which game.
            seat: Whose view.
        """

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        """One game as that seat may see it: (height, width, 3) uint8. By default, its text.

        Args:
            row: Which game.
            seat: Whose view.
        """
        from hcai_envs.drawing import picture_of_text

        return picture_of_text(self.text(row, seat))

    def prepare(self, view: str) -> None:
        """Told of each view that a partner names, before play, in case it needs the past to be kept.

        Args:
            view: The view's name.
        """

    def action_mask(self, seat: int) -> np.ndarray | None:
        """(games, actions) bool: the actions that make sense now, or None if all always do.

        Args:
            seat: Whose actions.
        """
        return None

    def zero_score(self) -> float:
        """The scale's true zero, from which ratios are measured."""
        return 0.0

    def measures(self) -> dict[str, np.ndarray]:
        """What the task measures in an episode besides the score: (games,) each, NaN where undefined."""
        return {}

    def _objectives(self) -> Mapping[str, np.ndarray]:
        """Each of `objective_meanings`, counted so far in the episode: (games,), or (games, seats) if seats differ."""
        return {}

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        """What a seat sees, as the columns of an export: (games,) numbers or text each, with the same names always.

        By default, the entries of its observation; or its text, if the observation is not a vector.

        Args:
            seat: Whose view.
        """
        seen = self.view(self.observation, seat)
        if seen.ndim == 2:
            return dict(zip(self.observations[self.observation].names, seen.T, strict=True))
        return {"text": np.array([self.text(row, seat) for row in range(self.games)], object)}

    def recorded_options(self, row: int) -> dict[str, Any]:
        """The options that a record keeps, from which a row's episode can be played again.

        Args:
            row: Which game.
        """
        return self.options.model_dump(exclude_none=True)

    # What users call

    def reset(self, mask: ArrayLike | None = None, *, seed: Seed = None) -> Step:
        """Begin the next episode, in every row or in those of a boolean mask.

        Args:
            mask: (games,) booleans that choose the games. None chooses all.
            seed: A whole number, or a list with one for each game. It begins a new participant. None goes on to the
                next episode.
        """
        self.restart(mask, seed=seed)
        return self._step()

    def step(self, actions: ArrayLike) -> Step:
        """Play one turn. Finished rows, and seats that are not to act, ignore their actions.

        Args:
            actions: (games, seats) whole numbers.
        """
        self.advance(actions)
        return self._step()

    def restart(self, mask: ArrayLike | None = None, *, seed: Seed = None) -> None:
        """`reset` without the observations.

        Args:
            mask: (games,) booleans that choose the games. None chooses all.
            seed: A whole number, or a list with one for each game. It begins a new participant. None goes on to the
                next episode.
        """
        rows = self.rows(mask)
        if not (self._started or rows.all()):
            raise InputError("The first reset must cover every game: call reset() without a mask.")
        if self.last_objectives is not None and self._started:
            self.last_objectives[rows] = self.objectives()[rows]
        self.seeds.reseed(seed, rows)
        self.seeds.episode += rows
        self.seeds.open_streams(self.streams, rows, RULES)
        open_episodes(self.ledger, rows)
        self._start(rows)
        self._started = True

    def advance(self, actions: ArrayLike, mask: ArrayLike | None = None) -> None:
        """`step` without the observations. Rows outside the mask wait.

        Args:
            actions: (games, seats) whole numbers.
            mask: (games,) booleans that choose the games. None chooses all.
        """
        self.require_reset()
        chosen = self._given_actions
        chosen[...] = whole_numbers(actions, chosen.shape)
        wrong = self._repeat(open_turn, self.ledger, chosen, self.action_counts, self.rows(mask))
        if wrong >= 0:
            game, seat = divmod(wrong, self.seats)
            raise self._out_of_range(chosen[game, seat], seat)
        self._play()

    def count_events(self) -> np.ndarray:
        """Begin to count events. Every turn overwrites the (games, seats, `event_names`) array that this returns."""
        if self.events is None:
            self.events = np.zeros((self.games, self.seats, len(self.event_names)))
        return self.events

    @property
    def objective_names(self) -> tuple[str, ...]:
        return "score", *self.objective_meanings

    def count_objectives(self) -> None:
        """Begin to keep what `objectives` needs. Call it before an episode's first turn."""
        if self.last_objectives is None:
            if self.ledger.round.any():
                raise InputError("Objectives cannot be counted from the middle of an episode. Ask before reset().")
            self.last_objectives = np.zeros((self.games, self.seats, len(self.objective_names)))

    def objectives(self) -> np.ndarray:
        """(games, seats, `objective_names`): the episode's totals so far, for a person in each seat."""
        self.require_reset()
        if self.last_objectives is None:
            raise InputError("Objectives are counted only when asked for: call count_objectives() before reset().")
        totals, counted = np.empty_like(self.last_objectives), {"score": self.ledger.score, **self._objectives()}
        for column, name in enumerate(self.objective_names):
            totals[:, :, column] = counted[name].reshape(self.games, -1)
        return totals

    def observe(self) -> np.ndarray:
        """Every seat's observation: (games, seats, ...)."""
        return self._observed(self.observation, None)

    def view(self, name: str, seat: int) -> Any:
        """What one seat sees, by name: (games, ...). A task may add views that are not arrays.

        Args:
            name: One of `observations`, or another view that the task offers.
            seat: Whose view.
        """
        return self._observed(name, self.checked_seat(seat))[:, 0]

    @property
    def finished(self) -> np.ndarray:
        return self.ledger.terminated | self.ledger.truncated

    def rows(self, mask: ArrayLike | None) -> np.ndarray:
        """A checked copy of a mask of games. None gives all, in one shared array."""
        if mask is None:
            return self._all_rows
        rows = np.array(mask)
        if rows.dtype != bool or rows.shape != (self.games,):
            raise InputError(f"A mask must be {self.games} booleans; got {rows.dtype} of shape {rows.shape}.")
        return rows

    def checked_seat(self, seat: int) -> int:
        if self._started and type(seat) is int and 0 <= seat < self.seats:  # it is asked on every turn
            return seat
        self.require_reset()
        return whole_number("seat", seat, 0, self.seats - 1)

    def checked_row(self, row: int) -> int:
        self.require_reset()
        return whole_number("row", row, 0, self.games - 1)

    def require_reset(self) -> None:
        if not self._started:
            raise InputError("No game has begun: call reset() first.")

    def check_range(self, actions: np.ndarray, seat: int, rows: np.ndarray) -> None:
        """Refuse one seat's (games,) actions if any in these rows does not exist."""
        wrong = rows & ((actions < 0) | (actions >= self.action_counts[seat]))
        if wrong.any():
            raise self._out_of_range(actions[wrong][0], seat)

    def _out_of_range(self, action: int, seat: int) -> InputError:
        names = self.action_names[seat]
        runs = [list(run) for _, run in groupby(enumerate(names), lambda item: _family(item[1], len(names)))]
        ends = ([run[0], run[-1]] if len(run) > 1 else run for run in runs)
        shown = ", ".join(" to ".join(f"{number} {name}" for number, name in pair) for pair in ends)
        return InputError(f"Action {action} is out of range for seat {seat}: use 0 to {len(names) - 1} ({shown}).")

    def _observed(self, name: str, seat: int | None) -> np.ndarray:
        self.require_reset()
        if (name, seat) not in self._buffers:
            if name not in self.observations:
                raise unknown("view", name, self.observations)
            low = self.observations[name].low
            seats = self.seats if seat is None else 1
            self._buffers[name, seat] = np.zeros((self.games, seats, *low.shape), low.dtype)
        out = self._buffers[name, seat]
        self._observe(name, seat or 0, out)
        return out

    def _step(self) -> Step:
        ledger = self.ledger
        obs = self.observe()
        return Step(
            obs,
            ledger.reward,
            ledger.terminated,
            ledger.truncated,
            ledger.to_act,
            ledger.shaped,
            ledger.score,
        )


def _family(name: str, among: int) -> str:
    """Actions of one family are listed as a range, when there are many."""
    return name if among <= 10 else name.partition(" ")[0].rstrip("0123456789")


def as_actions(actions: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Whole numbers of exactly this shape, in the one form that kernels are compiled for."""
    return whole_numbers(actions, shape).astype(np.int64, order="C")


def whole_numbers(actions: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """The same check, with no copy."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"Actions must have shape {shape}; got rows of unequal length.") from None
    if array.shape != shape:
        expected = f"Actions must have shape {shape}" if shape else "An action must be one whole number"
        raise InputError(f"{expected}; got shape {array.shape}.")
    if array.dtype.kind not in "iub":
        raise InputError(f"Actions must be whole numbers; got {array.dtype}. Convert them with int().")
    return array
