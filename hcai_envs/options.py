"""The base of every task's options."""

import json
import shlex
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import model_validator

from hcai_envs.dials import shortest
from hcai_envs.errors import InputError
from hcai_envs.validation import Settings

LONGEST_HORIZON = 1_000_000


class ItemPool(NamedTuple):
    """The items of a game that a person must not meet twice. Items that look alike have one key, in any pool.

    Attributes:
        name: What to call them in a message.
        scored: The place of each item, by its key.
        practice: The same, of the items that are kept for practice.
        per_episode: How many an episode uses, if not one for each round.
    """

    name: str
    scored: dict[bytes, int]
    practice: dict[bytes, int]
    per_episode: int | None = None


class Options(Settings):
    """A task's options: a frozen pydantic model. Give each field a default and a description for `hcai list`.

    A task declares that its episodes have a set length with a field named `horizon`, and that one player may play
    alone with a field named `seats`. Other code asks only the methods below, which a task may override.

    Attributes:
        listable: The options that an environment also takes as a list of alternatives, to train on them all.
        per_seat: The options that have a value for each seat. Their types are in `hcai_envs.dials`.
    """

    key_noun = "option"
    listable: ClassVar[tuple[str, ...]] = ()
    per_seat: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _refuse_lists(cls, data: Any) -> Any:
        for name in cls.listable if isinstance(data, dict) else ():
            if isinstance(data.get(name), list | tuple):
                raise InputError(
                    f"Give one {name} here, not a list, and run each in turn. "
                    "Only the Gymnasium, PettingZoo and SB3 environments take a list."
                )
        return data

    @property
    def rounds(self) -> int | None:
        """The most rounds in an episode, or None if only the rules end it."""
        return vars(self).get("horizon")

    @classmethod
    def with_rounds(cls, given: dict[str, Any], rounds: int) -> dict[str, Any]:
        """Options as a user gives them, changed to last this many rounds. For a task whose `rounds` is not None.

        Args:
            given: The options, by name.
            rounds: The length of an episode.
        """
        return given | {"horizon": rounds}

    @classmethod
    def with_one_seat(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Options as a user gives them, changed to leave one seat if the task allows that.

        Args:
            given: The options, by name.
        """
        return given | {"seats": 1} if "seats" in cls.model_fields else given

    def dials(self) -> dict[str, Any]:
        """The dials that are on, as a record stores them. See `hcai_envs.dials`."""
        return self.model_dump(mode="json", include=self.dial_names())

    def with_dials_of(self, other: dict[str, Any]) -> Self:
        """The same game with another's dials.

        Args:
            other: The other game's options, by name. With none, every dial is off.
        """
        dials = self.dial_names()
        kept = {name: value for name, value in self if name in self.model_fields_set - dials}
        return self.parse(kept | {name: value for name, value in other.items() if name in dials})

    @classmethod
    def dial_names(cls) -> set[str]:
        """The options that are dials, whether on or off."""
        return {name for name, field in cls.model_fields.items() if field.exclude_if}

    def of_seat(self, name: str, seat: int) -> Any:
        """One seat's value of an option that is `per_seat`.

        Args:
            name: The option's.
            seat: Whose value.
        """
        values = getattr(self, name)
        return values[seat if len(values) > 1 else 0]

    def reseated(self, seats: Sequence[int]) -> Self:
        """The same game, with what each seat may see and do moved to other seats.

        Args:
            seats: For each new seat, the old one whose values it takes. `[1, 0]` swaps two seats.
        """
        moved = {name: shortest(tuple(self.of_seat(name, seat) for seat in seats)) for name in self.per_seat}
        return self.model_copy(update={name: new for name, new in moved.items() if new != getattr(self, name)})

    def require_seats(self, seats: int) -> None:
        """For a task's validator: refuse a list of seats' values that is too long or too short.

        Args:
            seats: How many the game has.
        """
        for name in self.per_seat:
            if (count := len(getattr(self, name))) not in (1, seats):
                raise InputError(f"{name} has {count} values for {seats} seat(s). Give one for all, or one for each.")

    def game(self) -> dict[str, Any]:
        """What makes two games the same, their length aside: records of one may stand beside runs of the other."""
        return self.model_dump(mode="json", exclude={"horizon", "observation"})

    def trained_for(self) -> dict[str, Any]:
        """What a trained partner's game must share with this one."""
        return self.game()

    def space_key(self) -> Hashable:
        """Games with equal keys have the same seats, actions and observation space, so only one need be checked."""
        return self.model_dump_json()

    def as_arguments(self, **shown: Any) -> list[str]:
        """The `--set` arguments that give these options. `shown` stands in for values too long to write."""
        values = self.model_dump(mode="json", exclude_defaults=True, exclude_unset=True) | shown
        texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in values.items()}
        return [f"--set {shlex.quote(f'{key}={text}')}" for key, text in texts.items()]

    def for_partners(self) -> Self:
        """These options, less any that would tell a seat what it may not see."""
        return self

    def for_practice(self) -> Self:
        """These options, less any list of games that are kept for scoring. By default, what a partner is told."""
        return self.for_partners()

    def for_ai_alone(self) -> Self:
        """These options, with the defaults that suit a team with no person in it."""
        return self

    def solo(self, seat: int) -> Self | None:
        """The game that one seat would play with nobody else, or None if there is no such game.

        Args:
            seat: The seat that stays. Override this method if seats differ in more than the options `per_seat`.
        """
        changes = self.with_one_seat({})
        return self.reseated([seat]).model_copy(update=changes) if changes else None

    def held_baselines(self) -> dict[str, str]:
        """For a team's game: the measures, under "human" and "ai", that are what each side scores alone in it."""
        return {}

    def said_of_results(self) -> str:
        """What must be printed beside any result of this game, such as who wrote its items."""
        return ""

    def why_no_rho(self) -> str:
        """For a team's game in which rho would mean nothing: a sentence that says why. Studies then give no rho."""
        return ""

    def why_only_once(self) -> str:
        """For a game of which a participant may play only one episode in a session: a sentence that says why."""
        return ""

    def why_not_in_sessions(self) -> str:
        """For a game whose defaults suit only simulated players: why participants may not play it, and what to set."""
        return ""

    def item_pool(self) -> ItemPool | None:
        """The items that a session shares out, one for each round, or None if the rules make up fresh games."""
        return None

    def with_items(self, places: Sequence[int]) -> Self:
        """The same game, dealing only some items, and each of them once before any comes again.

        Args:
            places: Their places, from `item_pool`.
        """
        return self

    @classmethod
    def shared_by_records(cls, recorded: dict[str, Any]) -> dict[str, Any]:
        """An episode's recorded options, less what is its own. Episodes that agree in these replay as one batch.

        Args:
            recorded: What `Batch.recorded_options` gave.
        """
        return recorded

    @classmethod
    def join_records(cls, recorded: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """The options of a batch that replays one episode in each row.

        Args:
            recorded: Each episode's recorded options, which agree in `shared_by_records`.
        """
        return recorded[0]

    @classmethod
    def named_values(cls) -> dict[str, list[str]]:
        """Shipped values for options that also take a file."""
        return {}
