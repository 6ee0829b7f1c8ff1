"""Partners in the seats of a batch. Training, benchmarks and live play all go through this loop."""

from collections.abc import Callable, Iterator, Sequence, Sized
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.batch import Batch, whole_numbers
from hcai_envs.crashes import describe_crash
from hcai_envs.errors import InputError
from hcai_envs.partner import Feedback, Partner, Seat, Turn
from hcai_envs.registry import make_partner
from hcai_envs.seeding import Seed
from hcai_envs.validation import error_context


def name_of(partner: Any) -> str:
    """What to call anything that `make_partner` takes."""
    return str(partner) if isinstance(partner, str | Path) else getattr(partner, "__name__", type(partner).__name__)


class Team:
    """Partners in the seats of a batch.

    Args:
        batch: The games to play.
        partners: For each seat, anything that `make_partner` takes, or None for a seat that the caller plays.
    """

    def __init__(self, batch: Batch, partners: Sequence[Any]) -> None:
        if isinstance(partners, str) or not isinstance(partners, Sized) or len(partners) != batch.seats:
            raise InputError(
                f"This game has {batch.seats} seat(s), so give {batch.seats} partner(s); got {partners!r}."
            )
        self.batch = batch
        self.partners: dict[int, Partner] = {}
        self.names: dict[int, str] = {}
        self._seats: dict[int, Seat] = {}
        self._listeners: dict[int, Partner] = {}  # those with a use for how a turn went
        for index, given in enumerate(partners):
            if given is not None:
                self._seat(index, given)

    @property
    def simulated_seats(self) -> tuple[int, ...]:
        return tuple(index for index, partner in self.partners.items() if partner.simulates_person)

    @property
    def checks(self) -> list[str]:
        """How each simulated person compares with real people."""
        return sorted(set(map(self.check_of, self.simulated_seats)))

    def check_of(self, seat: int) -> str:
        """How the partner in a seat compares with real people, where it stands for a person."""
        name = Path(self.names[seat]).name
        return self.partners[seat].check or f"Nobody has checked the simulated person {name} against real people."

    @property
    def caveats(self) -> list[str]:
        """All that must be printed beside this team's results, checks included."""
        own = {self.batch.options.said_of_results(), *(one.caveat for one in self.partners.values())} - {""}
        return [*self.checks, *sorted(own), *sorted(set(self._familiar_people())), *self.circularities]

    @property
    def circularities(self) -> list[str]:
        """A warning for each partner whose model of another is that other's very mind."""
        return [
            f"{Path(self.names[seat]).name} with {Path(self.names[other]).name} is circular, and says nothing of "
            f"people: the first assumes that its partner works by {one.model_of_partner}, and the second is built so."
            for (seat, one), (other, partner) in permutations(self.partners.items(), 2)
            if one.model_of_partner and one.model_of_partner == partner.own_model
        ]

    def people(self) -> dict[int, np.ndarray]:
        """For each seat with a fitted simulated person, (games,): whom each row copies."""
        found = {index: self._call(index, partner.people) for index, partner in self.partners.items()}
        return {index: people for index, people in found.items() if people is not None}

    def reset(self, mask: ArrayLike | None = None, *, seed: Seed = None) -> None:
        """Begin the next episode.

        Args:
            mask: (games,) booleans that choose the games. None chooses all.
            seed: A whole number, or a list with one for each game. It begins a new participant. None goes on to the
                next episode.
        """
        batch, rows = self.batch, self.batch.rows(mask)
        batch.seeds.reseed(seed, rows)
        newcomers = rows & (batch.seeds.episode < 0)
        if newcomers.any():
            for index, partner in self.partners.items():
                self._seats[index].participant[:] = batch.seeds.participants()
                batch.seeds.open_streams(self._seats[index].streams, newcomers, index)
                self._call(index, partner.begin_participant, newcomers.copy())
        batch.restart(rows)
        for index, partner in self.partners.items():
            batch.seeds.open_streams(self._seats[index].streams, rows, index)
            self._call(index, partner.begin_episode, rows.copy())

    def play_turn(self, actions: np.ndarray | None = None, mask: ArrayLike | None = None) -> None:
        """Play one turn.

        Args:
            actions: (games, seats) whole numbers, of which only the caller's seats are read.
            mask: (games,) booleans that choose the games. None chooses all.
        """
        batch, rows = self.batch, self.batch.rows(mask)
        batch.require_reset()
        chosen = np.zeros((batch.games, batch.seats), np.int64) if actions is None else actions.copy()
        to_act = batch.ledger.to_act
        asked = {}
        for index in self.partners:
            acting = to_act[:, index].copy() if mask is None else rows & to_act[:, index]
            if np.count_nonzero(acting):
                chosen[:, index], asked[index] = self._answer(index, self.turn(index, acting)), acting
        try:
            batch.advance(chosen, None if mask is None else rows)
        except InputError:
            for index, acting in asked.items():
                self._check_range(index, chosen[:, index], acting)
            raise
        self.tell()

    def play_episode(self) -> np.ndarray:
        """Play the next episode of every row to its end, and return the scores."""
        self.reset()
        while np.count_nonzero(self.batch.ledger.to_act):
            self.play_turn()
        return self.batch.ledger.score.copy()

    def turn(self, index: int, rows: np.ndarray) -> Turn:
        return Turn(self._view(index), rows, self.batch.action_mask(index))

    def ask(self, index: int, turn: Turn) -> np.ndarray:
        """A partner's checked actions."""
        actions = self._answer(index, turn).astype(np.int64)
        self._check_range(index, actions, turn.rows)
        return actions

    def tell(self) -> None:
        """Let the partners know how the latest turn went."""
        if not self._listeners:
            return
        ledger = self.batch.ledger
        finished = ledger.active & self.batch.finished
        any_finished = np.count_nonzero(finished)
        for index, partner in self._listeners.items():
            if type(partner).learn is not Partner.learn:  # spare the others the cost of a view
                news = ledger.active, ledger.reward[:, index], ledger.shaped[:, index], finished
                self._call(index, partner.learn, Feedback(self._view(index), *(array.copy() for array in news)))
            if any_finished:
                self._call(index, partner.end_episode, finished.copy())

    def _familiar_people(self) -> Iterator[str]:
        """A warning for each AI that plays with a model of people whom it was trained with."""
        for (ai_seat, ai), (person_seat, person) in permutations(self.partners.items(), 2):
            if not ai.simulates_person and (met := set(ai.trained_on) & set(person.fitted_to)):
                trained, fitted = (Path(self.names[seat]).name for seat in (ai_seat, person_seat))
                yield (
                    f"{trained} is tested on people that it was trained with: {len(met)} of the "
                    f"{len(set(person.fitted_to))} that the simulated person {fitted} was fitted to. "
                    "It may do worse with new people."
                )

    def _answer(self, index: int, turn: Turn) -> np.ndarray:
        answer = self._call(index, self.partners[index].act, turn)
        try:
            return whole_numbers(answer, (self.batch.games,))
        except InputError as error:
            raise InputError(f"Partner {self.names[index]!r}: {error}") from None

    def _check_range(self, index: int, actions: np.ndarray, rows: np.ndarray) -> None:
        with error_context(f"Partner {self.names[index]!r}"):
            self.batch.check_range(actions, index, rows)

    def _call(self, index: int, hook: Callable[..., Any], *arguments: Any) -> Any:
        """Name the partner in whatever it raises."""
        try:
            return hook(*arguments)
        except InputError as error:
            raise InputError(f"Partner {self.names[index]!r}: {error}") from error
        except Exception as error:
            crash = f"raised {describe_crash(error)}, in {hook.__name__}"
            raise InputError(f"Partner {self.names[index]!r} {crash}.") from error

    def _view(self, index: int) -> Any:
        batch, partner = self.batch, self.partners[index]
        if isinstance(partner.view, str):
            return batch.view(batch.observation if partner.view == "default" else partner.view, index)
        views = tuple(batch.view(name, index) for name in self._view_names(partner))
        return views if isinstance(partner.view, tuple) else views[0] if views else None

    def _view_names(self, partner: Partner) -> list[str]:
        names = [partner.view] if isinstance(partner.view, str) else partner.view or []
        return [self.batch.observation if name == "default" else name for name in names]

    def _seat(self, index: int, given: Any) -> None:
        batch = self.batch
        partner = self.partners[index] = make_partner(batch.name, given)
        self.names[index] = name_of(given)
        self._seats[index] = Seat(
            task=batch.name,
            rules_version=batch.rules_version,
            options=batch.options.for_partners(),
            index=index,
            seats=batch.seats,
            games=batch.games,
            action_names=batch.action_names[index],
            most_actions=int(batch.action_counts.max()),
            idle_action=batch.idle_action,
            observations=batch.observations,
            streams=np.zeros(batch.games, np.uint64),
            participant=np.zeros(batch.games, np.int64),
        )
        self._call(index, partner.join, self._seats[index])
        for name in self._view_names(partner):
            batch.prepare(name)
        if (type(partner).learn, type(partner).end_episode) != (Partner.learn, Partner.end_episode):
            self._listeners[index] = partner
