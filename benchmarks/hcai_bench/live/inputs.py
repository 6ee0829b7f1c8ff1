"""The ways to choose an action in a turn: buttons that act at once, and a form that is filled in and confirmed."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hcai_bench.live.views import Data
from hcai_envs.errors import InputError


class Choice(Data):
    """A button that plays an action at once.

    Attributes:
        label: Its text.
        action: The action's number.
        keys: The keys that press it, such as "p" or "left". The first is shown on it.
        enabled: Whether it may be pressed now.
        group: Choices of different groups are set a little apart.
    """

    label: str
    action: int
    keys: tuple[str, ...] = ()
    enabled: bool = True
    group: str = ""


class Option(Data):
    """One of the things that a `Pick` offers.

    Attributes:
        label: Its text.
        hint: A sentence that is shown while it is picked.
        group: Options with a group are listed after the others, under the group's name.
        keys: The keys that pick it at any time. Without any, it has a digit while its field is being filled in.
    """

    label: str
    hint: str = ""
    group: str = ""
    keys: tuple[str, ...] = ()


class Pick(Data):
    """A field of a form, in which one option is picked. Its value is the option's index.

    Attributes:
        label: What to do, such as "Choose a host".
        options: What can be picked.
        in_view: Whether the options are the names of the view's rows and drawn things. They then need no buttons.
    """

    kind: Literal["pick"] = "pick"
    label: str
    options: tuple[Option, ...] = Field(min_length=1)
    in_view: bool = False


class Number(Data):
    """A field of a form that takes a whole number, typed or clicked on a ruler.

    Attributes:
        label: What it is, such as "Estimate".
        low: The smallest number, which is 0 or more.
        high: The largest number.
        unit: What is written after each number, such as "%".
    """

    kind: Literal["number"] = "number"
    label: str
    low: int = Field(default=0, ge=0)
    high: int
    unit: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.high <= self.low:
            raise InputError("A number's high must be greater than its low.")
        return self


class Entry(Data):
    """One way to fill in a form, and the action that it means.

    Attributes:
        values: A value for each field, or None for a field that this action does not need.
        action: The action's number.
        label: The text of the button that confirms it.
    """

    values: tuple[int | None, ...]
    action: int
    label: str


class Form(Data):
    """Fields that together make one action. Nothing is played until the person confirms.

    Attributes:
        fields: Each is a `Pick` or a `Number`.
        entries: Every allowed way to fill them in.
    """

    fields: tuple[Annotated[Pick | Number, Field(discriminator="kind")], ...] = Field(min_length=1)
    entries: tuple[Entry, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(len(entry.values) != len(self.fields) for entry in self.entries):
            raise InputError(f"Each entry needs {len(self.fields)} value(s), one for each field.")
        return self

    def entry_for(self, values: Sequence[int | None]) -> Entry | None:
        """The entry that these values complete, if any.

        Args:
            values: A value for each field, or None where it is still empty.
        """
        for entry in self.entries:
            if all(needed in (None, given) for needed, given in zip(entry.values, values, strict=True)):
                return entry
        return None


class Prompt(Data):
    """What a seat is asked in its turn. It needs choices, a form, or both.

    Attributes:
        text: The question.
        choices: Buttons that play an action at once.
        form: Fields to fill in and confirm.
        urgent: Whether this turn is unlike the usual ones, so that the question must stand out.
    """

    text: str
    choices: tuple[Choice, ...] = ()
    form: Form | None = None
    urgent: bool = False

    @property
    def actions(self) -> set[int]:
        """All that may be played."""
        entries = self.form.entries if self.form else ()
        return {choice.action for choice in self.choices if choice.enabled} | {entry.action for entry in entries}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.actions:
            raise InputError("A prompt must allow an action. Give it an enabled choice, or a form.")
        return self


def number_keys(index: int) -> tuple[str, ...]:
    """The key of the button at this index of a list: 1 to 9, then 0, then none."""
    return (str((index + 1) % 10),) if index < 10 else ()
