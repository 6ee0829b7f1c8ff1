from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from hcai_envs.cues.objects import MOST_CUES, Cue, Objects
from hcai_envs.errors import InputError, quote
from hcai_envs.loaders import find_loader
from hcai_envs.trials.codes import AI
from hcai_envs.trials.options import MOST_TRIALS, TrialOptions
from hcai_envs.validation import Chance, whole_number

VALIDITIES = (0.9, 0.85, 0.78, 0.75, 0.7, 0.6)
MOST_ALTERNATIVES, MOST_TRAINING = 6, 1_000
GENERATED_TRAINING, TABLE_TRAINING = 50, 200
ALL = "all"


def _training(given: Any) -> int | str | None:
    if given is None or (isinstance(given, str) and given == ALL):
        return given
    return whole_number(f"Unless it is {ALL}, it", given, 2, MOST_TRAINING)


def _numbers(given: str | float) -> list[float]:
    """As `hcai fit` takes them."""
    try:
        return [float(word) for word in str(given).split(",")]
    except ValueError:
        raise InputError(f"Give validities as numbers from 0 to 1, such as 0.9,0.8; got {quote(given)}.") from None


class CuesOptions(TrialOptions):
    horizon: int = Field(24, ge=1, le=MOST_TRIALS, description="trials in an episode")
    kind: Literal["choose", "classify"] | None = Field(
        None, description="choose among options, or classify one case; by default classify if a table has two classes"
    )
    alternatives: int = Field(2, ge=2, le=MOST_ALTERNATIVES, description="how many options there are to choose among")
    validities: Annotated[tuple[Chance, ...], Field(min_length=1, max_length=MOST_CUES)] | None = Field(
        None, description=f"of a generated world's cues; by default {list(VALIDITIES)}"
    )
    objects: Objects | None = Field(None, description="the path of your own table of objects, in place of validities")
    criterion: str | None = Field(None, description="a table: the column that is to be judged; by default criterion")
    columns: tuple[str, ...] | None = Field(None, description="a table: the columns that are cues; by default all")
    training: Annotated[Any, PlainValidator(_training)] = Field(
        None, description="how many objects the cues are learned from, or all; by default 50, or half of a table"
    )
    cost: float | None = Field(
        None, ge=0, le=1, description="closes the cues: what opening one costs, where a right answer is worth 1"
    )
    recognition_validity: float | None = Field(
        None, ge=0, le=1, description="only half of the objects are recognised, and recognition has this validity"
    )
    ai_knows_all: bool = Field(False, description="the AI recognises every object, and so sees all their cues")

    @property
    def classifies(self) -> bool:
        """Whether a trial is one case to classify."""
        return self.kind == "classify" if self.kind else bool(self.objects and self.objects.classes)

    @property
    def cues(self) -> tuple[Cue, ...]:
        """The cues, in the order of the table or of `validities`."""
        if self.objects:
            return self.objects.cues
        return tuple(Cue(name=f"cue {number + 1}") for number in range(self.cue_count))

    @property
    def cue_count(self) -> int:
        return len(self.objects.cues if self.objects else self.validities or VALIDITIES)

    @property
    def closed(self) -> bool:
        """Whether a cue must be opened to be seen."""
        return self.cost is not None

    @property
    def has_recognition(self) -> bool:
        """Whether an object may be unknown."""
        return self.recognition_validity is not None or bool(self.objects and self.objects.recognised)

    @property
    def training_size(self) -> int:
        """How many objects each participant is trained on."""
        if isinstance(self.training, int):
            return self.training
        if self.objects is None:
            return GENERATED_TRAINING
        count = len(self.objects.scores)
        return count if self.training == ALL else min(max(count // 2, 2), TABLE_TRAINING)

    @property
    def explanation_shown(self) -> bool:
        return False

    def knows_all(self, seat: int) -> bool:
        """Whether a seat recognises objects that a person would not.

        Args:
            seat: The seat's number.
        """
        return self.ai_knows_all and self.role_of(seat) == AI

    def said_of_results(self) -> str:
        if not (self.objects and self.feedback):
            return ""
        return (
            f"With feedback, a real person can remember the answers for objects of {self.objects.name} that come "
            "again. That raises their score, and no shipped partner can do it."
        )

    def why_not_in_sessions(self) -> str:
        if not self.objects or "feedback" in self.model_fields_set:
            return ""
        return (
            f"Participants could remember the answers for objects of {self.objects.name} that come again, and so beat "
            "an AI that cannot. Set feedback = false in the task's options, or feedback = true to allow that."
        )

    def game(self) -> dict[str, Any]:
        fields = self.model_dump(mode="json", exclude={"horizon", "objects", "criterion", "columns"})
        world = {"objects": self.objects.digest} if self.objects else {"validities": [*(self.validities or VALIDITIES)]}
        return fields | world | {"kind": "classify" if self.classifies else "choose"}

    def trained_for(self) -> dict[str, Any]:
        """A seat sees cues by their validity, so a trained partner may meet any world that has as many."""
        world = ("objects", "validities", "training", "recognition_validity", "ai_knows_all", "evidence")
        return {key: value for key, value in self.game().items() if key not in world} | {"cues": self.cue_count}

    def as_arguments(self, **shown: Any) -> list[str]:
        named: dict[str, Any] = {"objects": self.objects.name} if self.objects else {}
        if set(self.validities or ()) == {0.5}:  # they are hidden, and training in such a world would teach nothing
            named["validities"] = ",".join(f"{0.9 - 0.3 * cue / self.cue_count:.2f}" for cue in range(self.cue_count))
        return super().as_arguments(**named | shown)

    def for_partners(self) -> Self:
        """A partner knows the world only through its training objects."""
        if self.objects:
            return self.model_copy(update={"objects": self.objects.without_rows()})
        return self.model_copy(update={"validities": (0.5,) * self.cue_count})

    def for_practice(self) -> Self:
        return self

    @model_validator(mode="before")
    @classmethod
    def _read_table(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if isinstance(data.get("columns"), str):
            data = data | {"columns": [name.strip() for name in data["columns"].split(",")]}
        if isinstance(data.get("validities"), str | int | float):
            data = data | {"validities": _numbers(data["validities"])}
        if not isinstance(data.get("objects"), str | Path):
            return data
        criterion, columns = data.get("criterion") or "criterion", data.get("columns") or ()
        if not (isinstance(columns, list | tuple) and all(isinstance(name, str) for name in (criterion, *columns))):
            raise InputError("criterion is a column's name, and columns is a list of such names.")
        return data | {"objects": find_loader("objects")(data["objects"], criterion, columns)}

    @model_validator(mode="after")
    def _check_world(self) -> Self:
        if self.objects is None and (self.criterion or self.columns):
            raise InputError(f"{'criterion' if self.criterion else 'columns'} is for a table. Set objects to its path.")
        if self.objects and self.validities:
            raise InputError("A table's validities are learned from its objects. Leave validities out.")
        if self.objects and self.objects.recognised and self.recognition_validity is not None:
            raise InputError("The table says which objects are recognised. Leave recognition_validity out.")
        if self.classifies and self.alternatives != 2:
            raise InputError("A case is put in one of two classes. Leave alternatives out, or set kind=choose.")
        if self.classifies and self.has_recognition:
            raise InputError("Recognition is for choosing among options. Leave it out, or set kind=choose.")
        if self.objects:
            self._check_table(self.objects)
        return self

    def _check_table(self, objects: Objects) -> None:
        count, needed = len(objects.scores), 1 if self.classifies else self.alternatives
        if self.classifies and not objects.classes:
            raise InputError(f"To classify, {quote(objects.criterion)} must have two values. Set kind=choose.")
        if self.training == ALL and count > MOST_TRAINING:
            raise InputError(f"training can be up to {MOST_TRAINING:,} objects, and the table has {count:,}.")
        if (left := count if self.training == ALL else count - self.training_size) < needed:
            raise InputError(
                f"Of the table's {count} objects, {max(left, 0)} would be left to test on, and a trial needs {needed}. "
                "Lower training or alternatives, or add objects."
            )
